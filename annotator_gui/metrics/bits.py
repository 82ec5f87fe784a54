"""A mask of images × tags at one bit a pair: 12 MB for 100,000 images and 1,000 tags."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator_gui.dataset.blocks import per_row, row_blocks


@dataclass(frozen=True, eq=False)
class Bits:
    packed: np.ndarray  # (images, tags / 8) uint8
    width: int

    @classmethod
    def of(cls, mask: np.ndarray) -> Self:
        return cls(np.packbits(mask, axis=1), mask.shape[1])

    @classmethod
    def by_blocks(cls, shape: tuple[int, int], mask_of: Callable[[slice], np.ndarray]) -> Self:
        """From the mask of each block of rows, so that the whole is never unpacked."""
        packed = np.empty((shape[0], (shape[1] + 7) // 8), np.uint8)
        for rows in row_blocks(*shape):
            packed[rows] = np.packbits(mask_of(rows), axis=1)
        return cls(packed, shape[1])

    @classmethod
    def at_pairs(cls, shape: tuple[int, int], rows: np.ndarray, columns: np.ndarray) -> Self:
        """The reverse of `pairs`."""
        packed = np.zeros((shape[0], (shape[1] + 7) // 8), np.uint8)
        bits = (128 >> (columns & 7)).astype(np.uint8)
        np.bitwise_or.at(
            packed.reshape(-1), rows.astype(np.intp) * packed.shape[1] + (columns >> 3), bits
        )
        return cls(packed, shape[1])

    def __len__(self) -> int:
        return len(self.packed)

    def __and__(self, other: Self) -> Self:
        return type(self)(self.packed & other.packed, self.width)

    def __or__(self, other: Self) -> Self:
        return type(self)(self.packed | other.packed, self.width)

    def __xor__(self, other: Self) -> Self:
        return type(self)(self.packed ^ other.packed, self.width)

    def take(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.packed[rows], self.width)

    def unpack(self, rows: np.ndarray | slice | int = slice(None)) -> np.ndarray:
        return np.unpackbits(self.packed[rows], axis=-1, count=self.width).view(bool)

    def at(self, rows: np.ndarray | slice, columns: np.ndarray | int) -> np.ndarray:
        """As `mask[rows, columns]`."""
        return self.packed[rows, columns >> 3] & (128 >> (columns & 7)) != 0

    def column(self, column: int) -> np.ndarray:
        return self.at(slice(None), column)

    def columns(self, block: slice) -> Self:
        """A copy whose columns are quick to read. The block starts at a multiple of 8."""
        width = min(block.stop, self.width) - block.start
        part = self.packed[:, block.start // 8 : (block.start + width + 7) // 8]
        return type(self)(np.asfortranarray(part), width)

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """As `np.nonzero`. Only the bytes that hold something are unpacked."""
        occupied = np.flatnonzero(self.packed != 0)
        bits = np.flatnonzero(np.unpackbits(self.packed.take(occupied)).view(bool))
        rows, places = np.divmod(occupied[bits >> 3], self.packed.shape[1] or 1)
        return rows.astype(np.int32), (8 * places + (bits & 7)).astype(np.int32)

    def count_per_row(self) -> np.ndarray:
        return per_row(
            self.packed.shape,
            lambda rows: np.bitwise_count(self.packed[rows]).sum(axis=1, dtype=np.int32),
        )

    def count_per_column(self) -> np.ndarray:
        """Its time follows the number of pairs that are set."""
        counts = np.zeros(self.width, np.int32)
        for rows in row_blocks(*self.packed.shape):
            counts += np.bincount(self.take(rows).pairs()[1], minlength=self.width)
        return counts

    def any_per_row(self) -> np.ndarray:
        return self.packed.max(axis=1, initial=0) > 0

    def differing_columns(self, other: Self) -> np.ndarray:
        blocks = row_blocks(*self.packed.shape)
        return np.any([(self.take(b) ^ other.take(b)).any_per_column() for b in blocks], axis=0)

    def any_per_column(self) -> np.ndarray:
        return np.unpackbits(np.bitwise_or.reduce(self.packed), count=self.width).view(bool)
