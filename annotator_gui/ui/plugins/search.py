"""Search by text, and "more like this". Either one puts the grid in order, best match first."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit

from annotator_gui.features.encoders import weights
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks.scoring import compute_features
from annotator_gui.jobs.tasks.search import find_images
from annotator_gui.ui.places import Places
from annotator_gui.ui.plugins.encoders import EncoderDialog
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.modelling import QUICK_FEATURES, SCORING
from annotator_gui.ui.state.view import BROWSE
from annotator_gui.ui.theme import icon
from annotator_gui.ui.widgets.basics import icon_button, tooltip

SEARCH, ENCODING = "search", "features for search"


class Search(QObject):
    def __init__(self, state: AppState, places: Places) -> None:
        super().__init__(state)
        self._state = state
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
            self._state.jobs.drop(SEARCH, interrupt=False)
            self._state.jobs.drop(ENCODING, interrupt=False)
            if self._found is not None:
                view.go(replace(view.place, picked=None, title=""))
            return

        def search(encoder: str) -> None:
            if encoder == weights.SIGLIP.name:
                self._find(encoder, text, f"“{text}”")

        if weights.find(weights.SIGLIP):
            search(weights.SIGLIP.name)
        else:
            dialog = EncoderDialog(self._state, "Searching by text needs the SigLIP encoder.")
            dialog.chosen.connect(search)
            dialog.open()

    def _by_example(self) -> None:
        view, active = self._state.view, self._state.modelling.active
        rows = np.flatnonzero(view.selected)
        if len(rows) > 1:
            title = f"Like {len(rows):,} examples"
        elif view.current is not None:
            rows = np.array([view.current])
            title = f"Like {self._state.document.dataset.path(view.current).name}"
        else:
            self._state.notices.say("Select an image to find more like it.")
            return
        self._find((active and active.features) or QUICK_FEATURES, rows, title)

    def _find(
        self, features: str, sought: str | np.ndarray, title: str, patient: bool = False
    ) -> None:
        def answered(rows: np.ndarray | None) -> None:
            if rows is not None:
                self._show(rows, title, isinstance(sought, str))
                return
            self._state.notices.say("The results will follow once the images are encoded.")
            jobs.submit(Lane.LONG, compute_features, features, on_result=encoded, slot=ENCODING)

        def encoded(_: None) -> None:
            self._find(features, sought, title, patient=True)

        jobs = self._state.jobs
        jobs.drop(ENCODING, interrupt=False)
        jobs.drop(SEARCH, interrupt=False)
        # The model's worker has these vectors loaded already, which another takes seconds to do.
        active = self._state.modelling.active
        at_hand = active and active.features == features and not jobs.pending(SCORING)
        lane, arguments = Lane.SCORES if at_hand else Lane.EXPLAIN, (features, sought, patient)
        jobs.submit(lane, find_images, *arguments, on_result=answered, slot=SEARCH)

    def _show(self, rows: np.ndarray, title: str, by_text: bool) -> None:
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
