"""The Why panel's page for the ridge: choose a tag, and see the images behind its score."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from annotator_gui.dataset.labels import YES
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import ridge
from annotator_gui.jobs.tasks.lab import Explained, Question
from annotator_gui.predictions import TOP
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.why.ridge.influence import InfluenceFigure
from annotator_gui.ui.widgets.answer_view import AnswerView
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    Switch,
    across,
    down,
    framed,
    label,
    literal,
    tooltip,
)
from annotator_gui.ui.widgets.page import Page

LEGEND = (
    "These are the ridge's own tags, whichever model is in use. A score is a sum over the "
    "training images, of which the strongest are shown. This image's own tags have no say."
)
WIDEST_TAG = 84


class WhyThisTag(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.explained: Explained | None = None
        self._chosen: tuple[int, str] | None = None  # holds for one image only
        self.top, self.others = Switch("The ridge's top 5", [""] * TOP), QComboBox()
        self.others.setAccessibleName("Another tag")
        self.others.setPlaceholderText("Another tag")
        self.others.setFixedWidth(124)
        self.figure = InfluenceFigure(state)
        title = label("Ridge", "muted")
        title.setToolTip(tooltip(LEGEND))
        bar = across(title, self.top, self.others, STRETCH, margins=(12, 4, 6, 2))
        content = framed(down(bar, self.figure, spacing=0))
        self.answer_view = AnswerView(state, content, self.invalidate)
        self.setLayout(down(self.answer_view))
        self.top.chosen.connect(self._choose_top)
        self.others.activated.connect(lambda index: self._choose(self.others.itemData(index)))
        self.follow(state.view.current_changed, state.document.predictions_changed)
        state.document.opened.connect(self._forget_choice)

    def refresh(self) -> None:
        modelling, row = self.state.modelling, self.state.view.current
        if row is None:
            self.answer_view.say(
                "Select an image", "The images behind its tags will be shown here."
            )
            return
        # The model in use is asked where it lives, so that the figures are those on screen.
        in_use = modelling.active or modelling.recipe
        recipe, lane = in_use, Lane.SCORES
        if in_use.method != ridge.METHOD:
            recipe, lane = modelling.recipe_for(ridge.METHOD), Lane.EXPLAIN
        tag = self._chosen[1] if self._chosen and self._chosen[0] == row else None
        self.answer_view.ask(ridge.why, Question(recipe, row), tag, on_result=self._show, lane=lane)

    def _forget_choice(self) -> None:
        self._chosen = None

    def _choose_top(self, place: int) -> None:
        if self.explained:
            self._choose(self.explained.tags[self.explained.explanation.top[place]])

    def _choose(self, tag: str) -> None:
        if (row := self.state.view.current) is not None:
            self._chosen = row, tag
            self.invalidate()

    def _show(self, explained: Explained) -> None:
        self.explained, explanation = explained, explained.explanation
        tags, probability, top = explained.tags, explanation.probability, list(explanation.top)
        for choice, column in zip(self.top.buttons, top, strict=False):
            name = self.fontMetrics().elidedText(
                tags[column], Qt.TextElideMode.ElideRight, WIDEST_TAG
            )
            choice.setText(literal(name))
            choice.setToolTip(tooltip(f"{tags[column]}: {probability[column]:.0%} likely"))
        for place, choice in enumerate(self.top.buttons):
            choice.setVisible(place < len(top))
        self.top.set_index(top.index(explanation.tag) if explanation.tag in top else None)

        missed = explained.answers == YES
        order = np.lexsort((-probability, ~missed))
        others = order[~np.isin(order, top)].tolist()
        self.others.clear()
        for column in others:
            self.others.addItem(tags[column] + " (missed)" * bool(missed[column]), tags[column])
        self.others.setCurrentIndex(self.others.findData(tags[explanation.tag]))
        self.others.setVisible(bool(others))
        self.figure.show_explanation(explanation, tags[explanation.tag])
