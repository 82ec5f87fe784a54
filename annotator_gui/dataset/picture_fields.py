"""The fields that need the pictures. Each file is read once, and is known again by its content."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import Enum
from pathlib import Path

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.cache import CachedTable
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fields import Field
from annotator_gui.dataset.fingerprints import UNREADABLE, fingerprints, image_fingerprints
from annotator_gui.errors import UserError
from annotator_gui.progress import Progress

VERSION = 1  # raise it whenever the same file would give other facts
BATCH = 500
MOST_THREADS = 4

Cells = dict[str, list[str]]  # by field: the text for each file


class Survey(Enum):
    """A pass over the pictures, the quick one first. The value is for the progress bar."""

    HEADERS = "Reading sizes, dates and cameras"
    PIXELS = "Measuring sharpness and brightness"


MEANINGS = {
    Survey.HEADERS: {
        "width": "in pixels, upright",
        "height": "in pixels, upright",
        "shape": "landscape, portrait or square",
        "date": "when it was taken",
        "camera": "what took it",
        "rating": "stars, from EXIF or XMP",
    },
    Survey.PIXELS: {"sharpness": "under 100 is often blurred", "brightness": "from 0 to 100"},
}


def surveyed_fields(dataset: Dataset, survey: Survey, progress: Progress) -> dict[str, Field]:
    """Every field of one survey. An image that cannot be read has no values."""
    from annotator_gui.dataset import picture_facts

    read = picture_facts.pixel_facts if survey is Survey.PIXELS else picture_facts.header_facts
    digests = image_fingerprints(dataset, progress)
    progress.stage(survey.value, len(dataset))
    cells = _cells(read, list(MEANINGS[survey]), dataset.file, digests, progress)
    if survey is Survey.HEADERS and (sidecars := _xmp_sidecars(dataset)):
        files = list(sidecars.values())
        digests = fingerprints(files, progress)
        progress.stage("Reading ratings", len(files))
        names = ["date", "rating"]
        said = _cells(picture_facts.sidecar_facts, names, files.__getitem__, digests, progress)
        for name, texts in said.items():
            for row, text in zip(sidecars, texts, strict=True):
                cells[name][row] = text or cells[name][row]
    rows = np.arange(len(dataset))
    return {name: Field.of_cells(len(rows), rows, texts) for name, texts in cells.items()}


def _cells(
    read: Callable[[Path], dict[str, str]],
    names: list[str],
    file_at: Callable[[int], str],
    digests: Sequence[str],
    progress: Progress,
) -> Cells:
    """What `read` gives for each file. Each batch is cached, so a stopped run resumes."""

    def record_of(place: int) -> bytes | None:
        with suppress(UserError):  # the cause is reported where the picture is shown or learnt from
            facts = read(Path(file_at(place)))
            return json.dumps([facts[name] for name in names]).encode()
        return None

    table, blank = CachedTable(f"{read.__name__}-{VERSION}"), json.dumps([""] * len(names)).encode()
    cells: Cells = {name: [] for name in names}
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
    try:
        for part in chunks(len(digests), BATCH):
            keys = [digest.encode() for digest in digests[part]]
            records = {UNREADABLE.encode(): blank} | dict(table.read(keys))
            missing = {key: at for at, key in enumerate(keys, part.start) if key not in records}
            progress.advance(len(keys) - len(missing))
            fresh = {}
            for key, record in zip(missing, pool.map(record_of, missing.values()), strict=True):
                if record:
                    fresh[key] = records[key] = record
                progress.advance()
            table.write(fresh)
            lines = json.loads(b"[%b]" % b",".join(records.get(key, blank) for key in keys))
            for name, texts in zip(names, zip(*lines, strict=True), strict=True):
                cells[name] += map(sys.intern, texts)  # most values recur
    finally:
        pool.shutdown(cancel_futures=True)
    return cells


def _xmp_sidecars(dataset: Dataset) -> dict[int, str]:
    """By row, the path of `photo.jpg.xmp` or else `photo.xmp`."""
    found = {}
    for folder in {name[: name.rfind("/") + 1] for name in dataset.names}:
        with suppress(OSError), os.scandir(dataset.root / folder) as entries:
            for entry in entries:
                if entry.name[-4:].lower() == ".xmp":
                    found[folder + entry.name[:-4]] = entry.path
    return {
        row: file
        for row, name in enumerate(dataset.names if found else ())
        if (file := found.get(name) or found.get(name.rpartition(".")[0]))
    }
