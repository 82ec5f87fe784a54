"""A file of weights, read by the names that their publisher gave them. Quick to import."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from annotator_gui.errors import UserError

# The end of a name that only one kind of tower has, and what its publisher puts before all of
# that tower's names. A classifier puts something else there, such as `dinov2.` or `backbone.`.
TOWERS = {
    "embeddings.patch_embedding.weight": "vision_model.",
    "embeddings.token_embedding.weight": "text_model.",
    "embeddings.patch_embeddings.projection.weight": "",
}


class TensorFile:
    """Raises `UserError`, which starts with `failure`, for a file that cannot be used."""

    def __init__(self, file: Path, failure: str = "is damaged or incomplete") -> None:
        from safetensors import SafetensorError, safe_open

        self._file, self._failure = file, f"{file} {failure}"
        try:
            with safe_open(file, "numpy") as tensors:
                self._stored_names = self._by_published_name(tensors.keys())
                self.shapes: dict[str, list[int]] = {
                    name: tensors.get_slice(stored).get_shape()
                    for name, stored in self._stored_names.items()
                }
        except (OSError, SafetensorError) as error:
            raise UserError(f"{self._failure}: {error}") from error

    def __call__(self, name: str, rows: Sequence[int] | None = None) -> np.ndarray:
        """One tensor, or only some rows of it, in float32."""
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(self._file, "numpy") as tensors:
                stored = self._stored_names.get(name, name)
                table = tensors.get_slice(stored)
                if table.get_dtype() == "BF16":
                    import ml_dtypes  # noqa: F401 (it gives numpy that type, and is slow to import)
                if rows is None:
                    return tensors.get_tensor(stored).astype(np.float32, copy=False)
                found = {row: table[row : row + 1] for row in set(rows)}
                return np.concatenate([found[row] for row in rows]).astype(np.float32)
        except (OSError, TypeError, AttributeError, SafetensorError) as error:
            raise UserError(f"{self._failure}: {error}") from error

    def _by_published_name(self, stored: Sequence[str]) -> dict[str, str]:
        names: dict[str, str] = {}
        for end, published in TOWERS.items():
            starts = [name.removesuffix(end) for name in stored if name.endswith(end)]
            if len(starts) > 1:
                raise UserError(f"{self._file} holds several encoders: {', '.join(starts)}")
            for start in starts:
                names |= {published + n[len(start) :]: n for n in stored if n.startswith(start)}
        return names
