"""The status bar's count of labels that were accepted in bulk and that nobody has seen."""

import numpy as np
from PySide6.QtWidgets import QPushButton

from annotator_gui.dataset import bulk
from annotator_gui.dataset.project import Change
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import tooltip

ADVICE = "Enter confirms an image's tags; Edit many… confirms them for all that you have checked."


class UnconfirmedCount(QPushButton):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self._per_image = np.zeros(0, int)
        self.setProperty("role", "quiet")
        self.setToolTip(tooltip(f"Accepted in bulk, so not yet trained on or scored. {ADVICE}"))
        self.hide()
        self.clicked.connect(self._show_them)
        state.document.opened.connect(self._count)
        state.document.labels_changed.connect(self._count)

    def _count(self, change: Change | None = None) -> None:
        labels = self._state.document.labels
        if change is None or change.vocabulary:
            self._per_image = np.count_nonzero(bulk.unconfirmed(labels), axis=1)
        else:
            self._per_image[change.rows] = bulk.unconfirmed(labels, change.rows).sum(axis=1)
        count = int(self._per_image[~labels.excluded].sum())
        self.setText(f"~ {count:,} unconfirmed tag{'s' * (count != 1)}")
        self.setVisible(count > 0)

    def _show_them(self) -> None:
        self._state.view.show_query("is:unconfirmed")
        self._state.view.select(None)
        self._state.view.step(0)
        self._state.notices.say(ADVICE)
