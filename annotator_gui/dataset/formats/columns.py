"""Which column of a table is which: the image, its tags, its split."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from annotator_gui.dataset.formats.names import ImageIndex
from annotator_gui.dataset.formats.search import HoldsNoTags
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.spreadsheet import Spreadsheet
from annotator_gui.dataset.formats.tag_lists import MISSING_VALUES
from annotator_gui.dataset.formats.wide_rows import Marks, columns_of, spread
from annotator_gui.dataset.labels import NO, UNKNOWN, YES
from annotator_gui.dataset.listing import IMAGE_SUFFIXES

TITLE_ROWS = 30  # how far down the headings may be
SAMPLE_ROWS = 200

# These match a heading once it is lower case, with nothing but letters and digits.
IMAGE = re.compile(r"(image|img|file|photo|picture|pic)s?(file)?(name|path|id|url)?s?|path|name|id")
TAGS = re.compile(
    r"(?:image|img|true|gt|finding)?"
    r"(?:(?P<plainly>tag|label|keyword)|class|classe|categor(?:y|ie)|genre|attribute|annotation|object"
    r"|target|choice|subject|groundtruth|truth)s?(?:name|list|id|string)?s?\d*"
)
SPLIT = re.compile(r"split|set|subset|partition|usage|phase|stage|dataset|datasplit|fold")
ANSWER = re.compile(r"present|value|answer|confidence|state|istrue|label|target")
SCORE = re.compile(r"score|rank|probability|prob|logit|confidence|conf")
CAPTION = re.compile(r"(text|caption|description|prompt|title|sentence|comment|note)s?\d*")
BOOKKEEPING = re.compile(r"|id|idx|index|unnamed\d*|k?fold|isvalid|width|height")
TOTAL = re.compile(r"\s*(grand )?(totals?|sum)\W*", re.IGNORECASE)
LABELLED = re.compile(r"labell?ed")
IS_VALID = re.compile(r"isvalid")  # fastai's way to mark a split
METADATA = re.compile(
    r"author|photographer|licen[cs]e|source|size|.*(url|date|time|md5|sha\d+|hash)|predict.*"
)

# What the column `labelled` may say.
FULL, PARTIAL, NONE = "full", "partial", "none"
YES_WORDS = frozenset({"true", "yes", "y", "t", "x", "✓", "✔", "wahr", "vrai"})
NO_WORDS = frozenset({"false", "no", "n", "f", "falsch", "faux"})
MINUS_ONE = -2  # "no" in a table of 1 and -1, and "unsure" in one that has 0 too
_NUMBERS: dict[float | None, int] = {1: YES, 0: NO, -1: MINUS_ONE}


@lru_cache(maxsize=4096)
def answer_in(cell: str) -> int | None:
    """`YES`, `NO`, `UNKNOWN` or `MINUS_ONE`, or None for a cell that is no answer."""
    text = cell.strip()
    if text in ("", "?", "NA", "None") or text in MISSING_VALUES:
        return UNKNOWN
    if (word := text.lower()) in YES_WORDS or word in NO_WORDS:
        return YES if word in YES_WORDS else NO
    return _NUMBERS.get(_number_in(text))


def _number_in(text: str) -> float | None:
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def key_of(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.lower())


@dataclass(eq=False)
class Column:
    heading: str
    cells: Sequence[str]

    def is_named(self, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.fullmatch(key_of(self.heading)) for pattern in patterns)

    @cached_property
    def values(self) -> Counter[str]:
        """How often each cell occurs, blank ones aside."""
        counts = self.cells.counts() if isinstance(self.cells, Marks) else Counter(self.cells)
        return Counter({cell: n for cell, n in counts.items() if answer_in(cell) != UNKNOWN})

    def mapped(self, meaning: Callable[[str], int]) -> np.ndarray:
        """(rows,) int8"""
        if isinstance(self.cells, Marks):
            return self.cells.mapped(meaning)
        meanings = {cell: meaning(cell) for cell in set(self.cells)}
        return np.fromiter(map(meanings.__getitem__, self.cells), np.int8)

    @cached_property
    def holds_answers(self) -> bool:
        """Ones and zeros, but for a slip or two. Other numbers make it a count or a score."""
        odd = {cell: n for cell, n in self.values.items() if answer_in(cell) is None}
        numbers = sum(n for cell, n in odd.items() if _number_in(cell) is not None)
        total = self.values.total()
        return sum(odd.values()) <= total / 2 and numbers <= total / 20

    @cached_property
    def holds_numbers(self) -> bool:
        return all(_number_in(cell) is not None for cell in self.values)

    @cached_property
    def holds_fractions(self) -> bool:
        return self.holds_numbers and any(0 < (_number_in(cell) or 0) < 1 for cell in self.values)

    @cached_property
    def holds_splits(self) -> bool:
        named = sum(n for cell, n in self.values.items() if split_named(cell))
        # Words that are not known under `split` are to be reported, not passed over.
        is_meant = key_of(self.heading) == "split" and not self.holds_answers
        return named > self.values.total() / 2 or not self.values or is_meant


@dataclass
class Table:
    columns: list[Column]
    image: Column
    lines: Sequence[int | str]  # where each row is, as `Entry.where`
    overflow: dict[int, list[str]]  # by row: the cells past the last heading

    def named(self, pattern: re.Pattern[str]) -> list[Column]:
        return [c for c in self.columns if c is not self.image and c.is_named(pattern)]

    def others(self, *except_named: re.Pattern[str]) -> list[Column]:
        """The columns that have no other part to play."""
        apart = (self.image, self.split, self.labelled)
        return [c for c in self.columns if c not in apart and not c.is_named(*except_named)]

    @cached_property
    def split(self) -> Column | None:
        return next((column for column in self.named(SPLIT) if column.holds_splits), None)

    @cached_property
    def labelled(self) -> Column | None:
        """Only our own exports have it."""
        words = {FULL, PARTIAL, NONE}
        known = (
            c for c in self.named(LABELLED) if words & {v.strip().lower() for v in set(c.cells)}
        )
        return next(known, None)

    @cached_property
    def has_repeats(self) -> bool:
        """Whether images have several rows as a rule, and not by a slip."""
        return len(set(self.image.cells)) < 0.9 * len(self.lines)

    def find(self, heading: str) -> Column:
        return _find(self.columns, heading)


def table_of(
    columns: list[Column], lines: Sequence[int | str], index: ImageIndex, image_column: str
) -> Table:
    """The image column is the one that names most images, unless the user has said."""
    if image_column:
        return Table(columns, _find(columns, image_column), lines, {})

    def merit(column: Column) -> tuple[int, bool, bool]:
        sample = set(column.cells[:: max(1, len(column.cells) // SAMPLE_ROWS)])
        found = [cell for cell in sample if index.knows(cell)]
        # A 1 may be the name of `1.jpg`, but a column of 0s and 1s is not a column of names.
        trust = (
            4 if _is_file_name(*sample) else 2 * column.is_named(IMAGE) or not column.holds_answers
        )
        return trust * len(found), _is_file_name(*sample), column.is_named(IMAGE)

    image = max(columns, key=merit)
    if not any(merit(image)):
        raise HoldsNoTags("none of its columns names images: give one with --image-column")
    return Table(columns, image, lines, {})


def table_in(sheet: Spreadsheet, index: ImageIndex, image_column: str = "") -> Table:
    """Find the headings below any title, or do without."""
    if not sheet.rows:
        raise HoldsNoTags("it is empty")
    start = _first_data_row(list(map(spread, sheet.rows[:TITLE_ROWS])), index)
    has_totals = any(map(TOTAL.fullmatch, sheet.rows[-1])) and not _names_image(
        sheet.rows[-1], index
    )
    end = len(sheet.rows) - (has_totals and len(sheet.rows) > start + 1)
    rows = sheet.rows[start:end]
    if start:
        headings = [heading.strip() for heading in spread(sheet.rows[start - 1])]
    else:
        headings = [
            "image",
            *(f"tags {n}" for n in range(1, max(len(spread(row)) for row in rows))),
        ]
    cells, overflow = columns_of(rows, len(headings))
    table = table_of(
        list(map(Column, headings, cells)), sheet.lines[start:end], index, image_column
    )
    table.overflow = overflow
    return table


def _first_data_row(rows: list[list[str]], index: ImageIndex) -> int:
    """The headings are the likeliest of the rows above the first that is plainly data."""

    def familiar(row: list[str]) -> int:
        keys = [key_of(cell) for cell in row]
        return sum(any(map(names.fullmatch, keys)) for names in (IMAGE, TAGS, SPLIT))

    def is_data(row: list[str]) -> bool:
        # A heading may be an image's name too, as `cat` is of `cat.jpg`.
        if familiar(row):
            return not IMAGE.fullmatch(key_of(row[0])) and index.knows(row[0])
        return _is_file_name(*row) or _names_image(row, index)

    end = next((number for number, row in enumerate(rows) if is_data(row)), len(rows))
    if not end:
        return 0 if _is_file_name(*rows[0]) or index.knows(rows[0][0]) else 1
    width = len(rows[min(end, len(rows) - 1)])

    def merit(number: int) -> tuple[bool, int, bool, int, int]:
        row = rows[number]
        filled = sum(bool(cell.strip()) for cell in row)
        return filled > 1, familiar(row), len(row) >= width, filled, -number

    return 1 + max(range(end), key=merit)


def _names_image(row: list[str], index: ImageIndex) -> bool:
    """Past the first cell, a number is more likely a count or an answer than `1.jpg`."""
    return any(index.knows(cell) for cell in row if cell is row[0] or not cell.strip().isdigit())


def _is_file_name(*cells: str) -> bool:
    return any(cell.strip().lower().endswith(IMAGE_SUFFIXES) for cell in cells)


def _find(columns: list[Column], heading: str) -> Column:
    for same in (str, str.casefold):
        if found := [column for column in columns if same(column.heading) == same(heading)]:
            return found[0]
    headings = ", ".join(column.heading for column in columns[:12])
    raise HoldsNoTags(f"it has no column “{heading}”, only {headings}")
