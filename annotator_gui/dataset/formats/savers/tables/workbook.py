"""A sheet of an xlsx file. Its XML is patched, and the workbook's other parts are copied.

No cell ever moves, since formulas, charts and formats refer to cells by their places. A row or a
column that goes is emptied, and a new one comes after the last.
"""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from functools import cached_property
from html import unescape
from pathlib import Path
from typing import Any, cast
from xml.sax.saxutils import quoteattr

from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils import get_column_letter, range_boundaries

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.files import read_bytes
from annotator_gui.dataset.formats.layout import Key, Layout, Record
from annotator_gui.dataset.formats.savers.corrections import CannotHold
from annotator_gui.dataset.formats.savers.tables.records import (
    Cells,
    FileRecords,
    NewRecord,
    Unwritable,
)
from annotator_gui.dataset.formats.savers.tables.sheet_xml import (
    NAME,
    SheetXml,
    attribute,
    has_formula,
)
from annotator_gui.dataset.formats.spreadsheet import FORMULA, unguarded, workbook_values

Values = dict[int, dict[int, Any]]  # by row and column
LONGEST_CELL = 32_767
_RANGE = re.compile(rf'(<{NAME}(?:dimension|autoFilter|table)\b[^>]*?\sref=")([A-Z]+\d+:[A-Z]+\d+)')
_TABLE_COLUMN = re.compile(rf"<({NAME})tableColumn\s[^>]*>")


