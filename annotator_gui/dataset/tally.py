"""Counts over all the labels, which many views ask for between one edit and the next."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator_gui.dataset.labels import IS_UNCONFIRMED, Labels


@dataclass(frozen=True)
class Tally:
    """Excluded images do not count."""

    tags: np.ndarray  # (tags,): how many images have each
    unconfirmed: int  # how many answers were accepted in bulk, unseen
    counted: Labels  # a copy, from which the next edit can be told

    @classmethod
    def of(cls, labels: Labels) -> Self:
        unconfirmed = labels.count_per_image(IS_UNCONFIRMED)[~labels.excluded].sum()
        return cls(labels.counts(), int(unconfirmed), labels.copy())

    def after(self, labels: Labels, rows: np.ndarray) -> Self:
        """The counts after an edit of those rows, which left the vocabulary as it was."""
        if len(rows) > len(labels.complete) / 4:
            return self.of(labels)
        old, new = (self.of(each.take(rows)) for each in (self.counted, labels))
        unconfirmed = self.unconfirmed + new.unconfirmed - old.unconfirmed
        return type(self)(self.tags + new.tags - old.tags, unconfirmed, labels.copy())
