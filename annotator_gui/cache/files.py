"""Results that each take a file."""

import hashlib
import io
import mmap
import os
import time
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self

from annotator_gui.locations import cache_folder, replacing

if TYPE_CHECKING:  # the command line imports this package before it knows that it needs numpy
    import numpy as np

SEAL_BYTES = 16
# Where it can be asked for, all pages are mapped at once. One at a time, as the window first read a
# column of a million rows, they took seconds.
MAPPING: dict[str, Any] = (
    {"flags": mmap.MAP_SHARED | mmap.MAP_POPULATE, "prot": mmap.PROT_READ}
    if hasattr(mmap, "MAP_POPULATE")
    else {"access": mmap.ACCESS_READ}
)


class Vanished(Exception):
    """A file that was there a moment ago cannot be mapped. Its contents must be made again."""


@dataclass(frozen=True)
class CachedFile:
    """Its contents end in a seal, which breaks if they, the name or the `inputs` differ."""

    kind: str  # its folder within the cache
    name: str
    inputs: str = ""  # whatever else shapes the contents, where a new result should replace the old

    @classmethod
    def matching(cls, kind: str, pattern: str) -> list[Self]:
        """The files whose names fit a glob pattern, the last used first."""
        files = []
        with suppress(OSError):
            files = [cls(kind, path.name) for path in cache_folder(kind).glob(pattern)]
        return sorted(files, key=cls.idle_seconds)

    def read(self, mark_used: bool = True) -> bytes | None:
        """What was written, or None."""
        try:
            with self.path.open("rb") as file:
                size = max(os.fstat(file.fileno()).st_size - SEAL_BYTES, 0)
                data, seal = file.read(size), file.read()
        except OSError:
            return None
        if seal != self._seal(data):
            return None
        if mark_used:
            self.mark_used()
        return data

    def write(self, data: bytes) -> bool:
        """Whether it was kept."""
        return self.write_unsealed(lambda file: file.writelines([data, self._seal(data)]))

    def read_arrays(self, mark_used: bool = True) -> "dict[str, np.ndarray] | None":
        import numpy as np

        data = self.read(mark_used)
        return None if data is None else dict(np.load(io.BytesIO(data)))

    def write_arrays(self, arrays: Mapping[str, Any]) -> bool:
        import numpy as np

        np.savez(packed := io.BytesIO(), **arrays)
        return self.write(packed.getvalue())

    def write_unsealed(self, fill: Callable[[BinaryIO], object]) -> bool:
        """Whether what `fill` wrote was kept. For contents so large that they are `mapped`."""
        try:
            with replacing(self.prepared_path()) as draft, draft.open("wb") as file:
                fill(file)
        except OSError:
            return False
        return True

    def mapped(self, size: int) -> "np.ndarray":
        """Its bytes, unchecked and read-only. They outlive the file. Raises `Vanished`."""
        import numpy as np

        try:
            with self.path.open("rb") as file:
                return np.frombuffer(mmap.mmap(file.fileno(), size, **MAPPING), np.uint8)
        except (OSError, ValueError) as error:  # gone, or cut short
            raise Vanished(self.name) from error

    @property
    def path(self) -> Path:
        return cache_folder(self.kind) / self.name

    def prepared_path(self) -> Path:
        """The path, with its folder made if that is possible."""
        path = self.path
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def size(self) -> int:
        """In bytes; 0 if it is not there."""
        with suppress(OSError):
            return self.path.stat().st_size
        return 0

    def idle_seconds(self) -> float:
        """The time since it was last used; infinite if it is not there."""
        with suppress(OSError):
            return time.time() - self.path.stat().st_mtime
        return float("inf")

    def mark_used(self) -> None:
        """The files that have gone unused the longest are the first to be trimmed."""
        with suppress(OSError):
            os.utime(self.path)

    def delete(self) -> None:
        with suppress(OSError):  # Windows keeps a file that another process has open
            self.path.unlink()

    def _seal(self, data: bytes) -> bytes:
        # A CRC finds damage as well as a hash does, and a large graph is checked sooner.
        facts = ascii((self.name, self.inputs, len(data), zlib.crc32(data)))
        return hashlib.sha256(facts.encode()).digest()[:SEAL_BYTES]
