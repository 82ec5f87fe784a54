"""The penalty where each landmark stands for very many images, chosen on a held-out part of them.

A penalty that suits a sample is next to nothing against a million images. The squared error then
goes on falling, but a tag's examples can come to rank lower, so the trial judges by ranking.
"""

import numpy as np
from scipy.sparse import csr_array
from sklearn.metrics import average_precision_score

from annotator_gui.arrays import subsample
from annotator_gui.taggers.ridge.triangular import inverse_root, solve

POINTS_PER_LANDMARK = 64  # from which a trial is worth its time
TRIED_TAGS = 100
MOST_HELD_OUT = 20_000
MULTIPLES = (1, 3, 10, 30, 100)
CLEAR_GAIN = 0.005  # in mean average precision


class PenaltyTrial:
    def __init__(self, yes: csr_array, trained: np.ndarray, landmarks: int) -> None:
        """`yes` is (points, tags), for tags that are answered on the points in the mask."""
        self._yes = yes[:, subsample(np.arange(yes.shape[1]), TRIED_TAGS)]
        points = np.flatnonzero(trained)
        self._held_out = subsample(points, min(MOST_HELD_OUT, len(points) // 5))
        self._is_held_out = np.isin(np.arange(len(trained)), self._held_out)
        self._sums = np.zeros((self._yes.shape[1], landmarks), np.float32)
        self._features: list[np.ndarray] = []

    def take_in(self, points: np.ndarray, features: np.ndarray) -> None:
        """The next training points, in rising order, with their whitened coordinates."""
        held_out = self._is_held_out[points]
        self._sums += self._yes[points].multiply(~held_out[:, None]).T @ features
        self._features.append(features[held_out])

    def best(self, gram: np.ndarray, least: float) -> float:
        """A multiple of the `least` penalty. `gram` is the upper triangle over all the points."""
        features, yes = np.concatenate(self._features), self._yes[self._held_out].toarray()
        if not (measured := yes.any(axis=0)).any():
            return least
        gram, merits = gram - features.T @ features, []
        for multiple in MULTIPLES:
            weights = solve(inverse_root(gram.copy(), least * multiple), self._sums[measured])
            merits.append(average_precision_score(yes[:, measured], features @ weights.T))
        return least * MULTIPLES[np.argmax(np.array(merits) > max(merits) - CLEAR_GAIN)]
