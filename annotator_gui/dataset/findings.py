"""What was found on opening a large folder, cached so that opening it again is quick."""

import hashlib
import json
import os
import time
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from annotator_gui.locations import cache_folder, replacing, used

LARGE = 5000  # images; a smaller folder is read afresh each time
# Some disks keep times this coarsely, so a file that new might change again and look the same.
COARSEST_CLOCK_NS = 2 * 10**9


class Finding:
    """Holds for as long as the `watched` files or folders and the `inputs` stay the same.

    Make it before doing the work, so that a change in the meantime counts as one.
    """

    def __init__(self, kind: str, root: Path, watched: Iterable[str], *inputs: bytes) -> None:
        self._file = (
            cache_folder(kind) / f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:24]}.npz"
        )
        now = time.time_ns()
        stamps = np.fromiter(chain.from_iterable(map(_stamp, watched)), np.int64).reshape(-1, 3)
        self._settled = not (np.abs(now - stamps[:, 1:]) < COARSEST_CLOCK_NS).any()
        digest = hashlib.sha256(stamps.tobytes())
        for each in (version("annotator-gui").encode(), *inputs):
            digest.update(hashlib.sha256(each).digest())
        self._key = digest.hexdigest()

    def recall(self) -> tuple[Any, dict[str, np.ndarray]] | None:
        """The facts and arrays that were kept, if they still hold."""
        try:
            with np.load(used(self._file)) as stored:
                key, facts = json.loads(stored["facts"].tobytes())
                if key != self._key:
                    return None
                return facts, {name: stored[name] for name in stored.files if name != "facts"}
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None

    def keep(self, facts: Any, arrays: dict[str, Any]) -> None:
        """`facts` is whatever JSON can hold."""
        text = np.frombuffer(json.dumps([self._key, facts], default=str).encode(), np.uint8)
        if self._settled:
            with suppress(OSError), replacing(self._file) as draft:
                np.savez(draft, facts=text, **arrays)


def joined(names: Iterable[str]) -> bytes:
    return os.fsencode("\0".join(names))


def _stamp(path: str) -> tuple[int, int, int]:
    try:
        status = os.stat(path)  # noqa: PTH116 - making a Path takes longer than this call
    except OSError:
        return 0, 0, 0
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns
