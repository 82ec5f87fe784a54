"""Why an image got a tag, as plain data."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Influence:
    image: int  # a training image's id; in a dataset, its row
    weight: float  # exactly how much higher the score is if that image says yes than if it says no


@dataclass(frozen=True)
class RidgeExplanation:
    top: np.ndarray  # the image's best tags, best first
    probability: np.ndarray  # (tags,)
    tag: int  # the one explained
    score: float
    from_name: float  # what the score would be without any example
    examples: int  # the other training images that have an answer for this tag
    up: list[Influence]  # those with the tag that weigh most
    down: list[Influence]  # and those without it
    before_regions: float | None = None  # the tag's probability from `score`, if regions changed it
