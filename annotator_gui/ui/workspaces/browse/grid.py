"""The thumbnail grid. It touches only the tiles in sight, however many images there are."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from annotator_gui.analysis.verdicts import Verdict, verdicts_of_each
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, theme
from annotator_gui.ui.widgets.basics import tooltip
from annotator_gui.ui.widgets.cards import (
    PADDING,
    Card,
    draw_card,
    draw_highlight,
    height_without_picture,
)
from annotator_gui.ui.widgets.painting import (
    MEANINGS,
    SYMBOLS,
)

MARGIN = 6  # round the grid
ASPECT = 3 / 2
CHIPS_FROM = 110  # narrower tiles show the picture alone
Modifier = Qt.KeyboardModifier


class Grid(QAbstractScrollArea):
    zoomed = Signal(int)  # Ctrl and the wheel: +1 or -1

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self._view = state, state.view
        self._least_width = 170
        self._anchor: int | None = None  # the position that Shift extends from
        self._first_drawn: tuple[int, float] | None = None  # its row, and where its top was
        self._chips: dict[int, list[tuple[str, Verdict]]] = {}
        self.setAccessibleName("Images")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        document = state.document
        for signal in (
            document.labels_changed,
            document.predictions_changed,
            document.rule_changed,
        ):
            signal.connect(self._forget_chips)
        for signal in (state.thumbnails.arrived, self._view.selection_changed, theme().changed):
            signal.connect(self._repaint)
        self._view.rows_changed.connect(self._show_new_rows)
        self._view.current_changed.connect(self._reveal_current)
        document.ready.connect(self._scroll_back)

    @property
    def columns(self) -> int:
        return max(1, (self.viewport().width() - 2 * MARGIN) // self._least_width)

    def set_tile_width(self, width: int) -> None:
        self._least_width = width
        self._lay_out()
        self._reveal_current()

    def tile_area(self, position: int) -> QRectF:
        """In the viewport's coordinates."""
        width, height = self._tile_size()
        line, column = divmod(position, self.columns)
        top = MARGIN + line * height - self.verticalScrollBar().value()
        return QRectF(MARGIN + column * width, top, width, height)

    def paintEvent(self, event: QPaintEvent) -> None:
        in_sight = self._in_sight()
        self._view.on_screen = self._view.rows[in_sight.start : in_sight.stop]
        self._chips = self._chips_of(self._view.on_screen.tolist())
        if in_sight:
            self._first_drawn = self._view.on_screen[0], self.tile_area(in_sight.start).top()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(event.rect(), QColor(colours().panel))
            # The newest request is decoded first, so the top left asks last.
            for position in reversed(in_sight):
                self._draw_tile(painter, position)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
        self._reveal_current()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Modifier.ControlModifier:
            self.zoomed.emit(int(np.sign(event.angleDelta().y())))
        else:
            super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (position := self._position_at(event.position())) is None:
            return
        row, selected = self._view.rows[position], self._view.selected.copy()
        if event.modifiers() & Modifier.ControlModifier:
            selected[row] = not selected[row]
            self._anchor = position
            self._view.amend_selection(row, selected)
        elif event.button() == Qt.MouseButton.LeftButton or not selected[row]:
            self._move_to(position, event.modifiers())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        count, key = len(self._view.rows), Qt.Key
        page = self.columns * max(1, int(self.viewport().height() // self._tile_size()[1]))
        steps = {
            key.Key_Left: -1, key.Key_Right: 1,
            key.Key_Up: -self.columns, key.Key_Down: self.columns,
            key.Key_PageUp: -page, key.Key_PageDown: page,
            key.Key_Home: -count, key.Key_End: count,
        }  # fmt: skip
        if not count or event.key() not in steps:
            event.ignore()
            return
        position = self._view.position_of(self._view.current)
        if position is not None:
            position += steps[key(event.key())]
        elif event.key() == key.Key_End:
            position = count
        self._move_to(min(max(position or 0, 0), count - 1), event.modifiers())

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        lines = []
        if (position := self._position_at(QPointF(event.pos()))) is not None:
            row = int(self._view.rows[position])
            lines = [self._state.document.dataset.names[row]]
            chips = self._chips_of([row])[row][:30]
            lines += [f"{SYMBOLS[v]} {tag} — {MEANINGS[v]}" for tag, v in chips]
        QToolTip.showText(event.globalPos(), tooltip("\n".join(lines)), self)
        return True

    def _move_to(self, position: int, modifiers: Modifier) -> None:
        rows, current = self._view.rows, self._view.position_of(self._view.current)
        if self._anchor is None or np.count_nonzero(self._view.selected) <= 1:
            self._anchor = current
        if modifiers & Modifier.ShiftModifier and self._anchor is not None:
            first, last = sorted((self._anchor, position))
            self._view.select(rows[position], rows[first : last + 1])
        else:
            self._view.select(rows[position])

    def _draw_tile(self, painter: QPainter, position: int) -> None:
        row, tile = int(self._view.rows[position]), self.tile_area(position)
        selected, current = bool(self._view.selected[row]), row == self._view.current
        if selected or current:
            draw_highlight(painter, tile, fill=selected, outline=current)
        painter.setOpacity(0.35 if self._state.document.labels.excluded[row] else 1)
        card = Card(row, chips=self._chips[row])
        draw_card(painter, tile, card, self._state.thumbnails, self._chip_lines())
        painter.setOpacity(1)

    def _chips_of(self, rows: list[int]) -> dict[int, list[tuple[str, Verdict]]]:
        chips, document = self._chips, self._state.document
        if new := [row for row in rows if row not in chips]:
            found = verdicts_of_each(
                document.labels, document.predictions, np.array(new), document.top
            )
            chips = chips | dict(zip(new, found, strict=True))
        return {row: chips[row] for row in rows}

    def _chip_lines(self) -> int:
        return 0 if self._least_width < CHIPS_FROM else 2

    def _tile_size(self) -> tuple[int, int]:
        width = max(40, (self.viewport().width() - 2 * MARGIN) // self.columns)
        rest = height_without_picture(Card(0), self._chip_lines())
        return width, int((width - 2 * PADDING) // ASPECT) + rest

    def _in_sight(self) -> range:
        top, height = self.verticalScrollBar().value() - MARGIN, self._tile_size()[1]
        first, last = max(0, top // height), (top + self.viewport().height()) // height
        return range(first * self.columns, min((last + 1) * self.columns, len(self._view.rows)))

    def _position_at(self, point: QPointF) -> int | None:
        return next((at for at in self._in_sight() if self.tile_area(at).contains(point)), None)

    def _lay_out(self) -> None:
        bar, height = self.verticalScrollBar(), self._tile_size()[1]
        lines = -(-len(self._view.rows) // self.columns)
        bar.setRange(0, max(0, lines * height + 2 * MARGIN - self.viewport().height()))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(height // 4)
        self._repaint()

    def _reveal_current(self) -> None:
        if (position := self._view.position_of(self._view.current)) is not None:
            tile, bar = self.tile_area(position), self.verticalScrollBar()
            below = max(0, tile.bottom() + MARGIN - self.viewport().height())
            bar.setValue(bar.value() + int(min(tile.top() - MARGIN, below)))

    def _scroll_back(self) -> None:
        """To where the user was looking, if the same folder has been read again."""
        moved, first, self._first_drawn = self._state.document.moved, self._first_drawn, None
        if moved is None or first is None or (row := int(moved[first[0]])) < 0:
            return
        if (position := self._view.position_of(row)) is not None:
            bar = self.verticalScrollBar()
            bar.setValue(bar.value() + round(self.tile_area(position).top() - first[1]))

    def _show_new_rows(self) -> None:
        self._anchor = None
        self._lay_out()
        self.verticalScrollBar().setValue(0)
        self._reveal_current()
        self._forget_chips()

    def _forget_chips(self) -> None:
        self._chips = {}
        self._repaint()

    def _repaint(self) -> None:
        self.viewport().update()
