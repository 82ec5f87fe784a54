"""The layout of a table that has been read, and what it has a place for."""

import re
from dataclasses import replace

from annotator_gui.dataset.dataset import Holds
from annotator_gui.dataset.formats.layout import Layout, Shape
from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.formats.tables.columns import MINUS_ONE, Column, answer_in
from annotator_gui.dataset.formats.tables.headings import ROW_NUMBER
from annotator_gui.dataset.formats.tables.rows import describes_rows
from annotator_gui.dataset.formats.tables.table import Table
from annotator_gui.dataset.formats.tables.tag_columns import family_of
from annotator_gui.dataset.formats.tag_lists import WHOLE
from annotator_gui.dataset.labels import NO, YES

_OUTLINE = re.compile(r"[xy](min|max|1|2)|bbox.*|encodedpixels")


def describe_columns(reading: Reading, table: Table, chosen: list[Column], rows: list[int]) -> None:
    """`rows` has the table's row for each of the reading's entries."""
    if not (layout := _describe(reading, table, Shape.COLUMNS, chosen, rows)):
        return
    said = {answer_in(cell) for column in chosen for cell in column.values}
    if NO not in said and (MINUS_ONE in said or not table.labelled):
        layout.no_is = "-1" if MINUS_ONE in said else ""
    if layout.no_is:
        reading.holds |= Holds.NOES


def describe_lists(
    reading: Reading,
    table: Table,
    chosen: list[Column],
    rows: list[int],
    separator: str,
    answers: Column | None,
) -> None:
    if chosen[-1].heading[-1:].isdigit():  # `tag3` has room for tags, though it is still empty
        alike = {column for column in table.others() if family_of(column) == family_of(chosen[-1])}
        chosen = [c for c in table.columns if c in chosen or (c in alike and not c.values)]
    shape = _shape_of_lists(table, chosen, separator, answers)
    if cause := _data_of_rows(table, shape, [*chosen, *filter(None, [answers])]):
        reading.unwritable = cause
    if not (layout := _describe(reading, table, shape, chosen, rows)):
        return
    layout.separator, layout.answer = separator, answers.key if answers else None
    layout.runs_on = chosen[-1] is table.columns[-1] and (
        bool(table.overflow) or not table.has_headings
    )
    if reading.class_numbers:
        layout.class_names = {c.key: c.class_names for c in chosen if c.class_names}
    if table.labelled:
        layout.extra_lists = {heading: c.key for heading, c in table.extra_lists.items()}
        reading.holds |= Holds.NOES | Holds.UNCONFIRMED
    elif shape is Shape.ANSWERS:
        reading.holds |= Holds.NOES


def _describe(
    reading: Reading, table: Table, shape: Shape, chosen: list[Column], rows: list[int]
) -> Layout | None:
    if not (storage := table.storage) or reading.unwritable:
        return None
    is_one_each = len(set(rows)) == len(rows) and not table.images[1:]
    storage = replace(
        storage,
        records=list(map(storage.records.__getitem__, rows)),
        spells_names=storage.spells_names and is_one_each,
    )
    headings = {column.key: column.heading for column in table.columns}
    layout = Layout(shape, storage, headings, table.image.key, [column.key for column in chosen])
    layout.labelled = table.labelled.key if table.labelled else None
    if table.split and not storage.splits_are_keys:
        layout.split = table.split.key
        for word, _ in reversed(table.split.values.most_common()):
            if split := table.split_meanings[word]:
                layout.split_words[split] = word
        reading.holds |= Holds.SPLITS
    reading.layout = layout
    return layout


def _shape_of_lists(
    table: Table, chosen: list[Column], separator: str, answers: Column | None
) -> Shape:
    # While every row says yes, a tag without a row is no, and the first no would end that.
    if answers and any(answer_in(cell) != YES for cell in set(answers.cells)):
        return Shape.ANSWERS
    if separator != WHOLE or any(cell[:1] == "[" for column in chosen for cell in column.sample):
        return Shape.LISTS
    if chosen[1:]:
        return Shape.CELLS if len(set(map(family_of, chosen))) == 1 else Shape.LISTS
    if table.overflow and chosen[0] is table.columns[-1]:
        return Shape.CELLS
    images = table.image.cells
    has_several = len(set(zip(images, chosen[0].cells, strict=True))) > len(set(images))
    return Shape.ROWS if has_several or answers else Shape.LISTS


def _data_of_rows(table: Table, shape: Shape, used: list[Column]) -> str:
    """Why rows cannot simply come and go, if they say more of a tag than that it is there."""
    others = [c for c in table.others(ROW_NUMBER) if c not in used and c.values]
    if shape is not Shape.LISTS and any(c.is_named(_OUTLINE) for c in others):
        return "its rows are boxes or outlines, and not just tags"
    if shape in (Shape.ROWS, Shape.ANSWERS):
        for column in filter(lambda column: describes_rows(column, table), others):
            return f"each of its rows has its own “{column.heading}”, which a new row would lack"
    return ""
