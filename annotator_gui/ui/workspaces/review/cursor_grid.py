"""A grid of cards with a cursor, which every queue is made of."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter

from annotator_gui.ui.widgets.cards import Card, CardGrid, draw_highlight

Key = Qt.Key


class CursorGrid(CardGrid):
    """Cards that turn by the page, or slide if on one line, to keep a cursor in sight."""

    moved = Signal()  # the user moved the cursor
    clicked = Signal()

    position = 0  # the index of the card under the cursor
    seen = 0  # how many cards have been in sight

    def show_cards(self, count: int, position: int | None = None) -> None:
        super().show_cards(count)
        self.position = max(0, min(self.position if position is None else position, count - 1))
        if self.lines > 1:
            self.first = self.position - self.position % self.capacity
        else:  # with one card behind the cursor
            self.first = max(0, min(self.position - 1, count - self.capacity))
        self.seen = max(self.seen, self.in_sight.stop)
        if count:
            card = self.card_at(self.position)
            ticked = " ticked" * bool(card.ticked)
            self.setAccessibleDescription(f"{card.title} {card.note}{ticked}")

    def release(self) -> None:
        super().release()
        self.position = self.seen = 0

    def step(self, offset: int) -> None:
        if self.count:
            self.show_cards(self.count, self.position + offset)
            self.moved.emit()

    def pick(self, index: int, card: Card) -> None:
        if index < self.count:
            self.step(index - self.position)
            self.clicked.emit()

    def highlight(self, painter: QPainter, index: int, card: Card) -> None:
        if index == self.position and self.capacity > 1:
            draw_highlight(painter, self.area(index))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Key.Key_Left: -1, Key.Key_Right: 1, Key.Key_Home: -self.count}
        if self.lines > 1:
            steps |= {Key.Key_Up: -self.columns, Key.Key_Down: self.columns}
        if event.key() in steps:
            self.step(steps[Key(event.key())])
        else:
            event.ignore()
