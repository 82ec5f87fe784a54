"""Batches for a method whose speed is not known."""

import time
from collections.abc import Iterator

import numpy as np

BATCH_SECONDS = 0.15  # well within the time that a cancelled job has to stop


def timed_batches(order: np.ndarray) -> Iterator[np.ndarray]:
    """Runs of it, each sized by how long the caller took over the last."""
    done, size = 0, 1
    while done < len(order):
        started = time.monotonic()
        yield order[done : done + size]
        done += size
        size = int(np.clip(size * BATCH_SECONDS / (time.monotonic() - started + 1e-6), 1, 4 * size))
