"""A JSON file for each image, as a table's rows. Only the edited ones and a sample are read."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.layout import Key, Layout, Record
from annotator_gui.dataset.formats.savers.corrections import CannotHold, Corrections
from annotator_gui.dataset.formats.savers.sidecar_places import SidecarPlaces
from annotator_gui.dataset.formats.savers.tables.correcting import correct, label_table
from annotator_gui.dataset.formats.savers.tables.json_records import (
    JsonDocument,
    nested,
    with_cells,
)
from annotator_gui.dataset.formats.savers.tables.records import (
    Cells,
    NewRecord,
    Records,
    Unwritable,
)


class SidecarRecords(Records):
    """A record is a file's name. A new one has its name in the column of images."""

    is_typed = True

    def __init__(self, corrections: Corrections, layout: Layout) -> None:
        root, imported = corrections.dataset.root, corrections.dataset.imported
        super().__init__(layout)
        self._document = cache(lambda name: JsonDocument(root / name, imported))

    def stored(self, record: Record, key: Key) -> Any:
        try:
            return nested(self._sample(record), key)
        except Unwritable:  # which `check` will say, if it is to be changed
            return None

    def check(self, record: Record, cells: Cells | None) -> None:
        self._sample(record.after if isinstance(record, NewRecord) else record)

    def contents(self) -> Iterator[tuple[str, bytes | None, bytes]]:
        """Each file's name, with its old content and its new."""
        reshaped = self.storage.records if self.renamed or self.dropped else ()
        for record in dict.fromkeys([*reshaped, *self.changes]):
            cells, is_new = dict(self.changes.get(record) or {}), isinstance(record, NewRecord)
            model = record.after if isinstance(record, NewRecord) else record
            name = cells.pop(self.layout.image, record)
            document = self._document(model)
            sample = with_cells(self, {} if is_new else self._sample(record), cells)
            is_object = isinstance(self._value(model), dict)
            content = document.with_value(sample if is_object else sample.get("tags"), self.remarks)
            yield str(name), None if is_new else document.file.data, content

    def _value(self, record: Record) -> Any:
        try:
            if (document := self._document(record)).is_lines:
                raise UnreadableFile("it is not one JSON value")
            return document.value(())
        except UnreadableFile as error:
            raise Unwritable(f"their sidecars cannot be written, as {error}") from error

    def _sample(self, record: Record) -> dict[str, Any]:
        return value if isinstance(value := self._value(record), dict) else {"tags": value}


def save(corrections: Corrections) -> None:
    dataset, imported = corrections.dataset, corrections.dataset.imported
    if "shape" not in imported.sidecar_layout:
        raise CannotHold(imported.sidecar_layout["unwritable"])
    layout, places = Layout.from_plain(imported.sidecar_layout), SidecarPlaces(dataset, ".json")
    layout.storage.records = list(map(places.read_for, places.rows))
    records = SidecarRecords(corrections, layout)
    held = list(zip(places.rows, layout.storage.records, strict=True))
    table = label_table(corrections, records, imported.labels, held)
    new_rows = {}

    def newcomer(row: int) -> tuple[NewRecord, str]:
        if not layout.storage.spells_names:
            raise Unwritable("the JSON files are each for several images, and they have none")
        try:
            name = places.name_like_the_others(row)
        except UnreadableFile as error:
            raise Unwritable(f"their sidecars cannot be written, as {error}") from error
        if os.path.lexists(dataset.root / name):
            raise Unwritable("their sidecars are there, but could not be read")
        new_rows[name] = [row]
        return NewRecord(layout.storage.records[0]), name

    correct(corrections, [(table, [r for r in corrections.rows if r not in table.held], newcomer)])
    rows_of = defaultdict(list, new_rows)
    for row, name in held:
        rows_of[str(name)].append(row)
    try:
        for name, old, new in records.contents():
            corrections.put(dataset.root / name, old, new, rows_of[name])
    except Unwritable as error:
        raise CannotHold(str(error)) from error
    corrections.remarks += records.remarks
