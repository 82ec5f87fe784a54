"""From image vectors to groups of look-alikes and a 2-D map.

Both are learnt on a sample, and the other images are placed among it, so the cost is linear.
"""

import hashlib
import io
import warnings
from contextlib import redirect_stdout

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE

from annotator_gui.analysis.appearance import NEIGHBOURHOOD_SIZES, NO_GROUP, Appearance
from annotator_gui.analysis.points import principal_points
from annotator_gui.arrays import few_of_each
from annotator_gui.cache import CachedFile
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.neighbours import nearest_neighbours
from annotator_gui.progress import SILENT, Progress

DIMENSIONS = 64
GROUPS_SAMPLE = 10_000
MAP_SAMPLE = 5000
# Each scale has half as many groups again as the last, so some group is near any real one's size.
GROUP_COUNTS = (3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200, 300, 450)
SMALLEST_MEAN_GROUP = 15
NEIGHBOURS = 5
LARGEST_NEIGHBOURHOOD = 0.1  # of the images
PERPLEXITY, STEPS, STEPS_PER_REMARK = 20, 450, 50
SCATTER = 0.25  # in the map's units, where neighbours lie about this far apart


class Embedding:
    """The images as short unit vectors along their principal axes. It sees no tags."""

    def __init__(self, vectors: Vectors, progress: Progress = SILENT) -> None:
        self.vectors = vectors
        self._points = principal_points(vectors, progress, DIMENSIONS)

    def appearance(self, training: np.ndarray, progress: Progress = SILENT) -> Appearance:
        """Group the images, and find those that lie far from the `training` ones (a mask)."""
        points, vectors = self._points, self.vectors
        first_copy = np.zeros(len(points), bool)
        first_copy[few_of_each(vectors.groups)] = True
        sample = points[_sample(vectors.readable & first_copy, GROUPS_SAMPLE)]
        counts = [count for count in GROUP_COUNTS if count * SMALLEST_MEAN_GROUP <= len(sample)]
        progress.stage("Grouping similar images", len(counts))
        groups = np.zeros((max(len(counts), 1), len(points)), np.int16)
        centres = points[:0]
        for scale, count in enumerate(counts):
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                means = KMeans(count, max_iter=20, random_state=0).fit(sample)
            groups[scale], centres = means.predict(points), means.cluster_centers_
            progress.advance()
        groups[:, ~vectors.readable] = NO_GROUP

        strangeness, nearest = np.zeros(len(points), np.float32), np.zeros((len(points), 0), int)
        known = np.flatnonzero(vectors.readable & first_copy & training)
        if len(known) > NEIGHBOURS:
            progress.stage("Looking for unusual images", len(points))
            nearest, cosines = nearest_neighbours(
                points, NEIGHBOURS, known, vectors.groups, progress
            )
            strangeness = (1 - cosines.mean(axis=1)) * vectors.readable
        around = _neighbourhoods(points, np.flatnonzero(vectors.readable), centres)
        return Appearance(groups, around, nearest.astype(np.int32), strangeness, first_copy)

    def places(self, progress: Progress = SILENT) -> np.ndarray:
        """(images, 2) that keep similar images together, by t-SNE. NaN where unreadable."""
        key = hashlib.sha256(repr((MAP_SAMPLE, PERPLEXITY, STEPS, SCATTER)).encode())
        key.update(self._points.data)
        file = CachedFile("maps", f"{key.hexdigest()[:32]}.npz")
        if kept := file.read_arrays():
            return kept["places"]
        places = self._lay_out(progress)
        places[~self.vectors.readable] = np.nan
        file.write_arrays({"places": places})
        return places

    def _lay_out(self, progress: Progress) -> np.ndarray:
        progress.stage("Drawing the map", STEPS)
        points, sample = self._points, _sample(self.vectors.readable, MAP_SAMPLE)
        places = points[:, :2].copy()
        if len(sample) <= PERPLEXITY or not np.ptp(points[sample, 0]):
            return places
        # A coarse angle and few steps: later steps only widen the gaps between clusters.
        tsne = TSNE(perplexity=PERPLEXITY, angle=0.8, max_iter=STEPS, random_state=0, verbose=2)
        with redirect_stdout(_Remarks(progress)):
            places[sample] = tsne.fit_transform(points[sample])
        if len(rest := np.setdiff1d(np.flatnonzero(self.vectors.readable), sample)):
            progress.stage("Placing the other images", len(points))
            nearest, _ = nearest_neighbours(points, NEIGHBOURS, sample, progress=progress)
            # The median: a mean would strand an image between two clusters that it resembles.
            places[rest] = np.median(places[nearest[rest]], axis=1)
        # So that copies, and images with the same neighbours, do not hide each other.
        return places + np.random.default_rng(0).normal(0, SCATTER, places.shape)


class _Remarks(io.StringIO):
    """What t-SNE prints as it goes is its only hook, for showing progress and for cancelling."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress = progress

    def write(self, text: str) -> int:
        self._progress.advance(STEPS_PER_REMARK if "] Iteration" in text else 0)
        return len(text)


def _neighbourhoods(points: np.ndarray, rows: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(centres, some size): those of the `rows` that lie nearest to each, nearest first."""
    fitting = [size for size in NEIGHBOURHOOD_SIZES if size <= LARGEST_NEIGHBOURHOOD * len(rows)]
    around = np.zeros((len(centres), max(fitting, default=0)), np.int32)
    if size := around.shape[1]:
        for place, distances in enumerate(-centres @ points[rows].T):
            nearest = np.argpartition(distances, size)[:size]
            around[place] = rows[nearest[np.argsort(distances[nearest])]]
    return around


def _sample(eligible: np.ndarray, size: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(eligible))[:size])
