"""A sparse matrix of small integers that is cheap to copy, to edit and to read by row or column.

Rows are kept in pages. A page is one sorted array that is never written to, so copies of a matrix
share all their pages, and an edit replaces only those that it touches.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

# A cell is one number: from the top, its row within the page, its column, and its value.
PAGE_BITS, COLUMN_BITS, VALUE_BITS = 10, 21, 32
PAGE_ROWS, MOST_COLUMNS = 1 << PAGE_BITS, 1 << COLUMN_BITS
ROW_SHIFT = COLUMN_BITS + VALUE_BITS
NO_CELLS = np.zeros(0, np.int64)


class Entries(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    def where(self, mask: np.ndarray) -> "Entries":
        if mask.all():
            return self
        return Entries(self.rows[mask], self.columns[mask], self.values[mask])


@dataclass
class Cells:
    pages: list[np.ndarray]

    @classmethod
    def empty(cls, rows: int) -> Self:
        return cls([NO_CELLS] * -(-rows // PAGE_ROWS))

    def copy(self) -> "Cells":
        return Cells(list(self.pages))

    def of_rows(self, rows: np.ndarray) -> Entries:
        """The cells of some rows, in no set order. Their `rows` are positions among those."""
        if len(rows) > 1 and (np.diff(rows) == 1).all():
            return self._of_run(rows[0], rows[-1] + 1)
        found, positions = [NO_CELLS], [NO_CELLS]
        for number, places in _by_page(rows):
            page, first = self.pages[number], rows[places] % PAGE_ROWS << ROW_SHIFT
            starts = page.searchsorted(first)
            counts = page.searchsorted(first | (1 << ROW_SHIFT) - 1, "right") - starts
            steps = np.repeat(starts + counts - counts.cumsum(), counts)
            found.append(page[steps + np.arange(len(steps))])
            positions.append(places.repeat(counts))
        return _unpacked(np.concatenate(positions), np.concatenate(found))

    def of_columns(self, wanted: np.ndarray) -> Entries:
        """The cells, in order, of the columns in a mask that covers them all."""
        return self._joined([page[wanted[_columns(page)]] for page in self.pages])

    def all(self) -> Entries:
        """Every cell, by row and then by column."""
        return self._joined(self.pages)

    def at(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The value of each pair, or -1 where it has no cell."""
        values, keys = np.full(len(rows), -1, np.int64), _packed(rows, columns, 0)
        for number, places in _by_page(rows):
            if len(page := self.pages[number]):
                nearest = page[page.searchsorted(keys[places]).clip(max=len(page) - 1)]
                found = nearest >> VALUE_BITS == keys[places] >> VALUE_BITS
                values[places[found]] = _values(nearest[found])
        return values

    def update(self, entries: Entries) -> None:
        """Set the value of each pair, or with -1 remove its cell. Of repeats, the last counts."""
        cells = _packed(entries.rows, entries.columns, np.maximum(entries.values, 0))
        for number, places in _by_page(entries.rows):
            keys, last = np.unique(cells[places[::-1]] >> VALUE_BITS, return_index=True)
            places, page = places[::-1][last], self.pages[number]
            at = page.searchsorted(keys << VALUE_BITS)
            at, keys = at[at < len(page)], keys[at < len(page)]
            kept = np.delete(page, at[page[at] >> VALUE_BITS == keys])
            new = cells[places[entries.values[places] >= 0]]
            self.pages[number] = np.insert(kept, kept.searchsorted(new), new)

    def take(self, rows: np.ndarray) -> "Cells":
        """A matrix of some rows."""
        taken, entries = Cells.empty(len(rows)), self.of_rows(rows)
        for number, places in _by_page(entries.rows):
            taken.pages[number] = np.sort(_packed(*(part[places] for part in entries)), stable=True)
        return taken

    def put(self, rows: np.ndarray, part: "Cells") -> None:
        """The reverse of `take`. Of repeated rows, the last counts."""
        for number, places in _by_page(rows):
            source = np.full(PAGE_ROWS, -1)
            source[rows[places] % PAGE_ROWS] = places
            page, replaced = self.pages[number], np.flatnonzero(source >= 0)
            positions, columns, values = part.of_rows(source[replaced])
            kept, new = page[source[page >> ROW_SHIFT] < 0], (replaced[positions], columns, values)
            self.pages[number] = np.sort(np.concatenate([kept, _packed(*new)]), stable=True)

    def _of_run(self, start: int, stop: int) -> Entries:
        pages = self.pages[start >> PAGE_BITS : (stop - 1 >> PAGE_BITS) + 1]
        end = ((stop - 1) % PAGE_ROWS << ROW_SHIFT) | (1 << ROW_SHIFT) - 1
        pages[-1] = pages[-1][: pages[-1].searchsorted(end, "right")]
        pages[0] = pages[0][pages[0].searchsorted(start % PAGE_ROWS << ROW_SHIFT) :]
        return self._joined(pages, -(start % PAGE_ROWS))

    def _joined(self, pages: list[np.ndarray], first_row: int = 0) -> Entries:
        cells = np.concatenate([NO_CELLS, *pages])
        first_rows = np.repeat(first_row + np.arange(len(pages)) * PAGE_ROWS, list(map(len, pages)))
        return _unpacked(first_rows + (cells >> ROW_SHIFT), cells)


def _by_page(rows: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each page that any of the rows is on, and the positions of those, in rising order."""
    pages = rows >> PAGE_BITS
    if len(rows) and pages.min() == pages.max():  # as for an edit, or the images in sight
        yield pages[0], np.arange(len(rows))
        return
    order = np.argsort(pages, kind="stable")
    for places in np.split(order, np.flatnonzero(np.diff(pages[order])) + 1) if len(rows) else ():
        yield pages[places[0]], places


def _packed(rows: np.ndarray, columns: np.ndarray, values: np.ndarray | int) -> np.ndarray:
    return (rows & PAGE_ROWS - 1) << ROW_SHIFT | columns << VALUE_BITS | values


def _unpacked(rows: np.ndarray, cells: np.ndarray) -> Entries:
    return Entries(rows, _columns(cells), _values(cells))


def _columns(cells: np.ndarray) -> np.ndarray:
    return cells >> VALUE_BITS & MOST_COLUMNS - 1


def _values(cells: np.ndarray) -> np.ndarray:
    return cells & (1 << VALUE_BITS) - 1
