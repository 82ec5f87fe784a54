"""The field where tags are typed. Any letter leads into it, and Enter leads back out."""

from dataclasses import dataclass, replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QStyle, QStyleOptionFrame, QWidget

from annotator_gui.analysis.checklist import NUMBERED, Checklist
from annotator_gui.dataset.bulk import quoted
from annotator_gui.dataset.spelling import listed_tags, unfinished_tag
from annotator_gui.ui.inspector.comparison import TagLine
from annotator_gui.ui.inspector.digits import LeadingDigits
from annotator_gui.ui.inspector.tagging import Tagging
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.widgets.edit_field import EditField


@dataclass(frozen=True)
class TagCompletion:
    """One way to finish the typed list."""

    earlier: list[str]
    last: str
    remark: str  # the last tag's count, or "new tag"
    digits: str = ""  # the number keys that begin the tag, and so are to tick nothing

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
        self._digits: LeadingDigits | None = None  # while they may still be part of the tag
        self.textChanged.connect(self._offer)
        self.offers_changed.connect(self._make_room_for_digits)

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
        presses, self._tagging.digit_presses = self._tagging.digit_presses, []
        self._came_from = came_from
        if presses and text:
            self._digits = LeadingDigits(presses, self._document.labels.tags)
        self.setFocus()
        self.insert(text)

    def take(self, last: str) -> None:
        """Add the typed tags, with this one of the offers at their end."""
        offer = next(offer for offer in self._offers if offer.last == last)
        self._claim(offer.digits)
        self.leave()
        self._tagging.add(offer.tags, self._tagging.targets)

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

    def paintEvent(self, event: QPaintEvent) -> None:
        """With the digits before the text, while the highlighted offer has them."""
        super().paintEvent(event)
        if (offer := self.highlighted) and offer.digits:
            self.initStyleOption(option := QStyleOptionFrame())
            area = self.style().subElementRect(QStyle.SubElement.SE_LineEditContents, option, self)
            with QPainter(self) as painter:
                painter.drawText(
                    area.adjusted(2, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, offer.digits
                )

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (
            Qt.FocusReason.ActiveWindowFocusReason,
            Qt.FocusReason.PopupFocusReason,
        ):
            self._came_from = None
            self.clear()

    def _make_room_for_digits(self) -> None:
        digits = self.highlighted.digits if self.highlighted else ""
        self.setTextMargins(self.fontMetrics().horizontalAdvance(digits), 0, 0, 0)

    def _offer(self) -> None:
        checklist, text = self._tagging.checklist, self.text()
        if not (checklist and text):
            self._offers, self._digits = [], None
        elif self._digits and unfinished_tag(text, checklist.labels.vocabulary)[0]:
            self._carry_in(self.highlighted.digits if self.highlighted else "")  # a list begins
            return
        else:
            self._offers = self._offers_for(text, checklist)
            if self._digits and self._offers and self._weigh_digits(self._digits, checklist):
                return
        self._highlighted = 0
        self.offers_changed.emit()

    def _weigh_digits(self, leading: LeadingDigits, checklist: Checklist) -> bool:
        """Offer the text with the digits too. True if it can only be that, and so has become it."""
        rest, plain = self.text(), self._offers
        tags = checklist.labels.vocabulary
        begun = rest.strip().casefold()
        begins_a_tag = any(o.last in tags and o.last.casefold().startswith(begun) for o in plain)
        if (known := leading.beginning_a_tag(rest)) and not begins_a_tag:
            self._carry_in(known)
            return True
        digits = known or leading.in_flow or leading.text
        joined = [replace(o, digits=digits) for o in self._offers_for(digits + rest, checklist)]
        first = joined[0] if known else joined[-1]
        plain = [offer for offer in plain if offer.last != first.last]
        plain[NUMBERED - 2 : -1] = []  # to make room
        is_likelier = known or leading.likelier_new(rest, begins_a_tag)
        self._offers = [first, *plain] if is_likelier else [*plain, first]
        return False

    def _carry_in(self, digits: str) -> None:
        self._claim(digits)
        self.setText(digits + self.text())
        self._offer()

    def _claim(self, digits: str) -> None:
        """Settle that just these last digits are text."""
        leading, self._digits = self._digits, None
        if leading and digits:
            self._tagging.take_back(leading.presses[-len(digits) :])

    def _offers_for(self, text: str, checklist: Checklist) -> list[TagCompletion]:
        """The completions of the last tag typed, and then the text just as it stands."""
        vocabulary, counts = checklist.labels.vocabulary, self._document.tally.tags
        if not (typed := listed_tags(text, vocabulary)):
            return []
        before, unfinished = unfinished_tag(text.rstrip(", "), vocabulary)
        earlier, tags = listed_tags(before, vocabulary), vocabulary.names
        matches = checklist.matches(unfinished, counts, NUMBERED - 1) if unfinished else []
        offers = [TagCompletion(earlier, tags[column], f"{counts[column]:,}") for column in matches]
        if all(offer.last != typed[-1] for offer in offers):
            known = typed[-1] in vocabulary
            remark = f"{counts[vocabulary.column(typed[-1])]:,}" if known else "new tag"
            offers.append(TagCompletion(typed[:-1], typed[-1], remark))
        return offers
