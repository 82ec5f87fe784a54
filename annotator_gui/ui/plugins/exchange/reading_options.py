"""The controls that read one candidate's files in another way."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QWidget

from annotator_gui.dataset.formats.files import CODE_PAGES
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.jobs.tasks.exchange import LabelPreview
from annotator_gui.ui.widgets.basics import STRETCH, across, down, framed, label

DETECT = "Detect"
BOX_WIDTH = 138
TICK_LINES = 2
SEPARATORS = {
    "|": "Bars |",
    ";": "Semicolons",
    ",": "Commas",
    "space": "Spaces",
    "/": "Slashes /",
    "line": "Line ends",
    "none": "Nothing: one tag",
}


class ReadingOptions(QWidget):
    """Each control is in sight only where the candidate's format obeys it."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.image_column, self.column = QComboBox(), QComboBox()
        self.separator, self.encoding = QComboBox(), QComboBox()
        self._frames = {}  # by the attribute of a `LabelSource`
        for attribute, box, title in (
            ("image_column", self.image_column, "Column of images"),
            ("tag_columns", self.column, "Column of tags"),
            ("separator", self.separator, "Between tags"),
            ("encoding", self.encoding, "Encoding"),
        ):
            box.setAccessibleName(title)
            box.setFixedWidth(BOX_WIDTH)
            box.activated.connect(self.changed)
            self._frames[attribute] = framed(down(label(title, "muted"), box, spacing=2))
        self.ticks = QListWidget()
        self.ticks.setAccessibleName("Columns of tags")
        self.ticks.setFlow(QListWidget.Flow.LeftToRight)
        self.ticks.setSpacing(4)
        self.ticks.setWrapping(True)
        self.ticks.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.ticks.setFixedHeight(TICK_LINES * (self.fontMetrics().height() + 12))
        self.ticks.itemChanged.connect(self._follow_ticks)
        self.setLayout(down(across(*self._frames.values(), STRETCH), self.ticks))

    def show_those_of(self, preview: LabelPreview) -> None:
        source, headings = preview.source, preview.columns
        _offer(self.image_column, {name: name for name in headings}, source.image_column)
        _offer(self.separator, SEPARATORS, source.separator)
        _offer(self.encoding, CODE_PAGES, source.encoding)
        self._offer_columns(source.tag_columns, headings)
        self._offer_ticks(preview.tag_columns, headings)
        has_choices = {
            "image_column": bool(headings),
            "tag_columns": bool(headings),
            "separator": True,
            "encoding": bool(preview.encoding),
        }
        shown = [attribute for attribute in preview.options if has_choices[attribute]]
        for attribute, frame in self._frames.items():
            frame.setVisible(attribute in shown)
        self.ticks.setVisible("tag_columns" in shown and bool(preview.tag_columns and headings[2:]))
        self.setVisible(bool(shown))

    def applied_to(self, source: LabelSource) -> LabelSource:
        return replace(
            source,
            image_column=self.image_column.currentData(),
            tag_columns=tuple(self.column.currentData()),
            separator=self.separator.currentData(),
            encoding=self.encoding.currentData(),
        )

    def _offer_columns(self, chosen: tuple[str, ...], headings: tuple[str, ...]) -> None:
        self.column.clear()
        self.column.addItem(DETECT, [])
        for columns in filter(None, dict.fromkeys([chosen, *((each,) for each in headings)])):
            text = counted(len(columns), "column") if columns[1:] else columns[0]
            self.column.addItem(text, list(columns))
        self.column.setCurrentIndex(max(0, self.column.findData(list(chosen))))

    def _offer_ticks(self, chosen: tuple[str, ...], headings: tuple[str, ...]) -> None:
        """The same headings stay in place, so that the next can be ticked."""
        with QSignalBlocker(self.ticks):
            if tuple(item.text() for item in self._items()) != headings:
                self.ticks.clear()
                self.ticks.addItems(headings)
            ticked = set(chosen)
            for item in self._items():
                states = Qt.CheckState
                item.setCheckState(states.Checked if item.text() in ticked else states.Unchecked)

    def _follow_ticks(self) -> None:
        ticked = [item for item in self._items() if item.checkState() == Qt.CheckState.Checked]
        headings = tuple(item.text() for item in self._items())
        self._offer_columns(tuple(item.text() for item in ticked), headings)
        self.changed.emit()

    def _items(self) -> list[QListWidgetItem]:
        return list(map(self.ticks.item, range(self.ticks.count())))


def _offer(box: QComboBox, texts: dict[str, str], current: str) -> None:
    """`texts` are by value. The current value is offered even if it is not among them."""
    box.clear()
    for value, text in ({"": DETECT} | {current: current or DETECT} | texts).items():
        box.addItem(text, value)
    box.setCurrentIndex(box.findData(current))
