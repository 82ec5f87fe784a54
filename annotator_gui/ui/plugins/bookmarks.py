"""Where the user was in each dataset, so that opening it again goes back there."""

import hashlib
import os
from typing import Any

from PySide6.QtCore import QObject

from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.view import Place


class Bookmarks(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state)
        self._state, self._workspaces = state, places.workspace_titles
        self._dataset: object = None  # the one whose bookmark has been followed
        self._key = ""
        state.document.ready.connect(self._go_back_there)
        state.view.place_changed.connect(self._mark)
        state.view.current_changed.connect(self._mark)

    def _mark(self) -> None:
        dataset, view = self._state.document.dataset, self._state.view
        if dataset is self._dataset:
            image = "" if view.current is None else dataset.names[view.current]
            mark = [view.place.workspace, view.place.query, view.place.sort, image]
            self._state.preferences.setValue(self._key, mark)

    def _go_back_there(self) -> None:
        dataset, view = self._state.document.dataset, self._state.view
        self._key = f"bookmarks/{hashlib.sha256(os.fsencode(dataset.root)).hexdigest()[:16]}"
        mark: Any = self._state.preferences.value(self._key, [], list)
        if self._state.document.moved is None and len(mark) == 4 and mark[0] in self._workspaces:
            *place, image = mark
            view.go(Place(*place), remember=False)
            if image in dataset.names:
                view.return_to(dataset.names.index(image))
        self._dataset = dataset
