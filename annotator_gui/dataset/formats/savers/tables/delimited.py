"""CSV, TSV and columns between spaces, of which only the changed cells are spelt anew."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any, cast

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.layout import Key, Layout, Record
from annotator_gui.dataset.formats.savers.tables.records import Cells, FileRecords, NewTagFirst
from annotator_gui.dataset.formats.savers.tables.series import spliced
from annotator_gui.dataset.formats.savers.tables.text_file import TextFile
from annotator_gui.dataset.formats.spreadsheet import FORMULA, unguarded
from annotator_gui.dataset.formats.tables.columns import sampled

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_LINE_END = re.compile(r"\r\n?|\n")
_REST_OF_LINE = re.compile(r"[^\r\n]*+")
_QUOTED = r'"(?:[^"]++|"")*+"'
_SPACED_CELL = re.compile(rf"[ \t]*+(?:{_QUOTED}|[^ \t\r\n]++)")
GUARDED = "A new tag that a spreadsheet would run as a formula has an apostrophe before it."


class DelimitedRecords(FileRecords):
    """A record is the number of its first line. A raw cell has its quotes and leading spaces."""

    def __init__(self, path: Path, layout: Layout, imported: Imported) -> None:
        super().__init__(layout)
        self._file = TextFile(path, imported)
        self.data, self._text = self._file.data, self._file.text
        self._delimiter = self.storage.delimiter
        self._is_spaced = self._delimiter == " "
        self._padding = " \t" if self._is_spaced else " "
        mark = re.escape(self._delimiter)
        self._cell = re.compile(rf" *+{_QUOTED}(?=[{mark}\r\n]|\Z)|[^{mark}\r\n]*+")
        self._special = re.compile(rf"^[ \"]|[{mark}\r\n]")
        self._starts = [0, 0, *accumulate(map(len, _LINE.findall(self._text)))]  # by line, from 1
        self._raw = lru_cache(1024)(lambda line: self._row_at(self._starts[line])[0])
        self._habits: dict[tuple[Key, bool], tuple[str, bool]] = {}

    def stored(self, record: Record, key: Key) -> str:
        cells, place = self._raw(record), cast(int, key)
        return unguarded(self._value(cells[place])) if place < len(cells) else ""

    def width(self, record: Record) -> int:
        return len(self._raw(record))

    def content(self) -> bytes:
        line_end = found[0] if (found := _LINE_END.search(self._text)) else "\n"
        edited = {self._starts[r]: c for r, c in self.changes.items() if isinstance(r, int)}
        added = {self._starts[cast(int, r)]: rows for r, rows in self.added_records().items()}
        is_reshaped = self.is_reshaped
        splices = []
        for start in {*edited, *added, *(self._every_start() if is_reshaped else ())}:
            raw, end = self._row_at(start)
            rows = [self._line([], cells) for cells in added.get(start, ())]
            if is_reshaped and self.storage.heading_line and raw == self._old_headings:
                rows.insert(0, self._headings())
            elif (cells := edited.get(start, {})) is not None:
                rows.insert(0, self._line(raw, cells))
            ending = _LINE_END.match(self._text, end)
            if ending and not rows:
                end = ending.end()
            splices.append((start, end, (ending[0] if ending else line_end).join(rows)))
        text = spliced(self._text, splices)
        if not self._text.endswith(("\r", "\n")):  # its last row may have gone
            text = text.rstrip("\r\n")
        return self._file.encoded(text, self.remarks)

    def _row_at(self, start: int) -> tuple[list[str], int]:
        """Its raw cells, and where the last of them ends."""
        cells: list[str] = []
        if self._is_spaced:
            while cell := _SPACED_CELL.match(self._text, start):
                cells.append(cell[0])
                start = cell.end()
            return cells, start
        line = cast(re.Match[str], _REST_OF_LINE.match(self._text, start))
        if '"' not in line[0]:
            return line[0].split(self._delimiter), line.end()
        while True:
            cell = cast(re.Match[str], self._cell.match(self._text, start))
            cells.append(cell[0])
            if not self._text.startswith(self._delimiter, cell.end()):
                return cells, cell.end()
            start = cell.end() + 1

    def _every_start(self) -> Iterator[int]:
        """Of the headings and the rows below them, totals included."""
        done = 0
        for start in self._starts[self.storage.heading_line or 1 : -1]:
            if start >= done:
                raw, done = self._row_at(start)
                if raw[1:]:
                    yield start

    def _value(self, raw: str) -> str:
        body = raw.lstrip(self._padding)
        return body[1:-1].replace('""', '"') if body[:1] == '"' else body

    @cached_property
    def _old_headings(self) -> list[str]:
        return self._raw(self.storage.heading_line)

    def _headings(self) -> str:
        missing = self.storage.missing_headings
        raw = [""] * missing + self._old_headings
        for key, heading in self.renamed.items():
            place = cast(int, key)
            raw[place] = self._spelt(NewTagFirst(heading), raw[place], self._habit_of(raw[place]))
        new: dict[Key, str] = {
            key: self._spelt(NewTagFirst(heading), "", self._habit_of(raw[cast(int, after)]))
            for key, heading, after in self.added_columns
        }
        return self._joined(self._reshaped(raw, new)[missing:])

    def _line(self, old: list[str], cells: Cells) -> str:
        places = [key + 1 for key in cells if isinstance(key, int) and cells[key] not in (None, "")]
        width = max(
            [len(old), *places, *(cast(int, after) + 1 for _, _, after in self.added_columns)]
        )
        width = width if old or self._is_ragged else max(width, len(self.layout.headings))
        raw = old + [self._spelt(None, "", self._habit(n, True)) for n in range(len(old), width)]
        for key, value in cells.items():
            if isinstance(key, int) and key < width:
                was = old[key] if key < len(old) else ""
                raw[key] = self._spelt(value, was, self._habit(key, not value))
                if self._is_spaced and self._is_lined_up(key):
                    raw[key] = raw[key].lstrip().rjust(len(self._sample[0][key]))
        while (
            self._is_ragged
            and cells.get(len(raw) - 1, "kept") in (None, "")
            and not self.added_columns
        ):
            raw.pop()
        new: dict[Key, str] = {
            key: self._spelt(cells.get(key), "", self._habit(after, not cells.get(key)))
            for key, _, after in self.added_columns
        }
        return self._joined(self._reshaped(raw, new))

    def _reshaped(self, raw: list[str], new: dict[Key, str]) -> list[str]:
        if not (self.dropped or new):
            return raw
        groups = [[] if place in self.dropped else [cell] for place, cell in enumerate(raw)]
        for key, _, after in self.added_columns:
            groups[cast(int, after)].append(new[key])
        return [cell for group in groups for cell in group]

    def _joined(self, raw: list[str]) -> str:
        if not self._is_spaced:
            return self._delimiter.join(raw)
        return "".join([*raw[:1], *(c if c[0].isspace() else " " + c for c in raw[1:])])

    def _spelt(self, value: Any, old: str, habit: tuple[str, bool]) -> str:
        """The raw cell. `habit` is the column's leading spaces, and whether it always quotes."""
        text, was = "" if value is None else str(value), self._value(old)
        if old and text == unguarded(was):
            return old
        if FORMULA.match(text):
            if isinstance(value, NewTagFirst) and GUARDED not in self.remarks:
                self.remarks.append(GUARDED)
            if isinstance(value, NewTagFirst) or text[0] == "'" or unguarded(was) != was:
                text = "'" + text
        padding, is_quoted = self._habit_of(old) if was else habit
        if self._needs_quotes(was) or not text:
            is_quoted = habit[1]
        # A JSON list in a TSV is often written bare.
        is_bare = '"' in was and old.endswith(was) and not self._special.search(text)
        if (
            is_quoted
            or (self._needs_quotes(text) and not is_bare)
            or (self._is_spaced and not text)
        ):
            text = '"' + text.replace('"', '""') + '"'
        return padding + text

    def _needs_quotes(self, text: str) -> bool:
        return '"' in text or bool(self._special.search(text))

    def _habit_of(self, raw: str) -> tuple[str, bool]:
        body = raw.lstrip(self._padding)
        is_needless = body[:1] == '"' and not self._needs_quotes(self._value(raw))
        return raw.removesuffix(body), is_needless

    def _habit(self, key: Key, is_blank: bool) -> tuple[str, bool]:
        """That of the column's blank cells, or of those that need no quotes."""
        if (key, is_blank) not in self._habits:
            place = min(cast(int, key), len(self.layout.headings) - 1)
            cells = [row[place] for row in self._sample if place < len(row)]
            values = list(map(self._value, cells))
            telling = [
                raw
                for raw, value in zip(cells, values, strict=True)
                if (not value) == is_blank and not self._needs_quotes(value)
            ]
            if telling:
                habit = Counter(map(self._habit_of, telling)).most_common(1)[0][0]
            else:
                quotes_all = all(raw.endswith('"') for raw in self._sample[0])
                habit = self._habit_of(cells[0] if cells else "")[0], quotes_all
            self._habits[key, is_blank] = habit
        return self._habits[key, is_blank]

    def _is_lined_up(self, place: int) -> bool:
        """Whether the column's cells are padded to one width, as `-1` and ` 1` are."""
        cells = {row[place] if place < len(row) else "" for row in self._sample}
        return len(set(map(len, cells))) == 1 and any(cell[:2] == "  " for cell in cells)

    @cached_property
    def _sample(self) -> list[list[str]]:
        return list(map(self._raw, sampled(self.storage.records)))

    @cached_property
    def _is_ragged(self) -> bool:
        """Whether a row ends with its last tag, and has no blank cells after it."""
        return self._is_spaced or (self.layout.runs_on and len(set(map(len, self._sample))) > 1)
