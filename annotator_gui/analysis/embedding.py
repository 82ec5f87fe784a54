"""From image vectors to groups of look-alikes and a 2-D map.

Both are learnt on a sample, and the other images are placed among it, so the cost is linear.
"""

import warnings

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE

from annotator_gui.analysis.appearance import NO_GROUP, Appearance
from annotator_gui.analysis.neighbours import nearest_neighbours
from annotator_gui.analysis.points import principal_points
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import SILENT, Progress

DIMENSIONS = 64
GROUPS_SAMPLE = 10_000
MAP_SAMPLE = 5000
# Each scale has half as many groups again as the last, so some group is near any real one's size.
GROUP_COUNTS = (3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200, 300, 450)
SMALLEST_MEAN_GROUP = 15
NEIGHBOURS = 5
PERPLEXITY = 20
SCATTER = 0.25  # in the map's units, where neighbours lie about this far apart


class Embedding:
    """The images as short unit vectors along their principal axes. It sees no tags."""

    def __init__(self, vectors: Vectors, progress: Progress = SILENT) -> None:
        self.vectors = vectors
        self._points = principal_points(vectors, progress, DIMENSIONS)
        self._places: np.ndarray | None = None

    def appearance(self, may_train: np.ndarray, progress: Progress = SILENT) -> Appearance:
        """Group the images, and find those that lie far from the ones that `may_train`."""
        points, vectors = self._points, self.vectors
        first_copy = np.zeros(len(points), bool)
        first_copy[np.unique(vectors.groups, return_index=True)[1]] = True
        sample = points[_sample(vectors.readable & first_copy, GROUPS_SAMPLE)]
        counts = [count for count in GROUP_COUNTS if count * SMALLEST_MEAN_GROUP <= len(sample)]
        progress.stage("Grouping similar images", len(counts))
        groups = np.zeros((max(len(counts), 1), len(points)), np.int16)
        for scale, count in enumerate(counts):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                means = KMeans(count, max_iter=20, random_state=0).fit(sample)
            groups[scale] = means.predict(points)
            progress.advance()
        groups[:, ~vectors.readable] = NO_GROUP

        strangeness = np.zeros(len(points), np.float32)
        known = np.flatnonzero(vectors.readable & first_copy & may_train)
        if len(known) > NEIGHBOURS:
            progress.stage("Looking for unusual images", len(points))
            _, cosines = nearest_neighbours(points, NEIGHBOURS, known, vectors.groups, progress)
            strangeness = (1 - cosines.mean(axis=1)) * vectors.readable
        return Appearance(groups, strangeness, first_copy)

    def places(self, progress: Progress = SILENT) -> np.ndarray:
        """(images, 2) that keep similar images together, by t-SNE. NaN where unreadable."""
        if self._places is None:
            self._places = self._lay_out(progress)
            self._places[~self.vectors.readable] = np.nan
        return self._places

    def _lay_out(self, progress: Progress) -> np.ndarray:
        progress.stage("Drawing the map")
        points, sample = self._points, _sample(self.vectors.readable, MAP_SAMPLE)
        places = points[:, :2].copy()
        if len(sample) <= PERPLEXITY or not np.ptp(points[sample, 0]):
            return places
        # A coarse angle and few steps: later steps only widen the gaps between clusters.
        tsne = TSNE(perplexity=PERPLEXITY, angle=0.8, max_iter=450, random_state=0)
        places[sample] = tsne.fit_transform(points[sample])
        if len(rest := np.setdiff1d(np.flatnonzero(self.vectors.readable), sample)):
            progress.stage("Placing the other images", len(points))
            nearest, _ = nearest_neighbours(points, NEIGHBOURS, sample, progress=progress)
            # The median: a mean would strand an image between two clusters that it resembles.
            places[rest] = np.median(places[nearest[rest]], axis=1)
        # So that copies, and images with the same neighbours, do not hide each other.
        return places + np.random.default_rng(0).normal(0, SCATTER, places.shape)


def _sample(eligible: np.ndarray, size: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(eligible))[:size])
