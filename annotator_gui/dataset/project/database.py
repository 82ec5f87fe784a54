"""The SQLite file: its schema, its transactions, and what to say when it cannot be used.

docs/relabelling.md specifies the format. A change to it needs a new `VERSION` and a migration.
"""

import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from annotator_gui.errors import UserError

VERSION = 2
APPLICATION_ID = int.from_bytes(b"Anno")
WAIT_SECONDS = 15

SCHEMA = (
    "project (id TEXT NOT NULL, revision INTEGER NOT NULL, root BLOB)",
    "images (id INTEGER PRIMARY KEY, name BLOB NOT NULL, size INTEGER, digest TEXT, imported TEXT)",
    "vocabularies (id INTEGER PRIMARY KEY, tags TEXT NOT NULL UNIQUE)",
    "steps (id INTEGER PRIMARY KEY, state TEXT NOT NULL, time TEXT NOT NULL, name TEXT NOT NULL,"
    " checksum INTEGER NOT NULL, edits TEXT NOT NULL)",
    "results (name TEXT PRIMARY KEY, data BLOB NOT NULL)",
)
# What brings a file of the version before to each. A file is brought up to date when it is first
# written to, since looking at a dataset changes nothing. `SCHEMA` is version 1's.
MIGRATIONS = {
    2: [
        "ALTER TABLE steps ADD COLUMN author TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE project ADD COLUMN start INTEGER",
        "ALTER TABLE project ADD COLUMN former_tags TEXT",
        "ALTER TABLE project ADD COLUMN source TEXT",
        "ALTER TABLE project ADD COLUMN baselines INTEGER NOT NULL DEFAULT 0",
        "CREATE TABLE snapshots (id INTEGER, part INTEGER, data BLOB, PRIMARY KEY (id, part))",
        "CREATE TABLE sources (id INTEGER PRIMARY KEY, files TEXT, said TEXT, writing TEXT)",
    ]
}


class Damaged(Exception):
    """Raised inside a transaction by code that finds nonsense in the file."""


class Locked(UserError):
    """Another program is using the file. Trying again later may work."""


@contextmanager
def reading(path: Path, wait: float = WAIT_SECONDS) -> Iterator[sqlite3.Connection]:
    """One consistent view of the project. Where there is no file yet, an empty project."""
    with _explained(path, "read"):
        if path.exists():
            # Not "ro": after a crash, the next reader rolls the unfinished write back.
            with closing(_connect(path, "rw", wait)) as database:
                database.execute("BEGIN")
                if _has_schema(database, path):
                    yield database
                    return
        with closing(sqlite3.connect(":memory:")) as database:
            _create_schema(database, project="")
            yield database


@contextmanager
def writing(path: Path, wait: float = WAIT_SECONDS) -> Iterator[sqlite3.Connection]:
    """A transaction that shuts other writers out, and is on the disk when the block ends."""
    with _explained(path, "save to"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(_connect(path, "rwc", wait)) as database:
            # A rollback journal, unlike WAL, leaves one whole file and works on network drives.
            # Deleting it is what commits, and only EXTRA makes that outlast a power cut.
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE")
            if not _has_schema(database, path):
                _create_schema(database, project=uuid.uuid4().hex)
            _migrate(database)
            yield database
            database.execute("COMMIT")


def version_of(database: sqlite3.Connection) -> tuple[str, int]:
    """Which project this is, and its revision."""
    found = database.execute("SELECT id, revision FROM project").fetchone()
    if found is None:
        raise Damaged("it has no header")
    return found


def format_of(database: sqlite3.Connection) -> int:
    """The `VERSION` that the file has. Only a reader can meet an earlier one."""
    return database.execute("PRAGMA user_version").fetchone()[0]


def is_locked(path: Path) -> bool:
    """Whether reading would have to wait."""
    try:
        with reading(path, wait=0):
            return False
    except UserError as error:
        return isinstance(error, Locked)


def check_integrity(database: sqlite3.Connection) -> None:
    if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise Damaged("it fails SQLite's integrity check")


def _connect(path: Path, mode: str, wait: float) -> sqlite3.Connection:
    return sqlite3.connect(address_of(path.absolute(), mode), wait, isolation_level=None, uri=True)


def address_of(path: PurePath, mode: str) -> str:
    """SQLite refuses a host in a URI, so a network share's server goes in its path."""
    text = quote(os.fsencode(path.as_posix()), "/:")
    return f"file://{'/' * (not text.startswith('/'))}{text}?mode={mode}"


def _has_schema(database: sqlite3.Connection, path: Path) -> bool:
    (application,) = database.execute("PRAGMA application_id").fetchone()
    version = format_of(database)
    if application == APPLICATION_ID:
        if version < 1:
            raise Damaged("it has no version")
        if version > VERSION:
            raise UserError(
                f"The project file {path} was written by a newer Annotator (format {version}; "
                f"this one reads {VERSION}). It is untouched. Upgrade to open it."
            )
        return True
    if application or version or database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise Damaged("it is some other database")
    return False


def _create_schema(database: sqlite3.Connection, project: str) -> None:
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute("PRAGMA user_version = 1")
    for table in SCHEMA:
        database.execute(f"CREATE TABLE {table}")
    database.execute("CREATE INDEX steps_by_state ON steps (state, id)")
    database.execute("INSERT INTO project VALUES (?, 0, NULL)", (project,))


def _migrate(database: sqlite3.Connection) -> None:
    for version in range(format_of(database) + 1, VERSION + 1):
        for statement in MIGRATIONS[version]:
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {version}")


@contextmanager
def _explained(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, Damaged, OSError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        damage = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
        if isinstance(error, OSError):
            cause = error.strerror
        elif code in damage:
            raise UserError(
                f"The project file {path} is damaged ({error}). It is untouched. "
                "Restore a copy of it, or move it away to start again from the label files."
            ) from error
        else:
            cause = {
                sqlite3.SQLITE_FULL: "the disk is full",
                sqlite3.SQLITE_BUSY: "another program has locked it",
                sqlite3.SQLITE_READONLY: "it is read-only",
            }.get(code, str(error))
        raise (Locked if code == sqlite3.SQLITE_BUSY else UserError)(
            f"Could not {verb} the project file {path}: {cause}. Nothing was changed."
        ) from error
