"""Rows of text cells, read from CSV, TSV and xlsx files and written as CSV."""

import csv
import io
import re
import string
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, count, islice, repeat
from operator import contains
from pathlib import Path
from typing import Self

from annotator_gui.dataset.formats.files import (
    Decoder,
    UnreadableFile,
    check_size,
    read_text,
)
from annotator_gui.dataset.formats.tables.wide_rows import NUL, are_wide, squeezed

DELIMITERS = ",\t;|"
SAMPLE_LINES = 60
MAX_WORKBOOK_CELLS = 50_000_000
_BLANKS = f"{string.whitespace}\xa0\u3000{NUL}"
# A spreadsheet would run such a cell as a formula, so it is written behind an apostrophe.
# Counting the apostrophes already there lets every cell come back unchanged.
FORMULA = re.compile(r"'*[=+\-@\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


@dataclass
class Spreadsheet:
    """The rows that are not blank, headings and titles included."""

    rows: list[list[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # where each row begins, counted from 1
    faults: dict[int, str] = field(default_factory=dict)  # lines that could not be read
    is_squeezed: bool = False  # its wide rows are as `wide_rows` describes
    delimiter: str = ""
    title: str = ""  # of a workbook's sheet

    @classmethod
    def of(cls, rows: list[list[str]], lines: Iterable[int]) -> Self:
        """Without the blank rows, and without the apostrophes that guard formulas."""
        texts = list(map("".join, rows))
        for place in compress(count(), map(contains, texts, repeat("'"))):
            rows[place] = list(map(unguarded, rows[place]))
        filled = list(map(str.strip, texts, repeat(_BLANKS)))
        return cls(list(compress(rows, filled)), list(compress(lines, filled)))


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def read_sheet(
    path: Path,
    is_image: Callable[[str], bool] = lambda cell: False,
    squeeze: bool = False,
    decoder: Decoder | None = None,
) -> Spreadsheet:
    """The delimiter, or the workbook's sheet, is the one that shows most names of images.

    With `squeeze`, wide rows come as `wide_rows` describes.
    """

    def merit(sheet: Spreadsheet) -> tuple[int, int]:
        rows = [row for row in sheet.rows[:SAMPLE_LINES] if len(row) > 1]
        named = sum(any(map(is_image, row[:5] + row[-5:])) for row in rows)
        return named, max(Counter(map(len, rows)).values(), default=0)

    if path.suffix.lower() == ".xlsx":
        return max(_read_workbook(path), key=merit, default=Spreadsheet())
    # A StringIO would take four bytes for each character.
    content = io.BytesIO(read_text(path, decoder=decoder).encode())
    file = io.TextIOWrapper(content, "utf-8", newline="")
    sample = list(islice(file, SAMPLE_LINES))
    delimiters = DELIMITERS + (" " if path.suffix.lower() == ".txt" else "")
    best = max(delimiters, key=lambda delimiter: merit(_parse(sample, delimiter)))
    if not (squeeze and are_wide(sample, best)):
        return _parse([*sample, *file], best)
    sheet = _parse(sample + [squeezed(line, best) for line in file], best)
    return replace(sheet, is_squeezed=True)


def csv_text(rows: Iterable[Sequence[object]], guarded: list[str] | None = None) -> str:
    """CSV in which no cell runs as a formula. Those put behind an apostrophe join `guarded`."""

    def safe(cell: str) -> str:
        if _SIGNED_NUMBER.fullmatch(cell):
            return cell
        if guarded is not None:
            guarded.append(cell)
        return "'" + cell

    text = io.StringIO()
    plain, quoted = csv.writer(text), csv.writer(text, quoting=csv.QUOTE_ALL)
    for row in rows:
        cells = [safe(c) if isinstance(c, str) and FORMULA.match(c) else c for c in row]
        # Readers drop a leading space that is not inside quotes.
        spaced = any(isinstance(cell, str) and cell[:1] == " " for cell in cells)
        (quoted if spaced else plain).writerow(cells)
    return text.getvalue()


def _parse(lines: list[str], delimiter: str) -> Spreadsheet:
    """A quote that is never closed costs its own line, and not the rest of the file."""
    if delimiter == " ":  # columns lined up by eye, often with spaces at the end
        lines = [line.replace("\t", " ").strip(" \r\n") + "\n" for line in lines]
    rows, starts, faults = [], [], {}
    done = 0
    while done < len(lines):
        start = done
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                rows.append(cells)
                starts.append(done + 1)
                done = start + reader.line_num
        except csv.Error as error:
            done += 1
            faults[done] = "its quotes do not pair up"
            if "field limit" in str(error):
                limit = f"a cell is over the limit of {csv.field_size_limit():,} characters"
                faults[done] = f"{limit}, or {faults[done]}"
    return replace(Spreadsheet.of(rows, starts), faults=faults, delimiter=delimiter)


def _read_workbook(path: Path) -> list[Spreadsheet]:
    return [
        replace(Spreadsheet.of([list(map(cell_text, row)) for row in rows], count(1)), title=title)
        for title, rows in workbook_values(path).items()
    ]


def workbook_values(path: Path) -> dict[str, list[tuple[object, ...]]]:
    """The rows of each sheet, by its title."""
    import openpyxl  # slow to import, and seldom needed

    try:
        with zipfile.ZipFile(path) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            pages: dict[str, list[tuple[object, ...]]] = {}
            cells = 0
            for page in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                page.reset_dimensions()  # some programs state a wrong size
                pages[page.title] = []
                for values in page.values:
                    if (cells := cells + len(values) + 1) > MAX_WORKBOOK_CELLS:
                        raise UnreadableFile(
                            f"it is over the limit of {MAX_WORKBOOK_CELLS:,} cells"
                        )
                    pages[page.title].append(values)
    except UnreadableFile:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise UnreadableFile(f"it is not a workbook that can be read: {error}") from error
    return pages


def cell_text(value: object) -> str:
    """A typed value as a CSV file would show it."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value)
