"""Steps as they are stored: JSON that names images by their lasting ids, not by rows."""

import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np

from annotator_gui.dataset.labels import Origin
from annotator_gui.dataset.project import snapshots
from annotator_gui.dataset.project.database import Damaged, format_of
from annotator_gui.dataset.project.edits import KINDS, Edit, Exclude, Restate, Revert
from annotator_gui.dataset.snapshot import Snapshot

DONE, UNDONE, ABANDONED = "done", "undone", "abandoned"
FIXED = "fixed"  # in effect for good, and no part of the history


class Pending(NamedTuple):
    """A step that is in effect, and is not stored yet."""

    name: str
    state: str
    edits: list[Edit]


@dataclass(frozen=True)
class Step:
    id: int
    name: str
    time: datetime
    done: bool  # or undone, and waiting to be redone
    author: str = ""  # empty if none was given


def history(database: sqlite3.Connection) -> list[Step]:
    """Oldest first, so the undone steps come last."""
    column = "author" if format_of(database) >= 2 else "''"
    query = f"SELECT id, name, time, state, {column} FROM steps WHERE state IN (?, ?) ORDER BY id"
    return [
        Step(step, name, datetime.fromisoformat(time), state == DONE, author)
        for step, name, time, state, author in database.execute(query, (DONE, UNDONE))
    ]


def ids(database: sqlite3.Connection, state: str) -> list[int]:
    query = "SELECT id FROM steps WHERE state = ? ORDER BY id"
    return [step for (step,) in database.execute(query, (state,))]


def in_effect(database: sqlite3.Connection) -> list[int]:
    return sorted(ids(database, DONE) + ids(database, FIXED))


def edited_images(database: sqlite3.Connection) -> tuple[set[int], set[int]]:
    """The ids of the images that any step names, done or undone, and of those left excluded."""
    edited: set[int] = set()
    excluded: set[int] = set()
    try:
        for step in history(database):
            for record in _records(database, step.id):
                if record.get("origin") == Origin.IMPORTED:
                    continue
                edited.update(images := record.get("images", ()))
                if step.done and record.get("excluded"):
                    excluded.update(images)
                elif step.done and record["op"] in (Exclude.op, Revert.op):
                    excluded.difference_update(images)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise Damaged("a step makes no sense") from error
    return edited, excluded


def name_of(database: sqlite3.Connection, step: int) -> str:
    return database.execute("SELECT name FROM steps WHERE id = ?", (step,)).fetchone()[0]


def set_state(database: sqlite3.Connection, steps: Sequence[int], state: str) -> None:
    database.executemany("UPDATE steps SET state = ? WHERE id = ?", [(state, s) for s in steps])


def append(
    database: sqlite3.Connection,
    name: str,
    author: str,
    edits: Sequence[Edit],
    image_ids: np.ndarray,
    state: str = DONE,
) -> int:
    """Store a step and return its id. What was undone comes after it, and can still be redone."""
    records = [_record(database, edit, image_ids) for edit in edits]
    text = json.dumps(records, separators=(",", ":"), default=np.generic.item)
    time = datetime.now(UTC).isoformat(timespec="seconds")
    name, author = (each.encode(errors="replace").decode() for each in (name, author))
    step = (
        database.execute(
            "INSERT INTO steps VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            (state, time, name, zlib.crc32(text.encode()), text, author),
        ).lastrowid
        or 0
    )
    moves = list(enumerate(ids(database, UNDONE), step + 1))
    database.executemany("UPDATE steps SET id = ? WHERE id = ?", moves)
    return step


def load(
    database: sqlite3.Connection, steps: Sequence[int], image_ids: np.ndarray
) -> Iterator[list[Edit]]:
    """Each step's edits. Images that are missing from the folder are passed over."""
    row_of = snapshots.rows_by_id(database, image_ids)
    vocabularies: dict[int, list[str]] = {}

    def edit(record: dict[str, Any]) -> Edit:
        if "snapshot" in record:
            said = snapshots.load(database, record.pop("snapshot")).renumbered(row_of)
            record |= {"rows": said.rows, "labels": said.labels, "renames": said.renames}
        if "images" in record:
            rows = row_of[record.pop("images")]
            record["rows"] = rows[rows >= 0]
        if key := record.get("vocabulary"):
            if key not in vocabularies:
                found = database.execute("SELECT tags FROM vocabularies WHERE id = ?", (key,))
                vocabularies[key] = json.loads(found.fetchone()[0])
            record["vocabulary"] = vocabularies[key]
        return KINDS[record.pop("op")](**record)

    for step in steps:
        try:
            edits = [edit(record) for record in _records(database, step)]
        except (LookupError, TypeError, ValueError) as error:
            raise Damaged(f"step {step} makes no sense") from error
        yield edits


def _record(database: sqlite3.Connection, edit: Edit, image_ids: np.ndarray) -> dict[str, Any]:
    if isinstance(edit, Restate):
        said = replace(Snapshot.of(edit.labels, edit.index), renames=edit.renames)
        return {"op": edit.op, "snapshot": snapshots.store(database, said.renumbered(image_ids))}
    record = {"op": edit.op, **vars(edit)}
    if "rows" in record:
        record["images"] = image_ids[record.pop("rows")].tolist()
    if "vocabulary" in record:
        tags = (json.dumps(record["vocabulary"]),)
        database.execute("INSERT OR IGNORE INTO vocabularies (tags) VALUES (?)", tags)
        found = database.execute("SELECT id FROM vocabularies WHERE tags = ?", tags)
        (record["vocabulary"],) = found.fetchone()
    return record


def _records(database: sqlite3.Connection, step: int) -> list[dict[str, Any]]:
    query = "SELECT CAST(edits AS BLOB), checksum FROM steps WHERE id = ?"
    text, checksum = database.execute(query, (step,)).fetchone()
    if zlib.crc32(text) != checksum:
        raise Damaged(f"step {step} fails its checksum")
    return json.loads(text)
