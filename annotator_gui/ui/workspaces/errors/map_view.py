"""The map's surface: dots that become pictures as it is zoomed, and a lasso."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QPaintEngine,
    QPainter,
    QPixmap,
    QWheelEvent,
)

from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.widgets.canvas import SMALL, PixelCanvas, around, box, pen, write
from annotator_gui.ui.workspaces.errors.gallery import browse

LEGEND_HEIGHT = 22
PICTURES_UNDER = 450  # images in sight
PICTURE = (60, 45)
ROUND_DOTS_UNDER = 12_000  # square ones paint many times faster
REACH = 9  # pixels from the pointer to a dot
ZOOMS = (0.8, 200)
Key = Qt.Key


@dataclass(frozen=True)
class MapGroup:
    name: str
    colour: str
    rows: np.ndarray


def inside(points: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Which `points` (n, 2) lie within a closed `outline` (corners, 2), by the even-odd rule."""
    x, y = points.T
    within = np.zeros(len(points), bool)
    for (x1, y1), (x2, y2) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        crossing = np.flatnonzero((y1 > y) != (y2 > y))
        within[crossing] ^= x[crossing] < x1 + (y[crossing] - y1) * (x2 - x1) / (y2 - y1 or 1)
    return within


class MapView(PixelCanvas):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, "A map on which similar images lie together")
        self.setAccessibleDescription("Arrows move, + and − zoom, Enter selects what is in sight")
        self.lassoing = False
        self.groups: list[MapGroup] = []
        self.hovered: int | None = None
        self.pictures: dict[int, QRectF] = {}  # by row, as last painted
        self._source: np.ndarray | None = None
        self._places = np.zeros((0, 2))  # from -0.5 to 0.5
        self._group_of = np.zeros(0, int)  # -1: hidden by the filter, or not placed
        self._centre, self._zoom = np.zeros(2), 1.0
        self._path: list[QPointF] = []  # of the pointer, while its button is down
        self._drawing, self._travelled = False, 0.0
        self._dots: tuple[object, QPixmap] | None = None
        state.view.selection_changed.connect(self.update)

    def show_groups(self, places: np.ndarray, groups: list[MapGroup]) -> None:
        """Later groups lie on top. An image in none of them is not drawn."""
        placed = np.isfinite(places[:, 0])
        if places is not self._source:
            self._source, self._centre, self._zoom = places, np.zeros(2), 1.0
            low, high = np.nanmin(places, axis=0), np.nanmax(places, axis=0)
            self._places = (places - (low + high) / 2) / (high - low + 1e-9)
        self.groups, self.hovered, self._dots = groups, None, None
        self._group_of = np.full(len(places), -1)
        for number, group in enumerate(groups):
            self._group_of[group.rows[placed[group.rows]]] = number
        self.update()

    def pixels(self) -> np.ndarray:
        """(images, 2): where each image is in the widget."""
        return (self._places - self._centre) * self._scale() + self._size() / 2

    def in_sight(self) -> np.ndarray:
        pixels = self.pixels()
        within = ((pixels >= 0) & (pixels <= self._size())).all(axis=1)
        return np.flatnonzero(within & (self._group_of >= 0))

    def zoom(self, factor: float, towards: QPointF | None = None) -> None:
        offset = np.array([towards.x(), towards.y()]) - self._size() / 2 if towards else 0
        anchor = self._centre + offset / self._scale()
        self._zoom = float(np.clip(self._zoom * factor, *ZOOMS))
        self._move_to(anchor - offset / self._scale())

    def fit(self) -> None:
        self._zoom = 1.0
        self._move_to(np.zeros(2))

    def draw(self, painter: QPainter, area: QRectF) -> None:
        pixels, rows = self.pixels(), self.in_sight()
        painter.save()
        painter.setClipRect(area.adjusted(0, 0, 0, -LEGEND_HEIGHT))
        self._draw_kept_dots(painter, pixels, rows)
        self.pictures = {}
        if len(rows) < PICTURES_UNDER and self._zoom > 1:
            self._draw_pictures(painter, pixels, rows)
        if self._drawing:
            painter.setPen(pen(colours().accent, 1.5, dashed=True))
            painter.setBrush(tint(colours().accent, 0.12))
            painter.drawPolygon(self._path)
        elif self.hovered is not None:
            self._draw_hovered(painter, area, self.hovered, QPointF(*pixels[self.hovered]))
        painter.restore()
        self._draw_legend(painter, area)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._path, self._travelled = [event.position()], 0.0
        shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        self._drawing = event.button() == Qt.MouseButton.LeftButton and self.lassoing != shifted

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if not self._path:
            super().mouseMoveEvent(event)
            self._hover(self._nearest(point))
        elif (step := point - self._path[-1]).manhattanLength() > 2:
            self._travelled += step.manhattanLength()
            self._path.append(point)
            if not self._drawing:
                self._move_to(self._centre - np.array([step.x(), step.y()]) / self._scale())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        path, drawing, self._path, self._drawing = self._path, self._drawing, [], False
        if not path or self._travelled < REACH:
            if (row := self._nearest(event.position())) is None:
                super().mouseReleaseEvent(event)
            else:
                self.state.view.select(row)
        elif drawing:
            rows, outline = self.in_sight(), np.array([[at.x(), at.y()] for at in path])
            self._select(rows[inside(self.pixels()[rows], outline)])
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.002 ** event.angleDelta().y(), event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Key.Key_Left: -1, Key.Key_Right: 1, Key.Key_Up: -1j, Key.Key_Down: 1j}
        zooms = {Key.Key_Plus: 1.5, Key.Key_Equal: 1.5, Key.Key_Minus: 1 / 1.5}
        if (key := Key(event.key())) in steps:
            step = np.array([steps[key].real, steps[key].imag])
            self._move_to(self._centre + 0.15 * step / self._zoom)
        elif key in zooms:
            self.zoom(zooms[key])
        elif key in (Key.Key_Return, Key.Key_Enter):
            self._select(self.in_sight())
        else:
            event.ignore()

    def _size(self) -> np.ndarray:
        return np.array([self.width(), self.height() - LEGEND_HEIGHT], float)

    def _scale(self) -> np.ndarray:
        return 0.94 * self._zoom * self._size()

    def _move_to(self, centre: np.ndarray) -> None:
        self._centre, self.hovered = centre.clip(-0.5, 0.5), None
        self.update()

    def _nearest(self, point: QPointF) -> int | None:
        rows = self.in_sight()
        if not len(rows) or point.y() > self._size()[1]:
            return None
        for row, place in self.pictures.items():
            if place.contains(point):
                return row
        distances = np.hypot(*(self.pixels()[rows] - [point.x(), point.y()]).T)
        return int(rows[distances.argmin()]) if distances.min() <= REACH else None

    def _hover(self, row: int | None) -> None:
        if row != self.hovered:
            self.hovered = row
            self.update()

    def _select(self, rows: np.ndarray) -> None:
        self.state.view.select(rows[0] if len(rows) else None, rows)

    def _draw_kept_dots(self, painter: QPainter, pixels: np.ndarray, rows: np.ndarray) -> None:
        """From a pixmap, so that hovering does not paint thousands of dots again."""
        if painter.paintEngine().type() == QPaintEngine.Type.SVG:
            self._draw_dots(painter, pixels, rows)
            return
        sharpness, selected = painter.deviceTransform().m11(), self.state.view.selected
        key = (*self._centre, self._zoom, self.size(), sharpness, selected.tobytes())
        if self._dots is None or self._dots[0] != key:
            self._dots = key, QPixmap(self.size() * sharpness)
            self._dots[1].setDevicePixelRatio(sharpness)
            self._dots[1].fill(colours().panel)
            with QPainter(self._dots[1]) as inner:
                self._draw_dots(inner, pixels, rows)
        painter.drawPixmap(0, 0, self._dots[1])

    def _draw_dots(self, painter: QPainter, pixels: np.ndarray, rows: np.ndarray) -> None:
        few, size = len(rows) < ROUND_DOTS_UNDER, float(np.clip(320 / (len(rows) + 1) ** 0.5, 2, 8))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, few)
        layers = [(g.colour, size, self._group_of[rows] == n) for n, g in enumerate(self.groups)]
        selected = self.state.view.selected[rows]
        chosen = [(colour, size, among & selected) for colour, size, among in layers]
        for colour, width, among in (*layers, (colours().text, size + 3, selected), *chosen):
            dot = pen(colour, width)
            dot.setCapStyle(Qt.PenCapStyle.RoundCap if few else Qt.PenCapStyle.SquareCap)
            painter.setPen(dot)
            if among.any():
                painter.drawPointsNp(*np.ascontiguousarray(pixels[rows[among]].T))

    def _draw_pictures(self, painter: QPainter, pixels: np.ndarray, rows: np.ndarray) -> None:
        """As many as do not overlap, those of the topmost groups first."""
        left = rows[np.argsort(-self._group_of[rows], kind="stable")]
        while len(left):
            row, place = int(left[0]), around(pixels[left[0], 0], pixels[left[0], 1], *PICTURE)
            self.pictures[row] = place
            self.picture(painter, place, row)
            selected = self.state.view.selected[row]
            colour = colours().text if selected else self.groups[self._group_of[row]].colour
            box(painter, place, None, colour, 2, radius=4)
            left = left[(abs(pixels[left] - pixels[row]) > np.add(PICTURE, 3)).any(axis=1)]

    def _draw_hovered(self, painter: QPainter, area: QRectF, row: int, dot: QPointF) -> None:
        palette, dataset = colours(), self.state.document.dataset
        box(painter, around(dot.x(), dot.y(), 12, 12), None, palette.text, 2, radius=6)
        card = QRectF(dot.x() + 14, dot.y() + 14, 196, 180)
        if card.right() > area.right():
            card.moveRight(dot.x() - 14)
        card.moveBottom(min(card.bottom(), area.bottom() - LEGEND_HEIGHT - 2))
        box(painter, card, palette.panel, palette.line, radius=8)
        self.picture(painter, card.adjusted(6, 6, -6, -42), row)
        line = QRectF(card.left() + 8, card.bottom() - 38, card.width() - 16, 16)
        write(painter, line, ", ".join(dataset.labels.tags_of(row)) or "No tags", SMALL + 1)
        write(painter, line.translated(0, 16), dataset.names[row], SMALL, palette.muted)

    def _draw_legend(self, painter: QPainter, area: QRectF) -> None:
        groups = [group for group in reversed(self.groups) if len(group.rows)]
        width = min(176, (area.width() - 6) / max(len(groups), 1))
        for place, group in enumerate(groups):
            entry = QRectF(3 + place * width, area.bottom() - 19, width - 6, 16)
            box(
                painter,
                around(entry.left() + 6, entry.center().y(), 9, 9),
                group.colour,
                radius=4.5,
            )
            text = f"{group.name} ({len(group.rows):,})"
            write(painter, entry.adjusted(16, 0, 0, 0), text if width > 130 else group.name, SMALL)
            self.spot(entry, text, partial(browse, self.state, group.rows, group.name))
