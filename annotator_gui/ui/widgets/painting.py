"""How a picture and a tag are drawn, wherever they appear."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QFontMetricsF, QPainter, QPainterPath, QPen, QPixmap

from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.dataset.vocabulary import LEVEL_MARK
from annotator_gui.ui.theme import colours, font, tint

SYMBOLS = {
    Verdict.CORRECT: "✓",
    Verdict.MISSED: "○",
    Verdict.WRONG: "✕",
    Verdict.LABELLED: "",
    Verdict.UNCONFIRMED: "~",
    Verdict.SUGGESTED: "?",
}
MEANINGS = {
    Verdict.CORRECT: "correct: labelled and predicted",
    Verdict.MISSED: "missed: labelled but not predicted",
    Verdict.WRONG: "wrong: predicted but not labelled",
    Verdict.LABELLED: "labelled",
    Verdict.UNCONFIRMED: "accepted in bulk, not yet confirmed",
    Verdict.SUGGESTED: "suggested: nobody has said yes or no",
}
CHIP_SCALE = 0.86
CHIP_GAP = 3


def verdict_colour(verdict: Verdict) -> str:
    palette = colours()
    return {
        Verdict.CORRECT: palette.correct,
        Verdict.MISSED: palette.missed,
        Verdict.WRONG: palette.wrong,
        Verdict.LABELLED: palette.text,
        Verdict.UNCONFIRMED: palette.warning,
        Verdict.SUGGESTED: palette.muted,
    }[verdict]


def draw_picture(
    painter: QPainter, area: QRectF, pixmap: QPixmap | None, crop: bool = False, radius: float = 6
) -> None:
    """The whole picture inside `area` or, with `crop`, filling it. None is still loading, and
    a null pixmap could not be read."""
    outline = QPainterPath()
    outline.addRoundedRect(area, radius, radius)
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing)
    painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform)
    painter.fillPath(outline, QColor(colours().raised))
    if pixmap is not None and pixmap.isNull():
        painter.setPen(QColor(colours().muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, "Unreadable" * (area.width() > 90))
    elif pixmap is not None:
        painter.setClipPath(outline, Qt.ClipOperation.IntersectClip)
        painter.drawPixmap(fitted(area, pixmap, crop), pixmap, QRectF(pixmap.rect()))
    painter.restore()


def fitted(area: QRectF, pixmap: QPixmap, crop: bool = False) -> QRectF:
    """Where `draw_picture` puts the picture."""
    modes = Qt.AspectRatioMode
    mode = modes.KeepAspectRatioByExpanding if crop else modes.KeepAspectRatio
    target = QRectF(area.topLeft(), QSizeF(pixmap.size()).scaled(area.size(), mode))
    target.moveCenter(area.center())
    return target


def elided_tag(metrics: QFontMetrics | QFontMetricsF, tag: str, width: float) -> str:
    """The tag, cut short if need be. A path loses its start, since its end says the most."""
    modes = Qt.TextElideMode
    is_path = LEVEL_MARK in tag.strip(LEVEL_MARK)
    return metrics.elidedText(tag, modes.ElideLeft if is_path else modes.ElideRight, int(width))


def chip_height() -> int:
    return round(QFontMetricsF(font(CHIP_SCALE)).height()) + 4


def draw_chips(
    painter: QPainter, area: QRectF, chips: Sequence[tuple[str, Verdict]]
) -> dict[str, QRectF]:
    """Tags flowing across and down `area`. Those that do not fit are counted: "+3".

    Returns where each was drawn.
    """
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(font(CHIP_SCALE))
    metrics, height = QFontMetricsF(painter.font()), chip_height()
    room_for_count = metrics.horizontalAdvance("+99") + CHIP_GAP
    x, y, drawn = area.left(), area.top(), {}
    for index, (tag, verdict) in enumerate(chips):
        mark = f"{SYMBOLS[verdict]} ".lstrip()
        text = mark + elided_tag(metrics, tag, area.width() - 10 - metrics.horizontalAdvance(mark))
        width = metrics.horizontalAdvance(text) + 10
        if x + width > area.right() and y + 2 * height + CHIP_GAP <= area.bottom():
            x, y = area.left(), y + height + CHIP_GAP
        on_last_line = y + 2 * height + CHIP_GAP > area.bottom()
        reserved = room_for_count if on_last_line and index < len(chips) - 1 else 0
        if x + width + reserved > area.right() + 0.5:
            painter.setPen(QColor(colours().muted))
            rest = QRectF(x, y, room_for_count, height)
            painter.drawText(rest, Qt.AlignmentFlag.AlignVCenter, f"+{len(chips) - index}")
            break
        drawn[tag] = QRectF(x, y, width, height)
        _draw_chip(painter, drawn[tag], text, verdict)
        x += width + CHIP_GAP
    painter.restore()
    return drawn


def _draw_chip(painter: QPainter, area: QRectF, text: str, verdict: Verdict) -> None:
    colour = verdict_colour(verdict)
    hollow = verdict in (Verdict.MISSED, Verdict.SUGGESTED)
    painter.setPen(QPen(tint(colour, 0.45), 1) if hollow else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else tint(colour, 0.13))
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
    painter.setPen(QColor(colour))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
