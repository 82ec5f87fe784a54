"""The highest few scores of each row."""

import numpy as np

TOP = 5
FEW = 16  # up to so many, picking the best one after another beats sorting
CACHED_FLOATS = 1 << 17


def best_columns(scores: np.ndarray, count: int) -> np.ndarray:
    """Each row's `count` highest columns, highest first. Ties go to the earlier column."""
    if count > FEW or count >= scores.shape[1]:
        return np.argsort(-scores, axis=1, kind="stable")[:, :count]
    best = np.empty((len(scores), count), np.intp)
    step = CACHED_FLOATS // scores.shape[1] + 1
    for start in range(0, len(scores), step):
        # Minus infinity is kept free to mark the columns that have been taken.
        left = np.fmax(scores[start : start + step], np.finfo(np.float32).min, order="C")
        for place in range(count):
            best[start : start + step, place] = columns = left.argmax(axis=1)
            left[np.arange(len(left)), columns] = -np.inf
    return best


def top_mask(scores: np.ndarray, count: int = TOP) -> np.ndarray:
    """Which of each row's columns are among its `count` highest."""
    chosen = np.zeros(scores.shape, bool)
    np.put_along_axis(chosen, best_columns(scores, count), True, axis=1)
    return chosen
