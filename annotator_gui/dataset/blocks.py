"""Passes over an images × tags matrix that never hold a second one of that size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

CELLS = 1 << 19  # in a block: few enough to stay in the processor's cache


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """At least one, so that even an empty matrix gives results to join."""
    step = CELLS // max(columns, 1) + 1
    return (slice(start, start + step) for start in range(0, max(rows, 1), step))


def per_row(shape: tuple[int, ...], compute: Callable[[slice], np.ndarray]) -> np.ndarray:
    """The results for each block of rows, end to end."""
    return np.concatenate([compute(rows) for rows in row_blocks(*shape)])


def cells_where(
    shape: tuple[int, ...], mask_of: Callable[[slice], np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns at which a mask, made a block at a time, is true."""
    places = per_row(shape, lambda rows: np.flatnonzero(mask_of(rows)) + rows.start * shape[1])
    return np.divmod(places, max(shape[1], 1))


def count_per_row(mask: np.ndarray) -> np.ndarray:
    """Several times quicker than summing the mask."""
    return np.bitwise_count(np.packbits(mask, axis=1)).sum(axis=1, dtype=np.int32)


@dataclass(frozen=True)
class Exceptions:
    """A matrix as each row's usual value, and the cells that differ from it."""

    columns: int
    usual: np.ndarray  # (rows,)
    places: np.ndarray  # (cells,): in the flattened matrix
    values: np.ndarray  # (cells,)

    @classmethod
    def of(cls, matrix: np.ndarray, usual: np.ndarray) -> Self:
        columns = matrix.shape[1]
        index = np.min_scalar_type(matrix.size)
        places, values = [], []
        for rows in row_blocks(*matrix.shape):
            block = matrix[rows]
            differing = np.flatnonzero(block != usual[rows, None])
            places.append((differing + rows.start * columns).astype(index))
            values.append(block.take(differing))
        return cls(columns, usual, np.concatenate(places), np.concatenate(values))

    def take(self, rows: np.ndarray) -> Self:
        first = np.arange(len(self.usual))[rows] * self.columns
        bounds = np.array([first, first + self.columns], self.places.dtype)
        starts, ends = np.searchsorted(self.places, bounds)
        row_of = np.repeat(np.arange(len(first)), counts := ends - starts)
        cells = np.arange(len(row_of)) + (ends - np.cumsum(counts))[row_of]
        places = self.places[cells] - first[row_of] + row_of * self.columns
        return type(self)(self.columns, self.usual[rows], places, self.values[cells])

    def matrix(self, spare: int = 0, blank: int = 0) -> np.ndarray:
        """Memory that stays zero is never touched, and so costs nothing.

        With `spare`, it is the left part of a wider matrix, whose other columns are `blank`.
        """
        whole = np.zeros((len(self.usual), self.columns + spare), self.values.dtype)
        if blank:
            whole[:, self.columns :] = blank
        matrix = whole[:, : self.columns] if spare else whole
        for value in np.unique(self.usual[self.usual != 0]):
            matrix[self.usual == value] = value
        matrix[np.divmod(self.places.astype(np.intp), max(self.columns, 1))] = self.values
        return matrix
