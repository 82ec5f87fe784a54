"""Learning what a label error looks like in this dataset, from errors planted for the purpose.

The real labels serve as the sound examples, though some are not. So the fit is repeated with the
suspicious ones counting less, and the number of errors of each kind is estimated along the way.
"""

import numpy as np

from annotator_gui.analysis.suspects.learners import Linear, SmallNetwork
from annotator_gui.progress import Progress

KINDS = 3
SOUND, LONE, SWAPPED = range(KINDS)  # a lone error is one tag added or dropped
ROUNDS = 3
FIRST_SAMPLE = 0.15  # of the real labels, for the first round
# Later rounds take every real label that looks this much like a planted error, and fewer others.
ALWAYS_TAKEN, LEAST_TAKEN = 0.2, 0.03
FIRST_RATE, LEAST_RATE = 0.02, 0.003  # errors of each kind per image: a start, and a floor
SUREST = 30  # log-odds, so that the odds stay finite
NETWORK_SHARE = 0.75
IMAGES_FOR_NETWORK = 3000  # with fewer, the linear model counts for more


class _Side:
    """Tells sound from planted on one side: among the tags given, or among those not given."""

    def __init__(self, measures: np.ndarray, kinds: np.ndarray, images: np.ndarray) -> None:
        self._centre = measures.mean(axis=1, keepdims=True)
        spread = measures.std(axis=1, keepdims=True)
        self._spread = np.where(spread > 1e-3, spread, 1)  # a constant may vary on other images
        self._measures, self._kinds, self._images = self._standard(measures), kinds, images
        self._real = kinds == SOUND
        self._real_measures = self._measures[:, self._real]
        self._weights = np.ones(len(kinds), np.float32)
        self._linear = Linear(len(self._measures), KINDS)
        self._network: SmallNetwork | None = None
        # Most real labels are plainly sound, so a few of them stand for the rest.
        self._sampled = np.where(self._real, FIRST_SAMPLE, 1).astype(np.float32)

    def fit(self, network_share: float) -> np.ndarray:
        """Returns the `log_odds` of the real labels."""
        self._planted = np.bincount(self._kinds, self._weights)[LONE:, None].astype(np.float32)
        taken = np.random.default_rng(0).random(len(self._kinds)) < self._sampled
        weights = (self._weights / self._sampled)[taken]
        self._linear.fit(self._measures[:, taken], self._kinds[taken], weights)
        thinning = np.ones((KINDS, len(self._kinds)), np.float32)
        doubt = 1 - np.exp(self._linear(self._measures)[SOUND])
        thinning[SOUND] = np.clip(doubt / ALWAYS_TAKEN, LEAST_TAKEN, 1)
        self._sampled = np.where(self._real, thinning[SOUND], 1)
        if network_share:
            self._network = SmallNetwork(self._measures, self._kinds, self._weights, thinning)
            self._network_share = network_share
        return self._log_odds(self._real_measures)

    def clean_images(self, sound: np.ndarray, count: int) -> np.ndarray:
        """The log of each image's chance of having no error, from each real label's."""
        return np.bincount(self._images[self._real], np.log(sound), count)

    def reweigh(self, sound: np.ndarray, clean: np.ndarray) -> None:
        # An error planted on an image that had one already may only have put it right.
        self._weights[:] = clean[self._images]
        self._weights[self._real] = sound

    def log_odds(self, measures: np.ndarray) -> np.ndarray:
        """(2, pairs): of each kind of error against none, were there one such error in all."""
        return self._log_odds(self._standard(measures))

    def _log_odds(self, standard: np.ndarray) -> np.ndarray:
        chances = self._linear(standard)
        if self._network:
            chances += self._network_share * (self._network(standard) - chances)
        return np.minimum(chances[LONE:] - chances[SOUND] - np.log(self._planted), SUREST)

    def _standard(self, measures: np.ndarray) -> np.ndarray:
        standard = np.ones((len(measures) + 1, measures.shape[1]), np.float32)
        np.divide(measures - self._centre, self._spread, out=standard[:-1])
        return standard


class Judge:
    def __init__(
        self,
        measures: np.ndarray,
        given: np.ndarray,
        kinds: np.ndarray,
        images: np.ndarray,
        progress: Progress,
    ) -> None:
        """For each example: its column of measures, whether it is given, its kind and image."""
        count = images.max() + 1
        self._sides = [_Side(measures[:, on], kinds[on], images[on]) for on in (~given, given)]
        self._errors = np.full((2, 2), FIRST_RATE * count)  # by side and kind
        for left in reversed(range(ROUNDS)):
            share = 0 if left else NETWORK_SHARE * min(1, count / IMAGES_FOR_NETWORK)
            odds = [np.exp(side.fit(share)) for side in self._sides]
            self._count_errors(odds, count)
            sound = [(1 - self._chances(*each).sum(axis=0)).clip(1e-3) for each in enumerate(odds)]
            both = list(zip(self._sides, sound, strict=True))
            clean = np.exp(sum(side.clean_images(chances, count) for side, chances in both))
            for side, chances in both:
                side.reweigh(chances, clean)
            progress.advance(0)

    def __call__(self, measures: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The chance (pairs,) that each label is an error."""
        chances = np.zeros(len(given))
        for number, (side, on) in enumerate(zip(self._sides, (~given, given), strict=True)):
            odds = np.exp(side.log_odds(measures[:, on]), dtype=float)
            chances[on] = self._chances(number, odds).sum(axis=0)
        return chances

    def _chances(self, side: int, odds: np.ndarray) -> np.ndarray:
        """(2, pairs): of each kind of error."""
        odds = odds * self._errors[side, :, None].astype(odds.dtype)
        return odds / (1 + odds.sum(axis=0))

    def _count_errors(self, odds: list[np.ndarray], images: int) -> None:
        """Expectation-maximisation of how many errors of each kind the real labels hold."""
        for _ in range(10):
            expected = np.array([self._chances(*each).sum(axis=1) for each in enumerate(odds)])
            expected[:, 1] = expected[:, 1].mean()  # a swap is one error on each side
            self._errors = expected + LEAST_RATE * images
