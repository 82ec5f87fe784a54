"""A number for some pairs of tags. With 20,000 tags, a matrix of all pairs would take gigabytes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

PAIRS_AT_A_TIME = 2_000_000


@dataclass(frozen=True, eq=False)
class TagPairs:
    """Indexed like a matrix (tags, tags), in which every other pair is 0."""

    tags: int
    keys: np.ndarray  # first × tags + second, in rising order
    values: np.ndarray

    @classmethod
    def of(cls, tags: int, first: np.ndarray, second: np.ndarray, values: Any = None) -> Self:
        """The sum of the `values` of each pair's repeats, or by default their number."""
        keys, places = np.unique(first.astype(np.int64) * tags + second, return_inverse=True)
        return cls(tags, keys, np.bincount(places, values, len(keys)))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, pairs: tuple[Any, ...]) -> np.ndarray:
        keys = np.asarray(pairs[0], np.int64) * self.tags + pairs[1]
        if not len(self):
            return np.zeros_like(keys, self.values.dtype)[()]
        places = self.keys.searchsorted(keys).clip(max=len(self) - 1)
        return self.values[places] * (self.keys[places] == keys)

    @property
    def columns(self) -> tuple[np.ndarray, np.ndarray]:
        """The first and the second tag of each pair."""
        return np.divmod(self.keys, max(self.tags, 1))

    def swapped(self) -> "TagPairs":
        return TagPairs.of(self.tags, *self.columns[::-1], self.values)


def meetings(left: np.ndarray, right: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The positions in two lists of rows at which those are equal, some at a time.

    `right` is in rising order.
    """
    starts = right.searchsorted(left)
    counts = right.searchsorted(left, "right") - starts
    ends = np.flatnonzero(np.diff(counts.cumsum() // PAIRS_AT_A_TIME)) + 1
    for places in np.split(np.arange(len(left)), ends):
        some = counts[places]
        steps = np.repeat(starts[places] + some - some.cumsum(), some)
        yield places.repeat(some), steps + np.arange(len(steps))
