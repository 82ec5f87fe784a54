"""What the images look like, apart from any label or prediction. `embedding` computes it."""

from dataclasses import dataclass

import numpy as np

NO_GROUP = -1


@dataclass(frozen=True)
class Appearance:
    """One entry for each row of the dataset."""

    # (scales, images): the images split into groups of look-alikes, from coarse to fine. An
    # unreadable image is in NO_GROUP.
    groups: np.ndarray
    strangeness: np.ndarray  # (images,): the distance to the nearest training images
    first_copy: np.ndarray  # (images,) bool: false for the later of several exact copies

    def clusters(self, at_most: int) -> np.ndarray:
        """(images,): the finest grouping that has no more than this many groups."""
        return self.groups[max(np.count_nonzero(self.groups.max(axis=1) < at_most) - 1, 0)]
