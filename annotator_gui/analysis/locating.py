"""Where each image's best tags are, and which images hold something like a part of one."""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from annotator_gui.analysis.search import Matches, ranked
from annotator_gui.arrays import chunks
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.errors import UserError
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.patch_grids import few_at_a_time
from annotator_gui.predictions import Predictions
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.regions.heatmap import Heatmap, Sides
from annotator_gui.taggers.regions.space import PatchSpace

if TYPE_CHECKING:
    from annotator_gui.taggers.model import Model

PAIRS_AT_A_TIME = 5000


class Location(NamedTuple):
    image: str
    tag: str
    score: float  # the tag's probability
    x: float  # from 0 at the left of the upright picture to 1 at its right
    y: float  # from 0 at its top
    box: Sides


@dataclass(frozen=True)
class Crop:
    """A part of one image."""

    row: int
    sides: Sides

    def __post_init__(self) -> None:
        sides = self.sides
        numbers = len(sides) == 4 and all(isinstance(side, Real) for side in sides)
        if not (numbers and 0 <= sides[0] < sides[2] <= 1 and 0 <= sides[1] < sides[3] <= 1):
            raise UserError(
                "A box is its left, top, right and bottom, each from 0 to 1, such as "
                "0.2,0.1,0.6,0.5."
            )


def locations(
    dataset: Dataset,
    model: "Model",
    predictions: Predictions,
    rows: np.ndarray,
    top: int,
    progress: Progress = SILENT,
) -> Iterator[Location]:
    """Of the `top` likeliest tags of each of the rows, in that order."""
    progress.stage("Locating tags", len(rows))
    for some in chunks(len(rows), PAIRS_AT_A_TIME // top + 1):
        best = predictions.scores.top(top, rows[some])
        their_rows = rows[some][best.rows]
        heatmaps = model.locate(their_rows, best.columns)
        pairs = zip(their_rows, best.columns, best.scores.tolist(), heatmaps, strict=True)
        for row, column, score, heatmap in pairs:
            name, tag = dataset.names[row], predictions.tags[column]
            yield Location(name, tag, score, *heatmap.point, heatmap.sides)
        progress.advance(len(rows[some]))


class CropSearch:
    """Seeks what is in a crop in every patch of the other images, whatever lies around it."""

    def __init__(self, vectors: Vectors, crop: Crop) -> None:
        if not vectors.patches:
            raise UserError(
                "Searching for a part of a picture needs the siglip2 or siglip features, on at "
                "most 200,000 images."
            )
        if not vectors.readable[crop.row]:
            raise UserError("That image has no features to compare. It may be unreadable.")
        self._vectors, self._grids, self._row = vectors, vectors.patches, crop.row
        self._space = space = PatchSpace(self._grids, np.flatnonzero(vectors.readable))
        patches = space.centred(self._grids, np.array([crop.row]))[0]
        sought = _covered(crop.sides, self._grids.format.side) @ patches
        self._weights = space.weights(space.of_examples(sought))

    def matches(self, progress: Progress = SILENT) -> Matches:
        """By their best patch, in standard deviations. The crop's own image leads."""
        best = np.empty(len(self._grids), np.float32)
        progress.stage("Searching", len(best))
        for rows in few_at_a_time(np.arange(len(best))):
            best[rows] = self._maps(rows).max(axis=1)
            progress.advance(len(rows))
        merit = best.copy()
        merit[self._row] = np.inf
        return ranked(self._vectors, best, merit)

    def heatmaps(self, rows: np.ndarray) -> list[Heatmap]:
        maps = (each for some in few_at_a_time(rows) for each in self._maps(some))
        return list(map(Heatmap.of, maps, self._grids.detail(rows)))

    def _maps(self, rows: np.ndarray) -> np.ndarray:
        return self._space.centred(self._grids, rows) @ self._weights


def _covered(sides: Sides, side: int) -> np.ndarray:
    """(patches,): how much of a box lies in each patch of a square grid."""
    left, top, right, bottom = np.array(sides) * side
    starts = np.arange(side)
    across, down = (
        (np.minimum(high, starts + 1) - np.maximum(low, starts)).clip(0)
        for low, high in ((left, right), (top, bottom))
    )
    return np.outer(down / down.sum(), across / across.sum()).ravel()
