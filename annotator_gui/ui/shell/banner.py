"""The latest standing notice, with its buttons."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton

from annotator_gui.ui.state.notices import Notices
from annotator_gui.ui.widgets.basics import across, button, icon_button, label


class Banner(QFrame):
    def __init__(self, notices: Notices) -> None:
        super().__init__()
        self._notices = notices
        self.setProperty("role", "notice")
        self.text = label(wrap=True)
        self.buttons: list[QPushButton] = []
        self._choices = across()
        self.close_button = icon_button("close", "Dismiss", partial(self._answer, None))
        line = across(self.text, self._choices, self.close_button, margins=(14, 4, 8, 4))
        line.setStretch(0, 1)
        self.setLayout(line)
        self.hide()
        notices.changed.connect(self._show_latest)

    def _show_latest(self) -> None:
        while self.buttons:
            old = self.buttons.pop()
            old.hide()
            old.deleteLater()
        self.setVisible(bool(self._notices.standing))
        if self._notices.standing:
            notice = self._notices.standing[-1]
            self.text.setText(notice.text)
            for text, chosen in notice.choices:
                role = "" if self.buttons else "primary"
                self.buttons.append(button(text, partial(self._answer, chosen), role))
                self._choices.addWidget(self.buttons[-1])

    def _answer(self, chosen: Callable[[], object] | None) -> None:
        self._notices.withdraw(self._notices.standing[-1].topic)
        if chosen:
            chosen()
