"""How much the figures would move on another sample of images: the bootstrap."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator_gui.metrics.bits import Bits
from annotator_gui.metrics.ranking import Scores, answered_columns
from annotator_gui.metrics.tagging import (
    Outcomes,
    counts_per_image,
    counts_per_tag,
    figures_from_counts,
    on_images,
    packed_outcomes,
    rates_by_image,
    ratio,
)

DRAWS = 300
# More images than this are dealt at random into this many lots, and whole lots are drawn. That
# estimates the same variance, at a cost that does not multiply the images by the draws.
LOTS = 500
# A tag with more examples than this has its precision taken at only so many of their scores, which
# hardly changes how much it varies.
LEVELS = 400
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
        return self.figures_of(packed_outcomes(truth, chosen), Scores.of(scores))

    def figures_of(self, found: Outcomes[Bits], scores: Scores) -> dict[str, np.ndarray]:
        members = (np.flatnonzero(self.lots == lot) for lot in range(self.weights.shape[1]))
        by_lot = np.empty((3, self.weights.shape[1], found.yes.width), np.float32)
        for lot, rows in enumerate(members):
            by_lot[:, lot] = counts_per_tag(on_images(found, rows))
        figures = figures_from_counts(*(self.weights @ by_lot))
        images = self._sums(found.yes.any_per_row() | found.no.any_per_row())
        for name, rate in rates_by_image(counts_per_image(found)).items():
            figures[name] = ratio(self._sums(rate), images)
        figures["map"] = self._mean_average_precision(found, scores)
        return figures

    def _sums(self, values: np.ndarray) -> np.ndarray:
        return self.weights @ np.bincount(self.lots, values, self.weights.shape[1])

    def _mean_average_precision(self, found: Outcomes[Bits], scores: Scores) -> np.ndarray:
        total, tags = np.zeros((2, len(self.weights)))
        occurring = found.yes.any_per_column()
        for _, has, lacks, values in answered_columns(found.yes, found.no, scores, occurring):
            levels = np.unique(values[has])
            levels = levels[:: len(levels) // LEVELS + 1]
            examples = self._entering(levels, values, has)
            rivals = self._entering(levels, values, lacks & (values >= levels[0]))
            hits = examples.cumsum(0)
            total += ratio((examples * ratio(hits, hits + rivals.cumsum(0))).sum(0), hits[-1])
            tags += hits[-1] > 0
        return ratio(total, tags)

    def _entering(self, levels: np.ndarray, values: np.ndarray, among: np.ndarray) -> np.ndarray:
        """(levels, draws): how many images each level admits that no higher one has."""
        lots = self.weights.shape[1]
        cells = (len(levels) - levels.searchsorted(values[among], "right")) * lots
        by_lot = np.bincount(cells + self.lots[among], minlength=len(levels) * lots)
        return by_lot.reshape(-1, lots).astype(np.float32) @ self.weights.T


def interval_around(estimate: float, draws: np.ndarray) -> Interval:
    """A 95% interval with the draws' spread.

    It is centred on the estimate because the draws' own percentiles are biased: each draw loses
    a third of the tags that have one example, and N+ with them.
    """
    margin = DEVIATIONS * float(np.std(draws, ddof=1))
    return Interval(estimate - margin, estimate + margin)
