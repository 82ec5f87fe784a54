"""A start for a project of format 1, which has none: it was replayed on whatever its files said.

Those files may be its own exports, which hold some of its edits already. What they once said is
known from the tags noted for edited images, and from the copies that an export left.
"""

import copy
import hashlib
import json
import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.detection import read_afresh
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.journal_state import DISPUTED, SETTLED
from annotator_gui.dataset.labels import ALL, IS_KNOWN, IS_YES, NO, YES, Labels
from annotator_gui.dataset.listing import Listing, natural_order
from annotator_gui.dataset.project import snapshots, steps
from annotator_gui.dataset.project.carrying_over import play
from annotator_gui.dataset.project.database import Damaged
from annotator_gui.dataset.project.differences import differing_yeses, imported_labels, translated
from annotator_gui.dataset.project.edits import Answer, DeleteTag, Edit, Mark, RenameTag, SetTags
from annotator_gui.dataset.project.former_tags import trace_former_tags
from annotator_gui.dataset.project.taking_in import push_pending
from annotator_gui.dataset.renames import Rename, followed
from annotator_gui.dataset.snapshot import Snapshot
from annotator_gui.errors import UserError
from annotator_gui.progress import Progress

Tags = dict[int, list[str]]  # by row
MOST_WITNESSES = 2000  # images compared for each number of renames


class FormatOne:
    def __init__(
        self,
        database: sqlite3.Connection,
        dataset: Dataset,
        done: dict[int, list[Edit]],
        progress: Progress,
    ) -> None:
        self.dataset, self.progress, self.done = dataset, progress, list(done.values())
        ids = dataset.journal.image_ids
        self.undone = list(steps.load(database, steps.ids(database, steps.UNDONE), ids))
        self.noted = noted_tags(database, ids)
        self.says = _tags_of(dataset.imported.labels, sorted(self.noted))
        # Where the files now say otherwise, unless they are merely read otherwise.
        self.file_said = {row: was for row, was in self.noted.items() if was != self.says[row]}
        trace_former_tags(dataset, [*self.done, *self.undone], self.file_said)

    def find_start(self) -> None:
        """Set the journal's start and baseline."""
        journal, (present,) = self.dataset.journal, self.dataset.journal.baseline
        renames = [
            Rename(edit.tag, getattr(edit, "to", None))
            for edits in self.done
            for edit in edits
            if isinstance(edit, RenameTag | DeleteTag)
        ]
        copied = self._tags_in_first_copy() if renames else {}
        exported = _with_merges_marked(
            renames[: self._exported(renames, copied)], copied | self.noted
        )
        journal.baseline = [present := replace(present, renames=exported)]
        start = translated(present, ()) if exported else present.labels
        first = {r: t for r, t in (copied | self.file_said).items() if r not in journal.said_before}
        if first:
            # A row goes back to what it was where the steps alone account for the difference.
            plain, restored = self._outcome(start), self._outcome(_with_tags(start, first))
            alike = ~restored.in_vocabulary(plain.vocabulary).differs_from(plain)
            alike &= ~differing_yeses(restored, plain)
            if exported:
                alike |= ~differing_yeses(restored, translated(present, renames))
            start = _with_tags(start, {row: tags for row, tags in first.items() if alike[row]})
        journal.start = replace(present, labels=start.compacted(), renames=())

    def note_disputes(self) -> None:
        """Where a file changed an answer to one that no step gave, and a step overrules it."""
        dataset, journal = self.dataset, self.dataset.journal
        rows = np.array(sorted(self.file_said.keys() - journal.said_before.keys()), np.int64)
        theirs, given = imported_labels(dataset, rows), self._answers_given()
        marks: list[Edit] = []
        for place, row in enumerate(rows.tolist()):
            version = hashlib.sha256(ascii(self.says[row]).encode()).hexdigest()[:16]
            if (SETTLED, frozenset([row]), version) in journal.marks:
                continue
            before = {followed(tag, journal.renames) for tag in self.file_said[row]}
            now, ours = set(theirs.tags_of(place)), set(dataset.labels.tags_of(row))
            for tag in sorted(tag for tag in now ^ ours if (tag in now) != (tag in before)):
                if (row, tag, tag in now) not in given:
                    marks.append(Mark([row], DISPUTED, tag))

        def make(apply: Callable[[Edit], None]) -> str:
            for mark in marks:
                apply(mark)
            return ""

        push_pending(dataset, make)

    def _answers_given(self) -> set[tuple[int, str | None, bool]]:
        given, renames = set(), self.dataset.journal.renames
        for edit in (edit for edits in (*self.done, *self.undone) for edit in edits):
            if isinstance(edit, Answer | SetTags):
                for row in self.file_said.keys() & edit.index.tolist():
                    if isinstance(edit, Answer):
                        answers = {edit.tag: edit.state == YES}
                    else:
                        answers = {t: t in edit.tags for t in [*self.file_said[row], *edit.tags]}
                    given |= {(row, followed(t, renames), yes) for t, yes in answers.items()}
        return given

    def _exported(self, renames: list[Rename], copied: Tags) -> int:
        """How many of the renames the files have been through."""
        imported, journal = self.dataset.imported.labels, self.dataset.journal
        says = self.says | _tags_of(imported, list(copied)[:MOST_WITNESSES])

        def agreement(first: Tags, count: int) -> int:
            rows = [row for row in first if row in says][:MOST_WITNESSES]
            heirs = {tag: followed(tag, renames[:count]) for row in rows for tag in first[row]}
            return sum(len({heirs[tag] for tag in first[row]} & set(says[row])) for row in rows)

        def misfits(count: int) -> int:
            """Names that the files should have or lack by then, and do not."""
            names = {*imported.tags, *journal.successors}
            fates = {
                name: bool(name == new) for old, new, _ in renames[:count] for name in (old, new)
            }
            found = sum((name in names) != stays for name, stays in fates.items() if name)
            for old, new, _ in renames[count:]:
                found += old not in names
                names = names - {old} | {new or ""}
            return found

        # Tags that were noted after an export show that the user went on with what it gave.
        return max(
            range(len(renames) + 1),
            key=lambda n: (agreement(self.noted, n), agreement(copied, n), -misfits(n), -n),
        )

    def _tags_in_first_copy(self) -> Tags:
        """What the files said before the first export over them, where that differs."""
        imported, root, found = self.dataset.imported, self.dataset.root, Tags()
        listing = Listing(root, self.dataset.names)
        with tempfile.TemporaryDirectory() as scratch:
            copies = [
                Path(shutil.copy(f"{file}.bak", Path(scratch, f"{number}{file.suffix}")))
                for number, file in enumerate(imported.files)
                if Path(f"{file}.bak").is_file()
            ]
            folders = (imported.folder / ".annotator/backups").glob("*") if imported.folder else ()
            copies += sorted(folders, key=lambda folder: natural_order(folder.name), reverse=True)
            for copy_ in copies:
                with suppress(UserError):
                    labels = read_afresh(
                        listing, LabelSource((copy_,)), self.progress
                    ).imported.labels
                    rows = np.flatnonzero(labels.has_any(IS_KNOWN)).tolist()
                    found |= _tags_of(labels, rows)
        return found

    def _outcome(self, start: Labels) -> Labels:
        journal = copy.copy(self.dataset.journal)
        journal.start, journal.renames, journal.marks = Snapshot.of(start), [], set()
        journal.touched, journal.vouched = np.zeros((2, len(self.dataset)), bool)
        scratch = replace(self.dataset, labels=start.copy(), journal=journal)
        for edits in self.done:
            play(scratch, edits)
        return scratch.labels


