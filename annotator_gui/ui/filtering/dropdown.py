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
        self.setProperty("role", "card")
        self.remark = label(wrap=True)
        self.remark.setContentsMargins(6, 3, 6, 3)
        self.list = QTreeWidget(headerHidden=True, rootIsDecorated=False, columnCount=2)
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
        root = self.list.invisibleRootItem()
        return [root.child(index).text(0) for index in range(root.childCount())]

    @property
    def chosen(self) -> str:
        return next((item.text(0) for item in self.list.selectedItems()), "")

    def offer(self, options: dict[str, str], remark: str = "") -> None:
        self.list.clear()
        for option, meaning in options.items():
            QTreeWidgetItem(self.list, [option, meaning]).setForeground(1, QColor(colours().muted))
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
        self.list.setCurrentItem(self.list.invisibleRootItem().child(at % len(options)))
