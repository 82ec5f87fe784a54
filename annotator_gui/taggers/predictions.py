"""A model's answer for a whole dataset, whichever model it is."""

from dataclasses import dataclass

import numpy as np

TOP = 5
ALL = slice(None)


@dataclass
class Predictions:
    """Rows and columns are those of the dataset's `Labels`."""

    source: str  # for people: "ridge on builtin", or a file's name
    tags: list[str]
    ranking: np.ndarray  # (images, tags) float32: orders an image's tags; may favour rare ones
    probability: np.ndarray  # (images, tags) float32: the calibrated score that users see
    thresholds: np.ndarray  # (tags,): the probability from which each tag is suggested
    ready: np.ndarray  # (images,) bool: false while pending, and for an unreadable image
    held_out: bool = True  # false for a user's file, whose model may have seen these labels

    def top(self, count: int = TOP, rows: np.ndarray | slice = ALL) -> np.ndarray:
        """The columns (rows, count) of the best tags, best first. Ties go to the earlier tag."""
        return np.argsort(-self.ranking[rows], axis=1, kind="stable")[:, :count]

    def chosen(self, top: int | None, rows: np.ndarray | slice = ALL) -> np.ndarray:
        """A mask (rows, tags) of the `top` best tags or, for None, of the suggested set."""
        if top is None:
            chosen = self.probability[rows] >= self.thresholds
        else:
            ranking = self.ranking[rows]
            chosen = np.zeros(ranking.shape, bool)
            np.put_along_axis(chosen, self.top(top, rows), True, axis=1)
            chosen &= ranking > -np.inf  # a tag that the model gave no score
        return chosen & self.ready[rows, None]
