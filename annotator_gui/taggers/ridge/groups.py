"""Holding several points out of a regression together, in closed form.

Let H be the weights of the training points' answers in the fitted values f. Without a group's
answered points A, the value at any of its points i is f_i + H_iA (I − H_AA)⁻¹ (f_A − y_A). So all
that is needed of H is the pairs of points that share a group.
"""

import numpy as np
from scipy.sparse import csr_array

FLOATS_AT_A_TIME = 2_000_000


class Groups:
    """The pairs (`rows[n]`, `columns[n]`) of points within each group that has several."""

    def __init__(self, group_of: np.ndarray) -> None:
        _, self._group_of, sizes = np.unique(group_of, return_inverse=True, return_counts=True)
        size_of = sizes[self._group_of]
        self.shared = size_of > 1  # (points,) bool
        by_group = np.argsort(self._group_of, kind="stable")
        # For each size, the members (groups, size) of all groups of that size.
        self.members = [
            by_group[size_of[by_group] == size].reshape(-1, size)
            for size in np.unique(sizes[sizes > 1])
        ]
        nothing = np.zeros(0, np.intp)
        squares = [np.broadcast_arrays(each[:, :, None], each[:, None]) for each in self.members]
        self.rows = np.concatenate([nothing, *(rows.ravel() for rows, _ in squares)])
        self.columns = np.concatenate([nothing, *(columns.ravel() for _, columns in squares)])

    def of(self, point: int) -> np.ndarray:
        """A mask of the points in the same group."""
        return self._group_of == self._group_of[point]

    def products(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """For each pair, the dot product of its rows in two matrices.

        They have a row for each `shared` point.
        """
        parts, places = [np.zeros(0)], np.cumsum(self.shared) - 1
        for members in self.members:
            step = FLOATS_AT_A_TIME // (members.shape[1] * max(left.shape[1], 1)) + 1
            for start in range(0, len(members), step):
                some = places[members[start : start + step]]
                parts.append((left[some].astype(float) @ right[some].mT).ravel())
        return np.concatenate(parts)

    def holding_out(self, weights: np.ndarray, answered: np.ndarray) -> csr_array:
        """H_iA (I − H_AA)⁻¹ for all groups (points, points), from H at each pair."""
        weights, start = weights * answered[self.columns], 0
        for members in self.members:
            count, size = members.shape
            blocks = weights[start : start + count * size**2].reshape(count, size, size)
            blocks[:] = blocks @ np.linalg.inv(np.eye(size) - blocks * answered[members, None])
            start += blocks.size
        shape = len(answered), len(answered)
        return csr_array((weights.astype(np.float32), (self.rows, self.columns)), shape)
