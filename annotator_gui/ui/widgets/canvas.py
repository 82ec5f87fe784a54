"""A figure that is painted by hand, grows with its window, and answers to mouse and keys."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QTransform,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, font
from annotator_gui.ui.widgets.basics import tooltip
from annotator_gui.ui.widgets.painting import draw_picture

Colour = str | QColor
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
SMALL, USUAL = 11, 13  # heights of type on a `PixelCanvas`


@dataclass(frozen=True)
class Spot:
    """A part of a figure that has a tooltip, and may do something when clicked."""

    area: QRectF
    tip: str
    action: Callable[[], object] | None = None


class Canvas(QWidget):
    """A hand-painted figure.

    Subclasses `draw` in units that are scaled so that `LEAST_SIZE` just fits.
    """

    LEAST_SIZE = (920, 380)

    def __init__(self, state: AppState, name: str) -> None:
        super().__init__()
        self.state = state
        self.phase = 1.0  # how far an animated figure has played, from 0 to 1
        self.spots: list[Spot] = []  # as last painted; later ones lie on top
        self._hovered: QRectF | None = None
        self._cursor: int | None = None  # the spot that the keyboard is on
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        state.thumbnails.arrived.connect(self.update)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        """Paint within `area`, calling `spot` for each part that answers to the mouse."""

    def spot(self, area: QRectF, tip: str, action: Callable[[], object] | None = None) -> None:
        self.spots.append(Spot(area, tip, action))

    def transform(self) -> QTransform:
        """From the figure's units to the widget's pixels."""
        scale = min(self.width() / self.LEAST_SIZE[0], self.height() / self.LEAST_SIZE[1])
        return QTransform.fromScale(scale, scale)

    def pixmap(self, image: int | Path, area: QRectF) -> QPixmap | None:
        """A row of the dataset, or a file, sharp enough to fill `area` even when cropped."""
        scale = self.transform().m11() * self.devicePixelRatio()
        pixels = 1.5 * scale * max(area.width(), area.height())
        if isinstance(image, Path):
            return self.state.thumbnails.of_file(image, pixels)
        return self.state.thumbnails.get(int(image), pixels)

    def picture(
        self, painter: QPainter, area: QRectF, image: int | Path, radius: float = 4
    ) -> None:
        draw_picture(painter, area, self.pixmap(image, area), crop=True, radius=radius)

    def paintEvent(self, event: QPaintEvent) -> None:
        self.spots = []
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(self.transform(), combine=True)
            self.draw(painter, self.transform().inverted()[0].mapRect(QRectF(self.rect())))
            focused = self._focused() if self.hasFocus() else None
            for spot in self.spots:
                if spot.action and (spot is focused or spot.area == self._hovered):
                    box(painter, spot.area.adjusted(-2, -2, 2, 2), None, colours().accent, 1.5, 7)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot = self._spot_at(event.position())
        hovered = spot.area if spot and spot.action else None
        if hovered != self._hovered:
            self._hovered = hovered
            shapes = Qt.CursorShape
            self.setCursor(shapes.PointingHandCursor if hovered else shapes.ArrowCursor)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        spot = self._spot_at(event.position())
        if spot and spot.action and event.button() == Qt.MouseButton.LeftButton:
            self._cursor = None
            spot.action()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        moves = {key.Key_Down: 1, key.Key_Right: 1, key.Key_Up: -1, key.Key_Left: -1}
        if event.key() in moves:
            self._cursor = 0 if self._cursor is None else self._cursor + moves[key(event.key())]
            if spot := self._focused():
                self.setAccessibleDescription(spot.tip)
                self.reveal(spot.area)
        elif event.key() in (key.Key_Return, key.Key_Enter, key.Key_Space) and self._focused():
            if (spot := self._focused()) and spot.action:
                spot.action()
        else:
            super().keyPressEvent(event)

    def reveal(self, area: QRectF) -> None:
        """The keyboard has moved to this part."""
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            spot = self._spot_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(spot.tip if spot else ""), self)
            return True
        if event.type() == QEvent.Type.Leave:
            self._hovered = None
            self.update()
        return super().event(event)

    def _focused(self) -> Spot | None:
        active = [spot for spot in self.spots if spot.action]
        return active[self._cursor % len(active)] if active and self._cursor is not None else None

    def _spot_at(self, pixel: QPointF) -> Spot | None:
        point = self.transform().inverted()[0].map(pixel)
        return next((spot for spot in reversed(self.spots) if spot.area.contains(point)), None)


class PixelCanvas(Canvas):
    """Its units are pixels, so a larger one shows more, rather than the same things larger."""

    def transform(self) -> QTransform:
        return QTransform()

    def release(self) -> None:
        """Let go of whatever large thing was drawn."""
        self.spots = []


def write(
    painter: QPainter,
    area: QRectF,
    text: str,
    size: int = 14,
    colour: Colour | None = None,
    align: Qt.AlignmentFlag = LEFT,
    bold: bool = False,
) -> None:
    """One line of plain text, `size` units high, cut short with an ellipsis if need be."""
    painter.setFont(_lettering(size, bold))
    painter.setPen(QColor(colour or colours().text))
    shown = QFontMetricsF(painter.font()).elidedText(
        text, Qt.TextElideMode.ElideRight, area.width()
    )
    painter.drawText(area, align | Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip, shown)


def listed(names: Sequence[str], width: float, size: int, bold: bool = False) -> str:
    """As many whole names as `write` can fit in a width, and at least one."""
    metrics, count = QFontMetricsF(_lettering(size, bold)), len(names)
    while count > 1 and metrics.horizontalAdvance(", ".join(names[:count])) > width:
        count -= 1
    return ", ".join(names[:count])


def _lettering(size: int, bold: bool) -> QFont:
    lettering = font(bold=bold)
    lettering.setPixelSize(size)
    lettering.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that it scales
    return lettering


def box(
    painter: QPainter,
    area: QRectF,
    fill: Colour | None,
    outline: Colour | None = None,
    width: float = 1,
    radius: float = 6,
) -> None:
    painter.setPen(pen(outline, width) if outline else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(area, radius, radius)
    painter.setBrush(Qt.BrushStyle.NoBrush)


def pen(colour: Colour, width: float = 1, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def around(x: float, y: float, width: float, height: float) -> QRectF:
    """A rectangle by its centre."""
    return QRectF(x - width / 2, y - height / 2, width, height)
