"""The field where a tag is typed. Any letter leads into it, and Enter leads back out."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from annotator_gui.analysis.checklist import NUMBERED
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.vocabulary import LONGEST_TAG
from annotator_gui.ui.inspector.comparison import Line
from annotator_gui.ui.inspector.tagging import Tagging
from annotator_gui.ui.state.document import Document


class TagEntry(QLineEdit):
    offers_changed = Signal()

    def __init__(self, tagging: Tagging, document: Document) -> None:
        super().__init__(maxLength=LONGEST_TAG)
        self.setAccessibleName("Add a tag")
        self._tagging, self._document = tagging, document
        self._came_from: QWidget | None = None
        self._offers: list[tuple[str, str]] = []  # a tag, and its count or "new tag"
        self._highlighted = 0
        self.textChanged.connect(self._offer)

    @property
    def highlighted(self) -> str | None:
        return self._offers[self._highlighted][0] if self._offers else None

    def lines(self) -> list[Line]:
        return [
            Line(tag, remark=remark, pointed_at=place == self._highlighted, tip="Enter adds it.")
            for place, (tag, remark) in enumerate(self._offers)
        ]

    def begin(self, came_from: QWidget | None, text: str = "") -> None:
        self._came_from = came_from
        self.setFocus()
        self.setText(text)

    def take(self, tag: str) -> None:
        self.leave()
        self._tagging.add([tag], self._tagging.targets)

    def leave(self) -> None:
        self.clear()
        if self.hasFocus() and self._came_from is not None:
            self._came_from.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.highlighted:
            self.take(self.highlighted)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.leave()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and self._offers:
            offset = 1 if key == Qt.Key.Key_Down else -1
            self._highlighted = (self._highlighted + offset) % len(self._offers)
            self.offers_changed.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (
            Qt.FocusReason.ActiveWindowFocusReason,
            Qt.FocusReason.PopupFocusReason,
        ):
            self.clear()

    def _offer(self) -> None:
        typed, checklist = clean_tag(self.text()), self._tagging.checklist
        self._offers, self._highlighted = [], 0
        if typed and checklist:
            tags, counts = checklist.labels.tags, self._document.tally.tags()
            matches = checklist.matches(typed, counts, NUMBERED - 1)
            self._offers = [(tags[column], f"{counts[column]:,}") for column in matches]
            self._offers += [(typed, "new tag")] * (typed not in tags)
        self.offers_changed.emit()
