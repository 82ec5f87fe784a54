"""Telling that a file has changed, without reading it."""

import os
import time
from pathlib import Path

# Some disks keep times this coarsely, so a file that new might change again and look the same.
COARSEST_CLOCK_NS = 2 * 10**9


def stamp(path: Path | str) -> str:
    """A text that changes whenever the file or folder does. Empty if it is not there."""
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path takes longer than this call
    except OSError:
        return ""
    # The change time catches a rewrite by a tool that puts the modification time back.
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def is_settled(file_stamp: str) -> bool:
    """Whether any later change is sure to give another stamp. Ask before reading the file."""
    if not file_stamp:
        return True
    now, (_, modified, changed) = time.time_ns(), file_stamp.split()
    return min(abs(now - int(modified)), abs(now - int(changed))) >= COARSEST_CLOCK_NS