class WorkbookRecords(FileRecords):
    """A record is the number of a row."""

    def __init__(self, path: Path, layout: Layout, imported: Imported) -> None:
        super().__init__(layout)
        self.data = read_bytes(path)
        self._rows = [(), *workbook_values(path)[self.storage.sheet]]
        self._archive = zipfile.ZipFile(io.BytesIO(self.data))
        self._book = next(iter(self._related("", "officeDocument").values()))
        sheets = re.findall(rf"<{NAME}sheet\s(?:[^>\"]|\"[^\"]*\")*>", self._text(self._book))
        sheet = next(s for s in sheets if unescape(attribute(s, "name")) == self.storage.sheet)
        self._part = self._related(self._book, "worksheet")[attribute(sheet, r"\w+:id")]
        self._sheet = SheetXml(self._text(self._part))
        self._last = max(cast(list[int], self.storage.records))

    def stored(self, record: Record, key: Key) -> Any:
        value = self._value(cast(int, record), cast(int, key))
        return unguarded(value) if isinstance(value, str) else value

    def width(self, record: Record) -> int:
        return len(self._rows[cast(int, record)])

    def check(self, record: Record, cells: Cells | None) -> None:
        for text in map(str, (cells or {}).values()):
            if ILLEGAL_CHARACTERS_RE.search(text) or len(text) > LONGEST_CELL:
                raise Unwritable("a cell of a workbook cannot hold such text")
        if isinstance(record, NewRecord):
            if self._has_rows_below:
                raise Unwritable("they need a new row, and something stands below the table")
            return
        old = self._sheet.cells(cast(int, record))
        if any(has_formula(xml) for key, xml in old.items() if cells is None or key in cells):
            raise Unwritable("a cell that would change holds a formula")

    def content(self) -> bytes:
        headings = {cast(int, key): heading for key, heading in self.renamed.items()}
        headings |= {self._place(key): heading for key, heading, _ in self.added_columns}
        new = [cells for rows in self.added_records().values() for cells in rows]
        values = self._values(new, headings)
        parts, top = {}, self.storage.heading_line
        for name in self._related(self._part, "table").values():
            parts[name] = self._table(self._text(name), headings, len(new), values[top])
        values.pop(0, None)
        models = dict.fromkeys(range(self._last + 1, self._last + 1 + len(new)), self._last)
        xml = self._sheet.patched(values, models, cast(int, self.layout.tags[-1]))
        parts[self._part] = _RANGE.sub(lambda at: at[1] + self._grown(at[2], len(new)), xml)
        # The results that are stored with formulas may be out of date now.
        if "fullCalcOnLoad" not in (book := self._text(self._book)) and has_formula(self._sheets):
            parts[self._book] = re.sub(rf"(<{NAME}calcPr)\b", r'\1 fullCalcOnLoad="1"', book)
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.comment = self._archive.comment
            for member in self._archive.infolist():
                text = parts.get(member.filename)
                archive.writestr(member, text.encode() if text else self._archive.read(member))
        return file.getvalue()

    def _values(self, new: list[Cells], headings: dict[int, str]) -> Values:
        values: Values = defaultdict(dict)
        changes = {row: cells for row, cells in self.changes.items() if isinstance(row, int)}
        for row, cells in (changes | dict(enumerate(new, self._last + 1))).items():
            cells = dict.fromkeys(self._sheet.cells(row)) if cells is None else cells
            for key, value in cells.items():
                values[row][self._place(key)] = self._as_guarded(row, self._place(key), value)
        values[self.storage.heading_line] |= headings
        for row in range(self.storage.heading_line, len(self._rows)) if self.dropped else ():
            values[row] |= dict.fromkeys(map(self._place, self.dropped))
        if self.dropped or None in changes.values():
            self.remarks.append("Rows and columns that go from a workbook are left there, empty.")
        for row, own in values.items() if self.is_reshaped else ():
            if any(has_formula(xml) for n, xml in self._sheet.cells(row).items() if n in own):
                raise CannotHold("a column that would be renamed or emptied has a formula")
        return values

    def _table(self, xml: str, headings: dict[int, str], rows: int, top: dict[int, Any]) -> str:
        """One of Excel's tables, which must have the headings of its cells in `top`."""
        reference = found[2] if (found := _RANGE.search(xml)) else "A1"
        left, first, right, _ = range_boundaries(reference)
        if first != self.storage.heading_line:
            return xml
        columns = list(_TABLE_COLUMN.finditer(xml))
        for place, column in reversed(list(enumerate(columns, left - 1))):
            if place not in top:
                continue
            if f"[{attribute(column[0], 'name')}]" in self._sheets + xml:
                raise CannotHold("a formula names a column that would be renamed or emptied")
            top[place] = top[place] or f"Unnamed {place + 1}"  # a table has no blank heading
            name = f" name={quoteattr(top[place])}"
            new = column[0].replace(f' name="{attribute(column[0], "name")}"', name)
            xml = xml[: column.start()] + new + xml[column.end() :]
        if right == self._free and self.added_columns:
            p, last = columns[0][1], max(int(attribute(column[0], "id")) for column in columns)
            added = [headings[place] for place in sorted(headings) if place >= right]
            tags = (
                f'<{p}tableColumn id="{n}" name={quoteattr(h)}/>'
                for n, h in enumerate(added, last + 1)
            )
            xml = xml.replace(f"</{p}tableColumns>", "".join(tags) + f"</{p}tableColumns>")
            xml = re.sub(r'(tableColumns count=")\d+', rf"\g<1>{len(columns) + len(added)}", xml)
        return _RANGE.sub(lambda at: at[1] + self._grown(at[2], rows), xml)

    def _grown(self, reference: str, rows: int) -> str:
        """A range that reached the table's last row or column takes in the new ones."""
        left, top, right, bottom = range_boundaries(reference)
        if right >= self._free:
            right = max(right, self._free + len(self.added_columns))
        if bottom >= self._last >= top:
            bottom = max(bottom, self._last + rows)
        return f"{get_column_letter(left)}{top}:{get_column_letter(right)}{bottom}"

    def _place(self, key: Key) -> int:
        added = [added for added, _, _ in self.added_columns]
        return key if isinstance(key, int) else self._free + added.index(key)

    @cached_property
    def _free(self) -> int:
        """The first column to the right of all that is in the table's rows."""
        rows = self._rows[self.storage.heading_line :]
        return 1 + max(n for row in rows for n, value in enumerate(row) if value is not None)

    def _value(self, row: int, place: int) -> Any:
        cells = self._rows[row] if row < len(self._rows) else ()
        return cells[place] if place < len(cells) else None

    @cached_property
    def _has_rows_below(self) -> bool:
        return any(
            any(value is not None for value in self._rows[row])
            or any(map(has_formula, self._sheet.cells(row).values()))
            for row in range(self._last + 1, len(self._rows))
        )

    def _as_guarded(self, row: int, place: int, value: Any) -> Any:
        """Text is never run here, so it has an apostrophe only where the cell had one."""
        if not (isinstance(value, str) and FORMULA.match(value)):
            return value
        old = str(self._value(row, place))
        return "'" + value if value[0] == "'" or unguarded(old) != old else value

    @cached_property
    def _sheets(self) -> str:
        return "".join(map(self._text, self._related(self._book, "worksheet").values()))

    def _text(self, part: str) -> str:
        try:
            return self._archive.read(part).decode()
        except UnicodeError:
            raise CannotHold("the workbook is not stored in UTF-8") from None

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of a kind that a part refers to, by the ids that it has for them."""
        folder, name = posixpath.split(part)
        if (
            listing := posixpath.join(folder, "_rels", f"{name}.rels")
        ) not in self._archive.namelist():
            return {}
        return {
            attribute(tag, "Id"): posixpath.normpath(
                posixpath.join("/", folder, unescape(attribute(tag, "Target")))
            ).lstrip("/")
            for tag in re.findall(rf"<{NAME}Relationship\s[^>]*>", self._text(listing))
            if attribute(tag, "Type").endswith(f"/{kind}")
        }
