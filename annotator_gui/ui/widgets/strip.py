"""A row of pictures, each with a caption, that select their image when clicked."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, font
from annotator_gui.ui.widgets.basics import tooltip
from annotator_gui.ui.widgets.painting import chip_height, draw_picture

GAP = 6
ASPECT = 4 / 3


class PictureStrip(QWidget):
    """Shows as many of its images as fit its width."""

    picked = Signal(int)  # the row of the dataset

    def __init__(self, state: AppState, name: str, height: int = 72, selects: bool = True) -> None:
        super().__init__()
        self._state, self._height = state, height
        self.rows: list[int] = []
        self._captions: list[str] = []
        self._cursor = 0
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        state.thumbnails.arrived.connect(self.update)
        state.view.current_changed.connect(self.update)
        state.document.opened.connect(self.clear)
        if selects:
            self.picked.connect(state.view.select)

    def show_rows(self, rows: Sequence[int], captions: Sequence[str] = ()) -> None:
        self.rows, self._captions = [int(row) for row in rows], list(captions)
        self._cursor = 0
        self.updateGeometry()
        self.update()

    def clear(self) -> None:
        self.show_rows([])

    def picture_area(self, index: int) -> QRectF:
        width = self._height * ASPECT
        return QRectF(2 + index * (width + GAP), 2, width, self._height)

    def sizeHint(self) -> QSize:
        captions = chip_height() if self._captions else 0
        return QSize(round(self._height * ASPECT) + 4, self._height + 4 + captions)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(font(0.86))
            for index, row in enumerate(self._fitting()):
                area = self.picture_area(index)
                pixmap = self._state.thumbnails.get(row, area.width() * self.devicePixelRatio())
                draw_picture(painter, area, pixmap, crop=True)
                if row == self._state.view.current or (self.hasFocus() and index == self._cursor):
                    painter.setPen(QPen(QColor(colours().accent), 2))
                    painter.drawRoundedRect(area.adjusted(-1, -1, 1, 1), 7, 7)
                if self._captions:
                    self._draw_caption(painter, area, self._captions[index])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (index := self._index_at(event.position().x())) is not None:
            self._cursor = index
            self.picked.emit(self.rows[index])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, last = event.key(), len(self._fitting()) - 1
        if last >= 0 and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._cursor = min(max(self._cursor + (1 if key == Qt.Key.Key_Right else -1), 0), last)
            self.update()
        elif last >= self._cursor and key in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self.picked.emit(self.rows[self._cursor])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().event(event)
        text = ""
        if (index := self._index_at(event.x())) is not None:
            dataset, row = self._state.document.dataset, self.rows[index]
            text = f"{dataset.names[row]}\n{', '.join(dataset.labels.tags_of(row))}".strip()
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def _fitting(self) -> list[int]:
        return self.rows[: max(1, int((self.width() - 4 + GAP) / (self._height * ASPECT + GAP)))]

    def _index_at(self, x: float) -> int | None:
        index = int(x / (self._height * ASPECT + GAP))
        return index if 0 <= index < len(self._fitting()) else None

    def _draw_caption(self, painter: QPainter, picture: QRectF, caption: str) -> None:
        area = QRectF(picture.left(), picture.bottom() + 2, picture.width(), chip_height())
        shown = painter.fontMetrics().elidedText(
            caption, Qt.TextElideMode.ElideRight, int(area.width())
        )
        painter.setPen(QColor(colours().muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, shown)
