"""Snapshots as the project file stores them: NumPy archives that know images by their ids."""

import io
import json
import sqlite3
from dataclasses import replace

import numpy as np

from annotator_gui.dataset import findings
from annotator_gui.dataset.labels import Labels
from annotator_gui.dataset.project.database import Damaged
from annotator_gui.dataset.project.identity import last_id
from annotator_gui.dataset.renames import Rename
from annotator_gui.dataset.snapshot import Snapshot

PART_BYTES = 1 << 28  # SQLite holds no value over 1 GB
_PER_IMAGE = ("rows", "listed", "rewritten")


def store(database: sqlite3.Connection, snapshot: Snapshot) -> int:
    """Its id. Its `rows` must be the images' ids."""
    labels = snapshot.labels.compacted()
    facts = json.dumps({"tags": labels.tags, "renames": snapshot.renames}).encode()
    arrays = labels.as_arrays() | {name: getattr(snapshot, name) for name in _PER_IMAGE}
    # Compressing a large one would hold up the first edit.
    write = np.savez if len(snapshot.rows) >= findings.LARGE else np.savez_compressed
    write(archive := io.BytesIO(), facts=np.frombuffer(facts, np.uint8), **arrays)
    (key,) = database.execute("SELECT ifnull(max(id), 0) + 1 FROM snapshots").fetchone()
    data = archive.getbuffer()
    for part, start in enumerate(range(0, len(data), PART_BYTES)):
        values = key, part, data[start : start + PART_BYTES]
        database.execute("INSERT INTO snapshots VALUES (?, ?, ?)", values)
    return key


def load(database: sqlite3.Connection, key: int) -> Snapshot:
    parts = database.execute("SELECT data FROM snapshots WHERE id = ? ORDER BY part", (key,))
    try:
        arrays = dict(np.load(io.BytesIO(b"".join(data for (data,) in parts))))
        facts = json.loads(arrays["facts"].tobytes())
        rows, listed, rewritten = (arrays[name] for name in _PER_IMAGE)
        snapshot = Snapshot(rows, Labels.from_arrays(facts["tags"], arrays), listed, rewritten)
        return replace(snapshot, renames=tuple(Rename(*each) for each in facts["renames"]))
    except Exception as error:  # zipfile, zlib and NumPy each have their own
        raise Damaged(f"snapshot {key} makes no sense") from error


def delete(database: sqlite3.Connection, keys: set[int]) -> None:
    database.executemany("DELETE FROM snapshots WHERE id = ?", [(key,) for key in keys])


def rows_by_id(database: sqlite3.Connection, image_ids: np.ndarray) -> np.ndarray:
    """The row of each of the project's images, or -1 for one that is missing from the folder."""
    row_of = np.full(last_id(database) + 1, -1)
    row_of[image_ids] = np.arange(len(image_ids))
    return row_of
