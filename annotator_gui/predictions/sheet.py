"""Scores as a model wrote them: a matrix that never changes, and each of its rows' best tags.

A big sheet lies in a cache file, which each process maps instead of copying, and it is sent to
another process by name. Whoever has a file mapped keeps it even if the cache is cleared, and writes
it anew to send it. If it is deleted while its name is on the way, unpickling raises `Vanished`.
"""

import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from multiprocessing.reduction import ForkingPickler
from typing import Any, BinaryIO, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from annotator_gui.arrays import chunks
from annotator_gui.cache import CachedFile, Vanished, checksum
from annotator_gui.errors import UserError
from annotator_gui.predictions.best import best_columns

# An image's best tags are its first so many, and any others from this probability up. So the top 5
# and the suggested set are found without reading the matrix.
PLACES, NOTABLE = 8, 0.2
FOLDER = "predictions"
MOST_BYTES_SENT = 32_000_000  # whole, through a pipe
CELLS_AT_A_TIME = 1 << 22
ROWS_AT_A_TIME = 1 << 15  # whose best tags stay in the processor's cache
MOST_SCORES = 4_000_000_000  # images × tags, at 4 bytes of the cache each
ON_ITS_WAY = 10  # seconds in which a file that was sent may not have been mapped yet


class Best(NamedTuple):
    """Some tags of some images, by image and then from the likeliest down."""

    rows: np.ndarray
    columns: np.ndarray
    scores: np.ndarray

    def where(self, which: np.ndarray) -> "Best":
        which = np.flatnonzero(which) if which.dtype == bool else which  # read once, not thrice
        return Best(self.rows[which], self.columns[which], self.scores[which])


@dataclass(eq=False)
class Sheet:
    values: np.ndarray  # (images, tags); exactly 0 where a tag has no score
    starts: np.ndarray  # (images + 1,) int32: each image's span of the next two
    best_columns: np.ndarray  # int32
    best_scores: np.ndarray  # as `values`
    listed: bool = False  # the best are all that have a score, in an order of the sheet's own
    file: CachedFile | None = None  # where the arrays lie, if they are mapped

    def __post_init__(self) -> None:
        self.values = self.values.view()
        self.values.flags.writeable = False

    def __getstate__(self) -> dict[str, Any]:
        """A pickle may outlive the cache. Only what goes to another process names the file."""
        return vars(self) | {"file": None}

    @classmethod
    def of(cls, values: np.ndarray, order: np.ndarray | None = None) -> Self:
        """`order` (images, places) lists each image's columns and then -1, if scores cannot."""
        if order is None:
            parts = [_best_of(values[rows]) for rows in _blocks(*values.shape)]
            return cls(values, *_joined(parts, values.dtype))
        rows, places = np.nonzero(order >= 0)
        columns = order[rows, places]
        part = (order >= 0).sum(axis=1), columns, values[rows, columns]
        return cls(values, *_joined([part], values.dtype), listed=True)

    @classmethod
    def computed(
        cls,
        images: int,
        tags: int,
        scores_of: Callable[[slice], np.ndarray],
        dtype: DTypeLike = np.float32,
        listed: Best | None = None,
    ) -> Self:
        """From the scores of each block of rows. A big one is never in memory whole.

        `listed` has every score in an order of its own, where the scores cannot give that.
        """
        width = np.dtype(dtype).itemsize
        parts: list[tuple[np.ndarray, ...]] = []
        if listed:
            counts = np.bincount(listed.rows, minlength=images)
            parts.append((counts, listed.columns, listed.scores))

        def arrays() -> Iterator[np.ndarray]:
            for rows in _blocks(images, tags):
                yield (block := scores_of(rows))
                if not listed:
                    parts.append(_best_of(block))
            yield from _joined(parts, np.dtype(dtype))

        if width * images * tags > MOST_BYTES_SENT and (file := _write(arrays())):
            with suppress(Vanished):
                best = sum(len(part[1]) for part in parts)
                return cls.mapped(file, images, tags, best, width, bool(listed))
        values = np.empty((images, tags), dtype)
        for rows in _blocks(images, tags):
            values[rows] = scores_of(rows)
        return cls(values, *_joined(parts, values.dtype), listed=True) if listed else cls.of(values)

    @classmethod
    def mapped(
        cls,
        file: CachedFile,
        images: int,
        tags: int,
        best: int,
        width: int = 4,
        listed: bool = False,
    ) -> Self:
        """The arguments are a file and a `layout`. Raises `Vanished`."""
        ends = np.cumsum([width * images * tags, 4 * (images + 1), 4 * best, width * best])
        parts = np.split(file.mapped(int(ends[-1])), ends[:-1])
        values, starts, columns, scores = map(
            np.ndarray.view, parts, (f"f{width}", "i4", "i4", f"f{width}")
        )
        return cls(values.reshape(images, tags), starts, columns, scores, bool(listed), file)

    @property
    def layout(self) -> tuple[int, ...]:
        return *self.values.shape, len(self.best_columns), self.values.itemsize, self.listed

    def best(self, rows: np.ndarray) -> Best:
        """Its `rows` are positions among those given."""
        starts = self.starts[rows]
        counts = self.starts[rows + 1] - starts
        positions = np.arange(len(rows), dtype=np.int32).repeat(counts)
        if len(rows) and (np.diff(rows) == 1).all():
            span = slice(starts[0], starts[0] + len(positions))
            return Best(positions, self.best_columns[span], self.best_scores[span])
        places = np.arange(len(positions)) + (starts + counts - counts.cumsum())[positions]
        return Best(positions, self.best_columns[places], self.best_scores[places])

    def filed(self) -> CachedFile | None:
        """A cache file that holds it, which is written if need be. None if there is no room."""
        if not (self.file and self.file.size() == sum(array.nbytes for array in self._arrays)):
            self.file = _write(iter(self._arrays))
        if self.file:
            self.file.mark_used()
        return self.file

    def checksum(self) -> int:
        return reduce(lambda earlier, array: checksum(array, earlier), self._arrays, 0)

    @property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        return self.values, self.starts, self.best_columns, self.best_scores


