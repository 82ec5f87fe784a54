"""Opening a Parquet file, and telling its pictures from its other columns.

pyarrow is slow to import and large, so only code that has met such a file imports this.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from annotator_gui.dataset.formats.files import UnreadableFile

FEATURES_KEY = b"huggingface"
BUFFER_BYTES = 1 << 20  # without one, a whole group of rows is read at once


@contextmanager
def opened(path: str | Path) -> Iterator[pq.ParquetFile]:
    """Raises `UnreadableFile`, also for what goes wrong as it is read."""
    try:
        # Given a name, pyarrow might take it for an address on the network.
        file = Path(path).open("rb")  # noqa: SIM115 (closed below)
    except OSError as error:
        raise UnreadableFile(error.strerror) from error
    with file:
        if file.peek(30).startswith(b"version https://git-lfs"):
            raise UnreadableFile("it is only Git LFS's pointer to the file: run `git lfs pull`")
        try:
            yield pq.ParquetFile(file, buffer_size=BUFFER_BYTES, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            if isinstance(error, OSError) and error.errno:  # the disk's, and not the file's
                raise
            cause = " ".join(str(error).split())
            raise UnreadableFile(f"it is not Parquet that can be read: {cause}") from error


def holds_bytes(kind: pa.DataType) -> bool:
    """Whether a column of this type has bytes anywhere within it."""
    inner = (kind.field(number).type for number in range(kind.num_fields))
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or any(
        map(holds_bytes, inner)
    )


def has_path(kind: pa.DataType) -> bool:
    """Whether it is Hugging Face's image feature: the file's bytes, and the name that it had."""
    return pa.types.is_struct(kind) and {"bytes", "path"} <= {field.name for field in kind}


def picture_columns(schema: pa.Schema) -> list[str]:
    """Those that may hold a picture in each row."""
    return [
        field.name
        for field in schema
        if has_path(field.type) or (holds_bytes(field.type) and not field.type.num_fields)
    ]


def features_of(schema: pa.Schema) -> dict[str, Any]:
    """Hugging Face's description of each column, where the file has one."""
    described = json.loads((schema.metadata or {}).get(FEATURES_KEY, "{}"))
    return described.get("info", {}).get("features") or {}
