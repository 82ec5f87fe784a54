"""Regions as a second stage of a fitted ridge, whose points, answers and groups they share."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from annotator_gui.arrays import subsample
from annotator_gui.dataset.labels import IS_KNOWN, IS_YES
from annotator_gui.features.patch_grids import PatchGrids
from annotator_gui.progress import Progress
from annotator_gui.taggers.calibration import Calibration
from annotator_gui.taggers.regions.blend import Blend
from annotator_gui.taggers.regions.detectors import Detectors
from annotator_gui.taggers.regions.evidence import Evidence
from annotator_gui.taggers.regions.space import PatchSpace
from annotator_gui.taggers.ridge.tagger import Ridge

MOST_PAIRS = 150_000_000  # of image and tag; each takes two bytes and 75,000 multiplications
FEWEST_SAMPLED = 600  # images to learn the blend from, with unlabelled ones if need be


@dataclass(frozen=True)
class RegionScorer:
    """The stage apart from its dataset."""

    detectors: Detectors
    blend: Blend

    def __call__(self, scores: np.ndarray, grids: PatchGrids) -> np.ndarray:
        """New pictures' scores (pictures, tags), from those that the ridge gives them."""
        return self.blend(scores, self.detectors.evidence(grids))


class RegionStage:
    blend: Blend  # from the first call of `calibrate`

    def __init__(
        self, ridge: Ridge, grids: PatchGrids, may_train: np.ndarray, progress: Progress
    ) -> None:
        """The grids and the mask have a row for each image."""
        self._ridge, self._labels = ridge, ridge.answers_.labels
        self._usable = np.unique(ridge.point_of_[may_train])
        grids = grids.take(ridge.first_)
        encoder = grids.format.text_encoder if ridge.names_ else None
        space, tags = PatchSpace(grids, self._usable), self._labels.tags
        detectors = Detectors(space, encoder, tags, grids.format.width, progress)
        groups = ridge.regressions_.basis.space.groups
        self._evidence = Evidence(detectors, grids, self._labels, groups, progress)

    def calibrate(self) -> Calibration:
        """Learn the blend from the answers as they are now, and return its scores' calibration."""
        ridge, points = self._ridge, self._ridge.calibration_points()
        unlabelled = self._usable[~self._labels.has_any(IS_KNOWN, self._usable)]
        sample = np.r_[points, subsample(unlabelled, max(FEWEST_SAMPLED - len(points), 0))]
        scores, answers = (
            ridge.held_out_scores(ridge.first_[sample]),
            ridge.answers_.evidence(sample),
        )
        evidence = self._evidence.best(sample)
        self.blend = Blend.learn(
            ridge.calibration_.curve,
            scores,
            evidence,
            answers,
            lambda rows: self._evidence.usual(sample[rows]),
        )
        labelled = slice(len(points))
        return Calibration.learn(self.blend(scores, evidence)[labelled], answers[labelled])

    def blended(self, scores: np.ndarray, rows: np.ndarray, progress: Progress) -> np.ndarray:
        """The ridge's scores (rows, tags) with regions."""
        return self.blend(scores, self._evidence.best(self._points(rows), progress))

    def blended_others(
        self, scores: np.ndarray, rows: np.ndarray, others: PatchGrids
    ) -> np.ndarray:
        """The same for other pictures, each blind to the group of its row, unless that is -1."""
        evidence = np.empty(scores.shape, np.float32)
        tags = np.arange(scores.shape[1])
        for places, maps in self.maps(rows, tags, others):
            evidence[places] = maps.max(axis=2).T
        return self.blend(scores, evidence)

    def maps(
        self, rows: np.ndarray, tags: np.ndarray, others: PatchGrids | None = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """As `Evidence.maps`, for the rows of images."""
        return self._evidence.maps(self._points(rows), tags, others)

    @contextmanager
    def following(self, rows: np.ndarray, tags: np.ndarray) -> Iterator[None]:
        """Within it the ridge takes in an edit, to no other rows and tags than these."""
        points = np.unique(self._points(rows))
        were_yes = self._labels.block(points, tags, IS_YES)
        yield
        self._evidence.relabel(points, tags, were_yes)

    def renumber(self, columns: np.ndarray, progress: Progress) -> None:
        """Follow the ridge to other tags, which were in these columns. One in -1 starts afresh."""
        self._evidence.renumber(columns, progress)
        self.blend = self.blend.for_columns(columns, self._evidence.detectors.named)

    def scorer(self) -> RegionScorer:
        return RegionScorer(deepcopy(self._evidence.detectors), self.blend)

    def _points(self, rows: np.ndarray) -> np.ndarray:
        return np.where(rows < 0, -1, self._ridge.point_of_[rows])
