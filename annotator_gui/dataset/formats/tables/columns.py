"""A column of text cells, and what they hold: answers, numbers, splits."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import TypeVar

import numpy as np

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.formats.layout import Key
from annotator_gui.dataset.formats.search import HoldsNoTags
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.tables import headings
from annotator_gui.dataset.formats.tables.wide_rows import Marks
from annotator_gui.dataset.formats.tag_lists import MISSING_VALUES
from annotator_gui.dataset.labels import NO, UNKNOWN, YES

SAMPLE = 200  # cells
MOST_SPELLINGS = 100  # of yes and no
MOST_WORDS_FOR_NONE = 3
_DIGIT = re.compile(r"\d")

# What the column `labelled` may say.
FULL, PARTIAL, NONE = "full", "partial", "none"
UNSAID = frozenset({"", "?", "NA", "None", *MISSING_VALUES})
YES_WORDS = frozenset({"true", "yes", "y", "t", "x", "✓", "✔", "wahr", "vrai"})
NO_WORDS = frozenset({"false", "no", "n", "f", "falsch", "faux"})
MINUS_ONE = -2  # "no" in a table of 1 and -1, and "unsure" in one that has 0 too
IGNORED = (-100, -9, -99, -999, -9999)  # PyTorch's code for "unknown", and statisticians'
_NUMBERS: dict[float | None, int] = {
    1: YES,
    0: NO,
    -1: MINUS_ONE,
    **dict.fromkeys(IGNORED, UNKNOWN),
}

T = TypeVar("T")


@lru_cache(maxsize=4096)
def answer_in(cell: str) -> int | None:
    """`YES`, `NO`, `UNKNOWN` or `MINUS_ONE`, or None for a cell that is no answer."""
    if (text := cell.strip()) in UNSAID:
        return UNKNOWN
    if (word := text.lower()) in YES_WORDS or word in NO_WORDS:
        return YES if word in YES_WORDS else NO
    return _NUMBERS.get(number_in(text))


def as_number(value: object) -> float:
    """A cell's number, or a JSON value's. NaN for a blank; raises ValueError for anything else."""
    if isinstance(value, str):
        text = value.strip().casefold().replace(",", ".").replace("−", "-")
        if text.endswith("%"):
            return float(text[:-1]) / 100
        return float({"": "nan", "true": "1", "false": "0"}.get(text, text))
    if value is None:
        return math.nan
    if isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e30):
        return float(value)
    raise ValueError(value)


def number_in(cell: str) -> float | None:
    """None unless it is a finite number."""
    try:
        number = as_number(cell)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def words_for_none(uses: Counter[str]) -> set[str]:
    """Cells such as `k.A.` or `-`, where they are a few among many that have digits."""
    wordy = (cell for cell in uses if cell.strip() and not _DIGIT.search(cell))
    words = set(islice(wordy, MOST_WORDS_FOR_NONE + 1))
    filled = uses.total() - uses[""]
    are_few = len(words) <= MOST_WORDS_FOR_NONE and 10 * sum(uses[w] for w in words) <= filled
    return words if are_few else set()


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether it begins 0, 1, 2 or 1, 2, 3."""
    start = [cell.strip() for cell in cells[:50]]
    return any(start == [str(first + n) for n in range(len(start))] for first in (0, 1))


def sampled(cells: Sequence[T]) -> Sequence[T]:
    """A few from all over, which are of the same rows in every column."""
    return cells[:: len(cells) // SAMPLE + 1]


@dataclass(eq=False)
class Column:
    heading: str
    cells: Sequence[str]
    class_names: Sequence[str] = ()  # what its numbers stand for, from 0; "" for a gap
    boxes: Sequence[Sequence[Box]] = ()  # for each row, where the objects that it names are
    key: Key = ()  # where it is in its file

    def is_named(self, *patterns: re.Pattern[str]) -> bool:
        return headings.is_named(self.heading, *patterns)

    @cached_property
    def sample(self) -> Sequence[str]:
        return sampled(self.cells)

    @cached_property
    def values(self) -> Counter[str]:
        """How often each cell occurs, blank ones aside."""
        counts = self.cells.counts() if isinstance(self.cells, Marks) else Counter(self.cells)
        for cell in [cell for cell in counts if cell.strip() in UNSAID]:
            del counts[cell]
        return counts

    def mapped(self, meaning: Callable[[str], int]) -> np.ndarray:
        """(rows,) int8"""
        if isinstance(self.cells, Marks):
            return self.cells.mapped(meaning)
        meanings = {cell: meaning(cell) for cell in set(self.cells)}
        return np.fromiter(map(meanings.__getitem__, self.cells), np.int8)

    @cached_property
    def holds_answers(self) -> bool:
        """Ones and zeros, but for a slip or two. Other numbers make it a count or a score."""
        total = self.values.total()
        if self.class_names or len(self.values) > total / 2 + MOST_SPELLINGS:
            return False
        odd = {cell: n for cell, n in self.values.items() if answer_in(cell) is None}
        numbers = sum(n for cell, n in odd.items() if number_in(cell) is not None)
        # The F of a column of M and F is no "false".
        words = 0 if self.says_yes else sum(n for cell, n in odd.items() if cell.isalpha())
        return sum(odd.values()) <= total / 2 and numbers + words <= total / 20

    @cached_property
    def says_yes(self) -> bool:
        return YES in map(answer_in, self.values)

    @cached_property
    def holds_numbers(self) -> bool:
        blanks = words_for_none(self.values)
        numbers = (number_in(cell) is not None for cell in self.values if cell not in blanks)
        return not self.class_names and all(numbers)

    @cached_property
    def holds_fractions(self) -> bool:
        return self.holds_numbers and any(0 < (number_in(cell) or 0) < 1 for cell in self.values)

    @cached_property
    def holds_splits(self) -> bool:
        named = sum(n for cell, n in self.values.items() if split_named(cell))
        # Words that are not known under `split` are to be reported, not passed over.
        is_meant = headings.key_of(self.heading) == "split" and not self.holds_answers
        return named > self.values.total() / 2 or not self.values or is_meant

    @cached_property
    def is_constant(self) -> bool:
        return len(self.values) == 1 and self.values.total() == len(self.cells) > 2


def column_called(columns: Sequence[Column], heading: str) -> Column:
    """The one that the user asked for. Raises `HoldsNoTags`."""
    for same in (str, str.casefold):
        if found := [column for column in columns if same(column.heading) == same(heading)]:
            return found[0]
    some = ", ".join([column.heading for column in columns if column.heading][:12])
    raise HoldsNoTags(f"it has no column “{heading}”, only {some}")
