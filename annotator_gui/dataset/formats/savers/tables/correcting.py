"""From the wanted labels to changes in the tables, image by image."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.assembly import Matched
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.layout import Layout, Record, Shape
from annotator_gui.dataset.formats.savers.corrections import CannotHold, Corrections
from annotator_gui.dataset.formats.savers.tables.answers import AnswerRows, TagColumns
from annotator_gui.dataset.formats.savers.tables.label_table import ImageEdit, LabelTable
from annotator_gui.dataset.formats.savers.tables.list_cells import is_whole_number
from annotator_gui.dataset.formats.savers.tables.lists import TagCells, TagLists, TagRows
from annotator_gui.dataset.formats.savers.tables.new_rows import NewRows
from annotator_gui.dataset.formats.savers.tables.own_lists import OwnLists
from annotator_gui.dataset.formats.savers.tables.records import (
    FileRecords,
    NewRecord,
    Records,
    Unwritable,
)
from annotator_gui.dataset.formats.savers.tables.spelling import split_cell
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import Labels

SHARED = "a row or a file is for several images, whose tags now differ"
_SHAPES: dict[Shape, type[LabelTable]] = {
    Shape.LISTS: TagLists,
    Shape.CELLS: TagCells,
    Shape.ROWS: TagRows,
    Shape.ANSWERS: AnswerRows,
    Shape.COLUMNS: TagColumns,
}

# For an image without a row: its record to be, and its name there. Raises `Unwritable`.
Newcomer = Callable[[int], tuple[NewRecord, Any]]


def label_table(
    corrections: Corrections, records: Records, said: Labels, held: Iterable[tuple[int, Record]]
) -> LabelTable:
    """`held` pairs images with their records."""
    layout, by_row = records.layout, defaultdict(list)
    for row, record in held:
        by_row[row].append(record)
    is_ours = layout.labelled is not None and layout.shape is not Shape.COLUMNS
    kind = OwnLists if is_ours else _SHAPES[layout.shape]
    return kind(corrections, records, said, dict(by_row))


def save_tables(
    corrections: Corrections, opened: Callable[[Path, Layout, Imported], FileRecords]
) -> None:
    """The saver for files that each hold one table."""
    found, root = corrections.read(), corrections.dataset.root
    new_rows, files, tables = NewRows(corrections, found), [], []
    for part in found.parts:
        if not (layout := part.reading.layout):
            raise CannotHold(part.reading.unwritable)
        try:
            files.append(records := opened(root / part.reading.place, layout, found.imported))
        except UnreadableFile as error:
            raise CannotHold(str(error)) from error
        placed = map(layout.storage.records.__getitem__, part.places.tolist())
        held = zip(part.rows.tolist(), placed, strict=True)
        table = label_table(corrections, records, found.imported.labels, held)
        joining = new_rows.joining(part)
        tables.append((table, list(joining), partial(_new_record, table, joining)))
    correct(corrections, tables)
    for part, records, (table, rows, _) in zip(found.parts, files, tables, strict=True):
        if corrections.new_names and (count := _rename_for_missing_images(table, part)):
            corrections.remarks.append(
                f"The renames will also change the rows of {counted(count, 'image')} that the "
                "folder lacks. Undo may not put those back, but the day's backup has them."
            )
        if records.changes or records.is_reshaped or records.vocabulary is not None:
            file = root / part.reading.place
            corrections.put(file, records.data, records.content(), [*table.held, *rows])
        corrections.remarks += [r for r in records.remarks if r not in corrections.remarks]


def _rename_for_missing_images(table: LabelTable, part: Matched) -> int:
    """Their rows would otherwise keep old names, and lose the yeses of a column that is merged."""
    found, by_image = set(part.places.tolist()), defaultdict(list)
    for place, record in enumerate(table.layout.storage.records):
        if place not in found:
            by_image[part.reading.entries[place].image].append(record)
    changed = 0
    for image, records in by_image.items():
        try:
            changes = table.records.checked(table.renamed(records).changes)
        except Unwritable as error:
            raise CannotHold(
                f"the row for {image}, which is missing, must change, and {error}"
            ) from error
        table.records.changes |= changes
        changed += bool(changes)
    return changed


def correct(
    corrections: Corrections, tables: Sequence[tuple[LabelTable, list[int], Newcomer]]
) -> None:
    """Gather the changes in the tables' records. Each comes with the images that join it."""
    edits: list[dict[int, ImageEdit]] = []
    skipped: dict[int, str] = {}
    for table, joining, newcomer in tables:
        edits.append(own := {})
        for row in table.prepare([r for r in corrections.rows if r in table.held] + joining):
            corrections.progress.advance(0)
            try:
                own[row] = _edit(table, row, newcomer)
            except Unwritable as error:
                skipped[row] = str(error)
        skipped |= dict.fromkeys(_at_odds(table, own), SHARED)
    for row, cause in skipped.items():
        corrections.skip(row, cause)
    remarks: dict[str, None] = {}
    for (table, _, _), own in zip(tables, edits, strict=True):
        # A column that is merged into another goes from every row, and would take its yeses along.
        if table.records.dropped and (stuck := skipped.keys() & table.held):
            raise CannotHold(f"a column is to go, and {skipped[min(stuck)]}")
        for row, edit in own.items():
            if row not in skipped:
                table.records.changes |= edit.changes
                remarks |= dict.fromkeys(edit.remarks)
                for tag, cause in edit.withheld.items():
                    corrections.withhold(row, tag, cause)
        table.finish()
    corrections.remarks += remarks


