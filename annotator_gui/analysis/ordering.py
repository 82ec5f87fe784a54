"""The orders in which images can be listed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator_gui.analysis.filtering import Facts
from annotator_gui.arrays import chunks
from annotator_gui.dataset.fields import NO_VALUE, Field, FieldType
from annotator_gui.dataset.listing import natural_order
from annotator_gui.predictions import Predictions
from annotator_gui.predictions.sheet import PLACES, ROWS_AT_A_TIME

ORDERS = {
    "name": "Name",
    "errors": "Most errors",
    "uncertainty": "Least certain",
    "score": "Score for a tag",
    "field": "A field",
}


def uncertainty(predictions: Predictions) -> np.ndarray:
    """(images,): the variance of each answer, summed over the image's likeliest tags."""
    variance = np.zeros(len(predictions.ready))
    for part in chunks(len(variance), ROWS_AT_A_TIME):
        rows, _, scores = predictions.scores.top(PLACES, part)
        variance[part] = np.bincount(rows, scores * (1 - scores), len(variance[part]))
    return variance


def _ranks(field: Field) -> np.ndarray:
    """(images,): each value's place in rising order, where texts are ordered as names are."""
    if field.type is not FieldType.TEXT:
        return field.codes
    keys = list(map(natural_order, field.values))
    ranks = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
    return np.append(ranks, NO_VALUE)[field.codes]


@dataclass(frozen=True)
class Order:
    by: str = "name"  # a key of ORDERS
    tag: str = ""  # for "score", or the name of a field
    reverse: bool = False

    @classmethod
    def named(cls, name: str) -> Self:
        by, _, tag = name.removeprefix("-").partition(":")
        return cls(by, tag, name.startswith("-")) if by in ORDERS else cls()

    @property
    def name(self) -> str:
        """Such as "errors:" or, reversed, "-score:tiger". The usual order has an empty name."""
        return "" if self == Order() else f"{'-' * self.reverse}{self.by}:{self.tag}"

    @property
    def by_model(self) -> bool:
        return self.by not in ("name", "field")

    def sort(self, rows: np.ndarray, facts: Facts) -> np.ndarray:
        """Ties stay in order of name, and images without a prediction or a value come last."""
        rows = np.sort(rows)  # a dataset's rows are in order of name
        if self.by == "name":
            return rows[::-1] if self.reverse else rows
        if self.by == "field":
            ranks = _ranks(facts.field(facts.field_catalog.find(self.tag)))[rows]
            return rows[np.lexsort((-ranks if self.reverse else ranks, ranks == NO_VALUE))]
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
