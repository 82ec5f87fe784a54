"""From image vectors to groups of look-alikes and a 2-D map.

Both are learnt on a sample, and the other images are placed among it, so the cost is linear.
"""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE
from sklearn.utils.extmath import randomized_svd

from annotator_gui.analysis.appearance import NO_GROUP, Appearance
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.predictions import best_columns
from annotator_gui.taggers.ridge.kernel import Sphere, chunks, unit

DIMENSIONS = 64
AXES_SAMPLE = 2000
GROUPS_SAMPLE = 10_000
MAP_SAMPLE = 5000
# Each scale has half as many groups again as the last, so some group is near any real one's size.
GROUP_COUNTS = (3, 5, 8, 12, 18, 27, 40, 60, 90, 135, 200, 300, 450)
SMALLEST_MEAN_GROUP = 15
NEIGHBOURS = 5
PERPLEXITY = 15


def reduce(vectors: Vectors, progress: Progress = SILENT) -> np.ndarray:
    """Unit vectors (images, at most DIMENSIONS) along the principal axes."""
    progress.stage("Comparing images", len(vectors.values))
    sample = vectors.values[_sample(vectors.readable, AXES_SAMPLE)]
    if not len(sample):
        return np.zeros((len(vectors.values), 2), np.float32)
    sphere = Sphere(sample, vectors.layout)
    count = min(DIMENSIONS, *sample.shape)
    axes = randomized_svd(sphere(sample), count, n_iter=2, random_state=0)[2].T
    points = np.zeros((len(vectors.values), max(count, 2)), np.float32)
    for rows in chunks(len(points), 1024):
        points[rows, :count] = unit(sphere(vectors.values[rows]) @ axes)
        progress.advance(len(points[rows]))
    return points


def survey(
    points: np.ndarray, vectors: Vectors, may_train: np.ndarray, progress: Progress = SILENT
) -> Appearance:
    """Group the `points` of `reduce`, and find those that lie far from the training images."""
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
    known = _sample(vectors.readable & first_copy & may_train, GROUPS_SAMPLE)
    if len(known) > NEIGHBOURS + 1:
        for rows, nearest, cosines in _nearest(points, points[known], NEIGHBOURS + 1):
            itself = vectors.groups[known[nearest]] == vectors.groups[rows, None]
            others = np.where(itself[:, :1], cosines[:, 1:], cosines[:, :-1])
            strangeness[rows] = (1 - others.mean(axis=1)) * vectors.readable[rows]
    return Appearance(vectors.features, groups, strangeness, first_copy)


def lay_out(points: np.ndarray, readable: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """Places (images, 2) that keep similar images together, by t-SNE. NaN where unreadable."""
    progress.stage("Drawing the map")
    sample = _sample(readable, MAP_SAMPLE)
    places = points[:, :2].copy()
    if len(sample) > PERPLEXITY and np.ptp(points[sample, 0]):
        # A coarse angle and few steps: later steps only widen the gaps between clusters.
        tsne = TSNE(perplexity=PERPLEXITY, angle=0.9, max_iter=450, random_state=0)
        anchors = places[sample] = tsne.fit_transform(points[sample])
        rest = np.setdiff1d(np.flatnonzero(readable), sample)
        progress.stage("Placing the other images", len(rest))
        for rows, nearest, _ in _nearest(points[rest], points[sample], NEIGHBOURS):
            # The median: a mean would strand an image between two clusters that it resembles.
            # A little scatter keeps images with the same neighbours from hiding each other.
            scatter = np.random.default_rng(rows.start).normal(0, 0.25, (len(nearest), 2))
            places[rest[rows]] = np.median(anchors[nearest], axis=1) + scatter
            progress.advance(len(nearest))
    places[~readable] = np.nan
    return places


def _sample(eligible: np.ndarray, size: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(np.flatnonzero(eligible))[:size])


def _nearest(
    points: np.ndarray, among: np.ndarray, count: int
) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
    """A run of points at a time: the run, its nearest in `among` and their cosines."""
    for rows in chunks(len(points), 512):
        cosines = points[rows] @ among.T
        nearest = best_columns(cosines, count)
        yield rows, nearest, np.take_along_axis(cosines, nearest, axis=1)
