"""Small helpers on plain arrays, which every layer uses."""

from contextlib import AbstractContextManager

import numpy as np
from threadpoolctl import threadpool_limits

CHUNK = 4096  # rows at a time, so that no temporary grows with the dataset
TINY = 1e-12


def chunks(count: int, size: int = CHUNK) -> list[slice]:
    """Slices of `size` that together cover `count` items."""
    return [slice(start, start + size) for start in range(0, count, size)]


def subsample(rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of the rows, drawn at random but always the same, in their order."""
    if len(rows) <= count:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False))]


def first_of_each(groups: np.ndarray) -> np.ndarray:
    """The positions, in rising order, at which each distinct number first appears."""
    return np.sort(np.unique(groups, return_index=True)[1])


def few_of_each(groups: np.ndarray, one_in: int = 12) -> np.ndarray:
    """As `first_of_each`, with a further position for each `one_in` members of a large group.

    A few copies are one piece of evidence, but all the images from one site are not.
    """
    by_group = np.argsort(groups, kind="stable")
    ranks = np.arange(len(groups)) - groups[by_group].searchsorted(groups[by_group])
    return np.sort(by_group[ranks % one_in == 0])


def one_thread() -> AbstractContextManager:
    """For a run of small matrix operations. Threads gain nothing there, and while other programs
    have the cores they spend nearly all their time waiting for each other."""
    return threadpool_limits(1)


def unit(vectors: np.ndarray) -> np.ndarray:
    """The vectors along the last axis, scaled to length 1. A vector of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), TINY)
