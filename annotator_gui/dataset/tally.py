"""Counts over all the labels, kept in step with edits without going through them again."""

import numpy as np

from annotator_gui.dataset.blocks import count_per_row
from annotator_gui.dataset.labels import Labels, Origin

BLOCK = 4096  # images that are counted together


class Tally:
    """Excluded images do not count."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._tags: dict[int, np.ndarray] = {}  # by each block's first row
        self._unconfirmed: dict[int, int] = {}

    def forget(self, rows: np.ndarray, vocabulary: bool) -> None:
        """After an edit of these rows or, with `vocabulary`, of the columns."""
        edited = np.flatnonzero(np.bincount(rows // BLOCK)) * BLOCK
        for start in self._starts if vocabulary else edited.tolist():
            self._tags.pop(start, None)
            self._unconfirmed.pop(start, None)

    def tags(self) -> np.ndarray:
        """(tags,): how many images have each."""
        for start in self._starts - self._tags.keys():
            self._tags[start] = self._labels.counts(slice(start, start + BLOCK))
        return np.sum(list(self._tags.values()), axis=0)

    def unconfirmed(self) -> int:
        """How many answers were accepted in bulk, unseen."""
        for start in self._starts - self._unconfirmed.keys():
            origins = self._labels.origins[start : start + BLOCK]
            self._unconfirmed[start] = 0
            if origins.max(initial=0) == Origin.BULK:
                included = ~self._labels.excluded[start : start + BLOCK]
                self._unconfirmed[start] = int(
                    count_per_row(origins == Origin.BULK)[included].sum()
                )
        return sum(self._unconfirmed.values())

    @property
    def _starts(self) -> set[int]:
        return set(range(0, len(self._labels.states), BLOCK))
