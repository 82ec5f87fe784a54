"""Tables with a column for each of hundreds of tags, whose cells are too many to make one by one.

Before a line is parsed, the run of 0s and 1s between its first and last few cells is squeezed
into one cell, with a character for each. NUL, which no decoded text holds, marks such a cell and
stands for a blank within it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from annotator_gui.dataset.blocks import row_blocks

EDGE = 8  # cells at either end that stay as they are: names, splits and the like
SHORTEST_RUN = 50
NUL = "\0"
SPELLINGS = {"0.0": "0", "1.0": "1", "False": "0", "True": "1", "FALSE": "0", "TRUE": "1"}
_WORDS = np.array(["", *map(chr, range(1, 128))], object)


def are_wide(lines: list[str], delimiter: str) -> bool:
    """Whether a table that begins with these is worth squeezing."""
    return delimiter != " " and any(line.count(delimiter) > SHORTEST_RUN for line in lines)


def squeezed(line: str, delimiter: str) -> str:
    if len(line) < 2 * EDGE + SHORTEST_RUN:
        return line
    *head, rest = line.split(delimiter, EDGE)
    middle, *tail = rest.rsplit(delimiter, EDGE)
    if len(middle) < SHORTEST_RUN or not middle.isascii() or "".join(head).count('"') % 2:
        return line
    run = f"{delimiter}{middle}{delimiter}"
    if not (marks := _marks(run, delimiter)):
        for spelt, mark in SPELLINGS.items():
            run = run.replace(spelt + delimiter, mark + delimiter)
        for _ in range(2):  # neighbouring blanks share a delimiter
            run = run.replace(2 * delimiter, delimiter + NUL + delimiter)
        marks = _marks(run, delimiter)
    return delimiter.join([*head, NUL + marks, *tail]) if marks else line


def _marks(run: str, delimiter: str) -> str:
    """Each cell's one character, or nothing if any cell is not 0, 1 or blank."""
    marks = run[1::2]
    is_even = run[::2] == delimiter * (len(marks) + 1)
    return marks if is_even and not marks.encode().translate(None, b"01\0") else ""


def spread(row: list[str]) -> list[str]:
    """The row as it was written."""
    if NUL not in "".join(row):
        return row
    return [
        word
        for cell in row
        for word in ([mark.strip(NUL) for mark in cell[1:]] if cell[:1] == NUL else [cell])
    ]


class Marks(Sequence[str]):
    """One column's cells, as a byte for each, but for a few `others` by row."""

    def __init__(self, codes: np.ndarray, others: dict[int, str]) -> None:
        self._codes, self._others = codes, others

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            words = _WORDS[self._codes[index]].tolist()
            return list(map(self._others.get, range(len(self))[index], words))
        return self._others.get(index) or _WORDS[self._codes[index]]

    def __iter__(self) -> Iterator[str]:
        return iter(self[:])

    def counts(self) -> Counter[str]:
        counts = Counter({word: int((self._codes == ord(word)).sum()) for word in "01"})
        counts[""] = len(self) - counts.total() - len(self._others)
        return +counts + Counter(self._others.values())

    def mapped(self, meaning: Callable[[str], int]) -> np.ndarray:
        table = bytes(meaning(word) % 256 for word in ("", "0", "1"))
        meanings = self._codes.tobytes().translate(bytes.maketrans(b"\x0001", table))
        mapped = np.frombuffer(meanings, np.int8).copy()
        mapped[list(self._others)] = list(map(meaning, self._others.values()))
        return mapped


def columns_of(
    rows: list[list[str]], width: int, is_squeezed: bool
) -> tuple[list[Sequence[str]], dict[int, list[str]]]:
    """Each column's cells and, by row, the cells past the last column."""
    if not is_squeezed and set(map(len, rows)) == {width}:
        return [list(map(itemgetter(place), rows)) for place in range(width)], {}
    inner = width - 2 * EDGE

    def fits(row: list[str]) -> bool:
        return len(row) == 2 * EDGE + 1 and row[EDGE][:1] == NUL and len(row[EDGE]) == inner + 1

    is_wide = 2 * sum(map(fits, rows)) > len(rows)
    even, overflow = [], {}
    others: dict[int, dict[int, str]] = defaultdict(dict)
    for number, row in enumerate(rows):
        if not (is_wide and fits(row)):
            row = spread(row)
            if len(row) != width:
                if "".join(row[width:]).strip():
                    overflow[number] = row[width:]
                row = (row + [""] * width)[:width]
            if is_wide:
                cells = row[EDGE:-EDGE]
                for column, cell in enumerate(cells):
                    if cell not in ("", "0", "1"):
                        others[column][number] = cell
                marks = "".join(cell if cell in ("0", "1") else NUL for cell in cells)
                row = [*row[:EDGE], NUL + marks, *row[-EDGE:]]
        even.append(row)
    columns: list[Sequence[str]] = list(zip(*even, strict=True)) or [()] * width
    if is_wide:
        codes = np.empty((inner, len(rows)), np.uint8)
        for block in row_blocks(len(rows), inner):
            text = "".join(columns[EDGE][block]).encode()
            codes[:, block] = np.frombuffer(text, np.uint8).reshape(-1, inner + 1)[:, 1:].T
        columns[EDGE : EDGE + 1] = [Marks(each, others[n]) for n, each in enumerate(codes)]
    return columns, overflow
