"""How the labels differ from what the label files say."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotator_gui.dataset.dataset import KEYWORD_FORMATS, Dataset, Holds
from annotator_gui.dataset.formats.savers.list_change import ListChange
from annotator_gui.dataset.journal_state import DISPUTED, DISPUTED_SPLIT
from annotator_gui.dataset.labels import (
    CODE,
    IS_KNOWN,
    IS_UNCONFIRMED,
    ORIGIN,
    STATE,
    UNKNOWN,
    YES,
    Labels,
    Origin,
    Split,
)
from annotator_gui.dataset.project import reversible
from annotator_gui.dataset.renames import Rename, followed, translation
from annotator_gui.dataset.snapshot import Snapshot
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.errors import Problem


def translated(snapshot: Snapshot, renames: Sequence[Rename]) -> Labels:
    """A snapshot's labels, under the names that `renames` give the tags."""
    labels = snapshot.labels.copy()
    for old, new, _ in translation(snapshot.renames, renames):
        reversible.rename(labels, old, new)
    return labels


def teachers_labels(dataset: Dataset) -> Labels | None:
    """In the dataset's vocabulary, in which they have been renamed and merged with the rest."""
    if dataset.teacher is None:
        return None
    labels = translated(Snapshot.of(dataset.teacher.labels), dataset.journal.renames)
    return labels.in_vocabulary(dataset.labels.vocabulary)


def spoken_for(
    snapshots: Sequence[Snapshot], rows: np.ndarray, renames: Sequence[Rename], tags: Vocabulary
) -> Labels:
    """What the snapshots say of some images, in the vocabulary that `renames` led to."""
    said = Labels.unlabelled(len(rows)).in_vocabulary(tags)
    for snapshot in snapshots:
        places = snapshot.places_of(rows)
        part = translated(snapshot.at(places[places >= 0]), renames).in_vocabulary(tags)
        if (places >= 0).all():
            return part
        said.put(np.flatnonzero(places >= 0), part)
    return said


def imported_labels(dataset: Dataset, rows: np.ndarray) -> Labels:
    """What the label files say of `rows`, in the columns of `dataset.labels`."""
    journal = dataset.journal
    return spoken_for(baseline_of(dataset), rows, journal.renames, dataset.labels.vocabulary)


def baseline_of(dataset: Dataset) -> list[Snapshot]:
    """A dataset that was made in memory has no journal."""
    return dataset.journal.baseline or [Snapshot.of(dataset.imported.labels)]


def unedited_labels(dataset: Dataset) -> Labels:
    """What the label files would say if no edit had been saved into them."""
    journal, labels = dataset.journal, dataset.labels
    said = imported_labels(dataset, np.arange(len(dataset)))
    if journal.start and len(rows := np.intersect1d(rewritten_rows(dataset), journal.start.rows)):
        first = spoken_for([journal.start], rows, journal.renames, labels.vocabulary)
        said.complete[rows[first.complete < labels.complete[rows]]] = False
        places, columns = labels.pairs(ORIGIN != Origin.IMPORTED, rows)
        said.set_pairs(rows[places], columns, first.at(places, columns))
        blank = rows[~first.has_any(IS_KNOWN)]
        said.fill(blank, np.arange(len(labels.tags)), IS_KNOWN, UNKNOWN)
    return said


def rewritten_rows(dataset: Dataset) -> np.ndarray:
    return np.concatenate([each.rows[each.rewritten] for each in baseline_of(dataset)])


def pending_renames(dataset: Dataset) -> list[Rename]:
    """Those that the label files have yet to be given."""
    return translation(baseline_of(dataset)[-1].renames, dataset.journal.renames)


def differing_yeses(one: Labels, other: Labels, by_path: bool = False) -> np.ndarray:
    """(images,) bool: whether two sets of labels give an image tags of other names."""
    return count_differing_yeses(one, other, by_path) > 0


def count_differing_yeses(one: Labels, other: Labels, by_path: bool = False) -> np.ndarray:
    numbers: dict[str, int] = {}
    width, keys = len(one.tags) + len(other.tags) + 1, []
    for labels in (one, other):
        names = labels.vocabulary.paths if by_path else labels.tags
        number_of = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
        rows, columns, _ = labels.yeses(np.arange(len(names)))
        keys.append(rows * width + number_of[columns])
    rows = np.setxor1d(keys[0], keys[1], assume_unique=True) // width
    return np.bincount(rows, minlength=len(one.complete))