def noted_tags(database: sqlite3.Connection, ids: np.ndarray) -> Tags:
    row_of = snapshots.rows_by_id(database, ids).tolist()
    found = database.execute("SELECT id, imported FROM images WHERE imported NOT NULL")
    try:
        return {row_of[image]: json.loads(tags) for image, tags in found if row_of[image] >= 0}
    except (TypeError, ValueError) as error:
        raise Damaged("its list of images makes no sense") from error


def _tags_of(labels: Labels, rows: list[int]) -> Tags:
    found: Tags = {row: [] for row in rows}
    places, columns = labels.pairs(IS_YES, np.array(rows, np.int64))
    for place, column in zip(places.tolist(), columns.tolist(), strict=True):
        found[rows[place]].append(labels.tags[column])
    return {row: sorted(tags) for row, tags in found.items()}


def _with_merges_marked(renames: list[Rename], first: Tags) -> tuple[Rename, ...]:
    names: set[str | None] = {None, *(tag for tags in first.values() for tag in tags)}
    marked = []
    for old, new, _ in renames:
        marked.append(Rename(old, new, is_reversible=new not in names))
        names = names - {old} | {new}
    return tuple(marked)


def _with_tags(labels: Labels, tags: Tags) -> Labels:
    """A copy in which some images have just these yeses. The others keep their order."""
    now = _tags_of(labels, list(tags))
    if not (tags := {row: first for row, first in tags.items() if first != now[row]}):
        return labels
    labels = labels.copy()
    labels.add_tags([tag for first in tags.values() for tag in first])
    labels.fill(np.array(list(tags), np.int64), ALL, IS_YES, NO)
    pairs = [(row, labels.vocabulary.column(tag)) for row, first in tags.items() for tag in first]
    rows, columns = np.array(pairs, np.int64).reshape(-1, 2).T
    labels.set_pairs(rows, columns, YES)
    return labels
