"""Memory that is no longer needed: when Python looks for it, and when the system gets it back."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def collector_paused() -> Iterator[None]:
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def return_large_arrays() -> None:
    """Left alone, glibc keeps freed blocks of up to 32 MB, each thread its own."""
    trim_threshold, mmap_threshold = -1, -3
    _call_glibc("mallopt", mmap_threshold, 6 << 20)
    _call_glibc("mallopt", trim_threshold, 12 << 20)


def return_freed_memory() -> None:
    """For a process that may now lie idle. While it works, keeping that memory is quicker."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            getattr(ctypes.CDLL(None), function)(*arguments)
