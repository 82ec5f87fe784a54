"""Where a label file says that its objects are. Boxes are shown and measured, never learnt from."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from annotator_gui.arrays import first_of_each
from annotator_gui.dataset.fields import Field


class Box(NamedTuple):
    """One object. Its sides are shares of the picture's width and height, from the top left."""

    tag: str
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, eq=False)
class Boxes:
    """All of a dataset's, in the order of their rows."""

    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))
    tag_ids: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int32))  # see `Vocabulary`
    sides: np.ndarray = field(default_factory=lambda: np.zeros((0, 4), np.float32))  # as in `Box`

    def __len__(self) -> int:
        return len(self.rows)

    def tags_in_use(self) -> set[int]:
        """Their ids."""
        return set(np.flatnonzero(np.bincount(self.tag_ids)).tolist())

    def of_image(self, row: int) -> "Boxes":
        own = slice(*self.rows.searchsorted(np.array([row, row + 1], self.rows.dtype)))
        return Boxes(self.rows[own], self.tag_ids[own], self.sides[own])

    def counts(self, labelled: np.ndarray) -> Field:
        """Each image's number of boxes. None is a count only on those that are `labelled`."""
        counts = np.bincount(self.rows, minlength=len(labelled))
        rows = np.flatnonzero(labelled | (counts > 0))
        return Field.of_values(len(labelled), rows, counts[rows].astype(float))

    def sizes(self, images: int, tag_id: int) -> Field:
        """The percentage of each picture that its largest box of a tag covers, to 0.01."""
        chosen = np.flatnonzero(self.tag_ids == tag_id)
        left, top, right, bottom = self.sides[chosen].astype(float).T
        sizes = np.round(100 * np.abs((right - left) * (bottom - top)), 2)
        falling = np.argsort(-sizes)
        largest = falling[first_of_each(self.rows[chosen[falling]])]
        return Field.of_values(images, self.rows[chosen[largest]], sizes[largest])
