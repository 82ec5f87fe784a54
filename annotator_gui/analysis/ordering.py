"""The orders in which images can be listed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator_gui.analysis.fields import Facts

ORDERS = {
    "name": "Name",
    "errors": "Most errors",
    "uncertainty": "Least certain",
    "score": "Score for a tag",
}


def uncertainty(probability: np.ndarray) -> np.ndarray:
    """(images,): the variance of each tag's answer, summed over the tags."""
    return probability.sum(axis=1) - np.einsum("it,it->i", probability, probability)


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
            keys = uncertainty(predictions.probability)[rows]
        elif self.tag in predictions.tags:
            keys = predictions.probability[rows, predictions.tags.index(self.tag)]
        else:  # it has been renamed or deleted since
            return rows
        return rows[np.lexsort((keys if self.reverse else -keys, ~predictions.ready[rows]))]
