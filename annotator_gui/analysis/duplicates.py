"""Groups of copies, and what is amiss with each. `features/copies/` finds them."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels, Origin, Split
from annotator_gui.dataset.project import Complete, Edit, answer_pairs
from annotator_gui.metrics.bits import Bits
from annotator_gui.progress import SILENT, Progress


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
        rows, spans = self.waiting(dataset, np.ones(len(dataset), bool))
        return [self.describe(rows[start:stop], dataset) for start, stop in spans]

    def waiting(self, dataset: Dataset, shown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same, as rows and each group's span of them (groups, 2), with no loop over groups.

        Only groups that have an image in the mask `shown`.
        """
        labels = dataset.labels
        rows = np.flatnonzero(~labels.excluded)
        rows = rows[np.bincount(self.groups[rows])[self.groups[rows]] > 1]
        rows = rows[np.argsort(self.groups[rows], kind="stable")]
        starts = np.flatnonzero(np.diff(self.groups[rows], prepend=-1))
        settled = np.arange(len(dataset))  # the images of a dismissed group share a number
        for number, group in enumerate(sorted(dataset.journal.dismissed_groups(), key=len), 1):
            settled[list(group)] = -number

        def differ(values: np.ndarray) -> np.ndarray:
            return np.maximum.reduceat(values, starts) > np.minimum.reduceat(values, starts)

        def said(state: int) -> np.ndarray:
            shape = len(rows), len(labels.tags)
            bits = Bits.by_blocks(shape, lambda part: labels.block(rows[part]) == state)
            return np.bitwise_or.reduceat(bits.packed, starts)

        disputed = (said(YES) & said(NO)).any(axis=1)
        harm = differ(np.maximum(labels.splits[rows], Split.TRAIN)).astype(int) + disputed
        order = np.lexsort((rows[starts], differ(self.files[rows]), -harm))
        wanted = differ(settled[rows]) & np.logical_or.reduceat(shown[rows], starts)
        return rows, np.c_[starts, np.r_[starts, len(rows)][1:]][order[wanted[order]]]

    def describe(self, rows: np.ndarray, dataset: Dataset) -> Duplicates:
        labels = dataset.labels
        states = labels.block(rows)
        disputed = np.flatnonzero((states == YES).any(axis=0) & (states == NO).any(axis=0))
        return Duplicates(
            rows,
            exact=not np.ptp(self.files[rows]),
            disputed=[labels.tags[column] for column in disputed],
            crosses_splits=bool(np.ptp(np.maximum(labels.splits[rows], Split.TRAIN))),
        )


def copies_in(dataset: Dataset, progress: Progress = SILENT) -> Copies:
    from annotator_gui.features.copies import find_copies  # OpenCV, which the window does without

    links = find_copies(dataset, progress)
    return Copies(links.groups(surely=True), links.files)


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
