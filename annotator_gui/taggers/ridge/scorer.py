"""A fitted ridge apart from its training images: all that it takes to score new ones."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.features.sphere import Sphere
from annotator_gui.taggers.ridge.kernel import Kernel
from annotator_gui.taggers.ridge.names import NamePrior


@dataclass(frozen=True)
class RidgeScorer:
    sphere: Sphere
    kernel: Kernel
    names: NamePrior | None
    support: np.ndarray  # placed vectors
    weights: np.ndarray  # (tags, support)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        scores = np.empty((len(X), len(self.weights)), np.float32)
        for rows in chunks(len(X), 1024):
            placed = self.kernel.place(self.sphere(X[rows]))
            scores[rows] = self.kernel(placed, self.support) @ self.weights.T
            if self.names:
                scores[rows] += self.names(placed, slice(None)).T
        return scores
