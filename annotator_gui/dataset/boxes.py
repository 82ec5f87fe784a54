"""Where a label file says that its objects are. Boxes are shown and measured, never learnt from."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np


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
