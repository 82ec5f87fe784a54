"""Which points are held out together."""

from collections.abc import Iterator

import numpy as np


class Groups:
    def __init__(self, group_of: np.ndarray) -> None:
        _, self._group_of, sizes = np.unique(group_of, return_inverse=True, return_counts=True)
        self._size_of = sizes[self._group_of]
        by_group = np.argsort(self._group_of, kind="stable")
        # For each size over 1, the points (groups, size) of all groups of that size.
        self.members: dict[int, np.ndarray] = {
            size: by_group[self._size_of[by_group] == size].reshape(-1, size)
            for size in np.unique(sizes[sizes > 1]).tolist()
        }
        self._place_of = np.zeros(len(group_of), np.int32)
        for members in self.members.values():
            self._place_of[members] = np.arange(len(members))[:, None]

    @property
    def shared(self) -> np.ndarray:
        """(points,) bool: whether a point's group has others."""
        return self._size_of > 1

    def number_of(self, points: np.ndarray) -> np.ndarray:
        return self._group_of[points]

    def of(self, point: int) -> np.ndarray:
        """The points in the same group, itself included."""
        size = self._size_of[point]
        return self.members[size][self._place_of[point]] if size > 1 else np.array([point])

    def batches(self, points: np.ndarray, most: int) -> list[np.ndarray]:
        """Places among `points`, in batches whose whole groups have about `most` points."""
        _, first, group = np.unique(self._group_of[points], return_index=True, return_inverse=True)
        sizes = np.maximum(self._size_of[points[first]], np.bincount(group))
        batch = ((np.cumsum(sizes) - sizes) // most)[group]
        return [np.flatnonzero(batch == number) for number in np.unique(batch)]

    def touching(self, points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each size over 1: these points' groups, as places in `members` and as points."""
        sizes = self._size_of[points]
        for size in np.unique(sizes[sizes > 1]).tolist():
            places = np.unique(self._place_of[points[sizes == size]])
            yield places, self.members[size][places]
