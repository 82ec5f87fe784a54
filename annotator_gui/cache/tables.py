"""Many small results, by key."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import islice

from annotator_gui.cache.files import CachedFile

KEYS_AT_A_TIME = 500
BUSY_SECONDS = 5  # for another process's write, which takes milliseconds
SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, checksum INTEGER)"
# After these the file may be sound. Any other error means that it is damaged.
PASSING_TROUBLES = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_READONLY,
}


class CachedTable:
    """A database that many threads and processes may fill at once.

    Each call opens it anew, so that work goes on being kept after the cache has been cleared.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._file = CachedFile("tables", f"{name}.entries.sqlite")
        self._name_checksum = zlib.crc32(name.encode())

    def read(self, keys: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
        """Each of the keys that has a sound value, with that value, in any order."""
        for some, rows in self._select("*", keys):
            for key, value, checksum in rows:
                # SQLite notices damage to its own structure, but not to what it holds.
                plausible = key in some and isinstance(value, bytes)
                if plausible and checksum == self._checksum(key, value):
                    some.remove(key)
                    yield key, value

    def keys_among(self, keys: Iterable[bytes]) -> set[bytes]:
        """Those that have a value. It is not read, so it may yet turn out to be damaged."""
        return {key for some, rows in self._select("key", keys) for (key,) in rows if key in some}

    def write(self, values: Mapping[bytes, bytes]) -> bool:
        """Whether they were kept."""
        rows = [[key, value, self._checksum(key, value)] for key, value in values.items()]
        return not rows or self._execute("REPLACE INTO entries VALUES (?, ?, ?)", rows) is not None

    def _select(
        self, columns: str, keys: Iterable[bytes]
    ) -> Iterator[tuple[set[bytes], list[tuple]]]:
        """A batch of the keys at a time, with the rows found for it."""
        remaining = iter(keys)
        while some := set(islice(remaining, KEYS_AT_A_TIME)):
            query = f"SELECT {columns} FROM entries WHERE key IN ({','.join('?' * len(some))})"
            yield some, self._execute(query, [list(some)]) or []

    def _checksum(self, key: bytes, value: bytes) -> int:
        return zlib.crc32(value, zlib.crc32(key, self._name_checksum))

    def _execute(self, statement: str, parameters: list[list]) -> list[tuple] | None:
        """The rows from running it with each list of parameters in one transaction, or None."""
        self._file.mark_used()
        try:
            path = self._file.prepared_path()
            with closing(sqlite3.connect(path, BUSY_SECONDS)) as database, database:
                database.execute("PRAGMA synchronous = NORMAL")
                database.execute(SCHEMA)
                return [row for each in parameters for row in database.execute(statement, each)]
        except (sqlite3.Error, UnicodeError, MemoryError) as error:  # garbage raises all three
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in PASSING_TROUBLES:
                self._file.delete()
            return None
