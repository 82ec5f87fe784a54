"""A heatmap drawn over its picture: the rest is dimmed, and the best place is outlined."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPixmap

from annotator_gui.taggers.regions.heatmap import EDGE, Heatmap, Sides
from annotator_gui.ui.theme import font, tint
from annotator_gui.ui.widgets.canvas import CENTRE, box, pen
from annotator_gui.ui.widgets.painting import draw_picture

DIMMEST = 150  # of 255
LIT_FROM, LIT_AT = 0.25, EDGE  # the heats between which a patch goes from dim to fully lit
MARGIN = 1.6  # a close-up shows so many times the place's size,
CLOSEST = 0.25  # and at least this share of the picture's longer side


def part_of(picture: QRectF, sides: Sides) -> QRectF:
    left, top, right, bottom = sides
    corner = picture.topLeft() + QPointF(left * picture.width(), top * picture.height())
    return QRectF(
        corner, QSizeF((right - left) * picture.width(), (bottom - top) * picture.height())
    )


def draw_dimming(painter: QPainter, picture: QRectF, heatmap: Heatmap) -> None:
    shade = DIMMEST * (1 - ((heatmap.heat - LIT_FROM) / (LIT_AT - LIT_FROM)).clip(0, 1))
    down, across = shade.shape
    left, top, right, bottom = np.rint(np.multiply(heatmap.sides, (across, down) * 2)).astype(int)
    shade[top:bottom, left:right] /= 3  # all that is in the outline must be plain to see
    pixels = (shade.astype(np.uint32) << 24).tobytes()
    mask = QImage(pixels, across, down, QImage.Format.Format_ARGB32_Premultiplied)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(picture, mask)
    painter.restore()


def draw_outline(painter: QPainter, picture: QRectF, heatmap: Heatmap) -> None:
    """It is dashed if nothing matches well."""
    area = part_of(picture, heatmap.sides).intersected(picture.adjusted(1.5, 1.5, -1.5, -1.5))
    draw_frame(painter, area, dashed=not heatmap.clear)


def draw_frame(painter: QPainter, area: QRectF, dashed: bool = False) -> None:
    """White on black, which shows on any photo."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for line in (pen(tint("black", 0.45), 3.5), pen(tint("white", 0.95), 1.5, dashed)):
        painter.setPen(line)
        painter.drawRoundedRect(area, 5, 5)
    painter.restore()


def draw_caption(painter: QPainter, room: QRectF, text: str, clear_of: QRectF) -> None:
    """In the top left corner of the room or, if it would cover something there, the bottom left."""
    painter.setFont(font(0.85))
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(room.width()) - 20)
    size = QSizeF(metrics.horizontalAdvance(text) + 12, metrics.height() + 4)
    area = QRectF(room.topLeft() + QPointF(4, 4), size)
    if area.intersects(clear_of) and clear_of.bottom() < room.bottom() - area.height():
        area.moveBottom(room.bottom() - 4)
    box(painter, area, tint("black", 0.65), radius=4)
    painter.setPen(tint("white", 1))
    painter.drawText(area, CENTRE, text)


def close_up(picture: QSizeF, heatmap: Heatmap) -> QRectF:
    """The part of a picture of this size that shows the best place with what lies around it."""
    place = part_of(QRectF(QPointF(), picture), heatmap.sides)
    least = CLOSEST * max(picture.width(), picture.height())
    size = (place.size() * MARGIN).expandedTo(QSizeF(least, least)).boundedTo(picture)
    return _within(picture, place.center(), size)


def draw_close_up(
    painter: QPainter, square: QRectF, pixmap: QPixmap | None, heatmap: Heatmap | None
) -> None:
    """An empty frame until both have come."""
    part = None
    if pixmap and heatmap:
        whole = QSizeF(pixmap.size())
        wanted = close_up(whole, heatmap)
        side = min(max(wanted.width(), wanted.height()), whole.width(), whole.height())
        part = pixmap.copy(_within(whole, wanted.center(), QSizeF(side, side)).toAlignedRect())
    draw_picture(painter, square, part, crop=True)


def _within(picture: QSizeF, centre: QPointF, size: QSizeF) -> QRectF:
    """A rectangle of this size, as near the centre as the picture's edges allow."""
    left = min(max(centre.x() - size.width() / 2, 0), picture.width() - size.width())
    top = min(max(centre.y() - size.height() / 2, 0), picture.height() - size.height())
    return QRectF(QPointF(left, top), size)
