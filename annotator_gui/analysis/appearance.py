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
