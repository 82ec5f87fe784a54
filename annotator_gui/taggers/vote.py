"""How neighbours' tags became scores, as plain data that the window can read."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.predictions.best import TOP, best_columns


@dataclass(frozen=True)
class Vote:
    """score = (1 − smoothing) · share + smoothing · frequency."""

    ids: np.ndarray  # (voters,): training images, likeliest first
    log_likelihoods: np.ndarray  # (voters,): log P(I|J)
    weights: np.ndarray  # (voters,): they sum to 1
    shares: np.ndarray  # (tags,): the weight of the voters that have each tag
    frequencies: np.ndarray  # (tags,): N_w / N, without the image's own group
    scores: np.ndarray  # (tags,)

    def top(self, count: int = TOP) -> np.ndarray:
        """The columns of the best tags, best first."""
        return best_columns(self.scores[None], count)[0]
