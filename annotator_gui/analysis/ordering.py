"""The orders in which images can be listed."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.analysis.fields import Facts

ORDERS = {
    "name": "Name",
    "errors": "Most errors",
    "uncertainty": "Least certain",
    "score": "Score for a tag",
}


@dataclass(frozen=True)
class Order:
    by: str = "name"  # a key of ORDERS
    tag: str = ""  # for "score"
    reverse: bool = False

    def sort(self, rows: np.ndarray, facts: Facts) -> np.ndarray:
        """Ties stay in order of name, and images without a prediction come last."""
        rows = np.sort(rows)  # a dataset's rows are in order of name
        if self.by == "name":
            return rows[::-1] if self.reverse else rows
        predictions = facts.predictions()
        if self.by == "errors":
            keys = facts.error_counts()[rows]
        elif self.by == "uncertainty":
            probability = predictions.probability[rows]
            keys = np.einsum("it,it->i", probability, 1 - probability)
        else:
            keys = predictions.probability[rows, predictions.tags.index(self.tag)]
        return rows[np.lexsort((keys if self.reverse else -keys, ~predictions.ready[rows]))]
