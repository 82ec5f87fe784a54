"""Checks on the rows and counts that a caller gives, so that a slip is refused and not misread."""

from collections.abc import Sequence, Set
from numbers import Integral

import numpy as np

from annotator_gui.errors import UserError

Rows = np.ndarray | Sequence[int]  # row numbers, or a mask with an entry for every image


def rows_array(rows: Rows) -> np.ndarray:
    """One dimension of int64 for row numbers, or of bool for a mask."""
    array = np.atleast_1d(sorted(rows) if isinstance(rows, Set) else rows)
    if array.ndim > 1 or (array.size and array.dtype.kind not in "biu"):
        raise UserError(
            "Rows must be a list of row numbers or a mask of booleans, "
            f"not {array.dtype.name} of shape {array.shape}."
        )
    return array if array.dtype == bool else array.astype(np.int64, copy=False)


def row_numbers(rows: Rows | slice, images: int) -> np.ndarray:
    """(rows,) int64: the rows that are meant, in a dataset of so many `images`."""
    array = np.arange(images)[rows] if isinstance(rows, slice) else rows_array(rows)
    if array.dtype == bool:
        if len(array) != images:
            raise UserError(f"The mask has {len(array):,} entries for {images:,} images.")
        return np.flatnonzero(array)
    if len(outside := array[(array < 0) | (array >= images)]):
        raise UserError(f"There is no row {outside[0]}: rows go from 0 to {images - 1}.")
    return array


def row_number(row: int, images: int) -> int:
    """The one row that is meant, in a dataset of so many `images`."""
    if not _is_whole(row):
        raise UserError(f"A row must be one whole number, not {type(row).__name__}.")
    return int(row_numbers([row], images)[0])


def check_count(name: str, count: int | None) -> None:
    """Refuse what is neither None nor a whole number from 1 up."""
    if count is not None and not (_is_whole(count) and count >= 1):
        raise UserError(f"`{name}` must be a whole number from 1 up, not {count!r}.")


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
