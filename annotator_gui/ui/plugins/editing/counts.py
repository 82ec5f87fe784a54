"""The status bar's counts of what is left to do. Each leads to its images."""

import numpy as np
from PySide6.QtWidgets import QPushButton

from annotator_gui.dataset.formats.wording import counted
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import tooltip


class StatusCount(QPushButton):
    query = ""
    meaning = ""
    advice = ""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, self.document = state, state.document
        self.setProperty("role", "quiet")
        self.setToolTip(tooltip(f"{self.meaning} {self.advice}"))
        self.hide()
        self.clicked.connect(self._show_them)
        state.document.opened.connect(self._refresh)
        state.document.labels_changed.connect(self._refresh)

    def wording(self) -> str:
        """Empty if there is nothing to count."""
        raise NotImplementedError

    def _refresh(self) -> None:
        self.setText(self.wording())
        self.setVisible(bool(self.text()))

    def _show_them(self) -> None:
        self._state.view.show_query(self.query)
        self._state.view.select(None)
        self._state.view.step(0)
        self._state.notices.say(self.advice)


class UnlabelledCount(StatusCount):
    query = "is:unlabelled"
    meaning = "Images that have not been labelled as a whole."
    advice = "Enter finishes one image, and Edit many… finishes many."

    def wording(self) -> str:
        labels = self.document.labels
        count = np.count_nonzero(~labels.complete & ~labels.excluded)
        return f"{count:,} to label" if count else ""


class UnconfirmedCount(StatusCount):
    query = "is:unconfirmed"
    meaning = "Accepted in bulk, so not yet trained on or scored."
    advice = "Enter confirms an image's tags; Edit many… confirms all that you have checked."

    def wording(self) -> str:
        count = self.document.tally.unconfirmed
        return f"~ {counted(count, 'unconfirmed tag')}" if count else ""
