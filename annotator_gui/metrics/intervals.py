"""How much the figures would move on another sample of images: the bootstrap."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator_gui.dataset.labels import UNKNOWN
from annotator_gui.metrics.ranking import answered_columns, count_at_least
from annotator_gui.metrics.tagging import (
    count,
    figures_from_counts,
    outcomes,
    rates_by_image,
    ratio,
)

DRAWS = 300
# More images than this are dealt at random into this many lots, and whole lots are drawn. That
# estimates the same variance, at a cost that does not multiply the images by the draws.
LOTS = 500
DEVIATIONS = 1.96  # 95%


class Interval(NamedTuple):
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


@dataclass(frozen=True)
class Resampling:
    """The same number of images and seed give the same draws, which is what pairs two models."""

    lots: np.ndarray  # (images,): the lot of each image
    weights: np.ndarray  # (draws, lots) float32: how often each draw holds each lot

    @classmethod
    def of(cls, images: int, seed: int = 0) -> "Resampling":
        random = np.random.default_rng(seed)
        lots = min(max(images, 1), LOTS)
        weights = random.multinomial(lots, np.full(lots, 1 / lots), DRAWS)
        return cls(random.permutation(images) % lots, weights.astype(np.float32))

    def figures(
        self, truth: np.ndarray, chosen: np.ndarray, scores: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Every figure of `score_tags` in each draw, as arrays (draws,)."""
        found = outcomes(truth, chosen)
        members = [np.flatnonzero(self.lots == lot) for lot in range(self.weights.shape[1])]
        counts = [
            self.weights @ np.array([count(mask[rows], axis=0) for rows in members], np.float32)
            for mask in (found.correct, found.wrong, found.missed)
        ]
        figures = figures_from_counts(*counts)
        images = self._sums((truth != UNKNOWN).any(axis=1))
        for name, rate in rates_by_image(found).items():
            figures[name] = ratio(self._sums(rate), images)
        figures["map"] = self._mean_average_precision(truth, scores)
        return figures

    def _sums(self, values: np.ndarray) -> np.ndarray:
        return self.weights @ np.bincount(self.lots, values, self.weights.shape[1])

    def _mean_average_precision(self, truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
        by_lot = self.weights.T.copy()
        total, tags = np.zeros((2, len(self.weights)))
        for _, rows, yes, values in answered_columns(truth, scores):
            lots = self.lots[rows]
            best_first = np.argsort(values[yes])[::-1]
            examples = values[yes][best_first]
            ascending = examples[::-1]
            # An image counts against every example from the first one that it equals or beats.
            rivals = values >= ascending[0]
            first = len(examples) - ascending.searchsorted(values[rivals], "right")
            cells = first * len(by_lot) + lots[rivals]
            entering = np.bincount(cells, minlength=len(examples) * len(by_lot))
            given = (entering.reshape(len(examples), -1).astype(np.float32) @ by_lot).cumsum(0)
            copies = by_lot[lots[yes][best_first]]  # (examples, draws)
            hits = copies.cumsum(0)[count_at_least(ascending, examples) - 1]
            total += ratio((copies * ratio(hits, given)).sum(0), hits[-1])
            tags += hits[-1] > 0
        return ratio(total, tags)


def interval_around(estimate: float, draws: np.ndarray) -> Interval:
    """A 95% interval with the draws' spread.

    It is centred on the estimate because the draws' own percentiles are biased: each draw loses
    a third of the tags that have one example, and N+ with them.
    """
    margin = DEVIATIONS * float(np.std(draws, ddof=1))
    return Interval(estimate - margin, estimate + margin)
