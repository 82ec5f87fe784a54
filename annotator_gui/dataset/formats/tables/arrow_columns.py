"""A Parquet file's columns as a table's. Only the reader of such files imports this."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from annotator_gui.dataset.formats.files import UnreadableFile, check_size
from annotator_gui.dataset.formats.parquet_files import features_of, has_path, holds_bytes
from annotator_gui.dataset.formats.spreadsheet import MAX_WORKBOOK_CELLS
from annotator_gui.dataset.formats.tables.class_names import class_names_in
from annotator_gui.dataset.formats.tables.columns import Column
from annotator_gui.dataset.formats.tables.headings import TAGS, is_named
from annotator_gui.dataset.formats.tables.json_cells import columns_of_samples
from annotator_gui.dataset.formats.tables.wide_rows import Marks
from annotator_gui.progress import Progress

BATCH_ROWS = 8192


def columns_in(file: pq.ParquetFile, tag_keys: Collection[str], progress: Progress) -> list[Column]:
    """All but the pictures' bytes and lists of numbers that are no tags, such as embeddings."""
    class_names = class_names_in(features_of(file.schema_arrow))
    tag_keys = {*map(str.casefold, [*tag_keys, *class_names])}
    wanted = [
        f"{field.name}.path" if has_path(field.type) else field.name
        for field in file.schema_arrow
        if has_path(field.type) or _is_wanted(field, tag_keys)
    ]
    batches, size = [], 0
    for batch in file.iter_batches(BATCH_ROWS, columns=wanted):
        check_size(size := size + batch.nbytes)
        batches.append(batch)
        progress.advance(0)
    if not batches:
        return []
    table = pa.Table.from_batches(batches)
    marks = [_as_marks(values) for values in table.columns]
    if len(table) * marks.count(None) > MAX_WORKBOOK_CELLS:
        raise UnreadableFile(f"it is over the limit of {MAX_WORKBOOK_CELLS:,} cells")
    columns = []
    for name, values, cells in zip(table.column_names, table.columns, marks, strict=True):
        if cells is not None:
            columns.append(Column(name, cells, key=(name,)))
        elif values.type.num_fields:
            columns += columns_of_samples([{name: each} for each in values.to_pylist()], tag_keys)
        else:
            texts = values.cast(pa.large_string()).fill_null("").to_pylist()
            columns.append(Column(name, texts, key=(name,)))
    for column in columns:
        column.class_names = class_names.get(column.heading, ())
    return columns


def _is_wanted(field: pa.Field, tag_keys: Collection[str]) -> bool:
    kind = field.type
    if holds_bytes(kind) or pa.types.is_fixed_size_binary(kind):
        return False
    if field.name.casefold() in tag_keys or is_named(field.name, TAGS) or not kind.num_fields:
        return True
    return pa.types.is_struct(kind) or kind.field(0).type in (pa.string(), pa.large_string())


def _as_marks(values: pa.ChunkedArray) -> Marks | None:
    """A byte for each cell, if all are 0, 1 or null: there may be a thousand such columns."""
    if not (pa.types.is_integer(values.type) or pa.types.is_floating(values.type)):
        return None
    numbers = values.cast(pa.float64(), safe=False)
    if not pc.all(pc.is_in(numbers.drop_null(), pa.array([0.0, 1.0]))).as_py():
        return None
    return Marks(pc.add(numbers, ord("0")).fill_null(0).to_numpy().astype(np.uint8), {})
