"""Where in a picture something is, as plain data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

Sides = tuple[float, float, float, float]  # left, top, right and bottom, from 0 to 1

EDGE = 0.55  # a place reaches as far as the matches are this share of the way up to its peak
PLAIN_WEIGHT, FAINT_DETAIL = 0.3, 10  # of a patch of one shade; a spread that counts for half
CLEAR = 2.5  # standard deviations, from which a match is more than the best of a usual picture

NEEDS_ENCODER = "Showing where a tag is needs the ridge method, with siglip2 or siglip features."
NOT_IN_A_FILE = "A predictions file does not say where tags are."
NOT_READY = "Where the tags are can be shown once the model is ready."
SWITCHED_OFF = "Showing where a tag is needs the ridge's setting “regions”, which is off."
TOO_LARGE = (
    "Regions are used for at most 200,000 images, and 150 million pairs of image and tag. "
    "Open a part of this dataset to see where its tags are."
)


@dataclass(frozen=True, eq=False)
class Heatmap:
    """Positions are shares of the upright picture's width and height, from its top left."""

    matches: np.ndarray  # (down, across), in standard deviations above a usual patch's
    clear: bool  # whether anything matches. If not, the best place is mere chance.

    @classmethod
    def of(cls, matches: np.ndarray, detail: np.ndarray) -> Self:
        """From a square grid's matches, and the spread of its patches' pixels, in reading order.

        Plain patches count for less. The encoder keeps notes on the whole picture in them, so a
        blank wall can match the phone that is held in front of it.
        """
        weights = 1 - (1 - PLAIN_WEIGHT) * FAINT_DETAIL / (detail.astype(np.float32) + FAINT_DETAIL)
        weighed = np.minimum(matches, weights * matches)
        return cls(weighed.reshape(round(len(matches) ** 0.5), -1), bool(matches.max() >= CLEAR))

    @cached_property
    def heat(self) -> np.ndarray:
        """(down, across): 1 at the best patch, and 0 at any that is no better than usual."""
        floor = min(max(float(np.median(self.matches)), 0), float(self.matches.max()) - 3)
        return ((self.matches - floor) / (self.matches.max() - floor)).clip(0, 1)

    @cached_property
    def point(self) -> tuple[float, float]:
        """(x, y) of the best match. It leans from its patch's centre towards good neighbours."""
        near = (np.abs(self._cells - self._peak) <= 1).all(axis=-1)
        weights = np.exp(self.matches[near] - self.matches.max())
        y, x = (weights @ self._cells[near] / weights.sum() + 0.5) / self.matches.shape
        return float(x), float(y)

    @cached_property
    def sides(self) -> Sides:
        """Of the good patches that hang together with the best."""
        good = self._cells[self.heat >= EDGE]
        touching = (np.abs(good[:, None] - good) <= 1).all(axis=-1)
        joined = (good == self._peak).all(axis=1)
        while (grown := touching[joined].any(axis=0)).sum() > joined.sum():
            joined = grown
        top, left = (good[joined].min(axis=0) / self.matches.shape).tolist()
        bottom, right = ((good[joined].max(axis=0) + 1) / self.matches.shape).tolist()
        return left, top, right, bottom

    @property
    def _cells(self) -> np.ndarray:
        return np.moveaxis(np.indices(self.matches.shape), 0, -1)

    @property
    def _peak(self) -> np.ndarray:
        return np.array(np.unravel_index(self.matches.argmax(), self.matches.shape))
