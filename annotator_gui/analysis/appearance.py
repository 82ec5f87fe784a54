"""What the images look like, apart from any label or prediction. `embedding` computes it."""

from dataclasses import dataclass

import numpy as np

NO_GROUP = -1
NEIGHBOURHOOD_SIZES = (30, 50, 80, 125, 200, 315, 500)


@dataclass(frozen=True)
class Appearance:
    """One entry for each row of the dataset."""

    # (scales, images): the images split into groups of look-alikes, from coarse to fine. An
    # unreadable image is in NO_GROUP.
    groups: np.ndarray
    # (places, some size): the rows nearest to each of many places, nearest first. A kind of
    # image that straddles several groups is still one neighbourhood.
    neighbourhoods: np.ndarray
    look_alikes: np.ndarray  # (images, a few or none): the rows of the nearest training images
    strangeness: np.ndarray  # (images,): the distance to those
    first_copy: np.ndarray  # (images,) bool: false for the later of several exact copies

    def memberships(self) -> tuple[np.ndarray, np.ndarray]:
        """Every group and neighbourhood, as pairs of a number for it and one of its rows."""
        readable = np.flatnonzero(self.groups[0] != NO_GROUP).astype(np.int32)
        parts = [(scale[readable], readable) for scale in self.groups if len(readable)]
        places, reach = self.neighbourhoods.shape
        parts += [
            (np.repeat(np.arange(places), size), self.neighbourhoods[:, :size].ravel())
            for size in NEIGHBOURHOOD_SIZES
            if size <= reach
        ]
        numbers, count = [readable[:0]], 0
        for within, _ in parts:
            numbers.append(within.astype(np.int32) + count)
            count += int(within.max()) + 1
        return np.concatenate(numbers), np.concatenate([readable[:0], *(r for _, r in parts)])
