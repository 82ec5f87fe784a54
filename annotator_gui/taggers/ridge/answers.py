"""What the regressions learn from: the answers at their points, and the noes that are presumed."""

from collections.abc import Callable

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.dataset.labels import ALL, UNKNOWN, Index, Labels
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.taggers.presumption import Coverage, Presumption

CELLS_AT_A_TIME = 30_000_000


class Answers:
    """Images of a group that have the very same vector are one point. There a yes beats a no."""

    def __init__(
        self,
        given: Labels,
        first: np.ndarray,
        point_of: np.ndarray,
        may_train: np.ndarray,
        coverage: Coverage,
        likeness: Callable[[np.ndarray], float],
    ) -> None:
        """`first` is each point's first image, and `may_train` is a mask of the points."""
        self.given, self.size = given, len(first)  # by image
        self._first, self._point_of = first, point_of
        self._copies = np.flatnonzero(first[point_of] != np.arange(len(point_of)))
        self.labels = self._merged(np.arange(self.size)) if len(self._copies) else given.copy()
        self.presumed = Presumption(self.labels, may_train, coverage.at(first), likeness)

    def taught(self, points: Index = ALL, tags: Index = ALL) -> np.ndarray:
        """(tags, points), with the presumed noes."""
        return self.presumed(self.labels, points, tags).T

    def evidence(self, points: np.ndarray) -> np.ndarray:
        """The answers (points, tags) by which to judge scores."""
        answers = self.presumed(self.labels, points)
        answers[:, self.presumed.drawing] = UNKNOWN
        return answers

    def cohorts(self, tags: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        """Tags that are taught on the same points, and a mask of those; the most answers first."""
        found: dict[bytes, list[int]] = {}
        for some in chunks(len(tags), CELLS_AT_A_TIME // self.size + 1):
            packed = np.packbits(
                np.ascontiguousarray(self.taught(ALL, tags[some]) != UNKNOWN), axis=1
            )
            for tag, mask in zip(tags[some].tolist(), packed, strict=True):
                found.setdefault(mask.tobytes(), []).append(tag)
        cohorts = [
            (
                np.array(members),
                np.unpackbits(np.frombuffer(mask, np.uint8), count=self.size).view(bool),
            )
            for mask, members in found.items()
        ]
        return sorted(cohorts, key=lambda cohort: -len(cohort[0]) * np.count_nonzero(cohort[1]))

    def use(self, vocabulary: Vocabulary, columns: np.ndarray) -> None:
        """Take another vocabulary, each of whose tags was in one of these columns, or in -1."""
        for labels in (self.given, self.labels):
            labels.use(vocabulary)
        self.presumed.renumber(columns, self.labels)

    def change(self, images: np.ndarray, given: Labels) -> tuple[np.ndarray, Labels, Labels]:
        """Replace some images' answers. Returns their points, with answers before and after."""
        self.given.put(images, given)
        points = np.unique(self._point_of[images])
        before, after = self.labels.take(points), self._merged(points)
        self.labels.put(points, after)
        return points, before, after

    def _merged(self, points: np.ndarray) -> Labels:
        """The answers of some points in rising order."""
        merged = self.given.take(self._first[points])
        copies = self._copies[np.isin(self._point_of[self._copies], points)]
        for some in chunks(len(copies), 256):
            places, place_of = np.unique(
                points.searchsorted(self._point_of[copies[some]]), return_inverse=True
            )
            before = merged.block(places)
            np.maximum.at(after := before.copy(), place_of, self.given.block(copies[some]))
            rows, columns = np.nonzero(after != before)
            merged.set_pairs(places[rows], columns, after[rows, columns])
        return merged


def equal_rows(masks: np.ndarray) -> list[np.ndarray]:
    """The row numbers of a boolean matrix, grouped by equal rows."""
    if (masks == masks[0]).all():
        return [np.arange(len(masks))]
    kinds = np.unique(np.packbits(masks, axis=1), axis=0, return_inverse=True)[1].ravel()
    return [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]
