"""What each source of labels last said, whether we read it or wrote it: the ancestor in a merge.

A source's baseline is a list of snapshots, of which the last that has an image speaks for it.
"""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from filelock import FileLock, Timeout

from annotator_gui.dataset.dataset import KEYWORD_FORMATS, Dataset, Imported
from annotator_gui.dataset.project import snapshots
from annotator_gui.dataset.project.database import Damaged, format_of, reading
from annotator_gui.dataset.snapshot import Snapshot, overlaid
from annotator_gui.locations import data_folder

MOST_REMEMBERED = 8
BEING_WRITTEN = -1  # a version that no project has


class Replacement(NamedTuple):
    """A file that a write has yet to finish with. Names are from the dataset's folder."""

    file: str
    draft: str
    digest: str  # of what it held before; empty if it was not there
    images: list[int]

    def has_happened(self, root: Path) -> bool:
        return not (root / self.draft).exists() and digest_of(root / self.file) != self.digest


def digest_of(content: Path | bytes | None) -> str:
    if isinstance(content, Path):
        content = content.read_bytes() if content.is_file() else None
    return "" if content is None else hashlib.sha256(content).hexdigest()[:32]


def name_in(root: Path, path: Path) -> str:
    """A name that holds when the folder is moved, for a path inside it."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def source_of(root: Path, format_: str, files: Iterable[Path], folder: Path | None) -> list[str]:
    """A source is known by its files, or by the format and folder of those with an image each."""
    if folder is None:
        return sorted(name_in(root, file) for file in files)
    kind = KEYWORD_FORMATS[0] if format_ in KEYWORD_FORMATS else format_
    return [f"{name_in(root, folder)}/*.{kind}"]


def source_read(root: Path, imported: Imported) -> list[str]:
    return source_of(root, imported.format, imported.files, imported.folder)


def is_same(one: Sequence[str], other: Sequence[str]) -> bool:
    """A source stays itself when `test.csv` joins `train.csv`."""
    return not (one or other) or not set(one).isdisjoint(other)


def write_lock(project_file: Path) -> FileLock:
    """Held while label files are replaced. The system lets go of it if its holder is killed."""
    name = hashlib.sha256(os.fsencode(project_file.resolve())).hexdigest()[:32]
    return FileLock(data_folder("locks") / name, timeout=0)


def version(database: sqlite3.Connection) -> int:
    """It changes whenever a baseline does."""
    return _header(database, "baselines") or 0


def version_before_reading(project_file: Path) -> int:
    """What is read from the label files is news only if the project still has this afterwards."""
    with reading(project_file) as database:
        found, is_unfinished = version(database), any(row[3] for row in _rows(database))
    try:
        if is_unfinished:
            with write_lock(project_file):
                pass
    except Timeout:
        return BEING_WRITTEN
    return found


def start_key(database: sqlite3.Connection) -> int | None:
    """The snapshot on which the steps are played. A project of format 1 has none."""
    return _header(database, "start")


def former_tags(database: sqlite3.Connection) -> str:
    return _header(database, "former_tags")


def store_start(database: sqlite3.Connection, start: Snapshot, former: str, ids: np.ndarray) -> int:
    key = snapshots.store(database, start.renumbered(ids))
    database.execute("UPDATE project SET start = ?, former_tags = ?", (key, former))
    return key


def in_use(database: sqlite3.Connection) -> list[str]:
    """The source that the labels were last merged with."""
    return json.loads(_header(database, "source") or "[]")


def baseline(
    database: sqlite3.Connection,
    dataset: Dataset,
    source: list[str],
    loaded: dict[int, Snapshot] | None = None,
) -> list[Snapshot]:
    """By row. It is empty if the project does not know the source. `loaded` are at hand."""
    row_of = snapshots.rows_by_id(database, dataset.journal.image_ids)
    stored = _stored(database, dataset.root, source, loaded or {})
    return overlaid([snapshot.renumbered(row_of) for snapshot in stored])


def remember(
    database: sqlite3.Connection,
    root: Path,
    source: list[str],
    said: Sequence[Snapshot | int],
    is_in_use: bool = True,
) -> None:
    """`said` are by id, or are the keys of stored ones. Missing images keep what was said."""
    keys = [each if isinstance(each, int) else snapshots.store(database, each) for each in said]
    given = (snapshots.load(database, each) if isinstance(each, int) else each for each in said)
    if earlier := _stored(database, root, source, {}):
        covered = np.concatenate([each.rows for each in given])
        rest = (each.without(covered) for each in overlaid(earlier))
        keys[:0] = [snapshots.store(database, each) for each in rest if len(each.rows)]
    _put(database, source, keys, None)
    if is_in_use:
        database.execute("UPDATE project SET source = ?", (json.dumps(source),))


def begin_writing(
    database: sqlite3.Connection,
    source: list[str],
    after: Sequence[Snapshot],
    replacements: list[Replacement],
) -> None:
    """Note what the source is about to say, so that a write cut short can be told from an edit."""
    row = _row(database, source)
    writing = {"after": [snapshots.store(database, each) for each in after], "files": replacements}
    _put(database, source, row[2] if row else [], writing)


def finish_writing(database: sqlite3.Connection, root: Path, is_whole: bool = False) -> list[Path]:
    """Make what has been written part of the baselines, and return the drafts that may be left.

    Unless the write `is_whole`, the files show how far it came.
    """
    drafts = []
    for _, source, _, writing in _rows(database):
        if writing and is_whole:
            remember(database, root, source, writing["after"], is_in_use=False)
        elif writing:
            said = overlaid(_stored(database, root, source, {}))
            _put(database, source, [snapshots.store(database, each) for each in said], None)
            drafts += [root / Replacement(*each).draft for each in writing["files"]]
    return drafts


def _stored(
    database: sqlite3.Connection, root: Path, source: list[str], loaded: dict[int, Snapshot]
) -> list[Snapshot]:
    if not (row := _row(database, source)):
        return []
    _, _, keys, writing = row
    said = [loaded.get(key) or snapshots.load(database, key) for key in keys]
    if not writing:
        return said
    files = [Replacement(*each) for each in writing["files"]]
    waiting = [file for file in files if not file.has_happened(root)]
    if len(waiting) == len(files) > 0:
        return said
    unwritten = np.array([image for file in waiting for image in file.images], np.int64)
    after = [snapshots.load(database, key).without(unwritten) for key in writing["after"]]
    return [*said, *after]


Row = tuple[int, list[str], list[int], dict | None]  # id, source, snapshots, unfinished write


def _rows(database: sqlite3.Connection) -> list[Row]:
    """The latest first."""
    if format_of(database) < 2:
        return []
    found = database.execute("SELECT id, files, said, writing FROM sources ORDER BY id DESC")
    try:
        return [(key, *map(json.loads, texts)) for key, *texts in found]
    except (TypeError, ValueError) as error:
        raise Damaged("its list of sources makes no sense") from error


def _row(database: sqlite3.Connection, source: list[str]) -> Row | None:
    return next((row for row in _rows(database) if is_same(row[1], source)), None)


def _put(
    database: sqlite3.Connection, source: list[str], said: list[int], writing: dict | None
) -> None:
    def keys() -> set[int]:
        lists = (row[2] + (row[3] or {}).get("after", []) for row in _rows(database))
        return {key for each in lists for key in each}

    before, current = keys(), in_use(database)
    others = [row for row in _rows(database) if not is_same(row[1], source)]
    kept = {row[0] for row in others[:MOST_REMEMBERED]}
    kept |= {row[0] for row in others if is_same(row[1], current)}
    dropped = [(row[0],) for row in _rows(database) if row[0] not in kept]
    database.executemany("DELETE FROM sources WHERE id = ?", dropped)
    values = tuple(map(json.dumps, (source, said, writing)))
    database.execute("INSERT INTO sources VALUES (NULL, ?, ?, ?)", values)
    snapshots.delete(database, before - keys() - {start_key(database) or 0})
    database.execute("UPDATE project SET baselines = baselines + 1")


def _header(database: sqlite3.Connection, column: str) -> Any:
    if format_of(database) < 2:
        return None
    return database.execute(f"SELECT {column} FROM project").fetchone()[0]
