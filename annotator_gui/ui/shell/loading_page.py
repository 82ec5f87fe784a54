"""The first pictures of a large folder, shown while its labels are still being read."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from annotator_gui.dataset.listing import FirstImages
from annotator_gui.ui.state.thumbnails import Thumbnails
from annotator_gui.ui.theme import colours, font
from annotator_gui.ui.widgets.painting import draw_picture

TILE_WIDTH, GAP, HEADING = 176, 10, 52


class LoadingPage(QWidget):
    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._thumbnails = thumbnails
        self.images = FirstImages([], 0)
        self.setAccessibleName("The first images of the folder that is being opened")
        thumbnails.arrived.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        columns = max(1, (self.width() - GAP) // TILE_WIDTH)
        width = (self.width() - GAP) // columns - GAP
        height = width * 2 // 3
        in_sight = self.images.paths[: columns * (self.height() // (height + GAP) + 1)]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours().panel))
            painter.setFont(font(bold=True))
            total = self.images.total
            heading = f"{total:,} images. Reading their labels…" if total else "Finding images…"
            painter.drawText(GAP + 2, HEADING - 20, heading)
            for position, path in reversed(list(enumerate(in_sight))):
                line, column = divmod(position, columns)
                corner = GAP + column * (width + GAP), HEADING + line * (height + GAP)
                pixmap = self._thumbnails.of_file(path, width * self.devicePixelRatio())
                draw_picture(painter, QRectF(*corner, width, height), pixmap)
