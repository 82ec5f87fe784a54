"""A fixed grid of captioned pictures with a cursor, which every queue is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, font
from annotator_gui.ui.widgets.basics import tooltip
from annotator_gui.ui.widgets.painting import CHIP_GAP, chip_height, draw_chips, draw_picture

PADDING = 5
TICK = 22
Key = Qt.Key


@dataclass(frozen=True)
class Card:
    row: int
    title: str = ""
    note: str = ""  # at the right of the title
    chips: Sequence[tuple[str, Verdict]] = ()
    ticked: bool | None = None  # None: it has no tick box
    faded: bool = False


class Cards(QWidget):
    moved = Signal()  # the user moved the cursor
    clicked = Signal()

    def __init__(
        self,
        state: AppState,
        name: str,
        card_at: Callable[[int], Card],
        columns: int,
        lines: int = 1,
        chip_lines: int = 0,
    ) -> None:
        super().__init__()
        self._state, self._card_at = state, card_at
        self.columns, self.lines, self._chip_lines = columns, lines, chip_lines
        self.count = self.position = 0
        self.seen = 0  # how many cards the user has had before them
        self._first = 0
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        state.thumbnails.arrived.connect(self.update)
        state.document.labels_changed.connect(self._repaint)
        state.document.opened.connect(self.clear)

    @property
    def capacity(self) -> int:
        return self.columns * self.lines

    def clear(self) -> None:
        self.seen = self._first = 0
        self.show_cards(0, 0)

    def show_cards(self, count: int, position: int | None = None) -> None:
        self.count = count
        self.position = max(0, min(self.position if position is None else position, count - 1))
        if self.lines > 1:
            self._first = self.position - self.position % self.capacity
        else:  # a strip slides, with one card behind the cursor
            self._first = max(0, min(self.position - 1, count - self.capacity))
        self.seen = max(self.seen, self._in_sight().stop)
        if count:
            card = self._card_at(self.position)
            self.setAccessibleDescription(
                f"{card.title} {card.note}{' ticked' * bool(card.ticked)}"
            )
        self.update()

    def step(self, offset: int) -> None:
        if self.count:
            self.show_cards(self.count, self.position + offset)
            self.moved.emit()

    def area(self, index: int) -> QRectF:
        width, height = self.width() / self.columns, self.height() / self.lines
        line, column = divmod(index - self._first, self.columns)
        return QRectF(column * width, line * height, width, height)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Key.Key_Left: -1, Key.Key_Right: 1, Key.Key_Home: -self.count}
        if self.lines > 1:
            steps |= {Key.Key_Up: -self.columns, Key.Key_Down: self.columns}
        if event.key() in steps:
            self.step(steps[Key(event.key())])
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._index_at(event.position())) is not None:
            self.step(index - self.position)
            self.clicked.emit()

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        index = self._index_at(QPointF(event.pos()))
        names = self._state.document.dataset.names
        text = "" if index is None else names[self._card_at(index).row]
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index in reversed(self._in_sight()):
                if index == self.position and self.capacity > 1:
                    painter.setPen(QPen(QColor(colours().accent), 2))
                    painter.setBrush(QColor(colours().accent_soft))
                    painter.drawRoundedRect(self.area(index).adjusted(1, 1, -1, -1), 9, 9)
                inner = self.area(index).adjusted(PADDING, PADDING, -PADDING, -PADDING)
                self._draw(painter, self._card_at(index), inner)

    def _draw(self, painter: QPainter, card: Card, area: QRectF) -> None:
        line = chip_height() + CHIP_GAP
        below = line * (bool(card.title or card.note) + self._chip_lines)
        picture = area.adjusted(0, 0, 0, -below)
        longest = max(picture.width(), picture.height()) * self.devicePixelRatio()
        pixmap = self._state.thumbnails.get(card.row, longest)
        if pixmap and self.capacity == 1:  # alone, it needs no box to line it up with others
            fitted = QSizeF(pixmap.size()).scaled(
                picture.size(), Qt.AspectRatioMode.KeepAspectRatio
            )
            picture = QRectF(QPointF(picture.center().x() - fitted.width() / 2, area.top()), fitted)
        painter.setOpacity(0.4 if card.faded else 1)
        draw_picture(painter, picture, pixmap)
        painter.setOpacity(1)
        if card.ticked is not None:
            _draw_tick(painter, picture.topLeft() + QPointF(6, 6), card.ticked)

        caption = QRectF(area.left() + 2, picture.bottom() + 2, area.width() - 4, line)
        middle = Qt.AlignmentFlag.AlignVCenter
        painter.setFont(font(0.9))
        metrics = painter.fontMetrics()
        room = int(caption.width()) - metrics.horizontalAdvance(card.note) - 6
        painter.setPen(QColor(colours().muted))
        painter.drawText(caption, middle | Qt.AlignmentFlag.AlignRight, card.note)
        painter.setPen(QColor(colours().muted if card.faded else colours().text))
        title = metrics.elidedText(card.title, Qt.TextElideMode.ElideRight, room)
        painter.drawText(caption, middle, title)
        chips = area.adjusted(0, area.height() - line * self._chip_lines + CHIP_GAP, 0, 1)
        draw_chips(painter, chips, card.chips)

    def _in_sight(self) -> range:
        return range(self._first, min(self._first + self.capacity, self.count))

    def _index_at(self, point: QPointF) -> int | None:
        return next((index for index in self._in_sight() if self.area(index).contains(point)), None)

    def _repaint(self) -> None:
        self.update()


def _draw_tick(painter: QPainter, corner: QPointF, ticked: bool) -> None:
    box = QRectF(corner, QSizeF(TICK, TICK))
    painter.setPen(QPen(QColor(colours().panel if ticked else colours().muted), 1.5))
    painter.setBrush(QColor(colours().accent if ticked else colours().panel))
    painter.drawRoundedRect(box, 6, 6)
    if ticked:
        painter.setPen(QColor(colours().on_accent))
        painter.setFont(font(1.05, bold=True))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, "✓")
