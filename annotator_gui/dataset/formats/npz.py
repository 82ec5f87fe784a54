"""Named numpy arrays from an `.npz` file, within limits and never through pickle."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from annotator_gui.dataset.formats.files import UnreadableFile, check_size

MAX_ARRAY_BYTES = 8_000_000_000


def read_npz(path: Path) -> dict[str, np.ndarray]:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), MAX_ARRAY_BYTES)
        with np.load(path, allow_pickle=False) as arrays:
            return {name: np.asarray(array) for name, array in arrays.items()}
    except OSError as error:
        raise UnreadableFile(error.strerror or str(error)) from error
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, MemoryError) as error:
        if "allow_pickle" in str(error):
            raise UnreadableFile(
                "it holds Python objects, which are not safe to load; "
                "save names as np.array(names, dtype=str)"
            ) from error
        raise UnreadableFile(f"it is not a whole .npz file ({error})") from error


def texts_of(array: np.ndarray) -> list[str]:
    """Names, whether they were saved as text, as bytes or as numbers."""
    return [
        item.decode(errors="replace") if isinstance(item, bytes) else str(item)
        for item in array.tolist()
    ]
