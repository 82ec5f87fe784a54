"""What hangs under the filter bar: its completions, or a remark. It never takes the focus."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFrame, QTreeWidget, QTreeWidgetItem, QWidget

from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.basics import down, label

WIDTH = 400
LINES = 13


class Dropdown(QFrame):
    taken = Signal(str)

    def __init__(self, window: QWidget, bar: QWidget) -> None:
        super().__init__(window)
        self._bar = bar
        self._items: list[QTreeWidgetItem] = []
        self.setProperty("role", "card")
        self.remark = label(wrap=True)
        self.remark.setContentsMargins(6, 3, 6, 3)
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName("Completions")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemPressed.connect(lambda item: self.taken.emit(item.text(0)))
        self.setFocusProxy(bar)
        self.setFixedWidth(WIDTH)
        self.setLayout(down(self.remark, self.list, margins=5))
        self.hide()

    @property
    def options(self) -> list[str]:
        return [item.text(0) for item in self._items]

    @property
    def chosen(self) -> str:
        return next((item.text(0) for item in self.list.selectedItems()), "")

    def offer(self, options: dict[str, str], remark: str = "") -> None:
        self.list.clear()
        self._items = [QTreeWidgetItem(self.list, texts) for texts in options.items()]
        for item in self._items:
            item.setForeground(1, QColor(colours().muted))
        self.list.resizeColumnToContents(0)
        self.list.setFixedHeight(min(len(options), LINES) * max(self.list.sizeHintForRow(0), 0))
        self.list.setVisible(bool(options))
        self.remark.setText(remark)
        self.remark.setVisible(bool(remark))
        self.setVisible(bool(options or remark))
        self.adjustSize()
        self.move(self._bar.mapTo(self.window(), QPoint(0, self._bar.height() + 3)))
        self.raise_()

    def move_choice(self, offset: int) -> None:
        options = self.options
        at = options.index(self.chosen) + offset if self.chosen else min(offset, 0)
        self.list.setCurrentItem(self._items[at % len(options)])
