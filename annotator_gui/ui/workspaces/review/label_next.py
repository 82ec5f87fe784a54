"""The unlabelled images that would teach the model most, tagged with the inspector's keys."""

import numpy as np

from annotator_gui.analysis.verdicts import verdicts
from annotator_gui.jobs.tasks import review
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, down
from annotator_gui.ui.widgets.cards import Card
from annotator_gui.ui.workspaces.review.cursor_grid import CursorGrid
from annotator_gui.ui.workspaces.review.queue import ITEMS_AHEAD, ReviewQueue

HINT = "Numbers tick the suggestions, typing adds a tag, and Enter confirms and moves on."


class LabelNextQueue(ReviewQueue):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.cards = CursorGrid(
            state, "Images to label", self._card, columns=4, lines=3, chip_lines=1
        )
        state.tagging_keys_wanted.emit(self.cards)
        self.cards.removeAction(state.actions["next-unlabelled"])  # it follows the grid's order
        skip = self.key_button("review-skip", "Skip", self.advance, self.cards)
        bar = across(ElidedLabel(HINT, "muted"), STRETCH, skip, margins=(6, 0, 4, 0))
        whole = down(self.cards, bar)
        whole.setStretch(0, 1)
        self.set_content(whole)
        state.modelling.replaced.connect(self._forget_order)

    def restart(self) -> None:
        super().restart()
        self._forget_order()

    def update_items(self) -> None:
        waiting, order = self._waiting(), self.source.value
        self.counted.emit(len(waiting))
        if len(waiting):
            self.offer(row for row in order or [] if self.is_open(row))
            if order is None or (order and self.item is None):
                self.reconsider()
        if len(waiting) and order != []:
            self.say("Choosing the images that would teach most…")
        else:
            self.offer([])
            self.advance(0)
            self.say("Nothing is left to label", "Suspected errors checks the labels you have.")

    def reconsider(self) -> None:
        waiting, features = self._waiting(), self.state.modelling.alike
        if len(waiting) and not (self.source.pending or self.source.failure):
            self.source.request(
                review.label_next, self.document.predictions, features, waiting, ITEMS_AHEAD
            )

    def is_open(self, item: int) -> bool:
        return not (self.document.labels.complete[item] or self.document.labels.excluded[item])

    def show_item(self) -> None:
        self.state.view.select(self.item)

    def _waiting(self) -> np.ndarray:
        """A test or validation image teaches nothing, so it is not asked for."""
        labels, rows = self.document.labels, self.state.view.rows
        return rows[(labels.may_train() & ~labels.complete)[rows]]

    def _forget_order(self) -> None:
        self.source.reset(interrupt=False)

    def _card(self, index: int) -> Card:
        row, document = self.items[index], self.document
        done = not self.is_open(row)
        chips = verdicts(document.labels, None if done else document.predictions, row, document.top)
        return Card(row, chips=chips, ticked=done or None, faded=done)
