"""What was found on opening a large folder, cached so that opening it again is quick."""

import hashlib
import json
import os
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from annotator_gui.cache import CachedFile, are_settled

LARGE = 5000  # images; a smaller folder is read afresh each time


class Finding:
    """Holds for as long as the `stamps` of some files and the `inputs` stay the same.

    Make it before doing the work, so that a change in the meantime counts as one.
    """

    def __init__(self, kind: str, root: Path, stamps: np.ndarray, *inputs: bytes) -> None:
        self._settled = are_settled(stamps).all()
        digest = hashlib.sha256()
        for each in (stamps.tobytes(), version("annotator-gui").encode(), *inputs):
            digest.update(hashlib.sha256(each).digest())
        name = f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:24]}.npz"
        self._file = CachedFile(kind, name, digest.hexdigest())

    def recall(self) -> tuple[Any, dict[str, np.ndarray]] | None:
        """The facts and arrays that were kept, if they still hold."""
        arrays = self._file.read_arrays()
        return None if arrays is None else (json.loads(arrays.pop("facts").tobytes()), arrays)

    def keep(self, facts: Any, arrays: dict[str, Any]) -> None:
        """`facts` is whatever JSON can hold."""
        if self._settled:
            text = np.frombuffer(json.dumps(facts, default=str).encode(), np.uint8)
            self._file.write_arrays(arrays | {"facts": text})


def joined(names: Iterable[str]) -> bytes:
    return os.fsencode("\0".join(names))