def wanted_labels(dataset: Dataset, rows: np.ndarray) -> Labels:
    """What the files should say of `rows`. Unconfirmed and disputed answers are left to them."""
    wanted = Snapshot.of(dataset.labels).at(rows).labels.copy()
    places, columns = wanted.pairs(
        IS_UNCONFIRMED & (Holds.UNCONFIRMED not in dataset.imported.holds)
    )
    if found := conflicts(dataset, rows):
        place_of = dict(zip(rows.tolist(), range(len(rows)), strict=True))
        pairs = [(place_of[c.row], wanted.vocabulary.column(tag)) for c in found for tag in c.tags]
        places, columns = np.c_[[places, columns], np.array(pairs, np.int64).reshape(-1, 2).T]
        for conflict in (each for each in found if each.file_split is not None):
            wanted.splits[place_of[conflict.row]] = conflict.file_split
    if len(places):
        some, inverse = np.unique(places, return_inverse=True)
        said, part = imported_labels(dataset, rows[some]), wanted.take(some)
        codes = said.at(inverse, columns, CODE)
        part.set_pairs(inverse, columns, STATE[codes], ORIGIN[codes])
        part.order_like(np.arange(len(some)), said)
        wanted.put(some, part)
    return wanted


def list_changes(dataset: Dataset, wanted: Labels) -> Callable[[int], ListChange]:
    """For any row: what turns the list of tags in its files into that in `wanted`."""
    baseline, renames = baseline_of(dataset), dataset.journal.renames
    pending = [translation(snapshot.renames, renames) for snapshot in baseline]

    def change_of(row: int) -> ListChange:
        old, successors = [], {}
        for snapshot, since in zip(baseline, pending, strict=True):
            if (place := snapshot.places_of(np.array([row]))[0]) >= 0:
                old, heirs = snapshot.labels.ordered_tags_of(place), wanted.replacements_in(row)
                renamed = {tag: followed(tag, since) for tag in old}
                successors = {tag: heirs.get(new or "", new) for tag, new in renamed.items()}
        return ListChange.between(old, wanted.ordered_tags_of(row), successors)

    return change_of


def unsaved(dataset: Dataset, rows: np.ndarray | None = None) -> np.ndarray:
    """For each image, or each of `rows`: does it differ from its files in what those can hold?"""
    rows = np.arange(len(dataset)) if rows is None else rows
    differs = _may_differ(dataset, rows)
    if not len(asked := rows[differs]):
        return differs
    wanted, found = wanted_labels(dataset, asked), np.zeros(len(asked), bool)
    holds, by_path = dataset.imported.holds, dataset.imported.format in KEYWORD_FORMATS
    for snapshot in baseline_of(dataset):
        places = snapshot.places_of(asked)
        positions = np.flatnonzero(places >= 0)
        said = snapshot.at(places[positions])
        ours = Snapshot.of(wanted).at(positions).labels
        differing = differing_yeses(ours, said.labels, by_path)
        if holds:  # on other images a no can differ only in that a list implies it for a new tag
            named = dataset.journal.touched[said.rows] | said.rewritten
            named = np.flatnonzero(named & ~differing)
            pair = ours.take(named), said.labels.take(named)
            differing[named] |= _differ_beyond_yeses(*pair, holds)
        found[positions] = differing
    differs[differs.copy()] = found
    return differs


def unheld(dataset: Dataset, rows: np.ndarray | None = None) -> np.ndarray:
    """(2, rows) bool: whether each has a split, and an exclusion, that its files cannot hold."""
    found, holds = np.zeros((2, len(dataset)), bool), dataset.imported.holds
    for snapshot in baseline_of(dataset):
        places = slice(None) if rows is None else (p := snapshot.places_of(rows))[p >= 0]
        some, ours, said = snapshot.rows[places], dataset.labels, snapshot.labels
        found[0, some] = (ours.splits[some] != said.splits[places]) & (Holds.SPLITS not in holds)
        found[1, some] = ours.excluded[some] != said.excluded[places]
    found[1] &= Holds.EXCLUSIONS not in holds
    return found if rows is None else found[:, rows]


def _differ_beyond_yeses(ours: Labels, said: Labels, holds: Holds) -> np.ndarray:
    differing = [np.zeros(len(ours.complete), bool)]
    if holds & (Holds.NOES | Holds.UNCONFIRMED):
        shared = Vocabulary.of([tag for tag in said.tags if tag in ours.vocabulary])
        same_tags = ours.tags == said.tags
        one, other = (each if same_tags else each.in_vocabulary(shared) for each in (ours, said))
        views = {Holds.NOES: STATE, Holds.UNCONFIRMED: IS_UNCONFIRMED}
        differing += [
            one.differs_from(other, view) for held, view in views.items() if held in holds
        ]
    differing += [ours.splits != said.splits] * (Holds.SPLITS in holds)
    differing += [ours.excluded != said.excluded] * (Holds.EXCLUSIONS in holds)
    return np.any(differing, axis=0)


