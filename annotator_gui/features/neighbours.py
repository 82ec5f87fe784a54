"""Each image's most similar images, without ever holding the similarity of all pairs."""

from collections.abc import Iterator

import numpy as np

from annotator_gui.arrays import subsample
from annotator_gui.features.kmeans import cluster_means, kmeans_rounds, nearest
from annotator_gui.progress import SILENT, Progress

SEARCHED = 6000  # images compared with each; a set up to this size is searched exactly
CONSIDERED = 4 * SEARCHED  # images from which those are chosen
CELL = 500
CLUSTERED = 50_000  # images from which the cells are learnt


def nearest_neighbours(
    points: np.ndarray,
    count: int,
    among: np.ndarray | None = None,
    groups: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> tuple[np.ndarray, np.ndarray]:
    """The positions and cosines (points, count) of each unit vector's nearest, nearest first.

    Only the positions in `among` can be neighbours, and never of a point in their own group.
    Unfilled places have a cosine of -inf.
    """
    groups = np.arange(len(points)) if groups is None else groups
    among = np.arange(len(points)) if among is None else among
    positions = np.zeros((len(points), count), np.intp)
    cosines = np.full((len(points), count), -np.inf, np.float32)
    for asking, offered in _searches(points, among):
        candidates, kept = points[offered], min(count, len(offered))
        for start in range(0, len(asking), CELL):
            rows = asking[start : start + CELL]
            alike = points[rows] @ candidates.T
            alike[groups[rows, None] == groups[offered]] = -np.inf
            best = np.argpartition(alike, -kept, axis=1)[:, -kept:]
            best = np.take_along_axis(best, np.argsort(-np.take_along_axis(alike, best, 1)), 1)
            positions[rows, :kept] = offered[best]
            cosines[rows, :kept] = np.take_along_axis(alike, best, 1)
            progress.advance(len(rows))
    return positions, cosines


def _searches(points: np.ndarray, among: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Which points to compare with which: in a large set, each k-means cell with those near it."""
    if len(among) <= SEARCHED:
        yield np.arange(len(points)), among
        return
    count = len(points) // CELL
    sample = points[subsample(np.arange(len(points)), max(CLUSTERED, 20 * count))]
    seeds = np.random.default_rng(0).choice(len(sample), count, replace=False)
    *_, cells = kmeans_rounds(sample, sample[seeds], 3)
    cells = nearest(points, cluster_means(sample, cells, count))
    centres = cluster_means(points, cells, count)
    members, offered = _by_cell(np.arange(len(points)), cells, count), _by_cell(among, cells, count)
    sizes = np.array(list(map(len, offered)))
    for cell in np.unique(cells):
        # Only from the nearest cells, or the work would grow with the square of the points.
        near = np.argsort(-np.where(np.arange(count) == cell, np.inf, centres @ centres[cell]))
        near = near[: sizes[near].cumsum().searchsorted(CONSIDERED) + 1]
        pool = np.concatenate([offered[each] for each in near])
        closeness = np.where(cells[pool] == cell, np.inf, points[pool] @ centres[cell])
        yield members[cell], pool[np.argpartition(closeness, -SEARCHED)[-SEARCHED:]]


def _by_cell(positions: np.ndarray, cells: np.ndarray, count: int) -> list[np.ndarray]:
    ends = np.bincount(cells[positions], minlength=count).cumsum()
    return np.split(positions[np.argsort(cells[positions], stable=True)], ends[:-1])
