"""A model's answer for a whole dataset, whichever model it is."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

TOP = 5
ALL = slice(None)
VISIBLE_GAP = 0.01  # between probabilities, which are shown to two places
FEW = 16  # up to so many, picking the best one after another beats sorting
CACHED_FLOATS = 1 << 17


def best_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """Each row's `count` highest columns, highest first. Ties go to the earlier column."""
    if count > FEW or count >= scores.shape[1]:
        return np.argsort(-scores, axis=1, kind="stable")[:, :count]
    best = np.empty((len(scores), count), np.intp)
    step = CACHED_FLOATS // scores.shape[1] + 1
    for start in range(0, len(scores), step):
        # Minus infinity is kept free to mark the columns that have been taken.
        left = np.fmax(scores[start : start + step], np.finfo(np.float32).min, order="C")
        for place in range(count):
            best[start : start + step, place] = columns = left.argmax(axis=1)
            left[np.arange(len(left)), columns] = -np.inf
    return best


def top_mask(scores: np.ndarray, count: int = TOP) -> np.ndarray:
    """Which of each row's columns are among its `count` highest."""
    chosen = np.zeros(scores.shape, bool)
    np.put_along_axis(chosen, best_columns(scores, count), True, axis=1)
    return chosen


@dataclass(frozen=True)
class Patch:
    rows: np.ndarray
    predictions: "Predictions"  # of those rows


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
    advice: str = ""  # what the user should do, where there is nothing to predict from
    frequency: np.ndarray | None = None  # (tags,): given if `ranking` favours the rare ones

    @classmethod
    def none(cls, source: str, tags: list[str], images: int, advice: str = "") -> Self:
        """No score for any image."""
        shape = (images, len(tags))
        ranking = np.broadcast_to(np.float32(-np.inf), shape)  # takes no memory
        probability, ready = np.zeros(shape, np.float32), np.zeros(images, bool)
        return cls(source, tags, ranking, probability, np.ones(len(tags)), ready, advice=advice)

    def top(self, count: int = TOP, rows: np.ndarray | slice = ALL) -> np.ndarray:
        """The columns (rows, count) of the best tags, best first. Ties go to the earlier tag."""
        return best_columns(self.ranking[rows], count)

    def lifted(self, row: int) -> np.ndarray:
        """A mask (tags,) of those in an image's top 5 in place of a likelier, commoner tag."""
        lifted = np.zeros(len(self.tags), bool)
        if self.frequency is not None:
            top, probability = self.top(TOP, np.array([row]))[0], self.probability[row]
            likelier = probability > probability[top, None] + VISIBLE_GAP
            likelier[:, top] = False
            lifted[top] = (likelier & (self.frequency > self.frequency[top, None])).any(axis=1)
        return lifted

    def chosen(
        self, top: int | None, rows: np.ndarray | slice = ALL, columns: np.ndarray | slice = ALL
    ) -> np.ndarray:
        """A mask (rows, columns) of the `top` best tags or, for None, of the suggested set."""
        if top is None:
            chosen = self.probability[rows][:, columns] >= self.thresholds[columns]
        else:
            ranking, best = self.ranking[rows], self.top(top, rows)
            scored = np.take_along_axis(ranking, best, axis=1) > -np.inf
            chosen = np.zeros(ranking.shape, bool)
            np.put_along_axis(chosen, best, scored, axis=1)
            chosen = chosen[:, columns]
        chosen[~self.ready[rows]] = False
        return chosen

    def patched(self, rows: np.ndarray, part: Self) -> Self:
        """With those rows taken from `part`. The scores are too large to copy: both share them."""
        part = part.for_tags(self.tags)
        self.ranking = np.require(self.ranking, requirements="W")
        self.ranking[rows], self.probability[rows] = part.ranking, part.probability
        self.ready[rows] = part.ready
        return replace(part, ranking=self.ranking, probability=self.probability, ready=self.ready)

    def for_tags(self, tags: list[str]) -> Self:
        """The same scores in the columns of another vocabulary. A new tag has no score."""
        if tags == self.tags:
            return self
        column_of = {tag: column for column, tag in enumerate(self.tags)}
        columns = [column_of.get(tag, -1) for tag in tags]

        def moved(values: np.ndarray, blank: float) -> np.ndarray:
            padding = np.full((*values.shape[:-1], 1), blank, values.dtype)
            return np.concatenate([values, padding], axis=-1).take(columns, axis=-1)

        return replace(
            self,
            tags=list(tags),
            ranking=moved(self.ranking, -np.inf),
            probability=moved(self.probability, 0),
            thresholds=moved(self.thresholds, 1),
            frequency=None if self.frequency is None else moved(self.frequency, 0),
        )