def _edit(table: LabelTable, row: int, newcomer: Newcomer) -> ImageEdit:
    layout, split = table.layout, int(table.wanted.splits[row])
    moves = layout.split is not None and split != table.said.splits[row]
    if records := table.held.get(row):
        edit = table.edit(row, records)
    else:
        record, name = newcomer(row)
        records = [record]
        edit = table.edit(row, records)
        says = any(v not in (None, "") for c in edit.changes.values() for v in (c or {}).values())
        if not (says or moves):
            return ImageEdit(withheld=edit.withheld)
        for each in edit.changes or records:
            edit.set(each, layout.image, name)
        moves = layout.split is not None
    if moves:
        for each in dict.fromkeys([*records, *edit.changes]):
            if edit.changes.get(each, {}) is not None:
                edit.set(each, layout.split or 0, split_cell(table, split))
    edit.changes = table.records.checked(edit.changes)
    return edit


def _at_odds(table: LabelTable, edits: dict[int, ImageEdit]) -> list[int]:
    """The images that would change a record for another image too, which wants otherwise."""
    if table.layout.storage.spells_names:
        return []
    sharers: dict[Record, list[int]] = defaultdict(list)
    for row, records in table.held.items():
        for record in records:
            sharers[record].append(row)

    def wish(row: int) -> list[Any]:
        changes = edits[row].changes if row in edits else {}
        return [(getattr(record, "after", record), cells) for record, cells in changes.items()]

    odd = []
    for rows in {tuple(rows) for rows in sharers.values() if rows[1:]}:
        wishes = list(map(wish, rows))
        gains = any(isinstance(r, NewRecord) for r in edits.get(rows[0], ImageEdit()).changes)
        if gains or any(each != wishes[0] for each in wishes):
            odd += [row for row, each in zip(rows, wishes, strict=True) if each]
    return odd


def _new_record(table: LabelTable, names: dict[int, str | None], row: int) -> tuple[NewRecord, Any]:
    storage, name = table.layout.storage, names[row]
    if name is None or not storage.spells_names:
        raise Unwritable("the table has no row for them, and no way to name them in one")
    last = table.records.last_of(int(table.wanted.splits[row]))
    is_number = isinstance(table.records.get(last, table.layout.image), int)
    return NewRecord(last), int(name) if is_number and is_whole_number(name) else name
