"""Names for images by their content, which key every cache and reveal exact copies."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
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


def fingerprints(paths: Sequence[Path], progress: Progress = SILENT) -> list[str]:
    """A digest of each file, or `UNREADABLE`. A file is read again only if it has changed."""
    progress.stage("Checking files", len(paths))
    digests = []
    schema = "files (path BLOB PRIMARY KEY, stamp TEXT, digest TEXT) WITHOUT ROWID"
    with closing(open_cache("fingerprints", schema)) as index:
        for start in range(0, len(paths), BATCH):
            batch = paths[start : start + BATCH]
            fresh: list[tuple[bytes, str, str]] = []
            digests += [_fingerprint(path, index, fresh) for path in batch]
            with index:
                index.executemany("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", fresh)
            progress.advance(len(batch))
    return digests


def _fingerprint(path: Path, index: sqlite3.Connection, fresh: list[tuple[bytes, str, str]]) -> str:
    try:
        status = path.stat()
        # The change time catches a rewrite by a tool that puts the modification time back.
        key = (os.fsencode(path), f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}")
        known = index.execute("SELECT digest FROM files WHERE path = ? AND stamp = ?", key)
        if row := known.fetchone():
            return row[0]
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    except OSError:
        return UNREADABLE
    fresh.append((*key, digest))
    return digest
