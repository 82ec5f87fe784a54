"""Large matrices that gain a tag now and then, without being copied each time."""

import numpy as np

from annotator_gui.dataset.blocks import row_blocks

SPARE = 24


def with_room(matrix: np.ndarray, axis: int) -> np.ndarray:
    """A copy that is the first part of a longer matrix."""
    shape = list(matrix.shape)
    shape[axis] += SPARE
    part = _first(np.empty(shape, matrix.dtype), matrix.shape[axis], axis)
    part[:] = matrix
    return part


def extended(matrix: np.ndarray, more: np.ndarray, axis: int) -> np.ndarray:
    """Both end to end. The matrix owns its memory, or else came from this module."""
    whole, length = matrix.base, matrix.shape[axis] + more.shape[axis]
    if whole is None or whole.strides != matrix.strides or whole.shape[axis] < length:
        return with_room(np.concatenate([matrix, more], axis), axis)
    longer = _first(whole, length, axis)
    longer.swapaxes(0, axis)[matrix.shape[axis] :] = more.swapaxes(0, axis)
    return longer


def selected(matrix: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    """`matrix.take`, in the same memory."""
    if not np.array_equal(indices, np.arange(len(indices))):
        tags_last = matrix if axis else matrix.T
        for block in row_blocks(*tags_last.shape):
            tags_last[block, : len(indices)] = tags_last[block][:, indices]
    return _first(matrix, len(indices), axis)


def _first(matrix: np.ndarray, length: int, axis: int) -> np.ndarray:
    return matrix[:, :length] if axis else matrix[:length]