def check_room(images: int, tags: int) -> None:
    """Raises `UserError` where a score for every image and tag would be too many to keep."""
    if images * tags > MOST_SCORES:
        raise UserError(
            f"{images:,} images with {tags:,} tags are over the limit of {MOST_SCORES:,} scores. "
            "The tags can be browsed and edited, but not predicted."
        )


def delete_unwanted() -> None:
    """A sheet's file is wanted while it is on its way, or another's name begins with its own."""
    for file in CachedFile.matching(FOLDER, "*.scores"):
        namesakes = CachedFile.matching(FOLDER, f"{file.path.stem}.*")
        if file.idle_seconds() > ON_ITS_WAY and len(namesakes) == 1:
            file.delete()


def _write(arrays: Iterator[np.ndarray]) -> CachedFile | None:
    def fill(file: BinaryIO) -> None:  # not through a mapping, where a full disk is a crash
        for array in arrays:
            file.write(np.ascontiguousarray(array).data)

    delete_unwanted()
    file = CachedFile(FOLDER, f"{uuid.uuid4().hex}.scores")
    return file if file.write_unsealed(fill) else None


def _blocks(images: int, tags: int) -> list[slice]:
    return chunks(images, min(CELLS_AT_A_TIME // max(tags, 1) + 1, 4096))


def _best_of(block: np.ndarray) -> tuple[np.ndarray, ...]:
    """How many best tags each row has, their columns, and their scores."""
    first = best_columns(block, PLACES)
    wanted = block >= np.asarray(NOTABLE, block.dtype)
    np.put_along_axis(wanted, first, np.take_along_axis(block, first, axis=1) > 0, axis=1)
    rows, columns = np.divmod(np.flatnonzero(wanted), max(block.shape[1], 1))
    order = np.lexsort((-(scores := block[rows, columns]), rows))
    return np.bincount(rows, minlength=len(block)), columns[order].astype(np.int32), scores[order]


def _joined(
    parts: list[tuple[np.ndarray, ...]], dtype: np.dtype
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    before = np.zeros(1, np.int32), np.zeros(0, np.int32), np.zeros(0, dtype)
    counts, columns, scores = map(np.concatenate, zip(before, *parts, strict=True))
    return counts.cumsum(dtype=np.int32), columns.astype(np.int32, copy=False), scores


def _sent(sheet: Sheet) -> tuple[Any, ...]:
    if sheet.values.nbytes > MOST_BYTES_SENT and (file := sheet.filed()):
        return Sheet.mapped, (file, *sheet.layout)
    return Sheet, (*sheet._arrays, sheet.listed)


ForkingPickler.register(Sheet, _sent)
