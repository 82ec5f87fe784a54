"""Axes and lines for the few small charts of these lessons, painted so that they export as SVG."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, Colour, around, pen, write


def round_ticks(low: float, high: float, about: int = 4) -> np.ndarray:
    """Round numbers that enclose a range."""
    rough = max(high - low, 1e-3) / about
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= rough)
    first = math.floor(low / step)
    return np.arange(first, max(math.ceil(high / step), first + 1) + 1) * step


class LineChart:
    """Values against a count that runs from 1 to `last`. Making one draws its axes."""

    def __init__(
        self, painter: QPainter, area: QRectF, counted: str, last: int, values: np.ndarray
    ) -> None:
        self._painter, self._last = painter, last
        self.area = area.adjusted(48, 6, -8, -38 if counted else -20)
        self._ticks = round_ticks(float(np.min(values)), float(np.max(values)))
        palette = colours()
        for tick in self._ticks:
            self.level(tick, palette.line)
            place = QRectF(area.x(), self.at(1, tick).y() - 8, 42, 16)
            write(painter, place, f"{round(tick, 6):,g}", 12, palette.muted, RIGHT)
        every = 1 if last <= 12 else int(np.diff(round_ticks(0, last, 8))[0])
        for count in range(every, last + 1, every):
            place = around(self.at(count, 0).x(), self.area.bottom() + 11, 40, 16)
            write(painter, place, str(count), 12, palette.muted, CENTRE)
        below = QRectF(self.area.x(), area.bottom() - 18, self.area.width(), 18)
        write(painter, below, counted, 13, palette.muted, CENTRE)

    def at(self, count: float, value: float) -> QPointF:
        up = (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])
        across = (count - 0.5) / self._last
        area = self.area
        return QPointF(area.x() + across * area.width(), area.bottom() - up * area.height())

    def level(self, value: float, colour: Colour, dashed: bool = False) -> None:
        height = self.at(1, value).y()
        self._painter.setPen(pen(colour, 1.5 if dashed else 1, dashed))
        self._painter.drawLine(QPointF(self.area.x(), height), QPointF(self.area.right(), height))

    def line(self, values: np.ndarray, colour: Colour) -> None:
        points = [self.at(count, value) for count, value in enumerate(values, 1)]
        self._painter.setPen(pen(colour, 2.5))
        self._painter.drawPolyline(points)
        self._painter.setPen(pen(colour, 7))
        self._painter.drawPoints(points if self._last <= 12 else points[-1:])
