"""Which model is in use, and keeping its predictions in step with the labels."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks import scoring
from annotator_gui.taggers.predictions import Patch, Predictions
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.notices import Notices
from annotator_gui.ui.state.stream import Stream
from annotator_gui.ui.state.view import View

SCORING, FEATURES = "scoring", "features"
QUICK_FEATURES = "builtin"
SETTLE_AFTER_MS = 2500
AHEAD = 300  # images after the current one that count as in sight


class Modelling(QObject):
    recipe_changed = Signal()  # the user chose something else
    replaced = Signal()  # the predictions are now another model's, not merely updated

    def __init__(
        self, parent: QObject, document: Document, view: View, jobs: Jobs, notices: Notices
    ) -> None:
        super().__init__(parent)
        self._document, self._view, self._jobs, self._notices = document, view, jobs, notices
        self.recipe = Recipe()  # what the user asked for
        # What made the predictions on screen, with its features spelt out. None before the first
        # fit ends, and while the user's own predictions are shown.
        self.active: Recipe | None = None
        self._recipes: dict[str, Recipe] = {}
        self._behind = False
        self._patched = False  # whether only some of the predictions on show are up to date
        self._streaming: Recipe | None = None
        self._stream = Stream(self, view, partial(jobs.pending, SCORING))
        self._pause = QTimer(self, singleShot=True, interval=SETTLE_AFTER_MS)
        self._pause.timeout.connect(self._settle)
        document.opened.connect(self._start)
        document.labels_changed.connect(self._update)

    def recipe_for(self, method: str) -> Recipe:
        """A method as the user last set it up, whether or not it is the one in use."""
        return self._recipes.get(method, Recipe(method))

    def choose(self, recipe: Recipe) -> None:
        """Switch to a model. The present one serves until the features for it are ready."""
        self.recipe = self._recipes[recipe.method] = recipe
        self.recipe_changed.emit()
        if self._document.is_open:
            self._jobs.drop(FEATURES)
            self._predict(recipe)

    def show_own(self, predictions: Predictions) -> None:
        """Show predictions that come from the user, and that edits therefore do not change."""
        self._jobs.drop(FEATURES)
        self._jobs.drop(SCORING)
        self.active = None
        self._show(predictions)

    def _start(self) -> None:
        self.active, self._behind = None, False
        self._predict(self.recipe)

    def _predict(self, recipe: Recipe, patient: bool = False) -> None:
        self._notices.withdraw(SCORING)
        self._streaming = None
        self._ask(recipe, patient or recipe.features == QUICK_FEATURES)

    def _ask(self, recipe: Recipe, patient: bool = True) -> None:
        self._stream.note_request()
        self._jobs.submit(
            Lane.SCORES,
            scoring.predict,
            *(recipe, self._in_sight(), patient),
            on_partial=partial(self._show_partial, recipe),
            on_result=self._predicted,
            on_failure=self._failed,
            on_cancel=self._offer_to_resume,
            slot=SCORING,
            interrupt=True,
        )

    def _show_partial(self, recipe: Recipe, part: Predictions | Patch) -> None:
        first, self._streaming, self.active = self._streaming is not recipe, recipe, None
        if isinstance(part, Predictions):
            self._show(part)
            return
        if first:
            images, some = len(self._document.dataset), part.predictions
            self._show(Predictions.none(some.source, some.tags, images))
        self._show_streamed(partial(self._ask, recipe), part)

    def _show_streamed(self, ask_again: Callable[[], None], patch: Patch) -> None:
        self._patch(patch)
        self._stream.note_answer(ask_again)
        if self._behind:
            self._update()

    def _patch(self, patch: Patch) -> None:
        if shown := self._document.predictions:
            self._patched = True
            self._document.set_predictions(shown.patched(patch.rows, patch.predictions))

    def _predicted(self, scored: scoring.Scored) -> None:
        if scored.predictions is None:
            self._compute_features(scored.recipe)
        else:
            self.active = scored.recipe
            self._document.add_problems(scored.problems)
            self._show(scored.predictions)
        self._carry_on()

    def _compute_features(self, recipe: Recipe) -> None:
        if recipe.features == QUICK_FEATURES:
            self._predict(recipe)
            return
        self._jobs.submit(
            Lane.LONG,
            scoring.compute_features,
            recipe.features,
            on_result=lambda _: self._predict(recipe, patient=True),
            on_failure=self._failed,
            on_cancel=self._offer_to_resume,
            slot=FEATURES,
        )
        if self._document.predictions is None:
            self._predict(Recipe(features=QUICK_FEATURES))

    def _show(self, predictions: Predictions) -> None:
        self._patched = False
        self._document.set_predictions(predictions)
        self.replaced.emit()

    def _update(self) -> None:
        """One update at a time, so that steady editing still sees each one's result."""
        self._pause.stop()
        self._behind = True
        if self._stream.flowing:
            self._behind = False
            self._stream.ask_again()
        elif self.active and not self._jobs.pending(SCORING):
            self._behind = False
            self._ask_for_update()

    def _ask_for_update(self) -> None:
        self._stream.note_request()
        self._submit_quietly(scoring.update, self.active, self._in_sight())

    def _in_sight(self) -> np.ndarray:
        """The most urgent first."""
        view = self._view
        start = view.position_of(view.current) or 0
        current = np.array([] if view.current is None else [view.current], int)
        rows = np.concatenate([current, view.on_screen, view.rows[start : start + AHEAD]])
        return np.array(list(dict.fromkeys(rows.tolist())), int)

    def _settle(self) -> None:
        if self.active and self._document.predictions and not self._jobs.pending(SCORING):
            # The ridge's scores are quicker to work out again than to send.
            shown = None if self.active.method == "ridge" else self._document.predictions
            self._submit_quietly(scoring.settle, self.active, shown, self._patched)

    def _submit_quietly(self, task: Callable[..., object], *arguments: object) -> None:
        def finished(result: Predictions | Patch | None) -> None:
            if isinstance(result, Predictions):
                self._patched = False
                self._document.set_predictions(result)
            elif result:
                self._patch(result)
            if self._behind or task is scoring.update:
                self._carry_on()

        self._jobs.submit(
            Lane.SCORES,
            task,
            *arguments,
            on_result=finished,
            on_partial=partial(self._show_streamed, self._ask_for_update),
            on_cancel=self._offer_to_resume,
            slot=SCORING,
            interrupt=self._stream.flowing,
        )

    def _carry_on(self) -> None:
        if self._behind:
            self._update()
        else:
            self._pause.start()

    def _failed(self, failure: Failure) -> None:
        """Say why, and carry on with whatever works."""
        self._jobs.report(failure)
        fallback = self.active or Recipe(features=QUICK_FEATURES)
        if self.recipe != fallback:
            self.choose(fallback)

    def _offer_to_resume(self) -> None:
        resume = ("Resume", lambda: self.choose(self.recipe))
        self._notices.post("Predicting was cancelled. Its work so far is kept.", [resume], SCORING)
