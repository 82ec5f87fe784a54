"""Taking in a colleague's changes: which apply as they are, and which conflict with one's own."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.names import ImageIndex
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.spreadsheet import read_sheet
from annotator_gui.dataset.formats.tables.table import CHANGES_HEADINGS
from annotator_gui.dataset.formats.tag_lists import clean_tag, split_tags
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import NO, ORIGIN, UNKNOWN, YES, Origin, Split
from annotator_gui.dataset.project import (
    Answer,
    AssignSplit,
    Complete,
    DeleteTag,
    Edit,
    Exclude,
    RenameTag,
    pending_renames,
    reversible,
)
from annotator_gui.dataset.project.edits import ImageEdit
from annotator_gui.dataset.project.spelling_out import withdrawn_by_merge
from annotator_gui.errors import Problem, UserError

ANSWER_WORDS = {YES: "yes", NO: "no", UNKNOWN: "unknown"}
FLAG_WORDS = ("no", "yes")
_ANSWERS = {word: state for state, word in ANSWER_WORDS.items()}


class Kind(StrEnum):
    TAG = "tag"
    COMPLETE = "complete"
    SPLIT = "split"
    EXCLUDED = "excluded"
    RENAME = "rename"  # to nothing, for a tag that was deleted


@dataclass
class Disagreement:
    row: int
    image: str
    subject: str  # a tag, or "split"
    mine: str
    theirs: str
    edit: Edit  # which takes theirs

    def __str__(self) -> str:
        return f"{self.image}: {self.subject} is “{self.mine}” here and “{self.theirs}” in the file"


@dataclass
class ImportPlan:
    """What a file of changes would do. Making it changes nothing."""

    file: Path
    agreed: list[Edit] = field(default_factory=list)
    rows: set[int] = field(default_factory=set)  # the images that the agreed edits change
    renames: list[str] = field(default_factory=list)  # for people; they concern every image
    conflicts: list[Disagreement] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    spared: int = 0  # people's answers here that an unconfirmed answer in the file contradicts

    @property
    def step_name(self) -> str:
        return f"Import {self.file.name}"

    def edits(self, theirs: Iterable[Disagreement] = ()) -> list[Edit]:
        """One step, in which the conflicts that are not in `theirs` stay as they are."""
        return self.agreed + [conflict.edit for conflict in theirs]

    def summary(self) -> str:
        images, conflicts = len(self.rows), len(self.conflicts)
        parts = [f"{counted(images, 'image')} to change", *self.renames]
        if not self.agreed:
            parts = ["nothing new" if not conflicts else "nothing else to change"]
        if conflicts:
            parts.insert(0, f"{counted(conflicts, 'conflict')} with your labels")
        summary = f"{self.file.name}: {'; '.join(parts)}."
        if self.spared:
            summary += (
                f" It leaves out {counted(self.spared, 'unconfirmed answer')} against a person's"
                " here: have your colleague confirm, and export again."
            )
        return summary


def plan_import(dataset: Dataset, file: Path) -> ImportPlan:
    index = ImageIndex(dataset.root, dataset.names)
    plan = ImportPlan(file)
    records = _read(plan, index)
    merge = _Merge(dataset, plan)
    rows = iter(index.match([record["image"] for record in records.values() if record["image"]]))
    for line, record in records.items():
        where = f"{file.name}, line {line}"
        row = next(rows) if record["image"] else None
        try:
            kind = Kind(record["change"].strip().lower())
            if kind is Kind.RENAME:
                merge.rename(clean_tag(record["before"]), clean_tag(record["after"]) or None)
            elif row is None or row < 0:
                cause = index.why_not(record["image"], row) if row else "it names no image"
                plan.problems.append(Problem(where, cause))
            else:
                merge.take(kind, row, record)
        except (KeyError, ValueError):
            plan.problems.append(Problem(where, "skipped: it is not a change that can be read"))
    merge.finish()
    return plan


def _read(plan: ImportPlan, index: ImageIndex) -> dict[int, dict[str, str]]:
    try:
        sheet = read_sheet(plan.file, index.knows)
    except UnreadableFile as error:
        raise UserError(f"Cannot read {plan.file}: {error}.") from error
    plan.problems += [Problem(f"{plan.file.name}, line {n}", w) for n, w in sheet.faults.items()]
    for start, row in enumerate(sheet.rows, 1):
        headings = [cell.strip().lower() for cell in row]
        if set(CHANGES_HEADINGS) <= set(headings):
            blank = dict.fromkeys(headings, "")
            body = zip(sheet.lines[start:], sheet.rows[start:], strict=True)
            return {line: blank | dict(zip(headings, cells, strict=False)) for line, cells in body}
    raise UserError(f"{plan.file} is not a file of changes, as exported in the format “changes”.")


class _Merge:
    """Compares each change with the labels as they will be after the file's renames."""

    def __init__(self, dataset: Dataset, plan: ImportPlan) -> None:
        self.dataset, self.plan, self.labels = dataset, plan, dataset.labels.copy()
        self.columns = {tag: column for column, tag in enumerate(self.labels.tags)}
        # For each kind of edit and its values, the rows that get it.
        self.batches: dict[tuple[type[ImageEdit], tuple], list[int]] = defaultdict(list)

    def rename(self, old: str, new: str | None) -> None:
        if old in self.columns and (old, new) not in (r[:2] for r in pending_renames(self.dataset)):
            for edit in withdrawn_by_merge(self.labels, old, new) if new else ():
                edit.apply(replace(self.dataset, labels=self.labels))
            self.plan.rows.update(
                self.labels.yeses(self.labels.vocabulary.columns([old])).rows.tolist()
            )
            reversible.rename(self.labels, old, new)
            self.columns = {tag: column for column, tag in enumerate(self.labels.tags)}
            self.plan.agreed.append(RenameTag(old, new) if new else DeleteTag(old))
            self.plan.renames.append(f"“{old}” becomes “{new}”" if new else f"“{old}” is deleted")

    def take(self, kind: Kind, row: int, record: dict[str, str]) -> None:
        before, after = record["before"].strip().lower(), record["after"].strip().lower()
        if kind is Kind.TAG:
            origin = Origin[record["origin"].strip().upper() or "TYPED"]
            for tag in map(clean_tag, split_tags(record["tags"], "|")):
                self._answer(row, tag, _ANSWERS[before], _ANSWERS[after], origin)
        elif kind is Kind.SPLIT:
            mine, theirs = Split(self.labels.splits[row]), split_named(after)
            if after and not theirs:
                raise ValueError(after)
            if mine not in (theirs, split_named(before)):
                words = (split.word or "none" for split in (mine, theirs))
                self._dispute(AssignSplit([row], theirs), "split", *words)
            elif mine != theirs:
                self.batches[AssignSplit, (theirs,)].append(row)
        elif kind is Kind.EXCLUDED:
            if self.labels.excluded[row] != (excluded := bool(FLAG_WORDS.index(after))):
                self.batches[Exclude, (excluded,)].append(row)
        elif not self.labels.complete[row]:
            # With no vocabulary it sets only the mark: the answers have rows of their own.
            self.batches[Complete, (Origin.TYPED, ())].append(row)

    def finish(self) -> None:
        for (kind, values), rows in self.batches.items():
            self.plan.agreed.append(kind(rows, *values))
            self.plan.rows.update(rows)

    def _answer(self, row: int, tag: str, before: int, after: int, origin: Origin) -> None:
        mine, how = UNKNOWN, Origin.IMPORTED
        if (column := self.columns.get(tag)) is not None:
            mine, how = (
                int(self.labels.at(row, column)),
                Origin(int(self.labels.at(row, column, ORIGIN))),
            )
        unseen = how == Origin.BULK
        if mine == after and not (unseen and origin != Origin.BULK):
            return
        if origin == Origin.BULK and mine != UNKNOWN and not unseen:
            self.plan.spared += 1
        # An answer that is as they found it, or that nobody here has looked at, gives way.
        elif mine == UNKNOWN or unseen or (mine == before and how == Origin.IMPORTED):
            self.batches[Answer, (tag, after, origin)].append(row)
        else:
            edit = Answer([row], tag, after, origin)
            self._dispute(edit, tag, ANSWER_WORDS[mine], ANSWER_WORDS[after])

    def _dispute(self, edit: ImageEdit, subject: str, mine: str, theirs: str) -> None:
        row = int(edit.index[0])
        conflict = Disagreement(row, self.dataset.names[row], subject, mine, theirs, edit)
        self.plan.conflicts.append(conflict)
