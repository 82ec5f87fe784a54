"""Writing to a path that the user gave, which may be a file, a link, a pipe, a device or `-`."""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from annotator_gui.locations import replacing

STANDARD_OUTPUT = Path("-")


def real_path(path: Path) -> Path:
    """The absolute path with every link followed. It need not exist."""
    return Path(os.path.realpath(path.expanduser()))


def is_stream(target: Path) -> bool:
    """Whether the target is written into, and not replaced."""
    if _is_standard_output(target):
        return True
    try:
        mode = target.stat().st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


@contextmanager
def staged(target: Path, chunks: Iterable[bytes]) -> Iterator[None]:
    """Put `chunks` in `target` when the block ends, unless it fails.

    A file is replaced in one step and keeps its permissions. A link to it stays a link.
    """
    if is_stream(target):
        yield
        _pour(target, chunks)
        return
    file = real_path(target)
    with replacing(file) as draft:
        write_draft(draft, file, chunks)
        yield


def write_draft(draft: Path, file: Path, chunks: Iterable[bytes]) -> None:
    """Write what is to take the place of `file`, with its permissions."""
    draft.unlink(missing_ok=True)
    with draft.open("wb") as written:
        if overwrites := file.exists():
            shutil.copymode(file, draft)
        written.writelines(chunks)
        if overwrites:  # or a power cut could leave neither the old content nor the new
            written.flush()
            os.fsync(written.fileno())


def _is_standard_output(target: Path) -> bool:
    """By another name it may be a file that the shell has opened, perhaps to append to."""
    with suppress(OSError):
        return target == STANDARD_OUTPUT or os.path.samestat(target.stat(), os.fstat(1))
    return False


def _pour(target: Path, chunks: Iterable[bytes]) -> None:
    if not _is_standard_output(target):
        with target.open("wb") as stream:
            stream.writelines(chunks)
    elif hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.buffer.flush()
    else:  # a notebook's takes only text
        sys.stdout.writelines(chunk.decode(errors="replace") for chunk in chunks)
