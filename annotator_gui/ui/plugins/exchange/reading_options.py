"""The controls that read one candidate's files in another way."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from annotator_gui.dataset.formats.files import CODE_PAGES
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.jobs.tasks.exchange import LabelPreview
from annotator_gui.ui.widgets.basics import STRETCH, across, down, framed, label

DETECT = "Detect"
BOX_WIDTH = 138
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
        self.setLayout(across(*self._frames.values(), STRETCH))

    def show_those_of(self, preview: LabelPreview) -> None:
        source, headings = preview.source, preview.columns
        _offer(self.image_column, {name: name for name in headings}, source.image_column)
        _offer(self.separator, SEPARATORS, source.separator)
        _offer(self.encoding, CODE_PAGES, source.encoding)
        self.column.clear()
        self.column.addItem(DETECT, [])
        several = [source.tag_columns] if source.tag_columns else []
        for columns in dict.fromkeys([*several, *((heading,) for heading in headings)]):
            text = counted(len(columns), "column") if columns[1:] else columns[0]
            self.column.addItem(text, list(columns))
        self.column.setCurrentIndex(max(0, self.column.findData(list(source.tag_columns))))
        has_choices = {
            "image_column": bool(headings),
            "tag_columns": bool(headings),
            "separator": True,
            "encoding": bool(preview.encoding),
        }
        shown = [attribute for attribute in preview.options if has_choices[attribute]]
        for attribute, frame in self._frames.items():
            frame.setVisible(attribute in shown)
        self.setVisible(bool(shown))

    def applied_to(self, source: LabelSource) -> LabelSource:
        return replace(
            source,
            image_column=self.image_column.currentData(),
            tag_columns=tuple(self.column.currentData()),
            separator=self.separator.currentData(),
            encoding=self.encoding.currentData(),
        )


def _offer(box: QComboBox, texts: dict[str, str], current: str) -> None:
    """`texts` are by value. The current value is offered even if it is not among them."""
    box.clear()
    for value, text in ({"": DETECT} | {current: current or DETECT} | texts).items():
        box.addItem(text, value)
    box.setCurrentIndex(box.findData(current))
