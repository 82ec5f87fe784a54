"""Pictures with captions and tags under them, laid out in a grid."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.thumbnails import Thumbnails
from annotator_gui.ui.theme import colours, font
from annotator_gui.ui.widgets.canvas import CENTRE, LEFT, RIGHT, USUAL, PixelCanvas, box, write
from annotator_gui.ui.widgets.painting import (
    CHIP_GAP,
    chip_height,
    draw_chips,
    draw_picture,
    fitted,
)
from annotator_gui.ui.widgets.spotlight import draw_close_up, draw_dimming, draw_outline

PADDING = 5  # between a card and the edge of its cell
TICK_SIZE = BUTTON_HEIGHT = 22
CLOSE_UP_SHARE = 0.42  # of a card's width, at most
WIDEST_ASPECT, TALLEST_ASPECT = 1.875, 1.25  # of the pictures in a grid that fits its cards


@dataclass(frozen=True)
class CardButton:
    text: str
    tip: str
    action: Callable[[], object]


@dataclass(frozen=True)
class Card:
    row: int  # of the dataset
    title: str = ""
    note: str = ""  # at the right of the title
    chips: Sequence[tuple[str, Verdict]] = ()
    ticked: bool | None = None  # None: it has no tick box
    faded: bool = False
    tip: str = ""  # follows the image's name in the tooltip
    button: CardButton | None = None
    about: str = ""  # a tag, whose place is outlined on the picture
    close_up: bool = False  # that place is also shown enlarged, beside the picture


class CardParts(NamedTuple):
    """Where a card was drawn."""

    face: QRectF  # all but its button
    picture: QRectF | None  # None until there is one
    close_up: QRectF
    chips: dict[str, QRectF]


class CardGrid(PixelCanvas):
    """Shows the first cards that fit, each made by `card_at(index)`. A click selects its image.

    It has `columns` by `lines` cells or, given a `least_width`, as many as there is room for.
    """

    def __init__(
        self,
        state: AppState,
        name: str,
        card_at: Callable[[int], Card],
        columns: int = 1,
        lines: int = 1,
        chip_lines: int = 0,
        least_width: int | None = None,
    ) -> None:
        super().__init__(state, name)
        self.card_at, self.columns, self.lines = card_at, columns, lines
        self.count = self.first = 0  # `first` is the index of the card at the top left
        self.if_empty = ""
        self._chip_lines, self._least_width = chip_lines, least_width
        self._cell = QSizeF()
        self._second_click = False
        self._tag_areas: list[tuple[QRectF, int, str]] = []  # with a card's index and a tag
        self._pointed_at: tuple[int, str] | None = None
        document = state.document
        for signal in (state.view.current_changed, document.labels_changed, state.heatmaps.changed):
            signal.connect(self._repaint)
        state.document.opened.connect(self.release)

    @property
    def capacity(self) -> int:
        return self.columns * self.lines

    @property
    def in_sight(self) -> range:
        return range(self.first, min(self.first + self.capacity, self.count))

    def show_cards(self, count: int) -> None:
        self.count = count
        self.update()

    def release(self) -> None:
        super().release()
        self.count = self.first = 0
        self.update()

    def area(self, index: int) -> QRectF:
        """A card's cell, as last painted."""
        line, column = divmod(index - self.first, self.columns)
        return QRectF(QPointF(column * self._cell.width(), line * self._cell.height()), self._cell)

    def pick(self, index: int, card: Card) -> None:
        """The user has clicked this card."""
        self.state.view.select(card.row)
        if tag := self._pointed_tag(index) or card.about:
            self.state.heatmaps.pin(card.row, tag)

    def highlight(self, painter: QPainter, index: int, card: Card) -> None:
        """Paint what lies behind a card."""
        if card.row == self.state.view.current:
            draw_highlight(painter, self.area(index))

    def draw(self, painter: QPainter, area: QRectF) -> None:
        self._tag_areas = []
        if not self.count:
            write(painter, area, self.if_empty, USUAL, colours().muted, CENTRE)
            return
        self._lay_out(area.size())
        names, thumbnails = self.state.document.dataset.names, self.state.thumbnails
        alone = self.capacity == 1 and not self._least_width
        for index in self.in_sight:
            card, cell = self.card_at(index), self.area(index)
            self.highlight(painter, index, card)
            parts = draw_card(painter, cell, card, thumbnails, self._chip_lines, alone)
            self._draw_place(painter, index, card, parts)
            tip = f"{names[card.row]}\n{card.tip}".strip()
            self.spot(parts.face, tip, partial(self.pick, index, card))
            if card.button:
                self._draw_button(painter, parts.face, card.button)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        under = (each[1:] for each in self._tag_areas if each[0].contains(event.position()))
        self._point_at(next(under, None))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._second_click = True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._second_click = False

    def _point_at(self, pointed_at: tuple[int, str] | None) -> None:
        if pointed_at != self._pointed_at:
            self._pointed_at = pointed_at
            self.update()

    def _pointed_tag(self, index: int) -> str:
        return self._pointed_at[1] if self._pointed_at and self._pointed_at[0] == index else ""

    def _draw_place(self, painter: QPainter, index: int, card: Card, parts: CardParts) -> None:
        """That of the card's own tag is outlined if clear. That of one under the mouse is lit."""
        self._tag_areas += [(area, index, tag) for tag, area in parts.chips.items()]
        if not (tag := self._pointed_tag(index) or card.about):
            return
        heatmap = self.state.heatmaps.get(card.row, tag)
        if card.close_up:
            draw_close_up(
                painter, parts.close_up, self.state.thumbnails.get(card.row, 512), heatmap
            )
        if heatmap and parts.picture:
            if self._pointed_tag(index):
                draw_dimming(painter, parts.picture, heatmap)
            if heatmap.clear or card.close_up or self.capacity == 1 or self._pointed_tag(index):
                draw_outline(painter, parts.picture, heatmap)

    def _lay_out(self, room: QSizeF) -> None:
        if self._least_width is None:
            self._cell = QSizeF(room.width() / self.columns, room.height() / self.lines)
            return
        self.columns = max(1, int(room.width() // self._least_width))
        width = room.width() / self.columns
        picture = width - 2 * PADDING
        rest = height_without_picture(self.card_at(0), self._chip_lines)
        self.lines = max(1, int(room.height() // (picture / WIDEST_ASPECT + rest)))
        self._cell = QSizeF(width, min(picture / TALLEST_ASPECT + rest, room.height() / self.lines))

    def _draw_button(self, painter: QPainter, face: QRectF, button: CardButton) -> None:
        area = QRectF(face.left(), face.bottom() + CHIP_GAP, face.width(), BUTTON_HEIGHT)
        box(painter, area.adjusted(0.5, 0.5, -0.5, -0.5), None, colours().line, radius=5)
        write(painter, area.adjusted(6, 0, -6, 0), button.text, 12, colours().accent, CENTRE)
        # The card may make way for the next, on which a double click must not act unseen.
        self.spot(area, button.tip, lambda: self._second_click or button.action())

    def _repaint(self) -> None:
        self.update()


def height_without_picture(card: Card, chip_lines: int) -> int:
    """The height of a card's cell, less that of its picture."""
    lines = bool(card.title or card.note) + chip_lines
    button = BUTTON_HEIGHT + CHIP_GAP if card.button else 0
    return 2 * PADDING + lines * (chip_height() + CHIP_GAP) + button


def draw_highlight(
    painter: QPainter, cell: QRectF, fill: bool = True, outline: bool = True
) -> None:
    shades = colours().accent_soft if fill else None, colours().accent if outline else None
    box(painter, cell.adjusted(1, 1, -1, -1), *shades, width=2, radius=9)


def draw_card(
    painter: QPainter,
    cell: QRectF,
    card: Card,
    thumbnails: Thumbnails,
    chip_lines: int,
    alone: bool = False,
) -> CardParts:
    """Paint all of a card but its button, and what it shows of a tag's place.

    A card that stands `alone` needs no box round its picture to line it up with others.
    """
    height = cell.height() - height_without_picture(card, chip_lines)
    picture = QRectF(cell.x() + PADDING, cell.y() + PADDING, cell.width() - 2 * PADDING, height)
    longest = max(picture.width(), height) * painter.device().devicePixelRatio()
    pixmap = thumbnails.get(card.row, longest)
    if pixmap and alone:
        picture = fitted(picture, pixmap)
        picture.moveTop(cell.y() + PADDING)
    face, close_up = QRectF(picture), QRectF()
    if card.close_up:
        side = min(height, CLOSE_UP_SHARE * face.width())
        close_up = QRectF(face.right() - side, face.center().y() - side / 2, side, side)
        picture.setRight(close_up.left() - CHIP_GAP)
    painter.save()
    painter.setOpacity(painter.opacity() * (0.4 if card.faded else 1))
    draw_picture(painter, picture, pixmap)
    painter.restore()
    if card.ticked is not None:
        _draw_tick(painter, picture.topLeft() + QPointF(6, 6), card.ticked)

    line, chips = chip_height() + CHIP_GAP, {}
    if card.title or card.note:
        _draw_caption(
            painter, QRectF(face.x() + 2, face.bottom() + 2, face.width() - 4, line), card
        )
        face.adjust(0, 0, 0, line)
    if chip_lines:
        below = QRectF(face.x(), face.bottom() + CHIP_GAP + 1, face.width(), line * chip_lines)
        chips = draw_chips(painter, below, card.chips)
    shown = fitted(picture, pixmap) if pixmap else None
    return CardParts(face.adjusted(0, 0, 0, line * chip_lines), shown, close_up, chips)


def _draw_caption(painter: QPainter, area: QRectF, card: Card) -> None:
    painter.setFont(font(0.9))
    metrics = painter.fontMetrics()
    room = int(area.width()) - metrics.horizontalAdvance(card.note) - 6
    painter.setPen(QColor(colours().muted))
    painter.drawText(area, RIGHT, card.note)
    painter.setPen(QColor(colours().muted if card.faded else colours().text))
    painter.drawText(area, LEFT, metrics.elidedText(card.title, Qt.TextElideMode.ElideRight, room))


def _draw_tick(painter: QPainter, corner: QPointF, ticked: bool) -> None:
    area, palette = QRectF(corner, QSizeF(TICK_SIZE, TICK_SIZE)), colours()
    if ticked:
        box(painter, area, palette.accent, palette.panel, 1.5)
        write(painter, area, "✓", 14, palette.on_accent, CENTRE, bold=True)
    else:
        box(painter, area, palette.panel, palette.muted, 1.5)
