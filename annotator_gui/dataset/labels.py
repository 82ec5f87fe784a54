"""Ground truth: for each image and tag, yes, no or unknown, and how that answer came."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any, Self

import numpy as np

from annotator_gui.dataset.blocks import Exceptions, cells_where, row_blocks

YES, NO, UNKNOWN = 1, 0, -1


class Origin(IntEnum):
    IMPORTED = 0
    TYPED = 1
    ACCEPTED = 2  # a suggestion that the user saw and took
    BULK = 3  # a suggestion taken unseen: neither trained on nor scored until confirmed


class Split(IntEnum):
    NONE = 0
    TRAIN = 1
    VALIDATION = 2
    TEST = 3

    @property
    def word(self) -> str:
        return "" if self is Split.NONE else self.name.lower()


SPARE_COLUMNS = 64  # so that most new tags need no copy of the matrices
PER_IMAGE = ("states", "origins", "complete", "splits", "excluded")


@dataclass
class Labels:
    """A row is an image and a column is a tag. Rows never move while a dataset is open."""

    tags: list[str]
    states: np.ndarray  # (images, tags) int8: YES, NO or UNKNOWN
    origins: np.ndarray  # (images, tags) uint8: Origin
    complete: np.ndarray  # (images,) bool: labelled as a whole, for the vocabulary of that time
    splits: np.ndarray  # (images,) uint8: Split
    excluded: np.ndarray  # (images,) bool: left out of the dataset by the user

    @classmethod
    def unlabelled(cls, images: int, tags: Sequence[str] = ()) -> Self:
        return cls(
            tags=list(tags),
            states=np.full((images, len(tags)), UNKNOWN, np.int8),
            origins=np.zeros((images, len(tags)), np.uint8),
            complete=np.zeros(images, bool),
            splits=np.zeros(images, np.uint8),
            excluded=np.zeros(images, bool),
        )

    def answers(
        self, rows: np.ndarray | slice = slice(None), columns: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """The states that may be trained on and scored: those that a person stands behind."""
        answers = self.states[rows][:, columns].copy()
        origins = self.origins[rows][:, columns]
        if origins.max(initial=0) == Origin.BULK:
            answers[origins == Origin.BULK] = UNKNOWN
        answers[self.excluded[rows]] = UNKNOWN
        return answers

    def answered(self, rows: np.ndarray, tag: str) -> np.ndarray:
        """(rows,) bool: whether a person has said yes or no to the tag, here or in a label file."""
        if tag not in self.tags:
            return np.zeros(len(rows), bool)
        cells = rows, self.tags.index(tag)
        return (self.states[cells] != UNKNOWN) & (self.origins[cells] != Origin.BULK)

    def may_train(self) -> np.ndarray:
        """Which images may shape a model or a codebook, labelled or not."""
        return (self.splits <= Split.TRAIN) & ~self.excluded

    def tags_of(self, row: int) -> list[str]:
        return [self.tags[column] for column in np.flatnonzero(self.states[row] == YES)]

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The row and the column of each yes."""
        return cells_where(self.states.shape, lambda rows: self.states[rows] == YES)

    def counts(self, rows: slice = slice(None)) -> np.ndarray:
        """How many images have each tag."""
        states, included = self.states[rows], ~self.excluded[rows]
        counts = np.zeros(len(self.tags), int)
        for block in row_blocks(*states.shape) if self.tags else ():
            images, columns = np.divmod(np.flatnonzero(states[block] == YES), len(self.tags))
            counts += np.bincount(columns[included[block][images]], minlength=len(self.tags))
        return counts

    def add_tags(self, tags: Sequence[str]) -> None:
        """Widen the vocabulary. Nobody has been asked about a new tag, so it starts unknown."""
        known = set(self.tags)
        if new := [tag for tag in dict.fromkeys(tags) if tag not in known]:
            self.tags = self.tags + new
            self.states = _widened(self.states, len(self.tags), UNKNOWN)
            self.origins = _widened(self.origins, len(self.tags), 0)

    def take(self, rows: np.ndarray) -> "Labels":
        """A copy of some rows."""
        taken = {name: getattr(self, name)[rows] for name in PER_IMAGE}
        return replace(self, tags=list(self.tags), **taken)

    def put(self, rows: np.ndarray, part: Self) -> None:
        """The reverse of `take`, for the same vocabulary."""
        for name in PER_IMAGE:
            getattr(self, name)[rows] = getattr(part, name)

    def copy(self) -> "Labels":
        copied = {name: getattr(self, name).copy() for name in PER_IMAGE if name != "origins"}
        origins = _padded(self.origins, len(self.tags), 0)
        return replace(self, tags=list(self.tags), origins=origins, **copied)

    def __getstate__(self) -> dict[str, Any]:
        """Nearly every pair is an imported no, or unknown, so only the others are sent."""
        usual_states = np.where(self.complete, np.int8(NO), np.int8(UNKNOWN))
        return vars(self) | {
            "states": Exceptions.of(self.states, usual_states),
            "origins": Exceptions.of(self.origins, np.zeros(len(self.origins), np.uint8)),
        }

    def __setstate__(self, sent: dict[str, Any]) -> None:
        """With room for new tags, so that the window need not stop to make any."""
        states = sent["states"].matrix(SPARE_COLUMNS, UNKNOWN)
        vars(self).update(sent, states=states, origins=sent["origins"].matrix(SPARE_COLUMNS))


class PackedLabels(Labels):
    """Labels that are only read, and mostly by the row: they stay as they were sent."""

    def __init__(self, sent: dict[str, Any]) -> None:
        self._sent = sent
        vars(self).update({name: sent[name] for name in sent.keys() - {"states", "origins"}})

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedLabels, (self._sent,)

    def __getstate__(self) -> dict[str, Any]:
        return self._sent

    def __getattr__(self, name: str) -> np.ndarray:
        if name not in ("states", "origins"):
            raise AttributeError(name)
        return vars(self).setdefault(name, self._sent[name].matrix())

    def take(self, rows: np.ndarray) -> Labels:
        parts = {name: self._sent[name].take(rows) for name in PER_IMAGE}
        parts |= {name: parts[name].matrix() for name in ("states", "origins")}
        return Labels(list(self.tags), **parts)

    def copy(self) -> Labels:
        return self.take(np.arange(len(self.complete)))

    def tags_of(self, row: int) -> list[str]:
        return self.take(np.array([row])).tags_of(0)


def _widened(matrix: np.ndarray, width: int, blank: int) -> np.ndarray:
    """A matrix that is the left part of a wider one grows into the rest, which must be blank."""
    whole = matrix.base
    if not (
        isinstance(whole, np.ndarray)
        and (len(whole), whole.strides) == (len(matrix), matrix.strides)
        and whole.shape[1] >= width
    ):
        whole = _padded(matrix, width + SPARE_COLUMNS, blank)
    return whole[:, :width]


def _padded(matrix: np.ndarray, width: int, blank: int) -> np.ndarray:
    """Blocks of zeros, as the origins of imported labels are, stay unwritten and take no memory."""
    padded = np.zeros((len(matrix), width), matrix.dtype)
    for rows in row_blocks(*matrix.shape):
        if blank or matrix[rows].max(initial=0):
            padded[rows, : matrix.shape[1]] = matrix[rows]
            padded[rows, matrix.shape[1] :] = blank
    return padded
