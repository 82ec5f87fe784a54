"""Results that took long to compute and belong with the project, not in a cache."""

import sqlite3
from collections.abc import Callable, Iterable

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.project.database import reading, writing
from annotator_gui.dataset.project.home import make_writable
from annotator_gui.dataset.project.sources import digest_of

BEFORE = "before "  # and then the digest of what a save made of a file


def keep(dataset: Dataset, name: str, data: bytes) -> None:
    """Store `data`, replacing any of that name. This is not a step, and is not undone."""
    make_writable(dataset)
    with writing(dataset.project_file) as database:
        database.execute("INSERT OR REPLACE INTO results VALUES (?, ?)", (name, data))


def kept(dataset: Dataset, name: str) -> bytes | None:
    with reading(dataset.project_file) as database:
        found = database.execute("SELECT data FROM results WHERE name = ?", (name,)).fetchone()
    return found and found[0]


def keep_contents(database: sqlite3.Connection, changes: Iterable[tuple[bytes, bytes]]) -> None:
    """Each is a file's old content and its new."""
    values = ((BEFORE + digest_of(new), old) for old, new in changes)
    database.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", values)


def earlier_contents(dataset: Dataset) -> Callable[[bytes], bytes | None]:
    """From a new content of `keep_contents` to its old one."""
    with reading(dataset.project_file) as database:
        found = dict(database.execute("SELECT * FROM results WHERE name GLOB ?", (f"{BEFORE}*",)))
    return lambda content: found.get(BEFORE + digest_of(content))