def _may_differ(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """(rows,) bool. Until the files change, only a step can make an image differ from them."""
    journal = dataset.journal
    if not journal.start:
        return np.zeros(len(rows), bool)
    if journal.renames or any(each.labels is not journal.start.labels for each in journal.baseline):
        return np.ones(len(rows), bool)
    return journal.touched[rows]


def edited(dataset: Dataset, rows: np.ndarray | None = None) -> np.ndarray:
    """For each image, or each of `rows`: has it any edit that its files lack?"""
    rows = np.arange(len(dataset)) if rows is None else rows
    differs = _may_differ(dataset, rows)
    now = Snapshot.of(dataset.labels).at(rows[differs]).labels
    then = imported_labels(dataset, rows[differs])
    found = differing_yeses(now, then) | (now.complete > then.complete)
    found |= (now.splits != then.splits) | (now.excluded != then.excluded)
    # A list denies every tag that it lacks, so no other answer can be news to it.
    is_open = ~then.complete | (Holds.NOES in dataset.imported.holds)
    named = np.flatnonzero(dataset.journal.touched[rows[differs]] & is_open & ~found)
    found[named] = now.take(named).differs_from(then.take(named))
    differs[differs.copy()] = found
    return differs


def changes_of(dataset: Dataset, row: int) -> list[str]:
    """For people: "+tiger", "−cat", "excluded". Empty if the image is as its files have it."""
    rows = np.array([row])
    if not (_may_differ(dataset, rows)[0] and edited(dataset, rows)[0]):
        return []
    now, then = dataset.labels.take(rows), imported_labels(dataset, rows)
    tags, before = now.tags_of(0), then.tags_of(0)
    changes = [f"+{tag}" for tag in tags if tag not in before]
    changes += [f"−{tag}" for tag in before if tag not in tags]
    if now.complete[0] and not then.complete[0]:
        changes.append("confirmed")
    if now.splits[0] != then.splits[0]:
        changes.append(f"{Split(now.splits[0]).word or 'no'} split")
    if now.excluded[0] != then.excluded[0]:
        changes.append("excluded" if now.excluded[0] else "brought back")
    differing = np.flatnonzero(now.row(0) != then.row(0))
    return changes or [f"not {now.tags[column]}" for column in differing]


@dataclass(frozen=True)
class Conflict:
    """An image for which the label file now gives another answer than the user has."""

    row: int
    tags: dict[str, int]  # the file's answer for each tag that is in dispute
    file_split: int | None = None  # where that is

    @property
    def file_says(self) -> str:
        words = [f"“{tag}”" if state == YES else f"not “{tag}”" for tag, state in self.tags.items()]
        if self.file_split is not None:
            words.append(f"the {Split(self.file_split).word} split")
        return ", ".join(words)

    def problem(self, dataset: Dataset) -> Problem:
        cause = (
            f"conflict: the label file now says {self.file_says}, against your edit; "
            "each keeps its answer until you choose"
        )
        return Problem(dataset.names[self.row], cause)


def conflicts(dataset: Dataset, among: np.ndarray | None = None) -> list[Conflict]:
    """Those that the user has not settled. Until then, neither side gives way."""
    subjects = _disputes(dataset, among)
    if not len(rows := np.array(sorted(subjects), np.int64)):
        return []
    said, labels, found = imported_labels(dataset, rows), dataset.labels, []
    for place, row in enumerate(rows.tolist()):
        tags = sorted(tag for tag in subjects[row] if tag is not None and tag in labels.vocabulary)
        columns = labels.vocabulary.columns(tags)
        answers = zip(tags, said.at(place, columns), labels.at(row, columns), strict=True)
        conflict = Conflict(row, {t: int(a) for t, a, ours in answers if a not in (ours, UNKNOWN)})
        if None in subjects[row] and said.splits[place] not in (labels.splits[row], Split.NONE):
            conflict = replace(conflict, file_split=int(said.splits[place]))
        if conflict.file_says:
            found.append(conflict)
    return found


def settled_rows(dataset: Dataset, among: np.ndarray | None = None) -> np.ndarray:
    """The images that were in dispute, and on which the two sides have come to agree."""
    rows = _disputes(dataset, among).keys() - {each.row for each in conflicts(dataset, among)}
    return np.array(sorted(rows), np.int64)


def _disputes(dataset: Dataset, among: np.ndarray | None) -> dict[int, set[str | None]]:
    """By row: the tags, and None for the split."""
    marks = [mark for mark in dataset.journal.marks if mark[0] in (DISPUTED, DISPUTED_SPLIT)]
    asked = set(among.tolist()) if marks and among is not None else None
    subjects = defaultdict(set)
    for kind, rows, tag in marks:
        for row in rows if asked is None else rows & asked:
            subjects[row].add(tag if kind == DISPUTED else None)
    return subjects
