"""A model's answer for a whole dataset, whichever model it is."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from multiprocessing.reduction import ForkingPickler
from typing import Any, Self

import numpy as np

from annotator_gui.cache import Vanished
from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.taggers.best import TOP, marked_best
from annotator_gui.taggers.score_file import ScoreFile

ALL = slice(None)
MANY_PAIRS = 4_000_000  # of images and tags: too many to copy or to send at each edit


@dataclass(frozen=True)
class Patch:
    rows: np.ndarray
    predictions: "Predictions"  # of those rows


@dataclass
class Predictions:
    """Rows and columns are those of the dataset's `Labels`."""

    source: str  # for people: "ridge on builtin", or a file's name
    tags: list[str]
    probability: np.ndarray  # (images, tags) float32; exactly 0 where a tag has no score
    thresholds: np.ndarray  # (tags,): the probability from which each tag is suggested
    ready: np.ndarray  # (images,) bool: false while pending or unreadable; its row means nothing
    held_out: bool = True  # false for a user's file, whose model may have seen these labels
    advice: str = ""  # what the user should do, where there is nothing to predict from
    # (tags,) bool: those whose held-out scores were measured to be no better than chance. Their
    # probability is their base rate. None for a user's file.
    at_chance: np.ndarray | None = None
    # (images, places): each image's tags from the first down, and then -1. Only for a user's file
    # that lists them in an order which its scores do not give.
    listed: np.ndarray | None = None
    file: ScoreFile | None = field(default=None, repr=False)  # where a large matrix lies

    def __post_init__(self) -> None:
        if self.file and self.file.matrix(len(self.tags)) is not self.probability:
            self.file = None  # `replace` has put other scores in their place

    def __getstate__(self) -> dict[str, Any]:
        """A pickle may outlive the cache. Only what goes to another process names the file."""
        return vars(self) | {"file": None}

    @classmethod
    def none(cls, source: str, tags: list[str], images: int, advice: str = "") -> Self:
        """No score for any image. It takes no memory."""
        thresholds, ready = np.ones(len(tags)), np.zeros(images, bool)
        return cls(source, tags, _blank(images, len(tags)), thresholds, ready, advice=advice)

    @classmethod
    def in_file(cls, file: ScoreFile, **others: Any) -> Self:
        return cls(probability=file.matrix(len(others["tags"])), file=file, **others)

    @property
    def large(self) -> bool:
        return self.probability.size > MANY_PAIRS

    @property
    def caution(self) -> str:
        """A sentence that names the tags `at_chance`, or nothing."""
        if self.at_chance is None or not self.at_chance.any():
            return ""
        tags = some_of([f"“{self.tags[column]}”" for column in np.flatnonzero(self.at_chance)])
        return (
            f"The model does no better than chance on {tags}. "
            "Such a tag scores its base rate on every image."
        )

    @property
    def facts(self) -> dict[str, Any]:
        """Every field but the matrix."""
        bulky = ("probability", "file")
        return {name: value for name, value in vars(self).items() if name not in bulky}

    def filled(self, scores_of: Callable[[slice], np.ndarray]) -> Self:
        """With the probabilities that `scores_of` gives for each block of rows."""
        shape = len(self.ready), len(self.tags)
        if self.large and (file := ScoreFile.write(*shape, scores_of)):
            return self.in_file(file, **self.facts)
        probability = np.empty(shape, np.float32)
        for rows in row_blocks(*shape) if probability.size else ():
            probability[rows] = scores_of(rows)
        return replace(self, probability=probability)

    def rewritten(self) -> Self:
        return self.filled(lambda rows: self.probability[rows])

    def snapshot(self) -> Self:
        """A copy that later patches leave alone."""
        if self.file and self.file.can_be_sent():
            with suppress(Vanished):
                return self.in_file(copy(self.file), **deepcopy(self.facts))
        return self.rewritten() if self.large else self

    def top(self, count: int = TOP, rows: np.ndarray | slice = ALL) -> np.ndarray:
        """The columns (rows, count) of the likeliest tags. Ties go to the earlier tag."""
        best = self._best(count, rows)
        return np.maximum(best, ~best, dtype=np.intp)

    def ranked(self, row: int, count: int | None = None) -> np.ndarray:
        """The columns of one image's tags that have a score, likeliest first, up to `count`."""
        best = self._best(len(self.tags) if count is None else count, slice(row, row + 1))[0]
        return best[best >= 0]

    def of_image(self, row: int) -> Self:
        """A copy of one image's predictions, as row 0."""
        listed = None if self.listed is None else self.listed[[row]]
        return replace(
            self, probability=self.probability[[row]], ready=self.ready[[row]], listed=listed
        )

    def chosen(
        self, top: int | None, rows: np.ndarray | slice = ALL, columns: np.ndarray | slice = ALL
    ) -> np.ndarray:
        """A mask (rows, columns) of the `top` best tags or, for None, of the suggested set."""
        ready = self.ready[rows]
        wanted = np.arange(len(self.tags))[columns]
        if not ready.any():
            return np.zeros((len(ready), len(wanted)), bool)
        if top is None:
            chosen = self.probability[rows][:, columns] >= self.thresholds[columns]
            chosen[~ready] = False
            return chosen
        distinct, repeated = np.unique(wanted, return_inverse=True)
        place_of = np.full(2 * len(self.tags), -1, np.int32)  # the far half is for ~column
        place_of[distinct] = np.arange(len(distinct))
        places = place_of[self._best(top, rows)]
        found = np.flatnonzero((places >= 0) & ready[:, None])
        chosen = np.zeros((len(ready), len(distinct)), bool)
        chosen[found // max(places.shape[1], 1), places.take(found)] = True
        return chosen if np.array_equal(distinct, wanted) else chosen[:, repeated]

    def patched(self, rows: np.ndarray, part: Self) -> Self:
        """With those rows taken from `part`. Large matrices are changed in place."""
        part = part.for_tags(self.tags)
        facts = part.facts
        facts["ready"] = self.ready.copy()
        facts["ready"][rows] = part.ready
        if self.large and (self.file or not self.ready.any()):
            file = self.file or ScoreFile(None, *self.probability.shape)
            file.put(rows, part.probability)
            return self.in_file(file, **facts)
        probability = self.probability.copy()
        probability[rows] = part.probability
        return replace(part, probability=probability, **facts)

    def for_tags(self, tags: list[str]) -> Self:
        """The same scores in the columns of another vocabulary. A new tag has no score."""
        if tags == self.tags:
            return self
        column_of = {tag: column for column, tag in enumerate(self.tags)}
        columns = np.array([column_of.get(tag, -1) for tag in tags], np.intp)

        def moved(values: np.ndarray, blank: float) -> np.ndarray:
            padding = np.full((*values.shape[:-1], 1), blank, values.dtype)
            return np.concatenate([values, padding], axis=-1).take(columns, axis=-1)

        blank = replace(
            self.none(self.source, list(tags), len(self.ready), self.advice),
            ready=self.ready,
            held_out=self.held_out,
            thresholds=moved(self.thresholds, 1),
            at_chance=None if self.at_chance is None else moved(self.at_chance, False),
            listed=None if self.listed is None else _renumbered(self.listed, self.tags, tags),
        )
        if file := self._file_for(tags):
            return self.in_file(file, **blank.facts)
        if not self.ready.any():
            return blank
        return blank.filled(lambda rows: moved(self.probability[rows], 0))

    def following(self, tags: list[str]) -> Self:
        """`for_tags` for the window, which cannot wait for large matrices to be copied.

        A new name in an old one's place is taken for a renaming. Where columns have moved, no
        score is left until the worker sends some.
        """
        if not self.large or tags == self.tags or self._file_for(tags):
            return self.for_tags(tags)
        differing = sum(old != new for old, new in zip(self.tags, tags, strict=False))
        if len(tags) == len(self.tags) and differing == 1:
            return replace(self, tags=list(tags))
        return replace(self, ready=np.zeros_like(self.ready)).for_tags(tags)

    def _file_for(self, tags: list[str]) -> ScoreFile | None:
        """The file, if it serves a vocabulary that differs from ours only in where it ends."""
        file, shared = self.file, min(len(tags), len(self.tags))
        if not file or tags[:shared] != self.tags[:shared] or len(tags) > file.room:
            return None
        return file if len(tags) == shared or file.clear_from(shared) else None

    def _best(self, count: int, rows: np.ndarray | slice) -> np.ndarray:
        """As `top`, but ~column for a tag without a score."""
        if self.listed is not None:
            listed, places = self.listed[rows, :count], min(count, len(self.tags))
            return np.pad(listed, ((0, 0), (0, places)), constant_values=-1)[:, :places]
        if self.file and (best := self.file.best(count, rows, len(self.tags))) is not None:
            return best
        return marked_best(self.probability[rows], count)


def _blank(images: int, tags: int) -> np.ndarray:
    return np.broadcast_to(np.float32(0), (images, tags))


def _renumbered(listed: np.ndarray, old: list[str], new: list[str]) -> np.ndarray:
    """Lists of columns in another vocabulary, closed up where a tag has gone."""
    column_of = {tag: column for column, tag in enumerate(new)}
    listed = np.array([*(column_of.get(tag, -1) for tag in old), -1], np.int32)[listed]
    return np.take_along_axis(listed, np.argsort(listed < 0, axis=1, kind="stable"), axis=1)


def _sent(predictions: Predictions) -> tuple[Any, ...]:
    """What another process is told. Large matrices go by way of their file."""
    if not predictions.ready.any():
        return _received, (predictions.facts, None)
    file = predictions.file
    if file:
        file = file.to_send(len(predictions.tags))
    elif predictions.large:
        file = predictions.rewritten().file
    return _received, (predictions.facts, file or predictions.probability)


def _received(facts: dict[str, Any], scores: ScoreFile | np.ndarray | None) -> Predictions:
    if isinstance(scores, ScoreFile):
        return Predictions.in_file(scores, **facts)
    probability = _blank(len(facts["ready"]), len(facts["tags"])) if scores is None else scores
    return Predictions(probability=probability, **facts)


ForkingPickler.register(Predictions, _sent)
