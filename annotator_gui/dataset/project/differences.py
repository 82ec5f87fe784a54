"""How the labels differ from what the label files say."""

import hashlib
from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.journal_state import SETTLED
from annotator_gui.dataset.labels import PER_IMAGE, UNKNOWN, YES, Labels, Split
from annotator_gui.dataset.project import reversible
from annotator_gui.errors import Problem


def imported_labels(dataset: Dataset, rows: np.ndarray) -> Labels:
    """The imported labels of `rows`, in the columns of `dataset.labels`."""
    part = dataset.imported.labels.take(rows)
    for old, new in dataset.journal.renames:
        reversible.rename(part, old, new)
    return part.in_vocabulary(dataset.labels.vocabulary)


def edited(dataset: Dataset, rows: np.ndarray | None = None) -> np.ndarray:
    """For each image, or each of `rows`: are its answers, split or exclusion not as imported?"""
    rows = np.arange(len(dataset)) if rows is None else rows
    if not dataset.journal.steps:
        return np.zeros(len(rows), bool)
    differs = dataset.journal.touched[rows]
    now, then = dataset.labels.take(rows[differs]), imported_labels(dataset, rows[differs])
    per_image = [getattr(now, name) != getattr(then, name) for name in PER_IMAGE]
    differs[differs.copy()] = np.any([now.differs_from(then), *per_image], axis=0)
    return differs


def changes_of(dataset: Dataset, row: int) -> list[str]:
    """For people: "+tiger", "−cat", "excluded". Empty if the image is as imported."""
    rows = np.array([row])
    if not (dataset.journal.steps and dataset.journal.touched[row]):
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
        cause = (
            "conflict: the label file changed its tags after you did, or is now read otherwise; "
            "your edits stay on top"
        )
        return Problem(dataset.names[self.row], cause)


def conflicts(dataset: Dataset, among: np.ndarray | None = None) -> list[Conflict]:
    """Those that the user has not settled. Until then, the edits stay on top."""
    journal = dataset.journal
    asked = journal.file_said if among is None else journal.file_said.keys() & among.tolist()
    if not len(rows := np.array(sorted(asked), np.int64)):
        return []
    theirs, ours = imported_labels(dataset, rows).block(), dataset.labels.block(rows)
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
