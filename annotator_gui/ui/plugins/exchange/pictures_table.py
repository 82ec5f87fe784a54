"""A table with a small picture at the start of each row."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    Qt,
)
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from annotator_gui.ui.state.thumbnails import Thumbnails
from annotator_gui.ui.widgets.basics import tooltip
from annotator_gui.ui.widgets.painting import draw_picture

CELL = QSize(84, 62)
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()


class PictureRows(QAbstractTableModel):
    """Each row is an image's name and more text. With `ticks`, its last cell can be ticked."""

    def __init__(self, view: QTreeView, headings: Sequence[str]) -> None:
        super().__init__(view)
        self._headings = ["", *headings]
        self.rows: Sequence[Sequence[str]] = []
        self.ticks: list[bool] | None = None

    def fill(self, rows: Sequence[Sequence[str]], ticks: list[bool] | None = None) -> None:
        self.beginResetModel()
        self.rows, self.ticks = rows, ticks
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        return self._headings[section] if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        text = self.rows[index.row()][index.column() - 1] if index.column() else ""
        if role == Role.CheckStateRole and self.ticks and index.column() == self.columnCount() - 1:
            return Qt.CheckState.Checked if self.ticks[index.row()] else Qt.CheckState.Unchecked
        if role == Role.ToolTipRole:
            return tooltip(text)
        return text if role == Role.DisplayRole else None

    def setData(self, index: Index, value: Any, role: int = Role.CheckStateRole) -> bool:
        if self.ticks:
            self.ticks[index.row()] = not self.ticks[index.row()]
            self.dataChanged.emit(index, index)
        return bool(self.ticks)


class _Picture(QStyledItemDelegate):
    def __init__(self, table: "PicturesTable", root: Path, thumbnails: Thumbnails) -> None:
        super().__init__(table)
        self._rows, self._root, self._thumbnails = table.rows, root, thumbnails

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return CELL

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        pixmap = self._thumbnails.of_file(self._root / self._rows.rows[index.row()][0])
        painter.save()
        draw_picture(painter, QRectF(option.rect).adjusted(6, 4, -6, -4), pixmap, crop=True)
        painter.restore()


class PicturesTable(QTreeView):
    def __init__(
        self, name: str, headings: Sequence[str], root: Path, thumbnails: Thumbnails
    ) -> None:
        super().__init__(rootIsDecorated=False, uniformRowHeights=True, wordWrap=True)
        self.setAccessibleName(name)
        self.rows = PictureRows(self, headings)
        self.setModel(self.rows)
        self.setItemDelegateForColumn(0, _Picture(self, root, thumbnails))
        self.setColumnWidth(0, CELL.width())
        self.setColumnWidth(1, 190)
        thumbnails.arrived.connect(self._repaint)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space ticks the row, whichever of its cells has the focus."""
        if event.key() == Qt.Key.Key_Space and (current := self.currentIndex()).isValid():
            self.rows.setData(current.siblingAtColumn(self.rows.columnCount() - 1), None)
        else:
            super().keyPressEvent(event)

    def _repaint(self) -> None:
        self.viewport().update()
