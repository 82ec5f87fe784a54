"""The model in use. It tells `Modelling` what happens, and carries out the steps that it gives."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from annotator_gui.arrays import subsample
from annotator_gui.dataset.project import Change
from annotator_gui.features.gradual import comes_gradually
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks import scoring
from annotator_gui.predictions import Patch, Predictions
from annotator_gui.taggers.catalog import QUICK_FEATURES, alike_features, features_for
from annotator_gui.taggers.regions.heatmap import NEEDS_ENCODER, NOT_IN_A_FILE, NOT_READY
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.modelling import STAND_IN, Modelling, ModellingStep, Phase, Shown
from annotator_gui.ui.state.notices import Notices
from annotator_gui.ui.state.view import View

SCORING, FEATURES = "scoring", "features"  # the jobs' slots
LOOK_EVERY_MS = 250  # at which images are in sight
ROWS_AHEAD = 300  # images after the current one that count as in sight
FIRST_ENCODED = 12  # of those in sight, for a new folder's first suggestions


class QtModelling(QObject):
    recipe_changed = Signal()  # the user chose something else
    replaced = Signal()  # the predictions are now another model's, not merely updated
    alike_changed = Signal()
    hurry_changed = Signal()

    def __init__(
        self, parent: QObject, document: Document, view: View, jobs: Jobs, notices: Notices
    ) -> None:
        super().__init__(parent)
        self._document, self._view, self._jobs, self._notices = document, view, jobs, notices
        self.recipe = Recipe()  # what the user asked for
        self.alike = QUICK_FEATURES  # the features by which images count as alike
        self._recipes: dict[str, Recipe] = {}  # by method
        self._machine = Modelling()
        self._step, self._awaited = self._machine.step, self._machine.awaited  # as last carried out
        self._asked_about: set[int | None] = set()  # the images in sight when the last job began
        self._carrying = False  # the predictions on show are for the folder as it was read before
        # A folder's first suggestions are seconds away, and other heavy work should wait for them.
        self.in_a_hurry = False
        self._gradual = False  # provisional models serve until the chosen one has its features
        self._why_no_heatmaps = ""  # as the active model says
        self._wait = QTimer(self, singleShot=True)
        self._wait.timeout.connect(self._waited)
        self._watch = QTimer(self, interval=LOOK_EVERY_MS)
        self._watch.timeout.connect(self._look)
        document.opened.connect(self._opened)
        document.ready.connect(self._begin)
        document.labels_changed.connect(self._edited)

    @property
    def active(self) -> Recipe | None:
        return self._machine.active

    @property
    def updating(self) -> bool:
        return self._machine.updating

    @property
    def shown(self) -> Shown:
        return self._machine.shown

    @property
    def standing_in(self) -> bool:
        """Whether the predictions on show only serve until the chosen model has its features."""
        return self._machine.awaited is not None

    @property
    def provisional(self) -> bool:
        return self._machine.provisional

    @property
    def covers_all(self) -> bool:
        """Whether no image is still waiting for its first prediction."""
        return self.shown is not Shown.SOME and not self.provisional

    @property
    def why_no_heatmaps(self) -> str:
        """What it takes to show where tags are. Empty if the model in use can."""
        if self.active:
            waiting = self._why_no_heatmaps and self.standing_in
            return NOT_READY if waiting else self._why_no_heatmaps
        if self._step.recipe:
            return NOT_READY
        return NOT_IN_A_FILE if self._document.predictions else NEEDS_ENCODER

    def recipe_for(self, method: str) -> Recipe:
        """A method as the user last set it up, whether or not it is the one in use."""
        return self._recipes.get(method, Recipe(method))

    def choose(self, recipe: Recipe) -> None:
        """Switch to a model. The present one serves until the features for it are ready."""
        self.recipe = self._recipes[recipe.method] = recipe
        self._carrying = False
        self.recipe_changed.emit()
        if self._document.is_open:
            self._notices.withdraw(SCORING)
            self._machine.chosen(recipe)
            self._carry_out()

    def show_own(self, predictions: Predictions) -> None:
        """Show predictions that come from the user, and that edits therefore do not change."""
        unproven = not self.active and self.alike != QUICK_FEATURES
        self._machine.own_predictions_shown()
        self._show(predictions, replacing=True)
        if unproven:  # no model is going to compute them, so they serve only if they are cached
            missing = self._use_quick_features
            self._jobs.submit(
                Lane.SCORES, scoring.load_features, self.alike, on_features_missing=missing
            )

    def _opened(self) -> None:
        self._use_alike(alike_features(features_for(self.recipe)))
        self._machine.opened(self.recipe)
        self._note_hurry()

    def _begin(self) -> None:
        """By now the document has any predictions that it carries over."""
        self._carrying = self._document.predictions is not None
        if self._carrying:
            self._machine.remembered_shown()
            self.replaced.emit()
        self._carry_out()

    def _edited(self, change: Change) -> None:
        self._machine.edited(sweeping=change.vocabulary or len(change.rows) > ROWS_AHEAD)
        self._carry_out()

    def _look(self) -> None:
        if not self._on_screen() <= self._asked_about:
            self._machine.sight_moved()
        self._machine.in_sight(row for row in self._on_screen() if row is not None)
        self._carry_out()

    def _waited(self) -> None:
        self._machine.waited()
        self._carry_out()

    def _partial(self, part: Predictions | Patch) -> None:
        if isinstance(part, Predictions):
            self._machine.remembered_shown()
            self._show(part, replacing=True)
            return
        if self._machine.streamed(self._any_scored):
            source, tags = part.predictions.source, part.predictions.tags
            self._show(Predictions.none(source, tags, len(self._document.dataset)), replacing=True)
        self._show_patch(part)

    def _finished(self, result: scoring.Scored | Patch | bool) -> None:
        if isinstance(result, scoring.Scored):
            grown = self.provisional and bool(result.recipe.so_far) and self._is_like(result.recipe)
            replacing, self._carrying = self._step.phase is Phase.FITTING and not grown, False
            self._why_no_heatmaps = result.why_no_heatmaps
            self._machine.scored(result.recipe, result.seconds)
            if replacing:
                self._document.add_problems(result.problems)
                features = alike_features(result.recipe.features)
                if features == result.recipe.features and not self.provisional:
                    self._use_alike(features)
            self._show(result.predictions, replacing)
        elif isinstance(result, Patch):
            self._machine.patched(self._any_scored)
            self._show_patch(result)
        else:
            self._machine.settled(refit_due=result)
            self._carry_out()

    def _features_missing(self, features: str) -> None:
        if features == self.alike:
            self._use_quick_features()
        self._gradual = self._suits_gradual(features)
        self._machine.features_missing(features, self._first_rows() if self._gradual else ())
        self._carry_out()

    def _first_rows(self) -> list[int]:
        """Those in sight. Test images teach nothing, so others make up for them."""
        first, may_train = self._in_sight()[:FIRST_ENCODED], self._document.labels.may_train()
        lacking = max(FIRST_ENCODED // 2 - int(may_train[first].sum()), 0)
        return np.union1d(first, subsample(np.flatnonzero(may_train), lacking)).tolist()

    def _suits_gradual(self, features: str) -> bool:
        """Not if that would take away predictions which are better than the first few images'."""
        dataset = self._document.dataset
        worth_keeping = self._any_scored and not self.provisional
        worth_keeping &= not self.active or dataset.labels.complete.mean() > 0.5
        possible = _starts_gradually(replace(self.recipe, features=features))
        return possible and not dataset.teacher and not worth_keeping

    def _is_like(self, recipe: Recipe) -> bool:
        """Whether the active recipe differs from it in no more than its images."""
        return self.active is not None and replace(self.active, so_far=recipe.so_far) == recipe

    def _encoded(self, rows: np.ndarray) -> None:
        self._machine.encoded(rows.tolist())
        self._carry_out()

    def _features_computed(self, _: None) -> None:
        self._machine.features_computed()
        self._carry_out()

    def _stopped(self, slot: str, failure: Failure | None = None) -> None:
        """A job has failed or, without a `failure`, been cancelled."""
        was_switching = slot == FEATURES or self._step.phase is Phase.FITTING
        if slot == FEATURES or self.in_a_hurry:  # in which case their job has yet to start
            self._machine.features_stopped()
        if slot == SCORING:
            self._machine.stopped()
        self._carry_out()
        if failure is None:
            text = "Predicting was cancelled. The features computed so far are kept."
            self._notices.post(text, [("Resume", lambda: self.choose(self.recipe))], SCORING)
            return
        self._jobs.report(failure)
        fallback = self.active if self.active and not self.provisional else STAND_IN
        if was_switching and self.recipe != fallback:
            self.choose(fallback)

    @property
    def _any_scored(self) -> bool:
        return bool((shown := self._document.predictions) and shown.ready.any())

    def _show_patch(self, patch: Patch) -> None:
        assert self._document.predictions
        self._show(self._document.predictions.patched(patch.rows, patch.predictions))

    def _show(self, predictions: Predictions, replacing: bool = False) -> None:
        self._document.set_predictions(predictions)
        if replacing:
            self.replaced.emit()
        self._carry_out()

    def _use_alike(self, features: str) -> None:
        if features != self.alike:
            self.alike = features
            self.alike_changed.emit()

    def _use_quick_features(self, _missing: str = "") -> None:
        self._use_alike(QUICK_FEATURES)

    def _carry_out(self) -> None:
        """Bring the jobs and the timers into line with the machine."""
        machine = self._machine
        self._note_hurry()
        if (awaited := None if self.in_a_hurry else machine.awaited) is not self._awaited:
            self._awaited = awaited
            self._jobs.drop(FEATURES)
            if awaited:
                self._compute_features(awaited)
        if (step := machine.step) is not self._step:
            self._step = step
            self._jobs.drop(SCORING)
            self._wait.stop()
            if step.wait is not None:
                self._wait.start(round(step.wait * 1000))
            elif step.recipe:
                self._submit(step)
        if not machine.follows_sight:
            self._watch.stop()
        elif not self._watch.isActive():
            self._watch.start()

    def _note_hurry(self) -> None:
        recipe = self._machine.step.recipe if self.shown is Shown.NOTHING else None
        hurry = recipe is not None and _starts_gradually(recipe)
        if hurry != self.in_a_hurry:
            self.in_a_hurry = hurry
            self.hurry_changed.emit()

    def _compute_features(self, recipe: Recipe) -> None:
        self._jobs.submit(
            Lane.LONG,
            scoring.compute_features_gradually if self._gradual else scoring.compute_features,
            recipe.features,
            on_result=self._features_computed,
            on_partial=self._encoded,
            on_failure=partial(self._stopped, FEATURES),
            on_cancel=partial(self._stopped, FEATURES),
            slot=FEATURES,
        )

    def _submit(self, step: ModellingStep) -> None:
        carried = self._document.predictions if self._carrying else None
        calls: dict[Phase, tuple[Any, ...]] = {
            Phase.FITTING: (scoring.predict, self._in_sight(), carried),
            Phase.UPDATING: (scoring.update, self._in_sight()),
            Phase.RESCORING: (scoring.score_all,),
            Phase.SETTLING: (scoring.settle, self._document.predictions),
            Phase.REFITTING: (scoring.refit,),
        }
        task, *arguments = calls[step.phase]
        if step.phase is Phase.REFITTING and self._machine.slow:
            self._notices.say("Learning the tags anew. Suggestions will wait until it ends.")
        self._asked_about = self._on_screen()
        job = self._jobs.submit(
            Lane.SCORES,
            task,
            step.recipe,
            *arguments,
            on_result=self._finished,
            on_partial=self._partial,
            on_failure=partial(self._stopped, SCORING),
            on_cancel=partial(self._stopped, SCORING),
            on_features_missing=None if step.patient else self._features_missing,
            slot=SCORING,
        )
        job.killable = step.phase is not Phase.RESCORING  # an edit interrupts it, for this model

    def _on_screen(self) -> set[int | None]:
        return {self._view.current, *self._view.on_screen.tolist()}

    def _in_sight(self) -> np.ndarray:
        """The rows to score first, the most urgent at the front."""
        view = self._view
        start = view.position_of(view.current) or 0
        current = np.array([] if view.current is None else [view.current], int)
        rows = np.concatenate([current, view.on_screen, view.rows[start : start + ROWS_AHEAD]])
        return np.array(list(dict.fromkeys(rows.tolist())), int)


def _starts_gradually(recipe: Recipe) -> bool:
    return recipe.method == Recipe.method and comes_gradually(features_for(recipe))
