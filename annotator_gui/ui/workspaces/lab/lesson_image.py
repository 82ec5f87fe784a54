"""The image that the lessons are about: the selected one, or a photo from elsewhere."""

from pathlib import Path

from PySide6.QtCore import QRectF, QSize, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFileDialog, QSizePolicy, QWidget

from annotator_gui.analysis.verdicts import verdicts
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.canvas import CENTRE, write
from annotator_gui.ui.widgets.painting import CHIP_GAP, chip_height, draw_chips, draw_picture

WIDTH = 232  # in the window; it is drawn larger while presenting


class LessonImage(QWidget):
    """Shows the picture, over its true tags."""

    changed = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._photo: Path | None = None
        self.setAccessibleName("The lesson's image")
        self.setToolTip("Drop any photo on the Lab to use it here")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        state.thumbnails.arrived.connect(self.update)
        state.document.labels_changed.connect(self._repaint)
        state.view.current_changed.connect(self.use_photo)

    @property
    def image(self) -> int | Path | None:
        return self._photo or self._state.view.current

    def use_photo(self, photo: Path | None = None) -> None:
        """None goes back to the selected image."""
        self._photo = photo
        self.update()
        self.changed.emit()

    def ask_for_photo(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Choose a photo")[0]:
            self.use_photo(Path(path))

    def minimumSizeHint(self) -> QSize:
        return QSize(120, 120)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (image := self.image) is None:
            return
        scale = self.width() / WIDTH
        room = 2 * chip_height() + CHIP_GAP + 1
        path = image if isinstance(image, Path) else self._state.document.dataset.path(image)
        pixmap = self._state.thumbnails.of_file(path, self.width() * self.devicePixelRatio())
        shape = pixmap.height() / pixmap.width() if pixmap else 2 / 3
        picture = QRectF(0, 0, WIDTH, min(self.height() / scale - room - 6, WIDTH * shape))
        below = QRectF(0, picture.bottom() + 6, WIDTH, room)
        with QPainter(self) as painter:
            painter.scale(scale, scale)
            draw_picture(painter, picture, pixmap)
            if isinstance(image, Path):
                write(painter, below, image.name, 12, colours().muted, CENTRE)
            else:
                draw_chips(painter, below, verdicts(self._state.document.labels, None, image, None))

    def _repaint(self) -> None:
        self.update()
