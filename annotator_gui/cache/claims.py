"""Letting other processes know that some result is being computed already."""

from contextlib import suppress
from typing import Self

from annotator_gui.cache.files import CachedFile


class Claim:
    """Held by one process at a time, until it leaves the `with` block or dies.

    It only saves work: after the cache is cleared, two processes may both hold it.
    """

    def __init__(self, name: str) -> None:
        from filelock import FileLock  # slow to import, and the window's process never needs it

        self._lock = FileLock(CachedFile("claims", f"{name}.lock").prepared_path())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):
            self._lock.release()

    def take(self, seconds: float) -> bool:
        """False if another process still holds it after so long."""
        try:
            self._lock.acquire(timeout=seconds)
        except TimeoutError:
            return False
        except (OSError, NotImplementedError):  # where nobody can claim it, nobody has to wait
            pass
        return True
