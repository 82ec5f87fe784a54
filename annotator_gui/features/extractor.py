"""What a kind of feature must provide, and what comes of running it over a dataset."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

import numpy as np
from PIL import Image

from annotator_gui.errors import Problem


@dataclass(frozen=True)
class Block:
    """A run of columns that belong together: one descriptor, or one encoder's output."""

    name: str
    size: int
    kind: str = "vector"  # "histogram", "vector", "embedding" or "regions"
    regions: int = 1  # for "regions": the columns are this many equal vectors, end to end


Layout = tuple[Block, ...]


def columns_of(layout: Layout) -> list[slice]:
    ends = accumulate(block.size for block in layout)
    return [slice(end - block.size, end) for block, end in zip(layout, ends, strict=True)]


class Extractor(ABC):
    key: str  # names the cache: it must change with anything that changes the vectors
    title: str  # for the progress bar: "Encoding with SigLIP"
    layout: Layout
    decode_size: int  # the shortest side that `extract` needs
    dtype: type[np.number] = np.float32
    batch_size: int = 16

    @abstractmethod
    def extract(self, images: Sequence[Image.Image]) -> np.ndarray:
        """Vectors of shape (images, columns), each independent of the rest of the batch.

        Called from one thread per core at once, so it should itself use a single core.
        """


@dataclass(frozen=True)
class TrainingImages:
    """All that an extractor may learn from, as for a codebook. Never a test image."""

    paths: Sequence[str | Path]
    fingerprints: Sequence[str]


@dataclass
class Vectors:
    """One vector for each row of a dataset."""

    features: str  # as given to --features
    key: str  # changes whenever the extractors do
    values: np.ndarray  # (images, columns); zeros where not `readable`
    layout: Layout
    readable: np.ndarray  # (images,) bool
    groups: np.ndarray  # (images,) int: copies share a number, and are held out together
    problems: list[Problem] = field(default_factory=list)
