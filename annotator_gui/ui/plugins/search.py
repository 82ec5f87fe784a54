"""Search by text, and "more like this". Either one puts the grid in order, best match first."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit

from annotator_gui.features.encoders import weights
from annotator_gui.features.encoders.catalog import downloaded, text_encoder
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks.search import find_images
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.plugins.encoders import EncoderDialog
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.qt_modelling import SCORING
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.state.view import BROWSE
from annotator_gui.ui.theme import icon
from annotator_gui.ui.widgets.basics import icon_button, tooltip


class SearchControls(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state)
        self._state = state
        self._results = RemoteValue[np.ndarray](
            self, state.jobs, Lane.EXPLAIN, announce_failure=True
        )
        self._results.changed.connect(self._explain_wait)
        self._found: np.ndarray | None = None
        self.field = QLineEdit(placeholderText="Describe a picture", maxLength=300)
        self.field.setAccessibleName("Search by text")
        self.field.setToolTip(tooltip("Search by what the pictures show: red boat at dusk"))
        self.field.addAction(icon("picture"), QLineEdit.ActionPosition.LeadingPosition)
        self.field.setFixedWidth(175)
        self.field.returnPressed.connect(self._by_text)
        self.similar = icon_button("similar", "More like this", self._by_example)
        places.top_bar.addWidget(self.field)
        places.above_grid.insertWidget(0, self.similar)
        state.actions.bind("search", self._focus_field)
        state.actions.bind("more-like-this", self._by_example)
        state.view.place_changed.connect(self._follow_place)

    def _focus_field(self) -> None:
        self.field.setFocus()
        self.field.selectAll()

    def _follow_place(self) -> None:
        """The words stay only as long as their results do."""
        if self._found is not None and self._state.view.place.picked is not self._found:
            self._found = None
            self.field.clear()

    def _by_text(self) -> None:
        view, text = self._state.view, self.field.text().strip()
        if not text:
            self._results.reset(interrupt=False)
            if self._found is not None:
                view.go(replace(view.place, picked=None, title=""))
            return

        def search(encoder: str) -> None:
            if encoder in weights.WITH_TEXT:
                self._find(encoder, text, f"“{text}”")

        if (encoder := text_encoder(self._state.modelling.alike)) in downloaded():
            search(encoder or "")
        else:
            dialog = EncoderDialog(self._state, "Searching by text needs a SigLIP encoder.")
            dialog.chosen.connect(search)
            dialog.open()

    def _by_example(self) -> None:
        view = self._state.view
        rows = np.flatnonzero(view.selected)
        if len(rows) > 1:
            title = f"Like {len(rows):,} examples"
        elif view.current is not None:
            rows = np.array([view.current])
            title = f"Like {self._state.document.dataset.path(view.current).name}"
        else:
            self._state.notices.say("Select an image to find more like it.")
            return
        self._find(self._state.modelling.alike, rows, title)

    def _find(self, features: str, sought: str | np.ndarray, title: str) -> None:
        # The model's worker has these vectors loaded already, which another takes seconds to do.
        active = self._state.modelling.active
        at_hand = active and active.features == features and not self._state.jobs.pending(SCORING)
        self._results.lane = Lane.SCORES if at_hand else Lane.EXPLAIN
        show = partial(self._show, title, isinstance(sought, str))
        self._results.request(find_images, features, sought, then=show)

    def _explain_wait(self) -> None:
        if self._results.awaiting_features:
            self._state.notices.say("The results will follow once the images are encoded.")

    def _show(self, title: str, by_text: bool, rows: np.ndarray) -> None:
        """The filter still applies, so that one can search among the unlabelled images alone."""
        view = self._state.view
        if by_text:
            self._found = rows
        typing = self.field.hasFocus()
        view.go(replace(view.place, workspace=BROWSE, sort="", picked=rows, title=title))
        if typing:  # or keys meant for the field would turn into tags in the grid
            self.field.setFocus()
        if len(view.rows):
            view.select(view.rows[0])
