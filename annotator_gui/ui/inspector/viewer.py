"""One large picture, with zoom and pan, its imported boxes, and the place of a tag."""

from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from annotator_gui.analysis.locating import Crop
from annotator_gui.dataset.box_view import upright_boxes
from annotator_gui.dataset.boxes import Box
from annotator_gui.ui.inspector.box_overlay import draw_boxes
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.basics import STRETCH, across, down, icon_button
from annotator_gui.ui.widgets.painting import draw_picture
from annotator_gui.ui.widgets.spotlight import (
    close_up,
    draw_caption,
    draw_dimming,
    draw_frame,
    draw_outline,
    part_of,
)

ZOOM_STEP = 1.25
MOST_ZOOM = 32
LEAST_BOX = 12  # pixels; a shorter drag is a slip of the hand


class Viewer(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.zoom = 1.0  # 1 fits the whole picture
        self.offset = QPointF()  # of the picture's centre from ours
        self._shape = QSizeF(3, 2)
        self._dragged_from = QPointF()
        self._drawn: QRectF | None = None  # the box that is being dragged
        self._zoom_due = False  # to the lit place, which has yet to arrive
        self.setAccessibleName("Selected image")
        self.setToolTip(
            "Scroll to zoom, drag to pan, double-click to fit.\n"
            "Drag a box, with Shift if zoomed, to find that part in the other images."
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(60)
        state.thumbnails.arrived.connect(self.update)
        state.view.current_changed.connect(self.fit)
        state.heatmaps.changed.connect(self._follow_heatmaps)
        self._boxes: list[Box] | None = None  # the current image's, once they have been drawn
        self._offer_boxes()

    def sizeHint(self) -> QSize:
        return QSize(300, self.minimumHeight())  # it takes what the tags and fields leave

    def fit(self) -> None:
        self._zoom_due = False
        self._place(1.0, QPointF())

    def zoom_to_lit(self) -> None:
        lit = self._state.heatmaps.lit()
        self._zoom_due = lit is None
        if lit:
            whole = self._picture_size() / self.zoom
            part = close_up(whole, lit[1])
            zoom = min(self.width() / part.width(), self.height() / part.height(), MOST_ZOOM)
            self._place(max(zoom, 1), (QRectF(QPointF(), whole).center() - part.center()) * zoom)

    def picture_area(self) -> QRectF:
        """Where the whole picture lies, some of it perhaps out of sight."""
        area = QRectF(QPointF(), self._picture_size())
        area.moveCenter(QRectF(self.rect()).center() + self.offset)
        return area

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
            target = self.picture_area()
            painter.fillRect(self.rect(), QColor(colours().raised))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(target, pixmap, QRectF(pixmap.rect()))
            self._draw_lit(painter, target)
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
        boxing = self.zoom == 1 or event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if boxing and event.button() == Qt.MouseButton.LeftButton:
            self._drawn = QRectF(event.position(), event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        picture, row = self.picture_area(), self._state.view.current
        box, self._drawn = (self._drawn or QRectF()).normalized().intersected(picture), None
        self.update()
        if row is not None and min(box.width(), box.height()) >= LEAST_BOX:
            box.translate(-picture.topLeft())
            left, right = (min(x / picture.width(), 1) for x in (box.left(), box.right()))
            top, bottom = (min(y / picture.height(), 1) for y in (box.top(), box.bottom()))
            self._state.crop_sought.emit(Crop(row, (max(left, 0), max(top, 0), right, bottom)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drawn is not None:
            self._drawn.setBottomRight(event.position())
            self.update()
            return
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
        elif event.key() == key.Key_Escape and self._drawn is not None:
            self._dragged_from, self._drawn = self._drawn.bottomRight(), None
            self.update()
        elif event.key() in pans and self.zoom > 1:
            self._place(self.zoom, self.offset + QPointF(*pans[key(event.key())]) * 40)
        else:
            super().keyPressEvent(event)

    def _draw_lit(self, painter: QPainter, picture: QRectF) -> None:
        if self._drawn is not None:
            draw_frame(painter, self._drawn.normalized().intersected(picture))
        elif lit := self._state.heatmaps.lit():
            name, heatmap = lit
            draw_dimming(painter, picture, heatmap)
            draw_outline(painter, picture, heatmap)
            caption = f"{'Best' if heatmap.clear else 'Only a weak'} match: {name}"
            draw_caption(painter, QRectF(self.rect()), caption, part_of(picture, heatmap.sides))

    def _follow_heatmaps(self) -> None:
        if self._zoom_due:
            self.zoom_to_lit()
        self.update()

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
