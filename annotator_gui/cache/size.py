"""Keeping the cache within its size. Whatever is deleted here is computed again when needed."""

import os
import time
from contextlib import suppress
from pathlib import Path

from annotator_gui.locations import cache_folder, data_folder, replacing

GIGABYTE = 10**9
USUAL_LIMIT = 20  # gigabytes: room for several kinds of features of 100,000 images
IN_USE = 3600  # seconds; deleting what a running job has just computed would only repeat the work


def cache_limit() -> int:
    """In gigabytes. It is a file of its own, since commands obey it as well as the window."""
    try:
        return int(_limit_file().read_text())
    except (OSError, ValueError):
        return USUAL_LIMIT


def set_cache_limit(gigabytes: int) -> None:
    with replacing(_limit_file()) as draft:
        draft.write_text(str(gigabytes))


def cache_size() -> int:
    return sum(size for _, size, _ in _files())


def trim_cache() -> None:
    """Delete the files that have gone unused the longest, until the rest are within the limit."""
    files = sorted(_files())
    excess = sum(size for _, size, _ in files) - cache_limit() * GIGABYTE
    for last_used, size, path in files:
        if excess <= 0 or last_used > time.time() - IN_USE:
            break
        _delete(path)
        excess -= size


def clear_cache() -> None:
    for _, _, path in _files():
        _delete(path)


def _files() -> list[tuple[float, int, str]]:
    """When each was last used, its size, and its path."""
    found = []
    for folder, _, names in os.walk(cache_folder()):
        for name in names:
            path = f"{folder}{os.sep}{name}"
            with suppress(OSError):
                status = os.lstat(path)
                found.append((status.st_mtime, status.st_size, path))
    return found


def _delete(path: str) -> None:
    with suppress(OSError):  # Windows keeps a file that another process has open
        Path(path).unlink()


def _limit_file() -> Path:
    return data_folder() / "cache-limit-gigabytes.txt"
