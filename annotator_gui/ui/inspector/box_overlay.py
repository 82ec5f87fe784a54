"""Imported boxes, drawn over a picture."""

from collections.abc import Sequence
from itertools import cycle

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from annotator_gui.dataset.boxes import Box
from annotator_gui.ui.theme import DARK, font, tint
from annotator_gui.ui.widgets.painting import elided_tag

MOST_DRAWN = 2000
CAPTION_WIDTH = 140


def draw_boxes(painter: QPainter, picture: QRectF, in_sight: QRectF, boxes: Sequence[Box]) -> None:
    """Each in its tag's colour. The largest are named first, and no name covers another."""
    painter.setFont(font(0.8))
    metrics = QFontMetricsF(painter.font())
    placed = sorted(
        ((box.tag, _area(box, picture)) for box in boxes[:MOST_DRAWN]),
        key=lambda each: -each[1].width() * each[1].height(),
    )
    # The dark theme's bright colours suit a photo in either theme.
    tags = sorted({tag for tag, _ in placed})
    colour_of = dict(zip(tags, cycle(map(QColor, DARK.series))))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for tag, area in placed:
        for colour, width in ((tint("black", 0.5), 3.5), (colour_of[tag], 1.5)):
            painter.setPen(QPen(colour, width))
            painter.drawRect(area)
    bounds, taken = picture.intersected(in_sight), list[QRectF]()
    painter.setPen(QColor(DARK.on_accent))
    for tag, area in placed:
        text = elided_tag(metrics, tag, CAPTION_WIDTH)
        caption = QRectF(0, 0, metrics.horizontalAdvance(text) + 6, metrics.height())
        caption.moveLeft(max(min(area.left(), bounds.right() - caption.width()), bounds.left()))
        caption.moveTop(max(area.top() - caption.height(), bounds.top()))
        if area.intersects(bounds) and not any(map(caption.intersects, taken)):
            taken.append(caption)
            painter.fillRect(caption, colour_of[tag])
            painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, text)


def _area(box: Box, picture: QRectF) -> QRectF:
    width, height = picture.width(), picture.height()
    area = QRectF(0, 0, (box.right - box.left) * width, (box.bottom - box.top) * height)
    return area.translated(picture.left() + box.left * width, picture.top() + box.top * height)
