"""Dividing a lesson's figure into parts."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.canvas import CENTRE, Colour, write

HEADING = 26


def headed(painter: QPainter, area: QRectF, heading: str, colour: Colour | None = None) -> QRectF:
    """Write a heading over a part of a figure, and return the room under it."""
    line = QRectF(area.left(), area.top(), area.width(), HEADING - 6)
    write(painter, line, heading, 14, colour or colours().muted, CENTRE, bold=True)
    return area.adjusted(0, HEADING, 0, 0)


def columns(area: QRectF, *shares: float, gap: float = 28) -> list[QRectF]:
    """An area cut into columns of these relative widths."""
    widths = np.array(shares) / sum(shares) * (area.width() - gap * (len(shares) - 1))
    lefts = area.left() + np.cumsum(widths + gap) - widths - gap
    return [QRectF(x, area.top(), w, area.height()) for x, w in zip(lefts, widths, strict=True)]
