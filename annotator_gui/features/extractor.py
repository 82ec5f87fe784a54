"""What a kind of feature must provide, and what comes of running it over a dataset."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from PIL import Image

from annotator_gui.cache import CachedTable
from annotator_gui.errors import Problem
from annotator_gui.features.patch_format import PatchFormat

if TYPE_CHECKING:
    from annotator_gui.features.patch_grids import PatchGrids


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


class Extracted(NamedTuple):
    """All that comes of one picture."""

    vector: np.ndarray
    patches: bytes = b""  # in the extractor's `patch_format`


class Extractor(ABC):
    key: str  # names the cache: it must change with anything that changes the vectors
    title: str  # for the progress bar: "Encoding with SigLIP"
    layout: Layout
    decode_size: int  # the shortest side that `extract` needs
    dtype: type[np.number] = np.float32
    batch_size: int = 16
    patch_format: PatchFormat | None = None  # if it also gives a vector for each patch

    @abstractmethod
    def extract(self, images: Sequence[Image.Image]) -> np.ndarray:
        """Vectors of shape (images, columns), each independent of the rest of the batch.

        Called from one thread per core at once, so it should itself use a single core.
        """

    def extract_with_patches(self, images: Sequence[Image.Image]) -> list[Extracted]:
        return [Extracted(vector) for vector in self.extract(images).astype(self.dtype)]

    def table(self, kind: str) -> CachedTable:
        """Where the cache keeps its "vectors" or its "patches", by each picture's digest."""
        return CachedTable(f"{kind}-{hashlib.sha256(self.key.encode()).hexdigest()[:16]}")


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
    patches: "PatchGrids | None" = None

    def take(self, rows: np.ndarray | slice) -> Self:
        """Those of some rows. A slice copies no vectors."""
        patches = self.patches and self.patches.take(np.arange(len(self.values))[rows])
        values, readable, groups = self.values[rows], self.readable[rows], self.groups[rows]
        return replace(self, values=values, readable=readable, groups=groups, patches=patches)
