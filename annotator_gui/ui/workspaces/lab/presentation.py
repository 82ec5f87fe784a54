"""The Lab on a projector: the whole screen, in large type."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFont, QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QWidget

from annotator_gui.ui.widgets.basics import down

# Type is as much larger than usual as the screen is taller than this, within these bounds.
USUAL_HEIGHT = 600
SCALES = (1.2, 2.4)


class Presentation(QWidget):
    """A full-screen window. Borrows `body` from `home` while it is shown."""

    scaled = Signal(float)

    def __init__(self, home: QWidget, body: QWidget) -> None:
        super().__init__(home, Qt.WindowType.Window)
        self._home, self._body = home, body
        self._fonts: dict[QWidget, QFont] = {}
        self.setWindowTitle("Lab")
        self.setLayout(down())
        self.setAcceptDrops(True)

    def toggle(self) -> None:
        if self.isVisible():
            self.end()
            return
        screen = self._home.screen().geometry()
        scale = min(max(screen.height() / USUAL_HEIGHT, SCALES[0]), SCALES[1])
        self._move_body(self)
        lettered = (QLabel, QAbstractButton, QComboBox)
        # A tooltip is a label too, but a window of its own, and gone by the end.
        widgets = [each for each in self._body.findChildren(QWidget) if not each.isWindow()]
        self._fonts = {each: each.font() for each in widgets if isinstance(each, lettered)}
        for widget, usual in self._fonts.items():
            larger = QFont(usual)
            larger.setPointSizeF(usual.pointSizeF() * (1 + 0.7 * (scale - 1)))
            widget.setFont(larger)
        self.scaled.emit(scale)
        self.setGeometry(screen)
        self.showFullScreen()
        self.activateWindow()

    def end(self) -> None:
        if self._body.parent() is self:
            self.hide()
            for widget, usual in self._fonts.items():
                widget.setFont(usual)
            self._move_body(self._home)
            self._home.activateWindow()
            self.scaled.emit(1.0)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.end()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.end()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self._home.dragEnterEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self._home.dropEvent(event)

    def _move_body(self, to: QWidget) -> None:
        if layout := to.layout():
            layout.addWidget(self._body)
