"""Saving any view as a picture."""

from pathlib import Path

from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QFileDialog, QGraphicsView, QWidget

from annotator_gui.locations import replacing
from annotator_gui.ui.state.notices import Notices
from annotator_gui.ui.theme import colours

PNG_SCALE = 2  # sharp on a slide


def save_figure(widget: QWidget, target: Path) -> None:
    """What the widget shows now, as SVG if `target` ends so, and else as PNG."""
    with replacing(target) as draft:
        draft.touch()  # Qt would fail without saying why
        if target.suffix.lower() == ".svg":
            drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default cannot clip
            drawing.setFileName(str(draft))
            drawing.setSize(widget.size())
            drawing.setViewBox(widget.rect())
            drawing.setResolution(widget.logicalDpiX())
            drawing.setTitle(widget.accessibleName())
            _draw(widget, QPainter(drawing))
            del drawing  # closes the file
        else:
            image = QImage(widget.size() * PNG_SCALE, QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(PNG_SCALE)
            _draw(widget, QPainter(image))
            image.save(str(draft))


def ask_to_save_figure(widget: QWidget, name: str, notices: Notices) -> None:
    kinds = {"PNG picture (*.png)": ".png", "SVG drawing (*.svg)": ".svg"}
    path, kind = QFileDialog.getSaveFileName(widget, "Save figure", name, ";;".join(kinds))
    if not path:
        return
    target = Path(path if Path(path).suffix.lower() in kinds.values() else path + kinds[kind])
    try:
        save_figure(widget, target)
    except OSError as error:
        notices.post(f"{target.name} could not be saved: {error.strerror}.")
    else:
        notices.say(f"Saved {target.name}")


def _draw(widget: QWidget, painter: QPainter) -> None:
    with painter:
        painter.fillRect(widget.rect(), QColor(colours().panel))
        if isinstance(widget, QGraphicsView):
            painter.setRenderHints(widget.renderHints())
            QGraphicsView.render(widget, painter, QRectF(widget.rect()), widget.viewport().rect())
        else:
            widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
