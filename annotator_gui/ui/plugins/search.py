"""Search by text, by example or by a part of one. Each puts the grid in order, the best first."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit

from annotator_gui.analysis.locating import Crop
from annotator_gui.features.encoders import weights
from annotator_gui.features.encoders.catalog import downloaded, text_encoder
from annotator_gui.features.gradual import comes_gradually
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks.search import find_crop, find_images
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.regions.heatmap import Heatmap
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.plugins.encoders import EncoderDialog
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.qt_modelling import SCORING
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.state.view import BROWSE
from annotator_gui.ui.theme import icon
from annotator_gui.ui.widgets.basics import icon_button, tooltip

RESULTS = "search results"  # the topic of a banner


class SearchControls(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state)
        self._state = state
        self._results = RemoteValue[Any](self, state.jobs, Lane.EXPLAIN, announce_failure=True)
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
        state.crop_sought.connect(self._by_crop)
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
        show = partial(self._show, f"“{text}”", True)
        self._with_siglip("Searching by text", find_images, text, show)

    def _by_crop(self, crop: Crop) -> None:
        modelling = self._state.modelling
        title = f"Like a part of {self._state.document.dataset.path(crop.row).name}"

        def show(found: tuple[np.ndarray, dict[int, Heatmap]]) -> None:
            self._state.heatmaps.keep_searched(*found)
            self._show(title, False, found[0])

        what, features = "Searching for a part of a picture", features_for(modelling.recipe)
        search = partial(self._with_siglip, what, find_crop, crop, show)
        if comes_gradually(features):
            search()
        else:  # a drag may be a slip, and encoding a folder takes minutes
            text = f"{what} needs every image to be encoded with SigLIP."
            self._state.notices.post(text, [("Encode and search", search)], RESULTS)

    def _with_siglip(self, what: str, task: Callable, sought: object, show: Callable) -> None:
        def search(encoder: str) -> None:
            if encoder in weights.WITH_TEXT:
                self._find(task, encoder, sought, show)

        if (encoder := text_encoder(features_for(self._state.modelling.recipe))) in downloaded():
            search(encoder or "")
        else:
            dialog = EncoderDialog(self._state, f"{what} needs a SigLIP encoder.")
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
        self._find(
            find_images, self._state.modelling.alike, rows, partial(self._show, title, False)
        )

    def _find(self, task: Callable, features: str, sought: object, show: Callable) -> None:
        # The model's worker has these vectors loaded already, which another takes seconds to do.
        active = self._state.modelling.active
        idle = not (self._state.jobs.pending(SCORING) or self._state.modelling.provisional)
        at_hand = active and active.features == features and idle
        self._results.lane = Lane.SCORES if at_hand else Lane.EXPLAIN
        self._state.notices.withdraw(RESULTS)
        self._results.request(
            task, features, sought, then=partial(self._offer, show, self._doing())
        )

    def _doing(self) -> tuple[object, ...]:
        """What changes when the user turns to something else."""
        view, steps = self._state.view, self._state.document.dataset.journal.steps
        typing = isinstance(focus := self._state.window.focusWidget(), QLineEdit)
        return id(view.place), view.current, len(steps), typing and focus is not self.field

    def _offer(self, show: Callable, asked_while: tuple[object, ...], found: object) -> None:
        """Results that come late must not take the selection from under the user's keys."""
        if self._doing() == asked_while:
            show(found)
        else:
            choices = [("Show them", partial(show, found))]
            self._state.notices.post("The results of your search are ready.", choices, RESULTS)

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
