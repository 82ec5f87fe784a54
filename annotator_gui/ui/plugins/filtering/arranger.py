"""Applies the filter and the sort order, and again when what they were waiting for arrives."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator_gui.analysis.filtering import Facts, chosen_by_model
from annotator_gui.analysis.ordering import Order
from annotator_gui.dataset.field_catalog import FieldSource
from annotator_gui.dataset.fields import Field
from annotator_gui.errors import UserError
from annotator_gui.predictions import Predictions
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.view import Place


class RowArranger(QObject):
    """Provides `View.arrange`, which turns a filter and a sort order into the rows on show."""

    arranged = Signal()

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self.trouble: UserError | None = None  # a mistake in the filter, or what it waits for
        self._follows_model = self._awaits_field = False
        state.view.arrange = self._arrange
        state.modelling.replaced.connect(lambda: self._follow_model(unasked=True))
        state.document.rule_changed.connect(self._follow_model)
        state.suspects.changed.connect(self._try_again)
        state.fields.changed.connect(self._follow_fields)

    def facts(self) -> Facts:
        state, document = self._state, self._state.document
        sources = self._predictions, state.suspects.required, state.clustering.numbers
        return Facts(document.dataset, *sources, document.top, self._field)

    def _predictions(self) -> Predictions:
        predictions = self._state.document.predictions
        if predictions is None or not predictions.ready.any():
            raise UserError((predictions and predictions.advice) or "Waiting for predictions…")
        return predictions

    def _field(self, source: FieldSource) -> Field:
        self._awaits_field |= self._state.fields.catalog.at_hand(source) is None
        return self._state.fields.required(source)

    def _arrange(self, rows: np.ndarray, place: Place) -> np.ndarray:
        self._awaits_field = False
        facts, order = self.facts(), Order.named(place.sort)
        self.trouble, self._follows_model = None, order.by_model
        try:
            self._follows_model |= chosen_by_model(place.query)
            if place.picked is None or place.query.strip():
                rows = rows[facts.matching(place.query)[rows]]
        except UserError as error:
            # Nothing, so that a bulk action cannot reach images that the filter never matched.
            self.trouble, rows = error, rows[:0]
        if place.sort:
            with suppress(UserError):  # until what it needs is there, by name
                rows = order.sort(rows, facts)
        self.arranged.emit()
        return rows

    def _follow_model(self, unasked: bool = False) -> None:
        if self._follows_model:
            self._state.view.refresh(unasked)

    def _follow_fields(self) -> None:
        if self._awaits_field:
            self._state.view.refresh(unasked=True)

    def _try_again(self) -> None:
        if self.trouble and self._state.suspects.current is not None:
            self._state.view.refresh()
