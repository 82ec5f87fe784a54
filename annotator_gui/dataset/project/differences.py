"""How the labels differ from what the label files say."""

import hashlib
from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.blocks import per_row
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.journal_state import SETTLED
from annotator_gui.dataset.labels import UNKNOWN, YES, Labels, Split
from annotator_gui.dataset.project import reversible
from annotator_gui.errors import Problem


def imported_labels(dataset: Dataset, rows: np.ndarray) -> Labels:
    """The imported labels of `rows`, in the columns of `dataset.labels`."""
    part, tags = dataset.imported.labels.take(rows), dataset.labels.tags
    for old, new in dataset.journal.renames:
        reversible.rename(part, old, new)
    part.add_tags(tags)
    if part.tags != tags:
        place = {tag: column for column, tag in enumerate(part.tags)}
        order = [place[tag] for tag in tags]
        part.tags = list(tags)
        part.states, part.origins = part.states[:, order], part.origins[:, order]
    return part


def edited(dataset: Dataset, rows: np.ndarray | None = None) -> np.ndarray:
    """For each image, or each of `rows`: are its answers, split or exclusion not as imported?"""
    rows = np.arange(len(dataset)) if rows is None else rows
    if not dataset.journal.steps:
        return np.zeros(len(rows), bool)
    differs = dataset.journal.touched[rows]
    touched = rows[differs]

    def compare(block: slice) -> np.ndarray:
        now, then = dataset.labels.take(touched[block]), imported_labels(dataset, touched[block])
        return (
            (now.states != then.states).any(axis=1)
            | (now.complete != then.complete)
            | (now.splits != then.splits)
            | (now.excluded != then.excluded)
        )

    differs[differs.copy()] = per_row((len(touched), len(dataset.labels.tags)), compare)
    return differs


def changes_of(dataset: Dataset, row: int) -> list[str]:
    """For people: "+tiger", "−cat", "excluded". Empty if the image is as imported."""
    rows = np.array([row])
    if not edited(dataset, rows)[0]:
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
    differing = np.flatnonzero(now.states[0] != then.states[0])
    return changes or [f"not {now.tags[column]}" for column in differing]


@dataclass(frozen=True)
class Conflict:
    """An image whose tags were changed both here and, later, in the label file."""

    row: int
    file_said: list[str]
    file_says: list[str]
    ours: list[str]

    @property
    def version(self) -> str:
        """Names the file's side, so that a settled conflict returns if that changes again."""
        return hashlib.sha256(ascii(self.file_says).encode()).hexdigest()[:16]

    def problem(self, dataset: Dataset) -> Problem:
        cause = "conflict: the label file changed its tags after you did; your edits stay on top"
        return Problem(dataset.names[self.row], cause)


def conflicts(dataset: Dataset, among: np.ndarray | None = None) -> list[Conflict]:
    """Those that the user has not settled. Until then, the edits stay on top."""
    journal = dataset.journal
    asked = journal.file_said if among is None else journal.file_said.keys() & among.tolist()
    if not len(rows := np.array(sorted(asked), np.int64)):
        return []
    theirs, ours = imported_labels(dataset, rows).states, dataset.labels.states[rows]
    differs = ((theirs != ours) & ((theirs != UNKNOWN) | (ours == YES))).any(axis=1)
    found = (
        Conflict(
            row,
            journal.file_said[row],
            sorted(dataset.imported.labels.tags_of(row)),
            sorted(dataset.labels.tags_of(row)),
        )
        for row in rows[differs].tolist()
    )
    return [
        each
        for each in found
        if (SETTLED, frozenset([each.row]), each.version) not in journal.marks
    ]
