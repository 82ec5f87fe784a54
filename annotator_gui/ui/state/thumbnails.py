"""Small pictures, decoded on other threads, newest request first, into a bounded cache."""

import threading
from collections import OrderedDict
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPixmap

from annotator_gui.dataset.images import UnreadableImage
from annotator_gui.dataset.thumbnails import load_thumbnail
from annotator_gui.errors import Problem
from annotator_gui.ui.state.document import Document

SIZES = (128, 256, 512, 1024, 4096)  # the last serves the viewer
CACHE_BYTES = 100 * 2**20
BACKLOG = 400  # older requests than this are for pictures that have scrolled away
THREADS = 2
REPAINT_MS = 16

Key = tuple[Path, int]


def to_qimage(image: Image.Image) -> QImage:
    """A `QImage` that owns its pixels, in the format that paints fastest."""
    pixels = image.tobytes()
    borrowed = QImage(pixels, *image.size, 3 * image.width, QImage.Format.Format_RGB888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)


class Thumbnails(QObject):
    arrived = Signal()  # some pictures are ready: paint again
    _decoded = Signal(object, object)

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._cache: OrderedDict[Key, QPixmap] = OrderedDict()
        self._bytes = 0
        self._paths: dict[int, Path] = {}
        self._wanted: OrderedDict[Key, None] = OrderedDict()
        self._started: set[Key] = set()
        self._closed = False
        self._changed = threading.Condition()
        self._repaint = QTimer(self, singleShot=True, interval=REPAINT_MS)
        self._repaint.timeout.connect(self.arrived)
        self._decoded.connect(self._store, Qt.ConnectionType.QueuedConnection)
        document.opened.connect(self._forget)
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(THREADS)]
        for thread in self._threads:
            thread.start()

    def get(self, row: int, longest: float = 256) -> QPixmap | None:
        """An image at about this many pixels, or the best at hand while that is being decoded.

        None if there is nothing yet, and a null pixmap if it cannot be read. Never blocks, so
        call it while painting.
        """
        if (path := self._paths.get(row)) is None:
            path = self._paths[row] = self._document.dataset.path(row)
        return self.of_file(path, longest)

    def of_file(self, path: Path, longest: float = 256) -> QPixmap | None:
        """As `get`, for a picture that need not be in the dataset."""
        key = (path, next((size for size in SIZES if size >= longest), SIZES[-1]))
        if key in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        with self._changed:
            if key not in self._started:
                self._wanted[key] = None
                self._wanted.move_to_end(key)
                if len(self._wanted) > BACKLOG:
                    self._wanted.popitem(last=False)
                self._changed.notify()
        others = (self._cache.get((path, size)) for size in reversed(SIZES))
        return next((pixmap for pixmap in others if pixmap is not None), None)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._wanted)
                if self._closed:
                    return
                key, _ = self._wanted.popitem()
                self._started.add(key)
            try:
                self._decoded.emit(key, to_qimage(load_thumbnail(*key)))
            except UnreadableImage as error:
                self._decoded.emit(key, str(error))

    def _store(self, key: Key, decoded: QImage | str) -> None:
        with self._changed:
            self._started.discard(key)
        root = self._document.dataset.root if self._document.is_open else None
        if isinstance(decoded, str) and root and key[0].is_relative_to(root):
            self._document.add_problems([Problem(key[0].relative_to(root).as_posix(), decoded)])
        pixmap = QPixmap() if isinstance(decoded, str) else QPixmap.fromImage(decoded)
        self._cache[key] = pixmap
        self._bytes += _cost(pixmap)
        while self._bytes > CACHE_BYTES and len(self._cache) > 1:
            self._bytes -= _cost(self._cache.popitem(last=False)[1])
        if not self._repaint.isActive():
            self._repaint.start()

    def _forget(self) -> None:
        with self._changed:
            self._wanted.clear()
        self._cache.clear()
        self._paths.clear()
        self._bytes = 0


def _cost(pixmap: QPixmap) -> int:
    return 4 * pixmap.width() * pixmap.height()
