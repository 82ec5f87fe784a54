"""From a spreadsheet's rows to columns: the headings, and where the data begins and ends."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from annotator_gui.dataset.formats.layout import Storage
from annotator_gui.dataset.formats.names import ImageIndex, is_file_name
from annotator_gui.dataset.formats.search import HoldsNoTags
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.spreadsheet import Spreadsheet
from annotator_gui.dataset.formats.tables.columns import Column, answer_in, counts_rows, number_in
from annotator_gui.dataset.formats.tables.headings import IMAGE, SPLIT, TAGS, is_named
from annotator_gui.dataset.formats.tables.wide_rows import columns_of, spread

TITLE_ROWS = 30  # how far down the headings may be
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum)\W*", re.IGNORECASE)


@dataclass
class Grid:
    """Columns of equal length, from a spreadsheet, JSON samples or Parquet."""

    columns: list[Column]
    lines: Sequence[int | str]  # where each row is, as `Entry.where`
    overflow: dict[int, list[str]] = field(default_factory=dict)  # by row: cells past the last one
    has_headings: bool = True  # or else they are made up: "image", "tags 1", "tags 2"
    # What the format itself settles, and so need not be guessed.
    images: list[Column] = field(default_factory=list)  # the columns that name the images
    tag_choices: list[list[Column]] = field(default_factory=list)  # each a way to find the tags
    separator: str | None = None
    assumed: list[str] = field(default_factory=list)  # as `Reading.assumed`
    storage: Storage | None = None  # where Save can write it
    unwritable: str = ""  # or else why it cannot

    def begins_with(self, headings: tuple[str, ...]) -> bool:
        return tuple(c.heading.lower() for c in self.columns[: len(headings)]) == headings

    def with_rows(self, rows: list[int]) -> "Grid":
        """Only those, of a grid in which nothing is settled yet."""
        columns = [replace(c, cells=[c.cells[row] for row in rows]) for c in self.columns]
        overflow = {new: self.overflow[row] for new, row in enumerate(rows) if row in self.overflow}
        lines = [self.lines[row] for row in rows]
        return replace(self, columns=columns, lines=lines, overflow=overflow)


def grid_in(sheet: Spreadsheet, index: ImageIndex) -> Grid:
    """The columns below any title and above any row of totals."""
    if not sheet.rows:
        raise HoldsNoTags("it is empty")
    top = list(map(spread, sheet.rows[:TITLE_ROWS]))
    skipped = int(_begins_with_count(top))
    start = skipped + _first_data_row(top[skipped:], index)
    has_totals = any(map(_TOTAL.fullmatch, last := sheet.rows[-1])) and not _names_image(
        last, index
    )
    end = len(sheet.rows) - (has_totals and len(sheet.rows) > start + 1)
    rows, lines = sheet.rows[start:end], sheet.lines[start:end]
    storage = Storage(delimiter=sheet.delimiter, sheet=sheet.title)
    if start > skipped:
        storage.heading_line = sheet.lines[start - 1]
        headings = [heading.strip() for heading in top[start - 1]]
        if _lacks_first_heading(headings, top[start:]):
            headings.insert(0, "image")
            storage.missing_headings = 1
        if top[start - 1] in rows:  # files that were joined end to end repeat their headings
            kept = list(map(top[start - 1].__ne__, rows))
            rows, lines = list(compress(rows, kept)), list(compress(lines, kept))
    else:
        headings = _made_up_headings(top[start:], max(len(spread(row)) for row in rows))
    cells, overflow = columns_of(rows, len(headings), sheet.is_squeezed)
    columns = [Column(heading, cells[n], key=n) for n, heading in enumerate(headings)]
    storage.records = lines
    return Grid(columns, lines, overflow, has_headings=start > skipped, storage=storage)


def _made_up_headings(rows: list[list[str]], width: int) -> list[str]:
    """The image comes first, unless a file's name follows a split or the row's number."""
    image = next((n for n, cell in enumerate(rows[0]) if is_file_name(cell)), 0) if rows else 0
    firsts = [row[0].strip() for row in rows]
    before = []
    if image and 2 * sum(bool(split_named(cell)) for cell in firsts) > len(rows):
        before = ["split"]
    elif image and counts_rows(firsts):
        before = [""]
    headings = [*before, *(f"tags {n}" for n in range(1, width - len(before)))]
    headings.insert(image, "image")
    return headings


def _begins_with_count(rows: list[list[str]]) -> bool:
    """CelebA and its like first say how many rows there are, which may be an image's name too."""
    first = [cell for cell in rows[0] if cell.strip()]
    return len(first) == 1 and first[0].strip().isdigit() and len(rows) > 1 and len(rows[1]) > 1


def _lacks_first_heading(headings: list[str], rows: list[list[str]]) -> bool:
    """R and the benchmarks' matrices have no heading above the names of their rows."""

    def has_one_more(row: list[str]) -> bool:
        last = row[-1].strip()
        is_value = last and (answer_in(last) is not None or number_in(last) is not None)
        return len(row) == len(headings) + 1 and bool(is_value)

    is_for_names = not headings[0] or is_named(headings[0], IMAGE)
    return not is_for_names and sum(map(has_one_more, rows)) > len(rows) / 2


def _first_data_row(rows: list[list[str]], index: ImageIndex) -> int:
    """The headings are the likeliest of the rows above the first that is plainly data."""

    def familiar(row: list[str]) -> int:
        return sum(any(is_named(cell, words) for cell in row) for words in (IMAGE, TAGS, SPLIT))

    def is_data(row: list[str]) -> bool:
        # A heading may be an image's name too, as `cat` is of `cat.jpg`.
        if familiar(row):
            return not is_named(row[0], IMAGE) and (index.knows(row[0]) or is_file_name(row[0]))
        return any(map(is_file_name, row)) or _names_image(row, index)

    end = next((number for number, row in enumerate(rows) if is_data(row)), len(rows))
    if not end:
        return 0 if any(map(is_file_name, rows[0])) or index.knows(rows[0][0]) else 1
    width = len(rows[min(end, len(rows) - 1)])

    def merit(number: int) -> tuple[bool, int, bool, int, int]:
        row = rows[number]
        filled = sum(bool(cell.strip()) for cell in row)
        return filled > 1, familiar(row), len(row) >= width, filled, -number

    return 1 + max(range(end), key=merit)


def _names_image(row: list[str], index: ImageIndex) -> bool:
    """Past the first cell, a number is more likely a count or an answer than `1.jpg`."""
    return any(index.knows(cell) for cell in row if cell is row[0] or not cell.strip().isdigit())
