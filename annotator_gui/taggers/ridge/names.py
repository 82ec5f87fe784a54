"""What a tag's name says about each image, before any image has that tag."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from annotator_gui.features.encoders.catalog import encode_texts
from annotator_gui.features.extractor import Layout, columns_of
from annotator_gui.progress import Progress
from annotator_gui.taggers.ridge.kernel import FEW_IMAGES, chunks, unit

TEXT_BLOCK = "siglip"
PROMPTS = ("a photo of a {}", "this is a photo of {}")
# Their mean is what the prompts say whatever the tag, and is taken away.
GENERAL_WORDS = (
    *("object", "place", "thing", "scene", "view", "animal", "plant", "person", "building"),
    *("vehicle", "landscape", "room", "tool", "meal", "shape", "pattern", "colour", "material"),
    *("event", "activity"),
)

# A match is a cosine in units of its usual spread over a dataset. The figures below were chosen
# by cross-validation on Corel5k's training images.
USUAL_SPREAD = 0.075
OWN_SPREAD_POWER = 0.35  # how far a tag is measured by its own spread instead
SOFT_MAXIMUM = 1.5
RIVALRY = 0.6  # a match counts for less on an image that other names match well,
GREED = 0.4  # and for a name that matches many images well
LOG_ODDS_PER_MATCH = 1.35

# The mean match of a tag's examples, as (mean, variance between tags), for the two kinds of name.
MEANINGFUL, MEANINGLESS = (2.8, 0.7), (0.2, 0.4)
EXAMPLE_VARIANCE = 0.6
USUALLY_MEANINGFUL = 0.9


def text_columns(layout: Layout) -> slice | None:
    """The columns that can be compared with text, if the features have any."""
    blocks = zip(layout, columns_of(layout), strict=True)
    return next((columns for block, columns in blocks if block.name == TEXT_BLOCK), None)


def usual_rate(tags: int) -> float:
    """The share of images that one of so many tags tends to have: 1.1 an image of 5, 3.7 of 260."""
    return min(0.7 * tags**-0.7, 0.2)


class NamePrior:
    """The probability of each tag from its name alone, times the weight given to that name."""

    def __init__(
        self, tags: Sequence[str], columns: slice, sample: np.ndarray, progress: Progress
    ) -> None:
        """`sample` holds training images' unit vectors, against which matches are judged."""
        self._columns = columns
        self._sample = unit(sample[:, columns])
        self._general = _prompted(GENERAL_WORDS, progress).mean(axis=0)
        self._rivals = self._directions = self._directions_of(tags, progress)
        matches = self._rivals @ self._sample.T
        self._rivalry = _soft_maximum(matches, axis=0)
        self._greed = self._greed_of(self._directions)
        log_odds = LOG_ODDS_PER_MATCH * (matches - RIVALRY * self._rivalry - self._greed)
        self.weights, self._usual_weight = np.ones(len(tags), np.float32), 1.0
        rate, log_odds = usual_rate(len(tags)), log_odds[:, :: len(tags) // 64 + 1]
        self._offset = brentq(lambda x: expit(log_odds + x).mean() - rate, -50, 50, xtol=0.01)

    def add(self, tags: Sequence[str], progress: Progress) -> None:
        """Append tags. They become no rivals, so the other tags' priors stay as they are."""
        directions = self._directions_of(tags, progress)
        self._directions = np.vstack([self._directions, directions])
        self._greed = np.vstack([self._greed, self._greed_of(directions)])
        self.weights = np.pad(self.weights, (0, len(tags)), constant_values=self._usual_weight)

    def scale(self, factor: float) -> None:
        self.weights *= factor
        self._usual_weight *= factor

    def __call__(self, vectors: np.ndarray, tags: slice = slice(None)) -> np.ndarray:
        """The prior (tags, images) for unit vectors."""
        prior = np.empty((len(self._directions[tags]), len(vectors)), np.float32)
        for rows in chunks(len(vectors)):
            images = unit(vectors[rows, self._columns]).T
            rivalry = RIVALRY * _soft_maximum(self._rivals @ images, axis=0)
            matches = self._directions[tags] @ images - rivalry - self._greed[tags]
            log_odds = LOG_ODDS_PER_MATCH * matches + self._offset
            prior[:, rows] = self.weights[tags, None] / (1 + np.exp(-log_odds))
        return prior

    def weigh(self, vectors: np.ndarray, yes: np.ndarray) -> None:
        """Weigh each name by the chance that it means to the encoder what it does to the user.

        A name such as `class_7` matches its examples no better than any other images. Where
        that holds for most names with examples, it is expected of the others too.
        """
        totals = np.zeros(len(yes))
        for rows in chunks(len(vectors)):
            matches = self._directions @ unit(vectors[rows, self._columns]).T
            totals += matches.sum(axis=1, where=yes[:, rows])
        counts = np.count_nonzero(yes, axis=1)
        seen = counts > 0
        means, noise = totals[seen] / counts[seen], EXAMPLE_VARIANCE / counts[seen]
        for_it, against = (
            -0.5 * (np.square(means - mean) / (variance + noise) + np.log(variance + noise))
            for mean, variance in (MEANINGFUL, MEANINGLESS)
        )
        share = USUALLY_MEANINGFUL
        for _ in range(20):
            likely = expit(for_it - against + np.log(share / (1 - share)))
            share = (likely.sum() + 2 * USUALLY_MEANINGFUL) / (len(likely) + 2)
        self.weights[:] = self._usual_weight = float(share)
        self.weights[seen] = likely

    def _directions_of(self, tags: Sequence[str], progress: Progress) -> np.ndarray:
        directions = unit(_prompted(tags, progress) - self._general)
        squares = np.square(directions @ self._sample.T).sum(axis=1, keepdims=True)
        variance = (squares + FEW_IMAGES * USUAL_SPREAD**2) / (len(self._sample) + FEW_IMAGES)
        own = (np.sqrt(variance) / USUAL_SPREAD) ** OWN_SPREAD_POWER
        return directions / (USUAL_SPREAD * own)

    def _greed_of(self, directions: np.ndarray) -> np.ndarray:
        return GREED * _soft_maximum(directions @ self._sample.T - RIVALRY * self._rivalry, axis=1)


def _prompted(names: Sequence[str], progress: Progress) -> np.ndarray:
    words = [re.sub(r"[\W_]+", " ", name).strip() for name in names]
    vectors = encode_texts([prompt.format(word) for word in words for prompt in PROMPTS], progress)
    return vectors.reshape(len(names), len(PROMPTS), -1).mean(axis=1)


def _soft_maximum(matches: np.ndarray, axis: int) -> np.ndarray:
    return np.log(np.exp(SOFT_MAXIMUM * matches).mean(axis, keepdims=True)) / SOFT_MAXIMUM
