"""Why an image got a tag, as plain data."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Push:
    """A training image, and what it adds to the score."""

    image: int  # its id; in a dataset, its row
    amount: float
    has_tag: bool


@dataclass(frozen=True)
class RidgeExplanation:
    """The score is exactly `from_name`, plus the amounts of `up` and `down`, plus `from_rest`."""

    top: np.ndarray  # the image's best tags, best first
    probability: np.ndarray  # (tags,)
    tag: int  # the one explained
    score: float
    from_name: float
    up: list[Push]  # the strongest first
    down: list[Push]
    from_rest: float
    examples: int  # the training images that have an answer for this tag, less this image
