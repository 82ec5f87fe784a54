"""A canvas in plain pixels, and a pair of axes to draw on it."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QTransform

from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, Canvas, around, pen, write

SMALL, USUAL = 11, 13  # heights of type
Ticks = Sequence[tuple[float, str]]
HALVES: Ticks = ((0, "0"), (0.5, "0.5"), (1, "1"))


class Chart(Canvas):
    """A larger one shows more, rather than the same things larger."""

    def transform(self) -> QTransform:
        return QTransform()

    def release(self) -> None:
        """Let go of whatever large thing was drawn."""
        self.spots = []


@dataclass(frozen=True)
class Axes:
    """Both run from 0 to 1."""

    inner: QRectF

    @classmethod
    def draw(
        cls, painter: QPainter, area: QRectF, x: tuple[str, Ticks], y: tuple[str, Ticks]
    ) -> "Axes":
        """Each of `x` and `y` is a title and its ticks."""
        axes = cls(area.adjusted(32, 26, -12, -36))
        muted = colours().muted
        write(painter, QRectF(area.left() + 4, area.top(), area.width(), 18), y[0], SMALL, muted)
        below = QRectF(axes.inner.left(), area.bottom() - 17, axes.inner.width(), 16)
        write(painter, below, x[0], SMALL, muted, CENTRE)
        for place, text in y[1]:
            start = axes.at(0, place)
            painter.setPen(pen(colours().line))
            painter.drawLine(start, axes.at(1, place))
            write(painter, around(start.x() - 20, start.y(), 26, 14), text, SMALL, muted, RIGHT)
        for place, text in x[1]:
            tick = axes.at(place, 0)
            write(painter, around(tick.x(), tick.y() + 12, 60, 14), text, SMALL, muted, CENTRE)
        return axes

    def at(self, x: float, y: float) -> QPointF:
        inner = self.inner
        return QPointF(inner.left() + x * inner.width(), inner.bottom() - y * inner.height())

    def values(self, point: QPointF) -> tuple[float, float]:
        """The reverse of `at`."""
        inner = self.inner
        x, y = point.x() - inner.left(), inner.bottom() - point.y()
        return x / inner.width(), y / inner.height()
