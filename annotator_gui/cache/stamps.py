"""Telling that a file has changed, without reading it."""

import os
import time
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

# Some disks keep times this coarsely, so a file that new might change again and look the same.
COARSEST_CLOCK = 2.0  # seconds

Stamp = tuple[float, float, float]
ABSENT: Stamp = (0, 0, 0)


def stamp(path: Path | str) -> Stamp:
    """The size and the times of a file or folder, which change whenever it does."""
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path takes longer than this call
    except OSError:
        return ABSENT
    # The change time catches a rewrite by a tool that puts the modification time back.
    return status.st_size, status.st_mtime, status.st_ctime


def stamps_of(paths: Iterable[Path | str]) -> "np.ndarray":
    """A row (paths, 3) with each one's `stamp`."""
    import numpy as np

    return np.fromiter(chain.from_iterable(map(stamp, paths)), float).reshape(-1, 3)


def are_settled(stamps: "np.ndarray") -> "np.ndarray":
    """Whether any later change to each file is sure to alter its stamp. Ask before reading it."""
    return (abs(time.time() - stamps[:, 1:]) >= COARSEST_CLOCK).all(axis=1)
