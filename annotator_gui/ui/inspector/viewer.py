"""One large picture, with zoom and pan, and its imported boxes."""

from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from annotator_gui.dataset.box_view import upright_boxes
from annotator_gui.dataset.boxes import Box
from annotator_gui.ui.inspector.box_overlay import draw_boxes
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.basics import STRETCH, across, down, icon_button
from annotator_gui.ui.widgets.painting import draw_picture

ZOOM_STEP = 1.25
MOST_ZOOM = 32


class Viewer(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.zoom = 1.0  # 1 fits the whole picture
        self.offset = QPointF()  # of the picture's centre from ours
        self._shape = QSizeF(3, 2)
        self._dragged_from = QPointF()
        self.setAccessibleName("Selected image")
        self.setToolTip("Scroll to zoom, drag to pan, double-click to fit")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(60)
        state.thumbnails.arrived.connect(self.update)
        state.view.current_changed.connect(self.fit)
        self._boxes: list[Box] | None = None  # the current image's, once they have been drawn
        self._offer_boxes()

    def sizeHint(self) -> QSize:
        return QSize(300, self.minimumHeight())  # it takes what the tags and fields leave

    def fit(self) -> None:
        self._place(1.0, QPointF())

    def paintEvent(self, event: QPaintEvent) -> None:
        if (row := self._state.view.current) is None:
            return
        pixels = max(self.width(), self.height()) * self.zoom * self.devicePixelRatio()
        pixmap = self._state.thumbnails.get(row, max(pixels, 1024))
        with QPainter(self) as painter:
            if pixmap is None or pixmap.isNull():
                draw_picture(painter, QRectF(self.rect()), pixmap, radius=0)
                return
            self._shape = QSizeF(pixmap.size())
            target = QRectF(QPointF(), self._picture_size())
            target.moveCenter(QRectF(self.rect()).center() + self.offset)
            painter.fillRect(self.rect(), QColor(colours().raised))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(target, pixmap, QRectF(pixmap.rect()))
            if self._state.actions["boxes"].isChecked():
                if self._boxes is None:
                    self._boxes = upright_boxes(self._state.document.dataset, row)
                draw_boxes(painter, target, QRectF(self.rect()), self._boxes)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_by(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.zoom > 1:
            self.fit()
        else:
            self._zoom_by(3, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._place(self.zoom, self.offset + event.position() - self._dragged_from)
        self._dragged_from = event.position()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key
        zooms = {key.Key_Plus: ZOOM_STEP, key.Key_Equal: ZOOM_STEP, key.Key_Minus: 1 / ZOOM_STEP}
        pans = {
            key.Key_Left: (1, 0),
            key.Key_Right: (-1, 0),
            key.Key_Up: (0, 1),
            key.Key_Down: (0, -1),
        }
        if event.key() in zooms:
            self._zoom_by(zooms[key(event.key())], QRectF(self.rect()).center())
        elif event.key() in pans and self.zoom > 1:
            self._place(self.zoom, self.offset + QPointF(*pans[key(event.key())]) * 40)
        else:
            super().keyPressEvent(event)

    def _offer_boxes(self) -> None:
        state, action = self._state, self._state.actions["boxes"]
        self.box_switch = icon_button("boxes", "Show imported boxes (Ctrl+Shift+B)", action.trigger)
        self.box_switch.setCheckable(True)
        self.box_switch.setProperty("role", "floating")
        self.box_switch.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.box_switch.setCursor(Qt.CursorShape.ArrowCursor)
        self.setLayout(down(STRETCH, across(STRETCH, self.box_switch), margins=4))
        shown: Any = state.preferences.value("boxes", False, bool)
        action.setChecked(shown)
        action.toggled.connect(lambda on: state.preferences.setValue("boxes", on))
        for signal in (action.toggled, state.view.current_changed, state.fields.changed):
            signal.connect(self._follow_boxes)

    def _follow_boxes(self) -> None:
        state, action = self._state, self._state.actions["boxes"]
        action.setEnabled(state.document.is_open and len(state.document.dataset.imported.boxes) > 0)
        self.box_switch.setVisible(action.isEnabled())
        self.box_switch.setChecked(action.isChecked())
        self._boxes = None
        self.update()

    def _zoom_by(self, factor: float, fixed: QPointF) -> None:
        """Keep the point `fixed` where it is."""
        zoom = min(max(self.zoom * factor, 1.0), MOST_ZOOM)
        fixed = fixed - QRectF(self.rect()).center()
        self._place(zoom, fixed + (self.offset - fixed) * (zoom / self.zoom))

    def _place(self, zoom: float, offset: QPointF) -> None:
        self.zoom = zoom
        slack = (self._picture_size() - QSizeF(self.size())).expandedTo(QSizeF(0, 0)) / 2
        self.offset = QPointF(
            min(max(offset.x(), -slack.width()), slack.width()),
            min(max(offset.y(), -slack.height()), slack.height()),
        )
        shapes = Qt.CursorShape
        self.setCursor(shapes.OpenHandCursor if zoom > 1 else shapes.ArrowCursor)
        self.update()

    def _picture_size(self) -> QSizeF:
        fitted = self._shape.scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        return fitted * self.zoom
