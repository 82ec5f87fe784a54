"""Which model is in use, and keeping its predictions in step with the labels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from annotator_gui.dataset.project import Change
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks import scoring
from annotator_gui.jobs.worker import Job
from annotator_gui.taggers.predictions import Patch, Predictions
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.notices import Notices
from annotator_gui.ui.state.stream import LOOK_EVERY_MS, Stream
from annotator_gui.ui.state.view import View

SCORING, FEATURES = "scoring", "features"
QUICK_FEATURES = "builtin"
SETTLE_AFTER_MS = 2500
# A few edits barely move the scores of images out of sight, and to write them all takes seconds.
LONG_PAUSE_MS = 30_000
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
        self.scored_in_part = False  # whether the others have no scores at all yet
        self._sweeping = False  # whether the others lack a new tag, or a large edit
        self._streaming: Recipe | None = None
        self._stream = Stream(self, view, partial(jobs.pending, SCORING))
        self._watch = QTimer(self, interval=LOOK_EVERY_MS)
        self._watch.timeout.connect(self._refresh_sight)
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self._settle)
        document.opened.connect(self._start)
        document.labels_changed.connect(self._edited)

    @property
    def updating(self) -> bool:
        """Whether the predictions on show are about to be completed, updated or replaced."""
        job = self._jobs.pending(SCORING)
        return self._patched or bool(job and (self._behind or job.task is not scoring.settle))

    @property
    def standing_in(self) -> bool:
        """Whether the predictions on show only serve until the chosen model has its features."""
        return self._jobs.pending(FEATURES) is not None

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
        self.active, self._behind, self._patched = None, False, False
        self.scored_in_part = False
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
            self.scored_in_part |= not shown.ready.any()
            self._watch.start()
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
        self._take(predictions)
        self.replaced.emit()

    def _take(self, predictions: Predictions) -> None:
        self._patched, self._sweeping = False, self._sweeping and self._behind
        self.scored_in_part = False
        self._watch.stop()
        self._document.set_predictions(predictions)

    def _edited(self, change: Change) -> None:
        self._sweeping |= change.vocabulary or len(change.rows) > AHEAD
        if (job := self._jobs.pending(SCORING)) and not job.killable:
            self._jobs.drop(SCORING)  # writing every score can wait for the next pause
        self._update()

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
        self._submit_quietly(self._updated, scoring.update, self._in_sight())

    def _updated(self, result: Predictions | Patch) -> None:
        if isinstance(result, Patch):
            self._patch(result)
        else:
            self._take(result)
        self._carry_on()

    def _refresh_sight(self) -> None:
        if self.active and self._stream.moved and not self._jobs.pending(SCORING):
            self._ask_for_update()

    def _in_sight(self) -> np.ndarray:
        """The most urgent first."""
        view = self._view
        start = view.position_of(view.current) or 0
        current = np.array([] if view.current is None else [view.current], int)
        rows = np.concatenate([current, view.on_screen, view.rows[start : start + AHEAD]])
        return np.array(list(dict.fromkeys(rows.tolist())), int)

    def _settle(self) -> None:
        shown = self._document.predictions
        if self.active and shown and not self._jobs.pending(SCORING):
            job = self._submit_quietly(
                self._settled, scoring.settle, None if self._patched else shown
            )
            job.killable = not self._patched

    def _settled(self, settled: scoring.Settled) -> None:
        shown = self._document.predictions
        if settled.predictions:
            self._take(settled.predictions)
        if self._behind:
            self._update()
        elif settled.refit_due:
            if shown and shown.large:
                self._notices.say("Learning the tags anew. Suggestions will wait until it ends.")
            self._submit_quietly(self._updated, scoring.refit)

    def _submit_quietly(
        self, finished: Callable[[Any], None], task: Callable[..., object], *arguments: object
    ) -> Job:
        return self._jobs.submit(
            Lane.SCORES,
            task,
            *(self.active, *arguments),
            on_result=finished,
            on_partial=partial(self._show_streamed, self._ask_for_update),
            on_cancel=self._offer_to_resume,
            slot=SCORING,
            interrupt=self._stream.flowing,
        )

    def _carry_on(self) -> None:
        if self._behind:
            self._update()
        elif not self._pause.isActive():
            slight = self._patched and not self._sweeping
            self._pause.start(LONG_PAUSE_MS if slight else SETTLE_AFTER_MS)

    def _failed(self, failure: Failure) -> None:
        """Say why, and carry on with whatever works."""
        self._jobs.report(failure)
        fallback = self.active or Recipe(features=QUICK_FEATURES)
        if self.recipe != fallback:
            self.choose(fallback)

    def _offer_to_resume(self) -> None:
        self._watch.stop()
        resume = ("Resume", lambda: self.choose(self.recipe))
        self._notices.post(
            "Predicting was cancelled. The features computed so far are kept.", [resume], SCORING
        )
