"""Saving any view as a picture."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRectF
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QFileDialog, QGraphicsView, QWidget

from annotator_gui.dataset.outputs import save_result
from annotator_gui.errors import UserError
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours

PNG_SCALE = 2  # sharp on a slide


def figure_of(widget: QWidget, suffix: str) -> bytes:
    """What the widget shows now, as SVG if `suffix` says so, and else as PNG."""
    file = QBuffer()
    file.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix.lower() == ".svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default cannot clip
        drawing.setOutputDevice(file)
        drawing.setSize(widget.size())
        drawing.setViewBox(widget.rect())
        drawing.setResolution(widget.logicalDpiX())
        drawing.setTitle(widget.accessibleName())
        _draw(widget, QPainter(drawing))
    else:
        image = QImage(widget.size() * PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PNG_SCALE)
        _draw(widget, QPainter(image))
        QImageWriter(file, b"png").write(image)
    return bytes(file.data().data())


def ask_to_save_figure(widget: QWidget, name: str, state: AppState) -> None:
    kinds = {"PNG picture (*.png)": ".png", "SVG drawing (*.svg)": ".svg"}
    path, kind = QFileDialog.getSaveFileName(widget, "Save figure", name, ";;".join(kinds))
    if not path:
        return
    target = Path(path if Path(path).suffix.lower() in kinds.values() else path + kinds[kind])
    try:
        save_result(target, [figure_of(widget, target.suffix)], state.document.dataset)
    except UserError as error:
        state.notices.post(str(error))
    else:
        state.notices.say(f"Saved {target.name}")


def _draw(widget: QWidget, painter: QPainter) -> None:
    with painter:
        painter.fillRect(widget.rect(), QColor(colours().panel))
        if isinstance(widget, QGraphicsView):
            painter.setRenderHints(widget.renderHints())
            QGraphicsView.render(widget, painter, QRectF(widget.rect()), widget.viewport().rect())
        else:
            widget.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
