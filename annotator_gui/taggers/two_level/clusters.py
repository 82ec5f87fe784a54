"""The two levels of k-means, and the route that an image takes through them."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from sklearn.cluster import kmeans_plusplus

from annotator_gui.features.kmeans import (
    Points,
    cluster_means,
    dense,
    kmeans_rounds,
    squared_distances,
)
from annotator_gui.taggers.two_level.space import sampled

ROUNDS = 40
SEEDING_SAMPLE = 500


def seeded_rounds(points: Points, count: int) -> Iterator[np.ndarray]:
    """Each round of the k-means that `partition` runs."""
    sample = dense(points[sampled(points.shape[0], SEEDING_SAMPLE)])
    centres = kmeans_plusplus(sample, min(count, len(sample)), random_state=0)[0]
    return kmeans_rounds(points, centres, ROUNDS)


def by_size(clusters: np.ndarray, count: int) -> np.ndarray:
    """For each cluster number, its rank by size. Empty clusters thus come last."""
    return np.argsort(np.argsort(-np.bincount(clusters, minlength=count), kind="stable"))


def partition(points: Points, count: int) -> np.ndarray:
    """Each point's cluster, of at most `count`. None is empty, and 0 is the largest."""
    if count == 1:
        return np.zeros(points.shape[0], int)
    clusters = deque(seeded_rounds(points, count), maxlen=1)[0]
    return by_size(clusters, count)[clusters]


def squared_error(points: np.ndarray, clusters: np.ndarray) -> float:
    """The mean squared distance from a point to its cluster's mean."""
    sizes = np.bincount(clusters)
    explained = sizes @ np.square(cluster_means(points, clusters, len(sizes))).sum(axis=1)
    return max(float(np.square(points).sum(dtype=float) - explained), 0) / len(points)


@dataclass(frozen=True)
class Routes:
    """Where some images go. A leaf is a semantic cluster, numbered across the visual clusters."""

    to_visual: np.ndarray  # (images, visual clusters): squared distances
    to_leaves: np.ndarray  # (images, leaves): squared distances
    order: np.ndarray  # (images, leaves): the leaf reached, then the others, nearest first


@dataclass(frozen=True)
class Clusters:
    leaves: np.ndarray  # (images,): each training image's leaf
    parents: np.ndarray  # (leaves,): each leaf's visual cluster, in rising order
    sizes: np.ndarray  # (leaves,)
    means: np.ndarray  # (leaves, dimensions): a new image has no tags, so looks stand for a leaf

    @classmethod
    def split(cls, points: np.ndarray, visual: np.ndarray, yes: csr_array, semantic: int) -> Self:
        """Divide each of the `visual` clusters (images,) by its images' tags."""
        leaves = np.empty(len(points), int)
        parents: list[int] = []
        for parent in range(visual.max() + 1):
            members = np.flatnonzero(visual == parent)
            parts = partition(yes[members], semantic)
            leaves[members] = len(parents) + parts
            parents += [parent] * (parts.max() + 1)
        return cls.of(points, leaves, np.array(parents))

    @classmethod
    def of(cls, points: np.ndarray, leaves: np.ndarray, parents: np.ndarray) -> Self:
        return cls(
            leaves, parents, np.bincount(leaves), cluster_means(points, leaves, len(parents))
        )

    def route(self, points: np.ndarray, copies: np.ndarray) -> Routes:
        """Go to the nearest visual centre, then to the nearest leaf inside it.

        `copies` (images, leaves) counts the training images that are the image itself. They are
        taken out of the means, which would otherwise draw it to the leaf that its tags chose.
        """
        within = self.parents == np.arange(self.parents[-1] + 1)[:, None]
        totals = within @ self.sizes
        centres = (within * self.sizes / totals[:, None]).astype(np.float32) @ self.means
        to_visual = _distances_without(points, centres, totals, copies @ within.T)
        to_leaves = _distances_without(points, self.means, self.sizes, copies)
        first = np.where(within[to_visual.argmin(axis=1)], to_leaves, np.inf).argmin(axis=1)
        priority = to_leaves.copy()
        priority[np.arange(len(points)), first] = -1
        return Routes(to_visual, to_leaves, np.argsort(priority, axis=1, kind="stable"))


def _distances_without(
    points: np.ndarray, means: np.ndarray, sizes: np.ndarray, copies: np.ndarray
) -> np.ndarray:
    """Taking c copies of a point from a mean of n moves it away by a factor of n / (n − c)."""
    left = sizes - copies
    moved = squared_distances(points, means) * np.square(sizes / np.maximum(left, 1))
    return np.where(left > 0, moved, np.inf)
