"""Nearest neighbours, looked for only in the clusters that an image's route leads to."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.taggers.two_level.clusters import Clusters, Routes

CANDIDATES_PER_NEIGHBOUR = 4  # a share of a small dataset is widened to this


@dataclass(frozen=True)
class Found:
    routes: Routes
    searched: np.ndarray  # (images, leaves) bool
    neighbours: np.ndarray  # (images, k): training positions, nearest first
    distances: np.ndarray  # (images, k): infinite where fewer than k were there to find


def smallest(values: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's `count` smallest values, in no order."""
    if count >= values.shape[1]:
        return np.broadcast_to(np.arange(values.shape[1]), values.shape)
    return np.argpartition(values, count - 1, axis=1)[:, :count]


class Index:
    """The training points, stored leaf by leaf so that searching one copies nothing."""

    def __init__(
        self, points: np.ndarray, penalties: np.ndarray, groups: np.ndarray, clusters: Clusters
    ) -> None:
        self.clusters = clusters
        self.penalties = penalties
        self._positions = np.argsort(clusters.leaves, kind="stable")
        self._places = np.argsort(self._positions)
        self._points = points[self._positions]
        self._groups = groups[self._positions]
        self._offsets = (np.einsum("ij,ij->i", points, points) + penalties)[self._positions]
        ends = np.cumsum(clusters.sizes)
        self._spans = [slice(e - size, e) for e, size in zip(ends, clusters.sizes, strict=True)]

    def points(self, positions: np.ndarray | slice = slice(None)) -> np.ndarray:
        return self._points[self._places[positions]]

    def route(self, points: np.ndarray, groups: np.ndarray | None = None) -> Routes:
        return self.clusters.route(points, self._copies(len(points), groups))

    def search(self, points: np.ndarray, groups: np.ndarray | None, k: int, share: float) -> Found:
        """The k nearest outside each point's own group, among about `share` of all images.

        Leaves are searched whole, in the route's order. A share of 0 searches just the first.
        """
        routes = self.route(points, groups)
        wanted = max(share * len(self._points), CANDIDATES_PER_NEIGHBOUR * k) if share else 1
        sizes = self.clusters.sizes[routes.order]
        before = np.cumsum(sizes, axis=1) - sizes
        # A leaf is taken if that comes nearer to the wanted number than leaving it.
        taken = (before == 0) | (before + sizes / 2 < wanted)
        turns = np.argsort(routes.order, axis=1)
        searched = np.take_along_axis(taken, turns, axis=1)

        shape = (len(points), taken.sum(axis=1).max(), k)
        squares, places = np.full(shape, np.inf, np.float32), np.zeros(shape, np.int32)
        doubled = -2 * points
        for leaf in np.flatnonzero(searched.any(axis=0)):
            asking, span = np.flatnonzero(searched[:, leaf]), self._spans[leaf]
            block = doubled[asking] @ self._points[span].T
            block += self._offsets[span]
            if groups is not None:
                block[groups[asking, None] == self._groups[span]] = np.inf
            best = smallest(block, k)
            slots = (asking, turns[asking, leaf], slice(best.shape[1]))
            squares[slots], places[slots] = np.take_along_axis(block, best, 1), best + span.start

        squares, places = squares.reshape(len(points), -1), places.reshape(len(points), -1)
        best = np.argsort(squares, axis=1)[:, :k]
        squares = np.take_along_axis(squares, best, 1) + np.square(points).sum(1, keepdims=True)
        neighbours = self._positions[np.take_along_axis(places, best, 1)]
        return Found(routes, searched, neighbours, np.sqrt(np.maximum(squares, 0)))

    def _copies(self, count: int, groups: np.ndarray | None) -> np.ndarray:
        """How many of each group's images (groups, leaves) each leaf holds."""
        if groups is None:
            return np.zeros((count, len(self._spans)), int)
        asked, which = np.unique(groups, return_inverse=True)
        places = np.flatnonzero(np.isin(self._groups, asked))
        copies = np.zeros((len(asked), len(self._spans)), int)
        leaves = self.clusters.leaves[self._positions[places]]
        np.add.at(copies, (np.searchsorted(asked, self._groups[places]), leaves), 1)
        return copies[which]
