"""Labels, buttons and layouts in the app's style. Text given to them is never read as HTML."""

import html
from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QLabel,
    QLayout,
    QPushButton,
    QToolButton,
    QTreeWidget,
    QWidget,
)

from annotator_gui.ui.theme import font, icon

STRETCH = None
Item = QWidget | QLayout | int | None  # a number is a gap, and STRETCH takes up what is left
Margins = int | tuple[int, int, int, int]

SCROLLING = "QMenu { menu-scrollable: 1; }"  # the style of a menu that may be long
TYPE_STYLES = {"title": (1.35, True), "heading": (1.0, True), "caption": (0.88, False)}


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """`role` is "title", "heading", "caption", "muted", "warning" or "error"."""
    made = _dressed(QLabel(), text, role)
    made.setWordWrap(wrap)
    return made


class ElidedLabel(QLabel):
    """One line that gives way, with an ellipsis, where there is no room for it."""

    def __init__(
        self, text: str = "", role: str = "", mode: Qt.TextElideMode = Qt.TextElideMode.ElideRight
    ) -> None:
        super().__init__()
        self._mode = mode
        _dressed(self, text, role)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), self._mode, area.width())
            painter.drawText(area, self.alignment(), shown)


def tooltip(text: str) -> str:
    """Text for `setToolTip`, which would otherwise guess at HTML. Long lines wrap."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """Text for a button, tab or menu item, where a single & would mark a shortcut."""
    return text.replace("&", "&&")


def button(
    text: str, pressed: Callable[[], object] | None = None, role: str = "", tip: str = ""
) -> QPushButton:
    """`role` is "primary", "quiet", or "menu" for one that will be given a menu."""
    made = QPushButton(literal(text))
    made.setProperty("role", role)
    made.setToolTip(tooltip(tip))
    made.setAutoDefault(False)
    if pressed:
        made.clicked.connect(lambda: pressed())
    return made


def icon_button(name: str, tip: str, pressed: Callable[[], object] | None = None) -> QToolButton:
    made = QToolButton()
    made.setIcon(icon(name))
    made.setToolTip(tooltip(tip))
    made.setAccessibleName(tip)
    if pressed:
        made.clicked.connect(lambda: pressed())
    return made


def text_table(name: str, columns: list[str]) -> QTreeWidget:
    table = QTreeWidget()
    table.setRootIsDecorated(False)
    table.setUniformRowHeights(True)
    table.setAccessibleName(name)
    table.setHeaderLabels(columns)
    return table


def across(*items: Item, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, spacing, margins)


def down(*items: Item, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, spacing, margins)


def framed(layout: QLayout, role: str = "") -> QFrame:
    """`role` is "panel", "card" or "bar"."""
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


class Switch(QFrame):
    """A row of choices, of which one is always on."""

    chosen = Signal(int)

    def __init__(self, name: str, choices: Sequence[str], tips: Sequence[str] = ()) -> None:
        super().__init__()
        self.setProperty("role", "switch")
        self.setAccessibleName(name)
        self.buttons = [button(choice) for choice in choices]
        self._group = QButtonGroup(self)
        for index, each in enumerate(self.buttons):
            each.setCheckable(True)
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            each.setToolTip(tooltip(tips[index] if tips else ""))
            self._group.addButton(each, index)
        self.set_index(0)
        self._group.idClicked.connect(self.chosen)
        self.setLayout(across(*self.buttons, spacing=0, margins=2))

    def index(self) -> int:
        return self._group.checkedId()

    def set_index(self, index: int | None) -> None:
        """None is for when the choice has been made somewhere else."""
        self._group.setExclusive(False)
        for place, each in enumerate(self.buttons):
            each.setChecked(place == index)
        self._group.setExclusive(True)


class EmptyState(QWidget):
    """Stands where there is nothing to show, and says what to do next."""

    def __init__(self, title: str = "", advice: str = "") -> None:
        super().__init__()
        self.title = label(title, "heading", wrap=True)
        self.advice = label(advice, "muted", wrap=True)
        self.button = button("", self._press)
        self.button.hide()
        self._pressed: Callable[[], object] | None = None
        for each in (self.title, self.advice):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        centred = across(STRETCH, self.button, STRETCH)
        self.setLayout(down(STRETCH, self.title, self.advice, centred, STRETCH, margins=16))

    def say(
        self, title: str, advice: str = "", action: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        self.title.setText(title)
        self.advice.setText(advice)
        text, self._pressed = action or ("", None)
        self.button.setText(literal(text))
        self.button.setVisible(action is not None)

    def _press(self) -> None:
        if self._pressed:
            self._pressed()


def _dressed(made: QLabel, text: str, role: str) -> QLabel:
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("role", role)
    if role in TYPE_STYLES:
        made.setFont(font(*TYPE_STYLES[role]))
    return made


def _box(
    direction: QBoxLayout.Direction, items: Sequence[Item], spacing: int, margins: Margins
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, int):
            box.addSpacing(item)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box
