"""The matrix of large predictions, in a cache file that each process maps instead of copying.

A file never changes once it is written. A process that replaces rows gets private copies of
them, and sends those along with the file's name. Any file may be deleted at any time: whoever
has it mapped keeps it, and writes it anew if it is to be sent again.
"""

import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.locations import cache_folder, used
from annotator_gui.taggers.best import marked_best

SPARE_COLUMNS = 24  # without scores, for new tags
PLACES = 8  # in the table of best tags: a top 5 is left even if the last tags are taken away
MOST_ROWS_SENT = 4000  # with more replaced rows than this, a new file is written
ON_ITS_WAY = 10  # seconds in which a file that was sent may not have been mapped yet


class ScoreFile:
    def __init__(self, path: Path | None, images: int, tags: int) -> None:
        """Without a path there are only the rows that get `put`. The others take no memory."""
        self.path, self.tags = path, tags  # of the columns, so many are filled in the file
        self.room = tags + SPARE_COLUMNS
        cells, size = images * self.room, images * (self.room + PLACES)
        memory = np.memmap(path, np.float32, "c", shape=size) if path else np.zeros(size, "f4")
        matrix, best = np.split(np.asarray(memory), [cells])
        self._parts = [part.reshape(images, -1) for part in (matrix, best.view(np.int32))]
        self._replaced, self._widest = np.zeros(images, bool), tags
        self._views: dict[int, np.ndarray] = {}
        self._stand_ins: dict[int, Self] = {}  # by number of tags

    @classmethod
    def write(cls, images: int, tags: int, scores_of: Callable[[slice], np.ndarray]) -> Self:
        delete_unwanted()
        path, room = folder() / f"{uuid.uuid4().hex}.scores", tags + SPARE_COLUMNS
        try:
            with path.open("wb") as file:  # not through a mapping, where a full disk is a crash
                for rows in row_blocks(images, tags):
                    for number, part in enumerate(_laid_out(scores_of(rows), room)):
                        file.seek(4 * (number * images * room + rows.start * part.shape[1]))
                        file.write(part.data)
            return cls(path, images, tags)
        except BaseException:
            path.unlink(missing_ok=True)
            raise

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
        there = self.path is None or used(self.path).exists()
        return there and int(np.count_nonzero(self._replaced)) <= most_replaced

    def to_send(self, tags: int) -> Self:
        """Itself, or else a copy of the first columns that serves until the next `put`."""
        stand_ins, probability = self._stand_ins, self.matrix(tags)
        if not stand_ins.get(tags, self).can_be_sent():
            stand_ins[tags] = self.write(len(probability), tags, lambda at: probability[at])
        return stand_ins.get(tags, self)

    def __reduce__(self) -> tuple[Any, ...]:
        rows = np.flatnonzero(self._replaced)
        arguments = self.path, len(self._replaced), self.tags
        return type(self), arguments, (rows, self.matrix(self._widest)[rows])

    def __setstate__(self, replaced: tuple[np.ndarray, np.ndarray]) -> None:
        self.put(*replaced)


def folder() -> Path:
    return cache_folder("predictions")


def delete_unwanted() -> None:
    """A score file is wanted while it is on its way, or another file's name begins with its own."""
    for path in folder().glob("*.scores"):
        with suppress(OSError):  # Windows keeps a file that is mapped; a later call will get it
            idle = time.time() - path.stat().st_mtime > ON_ITS_WAY
            if idle and len(list(folder().glob(f"{path.stem}.*"))) == 1:
                path.unlink()


def _laid_out(probability: np.ndarray, room: int) -> list[np.ndarray]:
    wide = np.zeros((len(probability), room), np.float32)
    wide[:, : probability.shape[1]] = probability
    return [wide, marked_best(wide, PLACES).astype(np.int32)]
