"""How a picture's grid of patch vectors is packed: four bits a number, then each one's detail."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

LEVELS = 16
STEP = 0.31  # between levels, in units of the usual size of a unit vector's entries


@dataclass(frozen=True, eq=False)
class PatchFormat:
    side: int  # patches across, and down: the picture is stretched to a square
    # (the encoder's width, `width`): takes a text's vector to where the patches are
    basis: np.ndarray
    text_encoder: str | None  # whose texts can be compared with the patches

    @property
    def width(self) -> int:
        return self.basis.shape[1]

    def packed(self, patches: np.ndarray, detail: np.ndarray) -> bytes:
        """Vectors (patches, width) of about length 1, whose entries are all of a size.

        `detail` is the standard deviation of each patch's pixels, which are bytes.
        """
        codes = np.floor(patches / self._step + LEVELS / 2).clip(0, LEVELS - 1).astype(np.uint8)
        return (codes[:, ::2] * LEVELS + codes[:, 1::2]).tobytes() + detail.astype(
            np.uint8
        ).tobytes()

    def unpacked(self, grids: Sequence[bytes | None]) -> np.ndarray:
        """Vectors (grids, patches, width). Zeros stand for a grid that is None."""
        pairs = np.zeros((len(grids), self.side**2 * self.width // 2), np.uint64)
        for place, grid in enumerate(grids):
            if grid is not None:
                codes = np.frombuffer(grid, np.uint8, pairs.shape[1])
                self._pairs.take(codes, out=pairs[place], mode="clip")
        return pairs.view(np.float32).reshape(len(grids), self.side**2, self.width)

    def detail(self, grid: bytes | None) -> np.ndarray:
        """(patches,)"""
        return np.frombuffer((grid or bytes(self.side**2))[-(self.side**2) :], np.uint8)

    @property
    def _step(self) -> float:
        return STEP / self.width**0.5

    @cached_property
    def _pairs(self) -> np.ndarray:
        """The two numbers that each byte stands for, as one word, so that it takes one look-up."""
        codes = np.stack(np.divmod(np.arange(LEVELS**2), LEVELS), axis=1)
        return ((codes - (LEVELS - 1) / 2) * self._step).astype(np.float32).view(np.uint64).ravel()
