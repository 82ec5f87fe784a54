"""Groups of copies, and what is amiss with each. `near_copies` finds them."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels, Origin, Split
from annotator_gui.dataset.project import Complete, Edit, answer_pairs


@dataclass(frozen=True)
class Duplicates:
    rows: np.ndarray
    exact: bool  # the very same bytes
    disputed: list[str]  # the tags that one has and another is said not to have
    crosses_splits: bool  # so that a model is tested on a picture that it has seen


@dataclass(frozen=True)
class Copies:
    groups: np.ndarray  # (images,) int: exact and near copies share a number
    files: np.ndarray  # (images,) int: exact copies share a number

    def to_review(self, dataset: Dataset) -> list[Duplicates]:
        """The groups that the user has not dealt with, the most harmful first."""
        rows = np.flatnonzero(~dataset.labels.excluded)
        rows = rows[np.bincount(self.groups[rows])[self.groups[rows]] > 1]
        rows = rows[np.argsort(self.groups[rows], kind="stable")]
        groups = np.split(rows, np.flatnonzero(np.diff(self.groups[rows])) + 1) if len(rows) else []
        dismissed = sorted(dataset.journal.dismissed_groups(), key=len)
        settled = {row: group for group in dismissed for row in group}
        found = [
            self.describe(group, dataset)
            for group in groups
            if not settled.get(group[0], frozenset()).issuperset(group.tolist())
        ]
        return sorted(
            found, key=lambda d: (-d.crosses_splits - bool(d.disputed), not d.exact, d.rows[0])
        )

    def describe(self, rows: np.ndarray, dataset: Dataset) -> Duplicates:
        labels = dataset.labels
        states = labels.states[rows]
        disputed = np.flatnonzero((states == YES).any(axis=0) & (states == NO).any(axis=0))
        return Duplicates(
            rows,
            exact=not np.ptp(self.files[rows]),
            disputed=[labels.tags[column] for column in disputed],
            crosses_splits=bool(np.ptp(np.maximum(labels.splits[rows], Split.TRAIN))),
        )


def merging(labels: Labels, rows: np.ndarray) -> list[Edit]:
    """The edits that give every copy the answers of them all. A yes outweighs a no."""
    rows = rows[~labels.excluded[rows]]
    answers = labels.answers(rows)
    merged = answers.max(axis=0, initial=UNKNOWN)
    images, columns = np.nonzero((answers != merged) & (merged != UNKNOWN))
    edits = answer_pairs(labels.tags, rows[images], columns, merged[columns], Origin.TYPED)
    if 0 < np.count_nonzero(labels.complete[rows]) < len(rows):
        edits.append(Complete(rows[~labels.complete[rows]], vocabulary=[]))
    return edits
