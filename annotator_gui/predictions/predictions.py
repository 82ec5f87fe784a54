"""Scores with all that says how to read them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.predictions.best import TOP
from annotator_gui.predictions.matrix import ALL, Index, ScoreMatrix
from annotator_gui.predictions.sheet import Best


@dataclass(frozen=True)
class Patch:
    rows: np.ndarray
    predictions: "Predictions"  # of those rows


@dataclass(frozen=True, eq=False)
class Predictions:
    """It never changes. Rows and columns are those of the dataset's `Labels`."""

    source: str  # for people: "ridge on builtin", or a file's name
    tags: list[str] = field(repr=False)
    scores: ScoreMatrix = field(repr=False)  # calibrated probabilities
    thresholds: np.ndarray = field(repr=False)  # (tags,): from which each tag is suggested
    ready: np.ndarray = field(repr=False)  # (images,) bool: false while pending or unreadable
    held_out: bool = True  # false for a user's file, whose model may have seen these labels
    advice: str = ""  # what the user should do, where there is nothing to predict from
    # (tags,) bool: those whose held-out scores were measured to be no better than chance. Their
    # probability is their base rate. By default there are none.
    at_chance: np.ndarray = field(default_factory=lambda: np.zeros(0, bool), repr=False)

    def __post_init__(self) -> None:
        if not len(self.at_chance):
            object.__setattr__(self, "at_chance", np.zeros(len(self.tags), bool))

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @classmethod
    def none(cls, source: str, tags: list[str], images: int, advice: str = "") -> Self:
        """No score for any image."""
        scores, ready = ScoreMatrix.empty(images, len(tags)), np.zeros(images, bool)
        return cls(source, tags, scores, np.ones(len(tags)), ready, advice=advice)

    @cached_property
    def probability(self) -> np.ndarray:
        """The whole matrix (images, tags), read-only. It may be large: prefer `scores.block`."""
        matrix = sheet.values if (sheet := self.scores.sheet) else self.scores.block()
        matrix.flags.writeable = False
        return matrix

    @property
    def caution(self) -> str:
        """A sentence that names the tags `at_chance`, or nothing."""
        if not self.at_chance.any():
            return ""
        tags = [f"“{self.tags[column]}”" for column in np.flatnonzero(self.at_chance)]
        return (
            f"The model does no better than chance on {counted(len(tags), 'tag')} "
            f"({some_of(tags)}). Such a tag scores its base rate on every image."
        )

    def top(self, count: int = TOP, rows: Index = ALL) -> np.ndarray:
        """The columns (rows, count) of the likeliest tags, and -1 where no more have a score.

        Ties go to the earlier tag.
        """
        best, top = self.scores.top(count, rows), np.full((len(self.ready[rows]), count), -1)
        top[best.rows, np.arange(len(best.rows)) - best.rows.searchsorted(best.rows)] = best.columns
        return top[:, : len(self.tags)]

    def ranked(self, row: int, count: int | None = None) -> np.ndarray:
        """The columns of one image's tags that have a score, likeliest first, up to `count`."""
        return self.scores.top(len(self.tags) if count is None else count, np.array([row])).columns

    def given(self, top: int | None, rows: Index = ALL) -> Best:
        """Each ready image's `top` likeliest tags or, for None, its suggested set."""
        best = (
            self.scores.at_least(self.thresholds, rows)
            if top is None
            else self.scores.top(top, rows)
        )
        return best if (ready := self.ready[rows]).all() else best.where(ready[best.rows])

    def chosen(self, top: int | None, rows: Index = ALL, columns: Index = ALL) -> np.ndarray:
        """As `given`, but as a mask (rows, columns)."""
        distinct, repeated = np.unique(np.arange(len(self.tags))[columns], return_inverse=True)
        place_of = np.full(len(self.tags), -1)
        place_of[distinct] = np.arange(len(distinct))
        given = self.given(top, rows)
        given = given.where(place_of[given.columns] >= 0)
        chosen = np.zeros((len(self.ready[rows]), len(distinct)), bool)
        chosen[given.rows, place_of[given.columns]] = True
        return chosen if (np.diff(repeated) == 1).all() else chosen[:, repeated]

    def of_image(self, row: int) -> Self:
        """One image's predictions, as row 0."""
        return self.for_images(np.array([row]))

    def for_images(self, rows: np.ndarray) -> Self:
        """The same scores for other images, each from its row here. One in -1 has none."""
        return replace(self, scores=self.scores.take(rows), ready=self.ready[rows] & (rows >= 0))

    def patched(self, rows: np.ndarray, part: Self) -> Self:
        """With those rows, and all that is not by image, taken from `part`."""
        part, ready = part.for_tags(self.tags), self.ready.copy()
        ready[rows] = part.ready
        scores = self.scores.patched(rows, part.scores)
        return replace(part, scores=scores, ready=ready)

    def for_tags(self, tags: list[str], columns: np.ndarray | None = None) -> Self:
        """The same scores for another vocabulary, in which a new tag has none.

        `columns` says where each tag is here, or -1. By default tags are matched by name.
        """
        if columns is None:
            if tags == self.tags:
                return self
            column_of = {tag: column for column, tag in enumerate(self.tags)}
            columns = np.array([column_of.get(tag, -1) for tag in tags], np.intp)
        return replace(
            self,
            tags=list(tags),
            scores=self.scores.with_columns(columns),
            thresholds=np.append(self.thresholds, self.thresholds.dtype.type(1))[columns],
            at_chance=np.append(self.at_chance, False)[columns],
        )
