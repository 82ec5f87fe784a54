"""The matrix of large predictions, in a cache file that each process maps instead of copying.

A file never changes once it is written. A process that replaces rows gets private copies of
them, and sends those along with the file's name. Any file may be deleted at any time: whoever
has it mapped keeps it, and writes it anew if it is to be sent again. If it goes while its name
is on the way, unpickling raises `Vanished`.
"""

import uuid
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO, Self

import numpy as np

from annotator_gui.cache import CachedFile, Vanished
from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.taggers.best import marked_best

FOLDER = "predictions"
SPARE_COLUMNS = 24  # without scores, for new tags
PLACES = 8  # in the table of best tags: a top 5 is left even if the last tags are taken away
MOST_ROWS_SENT = 4000  # with more replaced rows than this, a new file is written
ON_ITS_WAY = 10  # seconds in which a file that was sent may not have been mapped yet


class ScoreFile:
    def __init__(self, cached: CachedFile | None, images: int, tags: int) -> None:
        """Without a file there are only the rows that get `put`. The others take no memory."""
        self.cached, self.tags = cached, tags  # of the columns, so many are filled in the file
        self.room = tags + SPARE_COLUMNS
        cells, size = images * self.room, images * (self.room + PLACES)
        self._memory = cached.mapped(4 * size) if cached else np.zeros(4 * size, np.uint8)
        matrix, best = np.split(self._memory.view(np.float32), [cells])
        self._parts: list[np.ndarray] = [
            part.reshape(images, -1) for part in (matrix, best.view(np.int32))
        ]
        self._replaced, self._widest = np.zeros(images, bool), tags
        self._views: dict[int, np.ndarray] = {}
        self._stand_ins: dict[int, Self] = {}  # by number of tags

    @classmethod
    def write(cls, images: int, tags: int, scores_of: Callable[[slice], np.ndarray]) -> Self | None:
        """A new file with the scores of each block of rows. None if the cache cannot hold it."""
        delete_unwanted()
        cached, room = CachedFile(FOLDER, f"{uuid.uuid4().hex}.scores"), tags + SPARE_COLUMNS

        def fill(file: BinaryIO) -> None:  # not through a mapping, where a full disk is a crash
            for rows in row_blocks(images, tags):
                for number, part in enumerate(_laid_out(scores_of(rows), room)):
                    file.seek(4 * (number * images * room + rows.start * part.shape[1]))
                    file.write(part.data)

        if cached.write_unsealed(fill):
            with suppress(Vanished):
                return cls(cached, images, tags)
        return None

    def checksum(self) -> int:
        """It takes a pass over the whole file."""
        return zlib.crc32(self._memory.data)

    def matrix(self, tags: int) -> np.ndarray:
        """The first columns, read-only. It is the same object each time."""
        if tags not in self._views:
            self._views[tags] = self._parts[0][:, :tags]
            self._views[tags].flags.writeable = False
        return self._views[tags]

    def best(self, count: int, rows: np.ndarray | slice, tags: int) -> np.ndarray | None:
        """`marked_best` among the first tags, if the table has enough places for it."""
        if count + max(self._widest - tags, 0) > min(PLACES, tags):
            return None
        best = self._parts[1][rows]
        if self._widest > tags:
            gone = np.maximum(best, ~best) >= tags
            best = np.take_along_axis(best, np.argsort(gone, axis=1, kind="stable"), axis=1)
        return best[:, :count]

    def put(self, rows: np.ndarray, probability: np.ndarray) -> None:
        for whole, part in zip(self._parts, _laid_out(probability, self.room), strict=True):
            whole[rows] = part
        self._replaced[rows], self._widest = True, max(self._widest, probability.shape[1])
        self._stand_ins = {}

    def clear_from(self, column: int) -> bool:
        """Leave no score from this column on, if that does not take a pass over the file."""
        if column < self.tags:
            return False
        if column < self._widest:
            rows = np.flatnonzero(self._replaced)
            self.put(rows, self.matrix(column)[rows])
            self._widest = column
        return True

    def can_be_sent(self, most_replaced: int = MOST_ROWS_SENT) -> bool:
        if self.cached:
            self.cached.mark_used()
        there = self.cached is None or self.cached.size() == len(self._memory)
        return there and int(np.count_nonzero(self._replaced)) <= most_replaced

    def to_send(self, tags: int) -> Self | None:
        """Itself, or a copy of the first columns that serves until the next `put`, or None."""
        stand_ins, probability = self._stand_ins, self.matrix(tags)
        if (file := stand_ins.get(tags, self)).can_be_sent():
            return file
        if copy := self.write(len(probability), tags, lambda at: probability[at]):
            stand_ins[tags] = copy
        return copy

    def __reduce__(self) -> tuple[Any, ...]:
        rows = np.flatnonzero(self._replaced)
        arguments = self.cached, len(self._replaced), self.tags
        return type(self), arguments, (rows, self.matrix(self._widest)[rows])

    def __setstate__(self, replaced: tuple[np.ndarray, np.ndarray]) -> None:
        self.put(*replaced)


def delete_unwanted() -> None:
    """A score file is wanted while it is on its way, or another file's name begins with its own."""
    for file in CachedFile.matching(FOLDER, "*.scores"):
        namesakes = CachedFile.matching(FOLDER, f"{file.path.stem}.*")
        if file.idle_seconds() > ON_ITS_WAY and len(namesakes) == 1:
            file.delete()


def _laid_out(probability: np.ndarray, room: int) -> list[np.ndarray]:
    wide = np.zeros((len(probability), room), np.float32)
    wide[:, : probability.shape[1]] = probability
    return [wide, marked_best(wide, PLACES).astype(np.int32)]
