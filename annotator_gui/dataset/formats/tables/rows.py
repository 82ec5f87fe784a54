"""What every layout has besides its tags: each row's images, its split and its other columns."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.name_groups import NameGroups
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.tables.columns import Column, answer_in
from annotator_gui.dataset.formats.tables.field_cells import TwoMeanings, dates_of_serials, respelt
from annotator_gui.dataset.formats.tables.headings import DATE, IS_VALID, ROW_NUMBER
from annotator_gui.dataset.formats.tables.table import FIELD_PREFIX, Table, numbers_splits
from annotator_gui.dataset.formats.tag_lists import WHOLE, split_tags
from annotator_gui.dataset.labels import YES, Split

MOST_FLAGS = 100  # columns of 0 and 1; more are the tags over again


def add_rows(
    reading: Reading,
    table: Table,
    entries: list[Entry],
    groups: NameGroups,
    too_long: Collection[int],
) -> list[int]:
    """The table's row for each entry that the reading gains. `entries` has one for each row."""
    for entry, image, where, split in zip(
        entries, table.image.cells, table.lines, splits_of(table, reading), strict=True
    ):
        entry.image, entry.where, entry.split = image, where, split
    rows = []
    for row, entry in enumerate(entries):
        if not (entry.image.strip() or any(c.cells[row].strip() for c in table.images)):
            reading.report(entry.where, "skipped: it names no image")
        elif row in too_long:
            reading.report(entry.where, "skipped: it has more cells than there are headings")
        else:
            rows.append(row)
    if not rows:
        fault = f" ({reading.problems[0]})" if reading.problems else ""
        raise UnreadableFile(f"it has no rows that can be used{fault}")
    if not (groups.images or table.images[1:]):
        reading.entries = list(map(entries.__getitem__, rows))
        return rows
    named = [(row, c.cells[row]) for row in rows for c in table.images if c.cells[row].strip()]
    pairs = [(row, image) for row, name in named for image in groups.images.get(name, [name])]
    reading.entries = [replace(entries[row], image=image) for row, image in pairs]
    reading.assumed += filter(None, [groups.assumed])
    return [row for row, _ in pairs]


def add_fields(reading: Reading, table: Table, rows: list[int], used: Collection[Column]) -> None:
    """Every column that says something else of the images becomes a field."""
    columns = [
        column
        for column in table.others()
        if column not in used and column.values and not column.is_named(ROW_NUMBER, IS_VALID)
    ]
    if len(flags := {column for column in columns if column.holds_answers}) > MOST_FLAGS:
        reading.assumed.append(f"its {len(flags):,} columns of 0 and 1 are not needed")
        columns = [column for column in columns if column not in flags]
    uses: Counter[str] = Counter()
    for column in columns:
        if table.has_repeats and describes_rows(column, table):
            continue
        name = column.heading.removeprefix(FIELD_PREFIX) if table.labelled else column.heading
        uses[name] += 1
        name += f" ({uses[name]})" if uses[name] > 1 else ""
        cells = _as_shown(column)
        try:
            cells = respelt(cells)
        except TwoMeanings as cell:
            reading.assumed.append(f"“{name}” stays text, since {cell} can be read in two ways")
        if column.is_named(DATE) and (dates := dates_of_serials(cells)):
            cells = dates
            reading.assumed.append(f"the numbers under “{name}” are a spreadsheet's dates")
        reading.fields[name] = list(map(cells.__getitem__, rows))


def describes_rows(column: Column, table: Table) -> bool:
    """Whether it differs between the rows of one image, as the corners of its boxes do."""
    said = {pair for pair in zip(table.image.cells, column.cells, strict=True) if pair[1].strip()}
    return len(said) > 1.1 * len({image for image, _ in said})


def _as_shown(column: Column) -> Sequence[str]:
    """With names for class numbers, and lists without their brackets."""
    if column.class_names:
        shown = {str(number): name for number, name in enumerate(column.class_names)}
    elif all(cell[:1] == "[" for cell in column.values):
        shown = {cell: ", ".join(split_tags(cell, WHOLE)) for cell in column.values}
    else:
        return column.cells
    return [shown.get(cell, cell) for cell in column.cells]


def splits_of(table: Table, reading: Reading) -> list[Split | None]:
    """Each row's, or None where the table does not say."""
    if table.split:
        cells, meanings = table.split.cells, table.split_meanings
        for word in (word for word, split in meanings.items() if not split):
            where = table.lines[cells.index(word)]
            reading.report(where, f"the split “{word}” is not train, validation or test")
        if numbers_splits(table.split):
            reading.assumed.append("the splits 0, 1 and 2 are train, validation and test")
        # In our own export a blank is meant. Elsewhere, the image's folder may know better.
        blank = Split.NONE if table.labelled else None
        return [meanings.get(cell) or blank for cell in cells]
    if not table.labelled and (flags := table.named(IS_VALID)):
        return [Split.VALIDATION if answer_in(c) == YES else Split.TRAIN for c in flags[0].cells]
    return [None] * len(table.lines)
