"""Passes over an images × tags matrix that never hold a second one of that size."""

from collections.abc import Callable, Iterator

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
