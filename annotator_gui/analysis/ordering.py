"""The orders in which images can be listed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator_gui.analysis.filtering import Facts
from annotator_gui.arrays import chunks
from annotator_gui.predictions import Predictions
from annotator_gui.predictions.sheet import PLACES, ROWS_AT_A_TIME

ORDERS = {
    "name": "Name",
    "errors": "Most errors",
    "uncertainty": "Least certain",
    "score": "Score for a tag",
}


def uncertainty(predictions: Predictions) -> np.ndarray:
    """(images,): the variance of each answer, summed over the image's likeliest tags."""
    variance = np.zeros(len(predictions.ready))
    for part in chunks(len(variance), ROWS_AT_A_TIME):
        rows, _, scores = predictions.scores.top(PLACES, part)
        variance[part] = np.bincount(rows, scores * (1 - scores), len(variance[part]))
    return variance


@dataclass(frozen=True)
class Order:
    by: str = "name"  # a key of ORDERS
    tag: str = ""  # for "score"
    reverse: bool = False

    @classmethod
    def named(cls, name: str) -> Self:
        by, _, tag = name.removeprefix("-").partition(":")
        return cls(by, tag, name.startswith("-")) if by in ORDERS else cls()

    @property
    def name(self) -> str:
        """Such as "errors:" or, reversed, "-score:tiger". The usual order has an empty name."""
        return "" if self == Order() else f"{'-' * self.reverse}{self.by}:{self.tag}"

    def sort(self, rows: np.ndarray, facts: Facts) -> np.ndarray:
        """Ties stay in order of name, and images without a prediction come last."""
        rows = np.sort(rows)  # a dataset's rows are in order of name
        if self.by == "name":
            return rows[::-1] if self.reverse else rows
        predictions = facts.predictions()
        if self.by == "errors":
            keys = facts.error_counts()[rows]
        elif self.by == "uncertainty":
            keys = uncertainty(predictions)[rows]
        elif self.tag in predictions.tags:
            keys = predictions.scores.column(predictions.tags.index(self.tag), rows)
        else:  # it has been renamed or deleted since
            return rows
        return rows[np.lexsort((keys if self.reverse else -keys, ~predictions.ready[rows]))]
