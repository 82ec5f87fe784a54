"""Names for images by their content, which key every cache and reveal exact copies."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from annotator_gui.locations import cache_folder, used
from annotator_gui.progress import SILENT, Progress

UNREADABLE = ""
BATCH = 500


def open_cache(name: str, schema: str) -> sqlite3.Connection:
    """A cache database, which several processes may fill at once."""
    database = sqlite3.connect(used(cache_folder("tables") / f"{name}.sqlite"), timeout=60)
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute(f"CREATE TABLE IF NOT EXISTS {schema}")
    return database


def stamp(path: Path | str) -> str:
    """Changes whenever the file does, without reading it. `UNREADABLE` if it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path takes longer than this call
    except OSError:
        return UNREADABLE
    # The change time catches a rewrite by a tool that puts the modification time back.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def fingerprints(paths: Sequence[Path | str], progress: Progress = SILENT) -> list[str]:
    """A digest of each file, or `UNREADABLE`. A file is read again only if it has changed."""
    progress.stage("Checking files", len(paths))
    digests = []
    schema = "files (path BLOB PRIMARY KEY, stamp TEXT, digest TEXT) WITHOUT ROWID"
    with closing(open_cache("fingerprints", schema)) as index:
        for start in range(0, len(paths), BATCH):
            digests += _of_batch(paths[start : start + BATCH], index, progress)
    return digests


def _of_batch(
    paths: Sequence[Path | str], index: sqlite3.Connection, progress: Progress
) -> list[str]:
    keys = [(os.fsencode(path), stamp(path)) for path in paths]
    query = f"SELECT * FROM files WHERE path IN ({','.join('?' * len(keys))})"
    known = {row[:2]: row[2] for row in index.execute(query, [path for path, _ in keys])}
    progress.advance(sum(key in known for key in keys))
    fresh = {}
    for key in keys:
        if key not in known:
            with suppress(OSError), open(key[0], "rb", buffering=0) as file:  # noqa: PTH123
                fresh[key] = hashlib.file_digest(file, "sha256").hexdigest()[:32]
            progress.advance()
    if fresh:
        with index:
            rows = [(*key, digest) for key, digest in fresh.items()]
            index.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", rows)
    return [known.get(key) or fresh.get(key, UNREADABLE) for key in keys]
