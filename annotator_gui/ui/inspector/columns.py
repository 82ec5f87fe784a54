"""A column of tags, each with its mark, its key and its score."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.predictions import TOP
from annotator_gui.ui.inspector.comparison import TagLine
from annotator_gui.ui.theme import colours, font, tint
from annotator_gui.ui.widgets.basics import tooltip
from annotator_gui.ui.widgets.painting import SYMBOLS, elided_tag, verdict_colour

KEY_WIDTH = 22
MIDDLE = Qt.AlignmentFlag.AlignVCenter


class TagColumn(QWidget):
    toggled = Signal(object)  # Line: its key or its cross was clicked
    chosen = Signal(object)  # Line: its name was clicked
    pointed = Signal(str)  # the tag that the mouse is on, or ""

    def __init__(self, name: str, least_lines: int = 1, removable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.lines: list[TagLine] = []
        self.least_lines = least_lines
        self._removable = removable
        self._when_empty = ""
        self._hovered: TagLine | None = None
        self._mouse: QPointF | None = None

    def show_lines(self, lines: list[TagLine], when_empty: str = "") -> None:
        self.lines, self._when_empty, self._hovered = lines, when_empty, None
        spoken = (_spoken(line) for line in lines)
        self.setAccessibleDescription(", ".join(spoken) or when_empty)
        if self._mouse is not None:  # another tag may now be under it
            self._hover(self._mouse)
        self.updateGeometry()
        self.update()

    @property
    def line_height(self) -> int:
        return self.fontMetrics().height() + 9

    def line_area(self, index: int) -> QRectF:
        return QRectF(0, index * self.line_height, self.width(), self.line_height - 3)

    def button_area(self, index: int) -> QRectF:
        """The number key at a suggestion's left, or the cross at a tag's right."""
        area = self.line_area(index)
        left = area.right() - KEY_WIDTH if self._removable else 0
        return QRectF(left, area.top(), KEY_WIDTH, area.height())

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self.line_height * max(self.least_lines, len(self.lines)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self.lines:
                painter.setFont(font(0.92))
                painter.setPen(QColor(colours().muted))
                area = QRectF(self.rect()).adjusted(0, 3, -4, 0)
                painter.drawText(area, Qt.TextFlag.TextWordWrap, self._when_empty)
            for index, line in enumerate(self.lines):
                self._draw_line(painter, index, line)
            if len(self.lines) > TOP and self.lines[TOP].key:  # where the top 5 ends
                painter.fillRect(
                    QRectF(0, TOP * self.line_height - 2, self.width(), 1), QColor(colours().line)
                )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self._index_at(event.position())
        if index is not None and event.button() == Qt.MouseButton.LeftButton:
            on_button = self.button_area(index).contains(event.position())
            (self.toggled if on_button else self.chosen).emit(self.lines[index])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Or its second click would remove the tag that has moved up into the gap."""

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        index = self._index_at(QPointF(event.pos()))
        line = None if index is None else self.lines[index]
        text = (
            f"{line.tag} {line.remark * self._removable}".strip() + f" — {line.tip}" if line else ""
        )
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def _hover(self, mouse: QPointF | None) -> None:
        self._mouse, index = mouse, None if mouse is None else self._index_at(mouse)
        self._hovered = None if index is None else self.lines[index]
        self.pointed.emit(self._hovered.tag if self._hovered else "")
        self.update()

    def _index_at(self, point: QPointF) -> int | None:
        index = int(point.y() // self.line_height)
        return index if 0 <= index < len(self.lines) else None

    def _draw_line(self, painter: QPainter, index: int, line: TagLine) -> None:
        area, palette = self.line_area(index), colours()
        colour = verdict_colour(line.verdict) if line.verdict and not line.faint else palette.muted
        if line.key:
            self._draw_key(painter, self.button_area(index), line)
            area.adjust(KEY_WIDTH + 2, 0, 0, 0)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(colour, 0.16))
        painter.drawRoundedRect(area.adjusted(0, 0, area.width() * (line.bar - 1), 0), 4, 4)
        if line.pointed_at:
            painter.setBrush(QColor(palette.raised if self._removable else palette.accent_soft))
            painter.drawRoundedRect(area, 4, 4)
        if self._removable and line.verdict in (Verdict.SUGGESTED, Verdict.UNCONFIRMED):
            painter.setPen(QPen(tint(colour, 0.6), 1, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        area.adjust(5, 0, -5, 0)
        painter.setFont(font())
        if line.verdict and SYMBOLS[line.verdict]:
            painter.setPen(QColor(colour))
            painter.drawText(area, MIDDLE, SYMBOLS[line.verdict])
        area.adjust(15 * (bool(line.key) or self._removable), 0, 0, 0)

        remark = line.remark
        needed = painter.fontMetrics().horizontalAdvance(f"{line.tag}{remark}  Del")
        crowded = painter.fontMetrics().horizontalAdvance(f"{line.tag}{remark}") > area.width()
        if self._removable and crowded:
            remark = ""  # a true tag's name matters more than its rank, which its tooltip gives
        if self._removable and line is self._hovered:
            remark += "  ×"
        elif self._removable and line.pointed_at and needed < area.width():
            remark += "  Del"
        painter.setFont(font(0.88))
        painter.setPen(QColor(palette.muted))
        painter.drawText(area, MIDDLE | Qt.AlignmentFlag.AlignRight, remark)
        room = int(area.width()) - painter.fontMetrics().horizontalAdvance(remark) - 4
        painter.setFont(font())
        painter.setPen(QColor(palette.muted if line.faint else palette.text))
        painter.drawText(area, MIDDLE, elided_tag(painter.fontMetrics(), line.tag, room))

    def _draw_key(self, painter: QPainter, area: QRectF, line: TagLine) -> None:
        palette, cap = colours(), area.adjusted(1.5, 1.5, -2.5, -1.5)
        painter.setPen(QColor(palette.accent if line.ticked else palette.line))
        painter.setBrush(QColor(palette.accent if line.ticked else palette.panel))
        painter.drawRoundedRect(cap, 4, 4)
        painter.setFont(font(0.88, bold=line.ticked))
        painter.setPen(QColor(palette.on_accent if line.ticked else palette.muted))
        painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, line.key)


def _spoken(line: TagLine) -> str:
    mark = SYMBOLS[line.verdict] if line.verdict else ""
    return " ".join(filter(None, [line.key, mark, line.tag, line.remark, "ticked" * line.ticked]))
