"""Things to tell the user, without stopping them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from annotator_gui.ui.wording import for_window

Choice = tuple[str, Callable[[], object]]


@dataclass(frozen=True)
class Notice:
    text: str
    choices: tuple[Choice, ...]
    topic: str
    lasting: bool  # it is not about the open dataset, so it outlasts that


class Notices(QObject):
    said = Signal(str)
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.standing: list[Notice] = []

    def say(self, text: str) -> None:
        """A passing remark in the status bar."""
        self.said.emit(for_window(text))

    def post(
        self, text: str, choices: Sequence[Choice] = (), topic: str = "", lasting: bool = False
    ) -> None:
        """A banner that stays until it is answered or closed. It replaces any on its topic."""
        notice = Notice(for_window(text), tuple(choices), topic or text, lasting)
        self.standing = [*(each for each in self.standing if each.topic != notice.topic), notice]
        self.changed.emit()

    def withdraw(self, topic: str) -> None:
        if any(each.topic == topic for each in self.standing):
            self.standing = [each for each in self.standing if each.topic != topic]
            self.changed.emit()

    def clear(self) -> None:
        self.standing = [each for each in self.standing if each.lasting]
        self.changed.emit()
