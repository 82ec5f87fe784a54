"""Telling that anything in a dataset's folder has changed, from the files' stamps alone."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Event
from typing import NamedTuple

from annotator_gui.cache import stamp
from annotator_gui.dataset.listing import files_under
from annotator_gui.dataset.outputs.protection import could_be_read
from annotator_gui.errors import UserError


class Survey(NamedTuple):
    sum: int  # of every file's name and stamp. It compares only within one process.
    newest: float  # the time of the last change
    seconds: float  # that it took


def survey(root: Path, beyond: Sequence[str], stop: Event) -> Survey | None:
    """`beyond` are more files and folders. None if it is stopped, or the folder is gone."""
    started, total, newest, folders = time.monotonic(), 0, 0.0, set()
    try:
        for file in _files(root, beyond):
            if stop.is_set():
                return None
            _, modified, changed = found = stamp(file)
            total += hash((file, found))
            newest = max(newest, modified, changed)
            folders.add(file.rpartition("/")[0])
    except UserError:
        return None
    # A file that has gone shows only in the time of its folder.
    newest = max([newest, *(stamp(folder)[1] for folder in folders)])
    return Survey(total, newest, time.monotonic() - started)


def _files(root: Path, beyond: Sequence[str]) -> Iterator[str]:
    for place in dict.fromkeys([root, *map(Path, beyond)]):
        if place == root or place.is_dir():
            for names in files_under(place, []):
                yield from (f"{place}/{name}" for name in names if could_be_read(name))
        elif not place.is_relative_to(root):
            yield place.as_posix()
