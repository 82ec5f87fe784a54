"""The models that the present one can be compared with."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from annotator_gui.errors import Problem
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import errors
from annotator_gui.predictions import Predictions
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue

MOST_KEPT = 3  # large ones are files in the cache, and take no memory


class Baselines(QObject):
    """Predictions kept for comparison.

    A model that gives way to another is kept without being asked.
    """

    changed = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self.kept: list[Predictions] = []  # the one to compare with comes first
        self._shown: Predictions | None = None
        self._next = RemoteValue[Any](
            self, state.jobs, Lane.ANALYSIS, interrupt=True, announce_failure=True
        )
        state.document.opened.connect(self._forget)
        state.document.predictions_changed.connect(self._notice_model)

    @property
    def chosen(self) -> Predictions | None:
        return next(iter(self.kept), None)

    def choose(self, predictions: Predictions) -> None:
        others = [each for each in self.kept if each.source != predictions.source]
        self.kept = [predictions, *others][:MOST_KEPT]
        self.changed.emit()

    def keep_present(self) -> None:
        if shown := self._shown:
            self.choose(replace(shown, source=f"{shown.source}, as kept"))

    def fit_imported(self) -> None:
        self._next.request(
            errors.before_relabelling, self._state.modelling.active, then=self.choose
        )

    def read(self, file: Path) -> None:
        self._state.document.dataset.inputs.add(file)
        self._next.request(errors.read_file, file, then=self._take_file)

    def _take_file(self, result: tuple[Predictions, list[Problem]]) -> None:
        self.choose(result[0])
        self._state.own_predictions.mismatched.emit(result[1])

    def _notice_model(self) -> None:
        present, recipe = self._state.document.predictions, self._state.modelling.active
        if present is None or (present.held_out and recipe is None):  # still streaming in
            return
        settings = [f"{name}={value}" for name, value in recipe.settings.items()] if recipe else []
        present = replace(present, source=", ".join([present.source, *settings]))
        earlier, self._shown = self._shown, present
        if earlier and earlier.source != present.source and earlier.ready.any():
            self.choose(earlier)

    def _forget(self) -> None:
        self.kept, self._shown = [], None
        self.changed.emit()
