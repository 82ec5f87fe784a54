"""A Parquet file's rows. It is written anew, with the schema, metadata and compression it had."""

import io
import json
from pathlib import Path
from typing import Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.files import read_bytes
from annotator_gui.dataset.formats.layout import Key, Layout, Record
from annotator_gui.dataset.formats.parquet_files import FEATURES_KEY
from annotator_gui.dataset.formats.savers.corrections import CannotHold
from annotator_gui.dataset.formats.savers.tables.json_records import nested
from annotator_gui.dataset.formats.savers.tables.records import (
    Cells,
    FileRecords,
    NewRecord,
    Unwritable,
)

_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}  # as the writer calls them


class ParquetRecords(FileRecords):
    """A record is the number of a row, from 0."""

    is_typed = True

    def __init__(self, path: Path, layout: Layout, imported: Imported) -> None:
        super().__init__(layout)
        if any(_names(key)[1:] for key in layout.tags):
            raise CannotHold("the tags are within a column of objects")
        self.data = read_bytes(path)
        file = pq.ParquetFile(pa.BufferReader(self.data))
        self._table, self._metadata = file.read(), file.metadata

    def stored(self, record: Record, key: Key) -> Any:
        return nested(self._table[_names(key)[0]][record].as_py(), _names(key)[1:])

    def check(self, record: Record, cells: Cells | None) -> None:
        given = {_names(key)[0]: value for key, value in (cells or {}).items()}
        for field in self._table.schema if isinstance(record, NewRecord) else ():
            given.setdefault(field.name, None)
        if any(_names(key)[1:] for key in cells or ()):
            raise Unwritable("a new value would lie within a column of objects")
        for name, value in given.items():
            if (place := self._table.schema.get_field_index(name)) < 0:
                continue
            field = self._table.schema.field(place)
            if value is None and not field.nullable:
                raise Unwritable(f"the column “{name}” takes no blank")
            try:
                pa.array([value], field.type)
            except (pa.ArrowException, OverflowError):
                raise Unwritable(f"the column “{name}” is of the type {field.type}") from None

    def content(self) -> bytes:
        table, added = self._table, self.added_records()
        new = [cells for rows in added.values() for cells in rows]
        edited = {r: cells for r, cells in self.changes.items() if isinstance(r, int) and cells}
        edited |= dict(enumerate(new, len(table)))
        afters = [cast(int, after) + 0.5 for after, rows in added.items() for _ in rows]
        order = np.argsort(np.r_[np.arange(len(table)), afters], stable=True)
        gone = [cast(int, row) for row, cells in self.changes.items() if cells is None]
        order = order[~np.isin(order, gone)]

        def column(key: Key, old: pa.ChunkedArray) -> pa.ChunkedArray:
            cells = dict.fromkeys(range(len(table), len(table) + len(new)))
            cells |= {row: each[key] for row, each in edited.items() if key in each}
            if not cells and len(order) == len(table):
                return old
            places = np.arange(len(table) + len(new))
            places[list(cells)] = len(table) + np.arange(len(cells))
            both = pa.chunked_array([*old.chunks, pa.array(list(cells.values()), old.type)])
            return both.take(places[order])

        fields, columns, names = [], [], {}
        for field, old in zip(table.schema, table.columns, strict=True):
            if (key := (field.name,)) not in self.dropped:
                names[field.name] = self.renamed.get(key, field.name)
                fields.append(field.with_name(names[field.name]))
                columns.append(column(key, old))
            for other, heading, after in self.added_columns:
                if after == key:
                    fields.append(pa.field(heading, field.type))
                    columns.append(
                        column(other, pa.chunked_array([pa.nulls(len(table), field.type)]))
                    )
        metadata = self._described(names, len(order))
        return self._written(pa.Table.from_arrays(columns, schema=pa.schema(fields, metadata)))

    def _described(self, names: dict[str, str], rows: int) -> dict[bytes, bytes] | None:
        """The metadata, in which pandas and Hugging Face describe each column by its name."""
        metadata = self._table.schema.metadata
        if not metadata or not (self.is_reshaped or rows != len(self._table)):
            return metadata
        pairs = [*names.items(), *((_names(old)[0], new) for _, new, old in self.added_columns)]
        if b"pandas" in metadata:
            frame = json.loads(metadata[b"pandas"])
            old = {column["field_name"]: column for column in frame["columns"]}
            frame["columns"] = [
                old[was] | ({} if was == name else {"name": name, "field_name": name})
                for was, name in pairs
                if was in old
            ]
            for index in frame["index_columns"]:
                if isinstance(index, dict):  # a range
                    index["stop"] = index["start"] + rows * index["step"]
            metadata[b"pandas"] = json.dumps(frame).encode()
        card = json.loads(metadata.get(FEATURES_KEY, "{}"))
        if self.is_reshaped and (old := card.get("info", {}).get("features")):
            card["info"]["features"] = {name: old[was] for was, name in pairs if was in old}
            metadata[FEATURES_KEY] = json.dumps(card).encode()
        return metadata

    def _written(self, table: pa.Table) -> bytes:
        old, file = self._metadata, io.BytesIO()
        groups = [old.row_group(number) for number in range(old.num_row_groups)]
        chunks = [groups[0].column(number) for number in range(old.num_columns)]
        codecs = {c.path_in_schema: _CODECS.get(c.compression, c.compression) for c in chunks}
        if len(set(codecs.values())) > 1:
            new = [*self.renamed.values(), *(heading for _, heading, _ in self.added_columns)]
            codecs |= dict.fromkeys(new, next(reversed(codecs.values())))
        pq.write_table(
            table,
            file,
            row_group_size=max(group.num_rows for group in groups) if groups[1:] else None,
            version=old.format_version,
            compression=codecs if len(set(codecs.values())) > 1 else next(iter(codecs.values())),
            use_deprecated_int96_timestamps=any(c.physical_type == "INT96" for c in chunks),
            use_compliant_nested_type=not any(".list.item" in path for path in codecs),
        )
        return file.getvalue()


def _names(key: Key) -> tuple[str, ...]:
    return cast(tuple[str, ...], key)
