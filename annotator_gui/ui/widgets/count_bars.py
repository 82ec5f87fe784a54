"""Lines of a list that each show a count, as a number and as a bar behind the text."""

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.widgets.painting import elided_tag

Index = QModelIndex | QPersistentModelIndex
COUNT = Qt.ItemDataRole.UserRole
MOST = COUNT + 1  # the count that fills the line


class CountBars(QStyledItemDelegate):
    """An item without a `COUNT` is drawn as usual."""

    def __init__(self, parent: QObject, indent: int = 6) -> None:
        super().__init__(parent)
        self._indent = indent

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(60, option.fontMetrics.height() + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if (count := index.data(COUNT)) is None:
            super().paint(painter, option, index)
            return
        area = QRectF(option.rect).adjusted(self._indent, 1, -2, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(colours().accent, 0.11))
        painter.drawRoundedRect(
            area.adjusted(0, 0, area.width() * (count / index.data(MOST) - 1), 0), 4, 4
        )
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.setPen(QColor(colours().accent))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        area.adjust(7, 0, -7, 0)
        middle, number = Qt.AlignmentFlag.AlignVCenter, f"{count:,}"
        room = int(area.width()) - option.fontMetrics.horizontalAdvance(number) - 8
        painter.setPen(QColor(colours().text))
        text = elided_tag(option.fontMetrics, index.data(), room)
        painter.drawText(area, middle, text)
        painter.setPen(QColor(colours().muted))
        painter.drawText(area, middle | Qt.AlignmentFlag.AlignRight, number)
        painter.restore()
