"""The field where tags are typed. Any letter leads into it, and Enter leads back out."""

from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QWidget

from annotator_gui.analysis.checklist import NUMBERED, Checklist
from annotator_gui.dataset.bulk import quoted
from annotator_gui.dataset.spelling import listed_tags, unfinished_tag
from annotator_gui.ui.inspector.comparison import TagLine
from annotator_gui.ui.inspector.tagging import Tagging
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.widgets.edit_field import EditField


@dataclass(frozen=True)
class TagCompletion:
    """One way to finish the typed list."""

    earlier: list[str]
    last: str
    remark: str  # the last tag's count, or "new tag"

    @property
    def tags(self) -> list[str]:
        return list(dict.fromkeys([*self.earlier, self.last]))


class TagEntry(EditField):
    offers_changed = Signal()

    def __init__(self, tagging: Tagging, document: Document) -> None:
        super().__init__()
        self.setAccessibleName("Add a tag")
        self._tagging, self._document = tagging, document
        self._came_from: QWidget | None = None
        self._offers: list[TagCompletion] = []
        self._highlighted = 0
        self.textChanged.connect(self._offer)

    @property
    def highlighted(self) -> TagCompletion | None:
        return self._offers[self._highlighted] if self._offers else None

    def lines(self) -> list[TagLine]:
        return [
            TagLine(
                offer.last,
                remark=offer.remark,
                pointed_at=offer is self.highlighted,
                tip=f"Enter adds {quoted(offer.tags)}.",
            )
            for offer in self._offers
        ]

    def begin(self, came_from: QWidget | None, text: str = "") -> None:
        self._came_from = came_from
        self.setFocus()
        self.insert(text)

    def take(self, last: str) -> None:
        """Add the typed tags, with this one of the offers at their end."""
        tags = next(offer.tags for offer in self._offers if offer.last == last)
        self.leave()
        self._tagging.add(tags, self._tagging.targets)

    def leave(self) -> None:
        self.clear()
        if self.hasFocus() and self._came_from is not None:
            self._came_from.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.highlighted:
            self.take(self.highlighted.last)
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
            self._came_from = None
            self.clear()

    def _offer(self) -> None:
        checklist = self._tagging.checklist
        self._offers, self._highlighted = self._offers_for(checklist) if checklist else [], 0
        self.offers_changed.emit()

    def _offers_for(self, checklist: Checklist) -> list[TagCompletion]:
        """The completions of the last tag typed, and then the text just as it stands."""
        tags, counts = checklist.labels.tags, self._document.tally.tags
        if not (typed := listed_tags(self.text(), tags)):
            return []
        before, unfinished = unfinished_tag(self.text().rstrip(", "), tags)
        earlier = listed_tags(before, tags)
        matches = checklist.matches(unfinished, counts, NUMBERED - 1) if unfinished else []
        offers = [TagCompletion(earlier, tags[column], f"{counts[column]:,}") for column in matches]
        if all(offer.last != typed[-1] for offer in offers):
            known = typed[-1] in tags
            remark = f"{counts[tags.index(typed[-1])]:,}" if known else "new tag"
            offers.append(TagCompletion(typed[:-1], typed[-1], remark))
        return offers
