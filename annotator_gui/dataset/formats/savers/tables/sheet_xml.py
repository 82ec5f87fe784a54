"""A worksheet's XML, in which single cells are replaced and every other character stays."""

import re
from typing import Any
from xml.sax.saxutils import escape

from openpyxl.utils import column_index_from_string, get_column_letter

from annotator_gui.dataset.formats.savers.tables.series import spliced

NAME = r"(?:\w+:)?"  # before an element's name, where a program gives the namespace a prefix
_ROW = re.compile(rf"<({NAME})row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(rf"<({NAME})c\b([^>]*?)(?:/>|>(.*?)</\1c>)", re.DOTALL)
_FORMULA = re.compile(rf"<{NAME}f[\s/>]")


def attribute(tag: str, name: str) -> str:
    return found[2] if (found := re.search(rf"""\s{name}=(["'])(.*?)\1""", tag)) else ""


def has_formula(xml: str) -> bool:
    return bool(_FORMULA.search(xml))


class SheetXml:
    """Rows count from 1, as a sheet's do, and columns from 0."""

    def __init__(self, xml: str) -> None:
        self._xml, number = xml, 0
        self._rows: dict[int, re.Match[str]] = {}
        for row in _ROW.finditer(xml):
            number = int(attribute(row[2], "r") or number + 1)
            self._rows[number] = row
            self._prefix = row[1]

    def cells(self, row: int) -> dict[int, str]:
        """The XML of each, by column."""
        cells, column = {}, -1
        for cell in _CELL.finditer((self._rows[row][3] or "") if row in self._rows else ""):
            letters = attribute(cell[2], "r").rstrip("0123456789")
            column = column_index_from_string(letters) - 1 if letters else column + 1
            cells[column] = cell[0]
        return cells

    def patched(self, values: dict[int, dict[int, Any]], models: dict[int, int], like: int) -> str:
        """With values by row and column. A new cell takes its look from a neighbour.

        That is in the row that `models` has for a new row, or else in the column `like`.
        """
        splices, end = [], 0
        for number in sorted(self._rows.keys() | values.keys()):
            old = self._rows.get(number)
            start, end = old.span() if old else (end, end)
            if number not in values:
                continue
            cells = self.cells(number)
            model = self.cells(models[number]) if number in models else {}
            for column, value in values[number].items():
                if column in cells or value not in (None, ""):
                    neighbour = cells.get(column) or model.get(column) or cells.get(like, "")
                    style = attribute(neighbour.partition(">")[0], "s")
                    cells[column] = self._cell(number, column, value, style)
            # `spans` is only a hint of the columns in use, and would now be a wrong one.
            attributes = re.sub(r'\sspans="[^"]*"', "", old[2]) if old else f' r="{number}"'
            inner = "".join(cells[column] for column in sorted(cells))
            splices.append(
                (start, end, f"<{self._prefix}row{attributes}>{inner}</{self._prefix}row>")
            )
        return spliced(self._xml, splices)

    def _cell(self, row: int, column: int, value: Any, style: str) -> str:
        p = self._prefix
        start = f'<{p}c r="{get_column_letter(column + 1)}{row}"' + (
            f' s="{style}"' if style else ""
        )
        if value in (None, ""):
            return f"{start}/>"
        if isinstance(value, bool):
            return f'{start} t="b"><{p}v>{int(value)}</{p}v></{p}c>'
        if isinstance(value, int | float):
            return f"{start}><{p}v>{value}</{p}v></{p}c>"
        text = f'<{p}t xml:space="preserve">{escape(str(value))}</{p}t>'
        return f'{start} t="inlineStr"><{p}is>{text}</{p}is></{p}c>'
