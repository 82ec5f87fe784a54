"""Learning what a label error looks like in this dataset, from errors planted for the purpose.

The real labels serve as the sound examples, though some are not. So the fit is repeated with the
suspicious ones counting less, and the number of errors of each kind is estimated along the way.
"""

import warnings

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from annotator_gui.progress import Progress

SOUND, LONE, SWAPPED = range(3)  # a lone error is one tag added or dropped
ROUNDS = 3
FIRST_RATE, LEAST_RATE = 0.02, 0.003  # errors of each kind per image: a start, and a floor
NETWORK_SHARE = 0.6
IMAGES_FOR_NETWORK = 1000  # with fewer, the linear model counts for more


class _Side:
    """Tells sound from planted on one side: among the tags given, or among those not given."""

    def __init__(self, measures: np.ndarray, kinds: np.ndarray) -> None:
        self._scale = StandardScaler().fit(measures)
        self._measures, self._kinds = self._scale.transform(measures), kinds
        self._linear = LogisticRegression(C=0.1, tol=1e-3, warm_start=True)
        self._network = MLPClassifier(
            (32,), alpha=0.03, batch_size=512, learning_rate_init=0.005, max_iter=10, random_state=0
        )

    def fit(self, weights: np.ndarray, network_share: float) -> None:
        self._planted = np.bincount(self._kinds, weights)[LONE:]
        self._network_share = network_share
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._linear.fit(self._measures, self._kinds, weights)
            if network_share:
                self._network.set_params(batch_size=min(512, len(weights)))
                self._network.fit(self._measures, self._kinds, weights)

    def log_odds(self, measures: np.ndarray) -> np.ndarray:
        """(pairs, 2): of each kind of error against none, were there one such error in all."""
        measures = self._scale.transform(measures)
        chances = log_softmax(self._linear.decision_function(measures), axis=1)
        if self._network_share:
            second = np.log(self._network.predict_proba(measures) + 1e-12)
            chances += self._network_share * (second - chances)
        return chances[:, LONE:] - chances[:, :LONE] - np.log(self._planted)


class Judge:
    def __init__(
        self,
        measures: np.ndarray,
        given: np.ndarray,
        kinds: np.ndarray,
        images: np.ndarray,
        progress: Progress,
    ) -> None:
        """For each example: its measures, whether the tag is given, its kind and its image."""
        count, real = images.max() + 1, kinds == SOUND
        self._sides = [_Side(measures[given == side], kinds[given == side]) for side in (0, 1)]
        self._errors = np.full((2, 2), FIRST_RATE * count)  # by side and kind
        weights = np.ones(len(kinds), np.float32)
        for left in reversed(range(ROUNDS)):
            share = 0 if left else NETWORK_SHARE * min(1, count / IMAGES_FOR_NETWORK)
            for side, model in enumerate(self._sides):
                model.fit(weights[given == side], share)
                progress.advance(0)
            log_odds = self._log_odds(measures[real], given[real])
            self._count_errors(log_odds, given[real], count)
            sound = np.maximum(self._chances(log_odds, given[real])[:, SOUND], 1e-3)
            # An error planted on an image that had one already may only have put it right.
            weights[:] = np.exp(np.bincount(images[real], np.log(sound), count))[images]
            weights[real] = sound

    def __call__(self, measures: np.ndarray, given: np.ndarray) -> np.ndarray:
        """The chance (pairs,) that each label is an error."""
        return self._chances(self._log_odds(measures, given), given)[:, LONE:].sum(axis=1)

    def _log_odds(self, measures: np.ndarray, given: np.ndarray) -> np.ndarray:
        log_odds = np.zeros((len(given), 2))
        for side in np.unique(given):
            log_odds[given == side] = self._sides[int(side)].log_odds(measures[given == side])
        return log_odds

    def _chances(self, log_odds: np.ndarray, given: np.ndarray) -> np.ndarray:
        log_odds = log_odds + np.log(self._errors)[given.astype(int)]
        return softmax(np.pad(log_odds, ((0, 0), (1, 0))), axis=1)

    def _count_errors(self, log_odds: np.ndarray, given: np.ndarray, images: int) -> None:
        """Expectation-maximisation of how many errors of each kind the real labels hold."""
        for _ in range(10):
            expected = np.array([~given, given]) @ self._chances(log_odds, given)[:, LONE:]
            expected[:, 1] = expected[:, 1].mean()  # a swap is one error on each side
            self._errors = expected + LEAST_RATE * images
