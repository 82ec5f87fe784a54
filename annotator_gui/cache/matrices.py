"""A large matrix that several processes map from one file, in place of each holding a copy."""

import json
from contextlib import suppress
from math import prod
from typing import TYPE_CHECKING, Any

from annotator_gui.cache.checksums import checksum
from annotator_gui.cache.files import CachedFile, Vanished

if TYPE_CHECKING:
    import numpy as np


class CachedMatrix:
    """A matrix for other `inputs` takes the place of the one with the same name."""

    def __init__(self, kind: str, name: str, inputs: str) -> None:
        self._record = CachedFile(kind, f"{name}.json", inputs)
        self._values = CachedFile(kind, f"{name}.matrix")

    def read(self) -> "tuple[np.ndarray, Any] | None":
        """The matrix, read-only, and the facts that were written with it."""
        import numpy as np

        if (record := self._record.read()) is None:
            return None
        shape, dtype, expected, facts = json.loads(record)
        with suppress(Vanished):
            memory = self._values.mapped(prod(shape) * np.dtype(dtype).itemsize)
            if checksum(memory) == expected:
                self._values.mark_used()
                return memory.view(dtype).reshape(shape), facts
        return None

    def write(self, matrix: "np.ndarray", facts: Any) -> "tuple[np.ndarray, Any] | None":
        """What `read` then gives. `facts` is whatever JSON can hold."""
        import numpy as np

        data = np.ascontiguousarray(matrix).data
        if self._values.write_unsealed(lambda file: file.write(data)):
            record = matrix.shape, matrix.dtype.str, checksum(matrix), facts
            self._record.write(json.dumps(record).encode())
        return self.read()
