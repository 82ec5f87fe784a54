"""The menu items by which another dataset teaches the model, and this one again."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog

from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.state.app_state import AppState

TOPIC = "teacher"


class LearnFromCommands(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state.window)
        self._state = state
        state.actions.bind("learn-from", self._ask_for_teacher)
        state.actions.bind("learn-here", self._dismiss_teacher)
        state.actions["learn-here"].setVisible(False)
        state.document.opened.connect(self._announce)

    def _ask_for_teacher(self) -> None:
        title = "A tagged dataset to learn from"
        if folder := QFileDialog.getExistingDirectory(self._state.window, title):
            self._state.opener.reopen(learn_from=Path(folder))

    def _dismiss_teacher(self) -> None:
        self._state.opener.reopen(learn_from=None)

    def _announce(self) -> None:
        state = self._state
        teacher = state.document.dataset.teacher
        state.actions["learn-here"].setVisible(teacher is not None)
        if teacher is None:
            return
        text = f"Suggestions are learnt from {teacher.root.name}, not from your edits here."
        state.notices.post(text, [("Learn from this dataset", self._dismiss_teacher)], TOPIC)
