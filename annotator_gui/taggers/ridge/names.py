"""What a tag's name says about each image, before any image has that tag."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, softmax

from annotator_gui.arrays import chunks, unit
from annotator_gui.features.encoders.catalog import encode_texts
from annotator_gui.features.sphere import PRIOR_IMAGES
from annotator_gui.progress import Progress

PROMPTS = ("a photo of a {}", "this is a photo of {}")
CODE = re.compile(r"(class|category|label|cluster|id|[a-z])?[\W_]*\d+", re.IGNORECASE)
# Their mean is what the prompts say whatever the tag, and is taken away.
GENERAL_WORDS = (
    "object", "place", "thing", "scene", "view", "animal", "plant", "person", "building", "vehicle",
    "landscape", "room", "tool", "meal", "shape", "pattern", "colour", "material", "event",
    "activity",
)  # fmt: skip

# A match is a cosine in units of its usual spread over a dataset. The figures below were chosen
# by cross-validation on Corel5k's training images.
USUAL_SPREAD = 0.063
SHARED_MEANING = 6.0  # what about this many names have in common counts for half
EXPANSION = 0.15  # how far a name leans towards the images that match it best
SOFT_MAXIMUM = 1.5
RIVALRY = 0.6  # a match counts for less on an image that other names match well,
GREED = 0.8  # for a name that matches many images well,
SPECIFICITY = 3.2  # and for a name far from the general words, which few images will have
USUAL_DISTANCE = 0.45
LOG_ODDS_PER_MATCH = 1.25
# Vectors are centred, which hides what all the images show. A name whose match with the centre is
# above the first figure gains the second times the excess. Chosen on folders of one subject.
USUAL_CENTRE_MATCH, SUBJECT = 1.0, 3.0

# The mean match of a tag's examples, as (mean, variance between tags), for the two kinds of name.
MEANINGFUL, MEANINGLESS = (2.8, 0.7), (0.2, 0.4)
EXAMPLE_VARIANCE = 0.6
USUALLY_MEANINGFUL = 0.9


def usual_rate(tags: int) -> float:
    """The share of images that one of so many tags tends to have: 1.1 an image of 5, 3.7 of 260."""
    return min(0.7 * tags**-0.7, 0.2)


class NamePrior:
    """The probability of each tag from its name alone, times the weight given to that name."""

    def __init__(
        self,
        tags: Sequence[str],
        encoder: str,
        columns: slice,
        sample: np.ndarray,
        centre: np.ndarray,
        unlabelled: float,
        progress: Progress,
    ) -> None:
        """Matches are judged against a `sample` of training images' unit vectors, from which
        their `centre` has been taken.

        The best matches stand in for examples, as far as a share of the images is `unlabelled`.
        """
        self._encoder = encoder
        self._columns, self._expansion = columns, EXPANSION * unlabelled
        self._sample, self._centre = unit(sample[:, columns]), centre[columns]
        self._general = prompted(encoder, GENERAL_WORDS, progress).mean(axis=0)
        meanings = prompted(self._encoder, tags, progress) - self._general
        shared = unit(meanings).T @ unit(meanings) / SHARED_MEANING
        self._whitening = np.linalg.inv(np.eye(len(shared), dtype=np.float32) + shared)
        self._rivals = self._directions = self._directions_of(meanings)
        matches = self._rivals @ self._sample.T
        self._rivalry = RIVALRY * soft_maximum(matches, axis=0)
        self._handicaps = self._handicaps_of(meanings, self._directions)
        # Each name's chance of meaning to the encoder what it does to the user, and a new one's.
        self.meaningful, self._usually_meaningful = may_mean_something(tags), 1.0
        self.weight = 1.0  # of all the names together

        log_odds = LOG_ODDS_PER_MATCH * (matches - self._rivalry - self._handicaps)
        rate, log_odds = usual_rate(len(tags)), log_odds[:, :: len(tags) // 64 + 1]
        self._offset = brentq(lambda x: expit(log_odds + x).mean() - rate, -50, 50, xtol=0.01)

    def add(self, tags: Sequence[str], progress: Progress) -> None:
        """Append tags. They become no rivals, so the other tags' priors stay as they are."""
        meanings = prompted(self._encoder, tags, progress) - self._general
        directions = self._directions_of(meanings)
        self._directions = np.vstack([self._directions, directions])
        self._handicaps = np.vstack([self._handicaps, self._handicaps_of(meanings, directions)])
        self.meaningful = np.r_[
            self.meaningful, self._usually_meaningful * may_mean_something(tags)
        ]

    def keep(self, tags: np.ndarray) -> None:
        """Only these, in this order. The others stay rivals, so that no prior changes."""
        self._directions, self._handicaps = self._directions[tags], self._handicaps[tags]
        self.meaningful = self.meaningful[tags]

    def __call__(self, vectors: np.ndarray, tags: np.ndarray | slice) -> np.ndarray:
        """The prior (tags, images) for unit vectors."""
        directions, handicaps = self._directions[tags], self._handicaps[tags]
        prior = np.empty((len(directions), len(vectors)), np.float32)
        for rows in chunks(len(vectors), 512):
            images = unit(vectors[rows, self._columns])
            rivalry = RIVALRY * soft_maximum(self._rivals @ images.T, axis=0)
            log_odds = (
                LOG_ODDS_PER_MATCH * (directions @ images.T - rivalry - handicaps) + self._offset
            )
            prior[:, rows] = self.weight * self.meaningful[tags, None] / (1 + np.exp(-log_odds))
        return prior

    def weigh(
        self, vectors_of: Callable[[np.ndarray], np.ndarray], points: np.ndarray, tags: np.ndarray
    ) -> None:
        """Weigh each name by the chance that it means to the encoder what it does to the user.

        Each yes is given by its point and its tag. A word that the encoder does not know matches
        its examples no better than any other images. Where that holds for most names with
        examples, it is expected of the others too.
        """
        totals = np.zeros(len(self.meaningful))
        for some in chunks(len(points)):
            distinct, places = np.unique(points[some], return_inverse=True)
            images = unit(vectors_of(distinct)[:, self._columns])[places]
            np.add.at(totals, tags[some], np.vecdot(images, self._directions[tags[some]]))
        counts = np.bincount(tags, minlength=len(totals))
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
        self._usually_meaningful = float(share)
        self.meaningful *= self._usually_meaningful
        self.meaningful[seen] = likely

    def _directions_of(self, meanings: np.ndarray) -> np.ndarray:
        """Vectors whose products with an image are its matches."""
        directions = unit(meanings @ self._whitening)
        if self._expansion:
            best = softmax(2 / USUAL_SPREAD * (directions @ self._sample.T), axis=1) @ self._sample
            directions = unit((unit(meanings) + self._expansion * unit(best)) @ self._whitening)
        squares = np.square(directions @ self._sample.T).sum(axis=1, keepdims=True)
        variance = (squares + PRIOR_IMAGES * USUAL_SPREAD**2) / (len(self._sample) + PRIOR_IMAGES)
        # Midway between the name's own spread and the usual one.
        return directions / np.sqrt(USUAL_SPREAD * np.sqrt(variance))

    def _handicaps_of(self, meanings: np.ndarray, directions: np.ndarray) -> np.ndarray:
        greed = soft_maximum(directions @ self._sample.T - self._rivalry, axis=1)
        distances = np.linalg.norm(meanings, axis=1, keepdims=True) / USUAL_DISTANCE
        subject = (unit(directions) @ self._centre / USUAL_SPREAD - USUAL_CENTRE_MATCH).clip(0)
        specificity = np.log(distances.clip(0.7, 1.5))
        return GREED * greed + SPECIFICITY * specificity - SUBJECT * subject[:, None]


def may_mean_something(names: Sequence[str]) -> np.ndarray:
    """1 for each name, or 0 for a mere number or code, which would match images at random."""
    return np.array([not CODE.fullmatch(name) for name in names], np.float32)


def prompted(encoder: str, names: Sequence[str], progress: Progress) -> np.ndarray:
    """(names, width): the mean vector of each name in the prompts."""
    words = [re.sub(r"[-_/]", " ", name) for name in names]  # the tokenizer would join the parts
    vectors = encode_texts(
        encoder, [prompt.format(word) for word in words for prompt in PROMPTS], progress
    )
    return vectors.reshape(len(names), len(PROMPTS), -1).mean(axis=1)


def soft_maximum(matches: np.ndarray, axis: int) -> np.ndarray:
    return np.log(np.exp(SOFT_MAXIMUM * matches).mean(axis, keepdims=True)) / SOFT_MAXIMUM
