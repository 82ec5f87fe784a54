"""Lloyd's k-means one round at a time, so that it can be cancelled, and watched in the Lab."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from annotator_gui.arrays import chunks

Points = Any  # (points, columns): an array, or a sparse one


def dense(points: Points) -> np.ndarray:
    return points if isinstance(points, np.ndarray) else points.toarray()


def squared_distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Squared Euclidean distances (points, centres)."""
    distances = points @ centres.T
    distances *= -2
    distances += np.einsum("ij,ij->i", centres, centres)
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    return np.maximum(distances, 0, out=distances)


def nearest(points: Points, centres: np.ndarray) -> np.ndarray:
    """The index (points,) of the centre nearest to each point."""
    half_squares = np.einsum("ij,ij->i", centres, centres) / 2
    found = np.zeros(points.shape[0], np.intp)
    for part in chunks(len(found)):
        closeness = points[part] @ centres.T
        closeness -= half_squares
        found[part] = closeness.argmax(axis=1)
    return found


def cluster_means(points: Points, clusters: np.ndarray, count: int) -> np.ndarray:
    """The mean (count, columns) of each cluster's points; zeros for an empty cluster."""
    from scipy.sparse import csr_array

    weights = 1 / np.bincount(clusters, minlength=count)[clusters].astype(np.float32)
    size = len(clusters)
    return dense(csr_array((weights, (clusters, np.arange(size))), (count, size)) @ points)


def kmeans_rounds(points: Points, centres: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Each point's cluster after each round, from these first centres until no point moves."""
    clusters = nearest(points, centres)
    yield clusters
    for _ in range(most - 1):
        occupied = np.bincount(clusters, minlength=len(centres))[:, None] > 0
        centres = np.where(occupied, cluster_means(points, clusters, len(centres)), centres)
        previous, clusters = clusters, nearest(points, centres)
        if np.array_equal(previous, clusters):
            return
        yield clusters
