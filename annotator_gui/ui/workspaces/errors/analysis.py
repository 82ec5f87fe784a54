"""What the pages of the Errors workspace share: the scope, its evaluation, and slower results."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from math import prod
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from annotator_gui.analysis.appearance import Appearance
from annotator_gui.analysis.causes import Cause, find_causes
from annotator_gui.analysis.evaluation import Evaluation, Scope, evaluate, labels_in
from annotator_gui.dataset.labels import Labels, Split
from annotator_gui.dataset.project.differences import teachers_labels
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import editing, errors
from annotator_gui.predictions import Predictions
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.modelling import Shown
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.workspaces.errors.baselines import Baselines

SUSPECTS_AFTER_MS = 3000  # of quiet, by when the model has taken in the edits
SLOW_TO_SCORE = 10_000_000  # images × tags, from which scoring is slow enough to be seen


class ErrorAnalysis(QObject):
    """Evaluates the predictions once for all pages, and asks a worker for what needs vectors."""

    changed = Signal()  # any evaluation is out of date
    evaluated = Signal(object)  # the Evaluation on show, or None
    provisional_changed = Signal(str)  # why what is on show is provisional, or nothing

    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.state = state
        self.threads = ThreadPoolExecutor(1, "errors")
        self.side_thread = ThreadPoolExecutor(1, "intervals")  # so that those hold up no page
        for threads in (self.threads, self.side_thread):
            self.destroyed.connect(partial(_finish, threads))
        self.choices = Scope()  # its `top` and `rows` come from the rest of the window
        self.filtered = False
        jobs, lane = state.jobs, Lane.ANALYSIS
        self.appearance = RemoteValue[Appearance](self, jobs, lane)
        self.places = RemoteValue[np.ndarray](self, jobs, lane)  # on the map: (images, 2)
        for value in (self.appearance, self.places):
            state.modelling.alike_changed.connect(value.reset)
        self._copies = RemoteValue[np.ndarray](self, jobs, lane)
        self._copies.changed.connect(self._outdate)
        self.baselines = Baselines(state)
        self._evaluator: Callable[[], Evaluation] | None = None
        self._predictions: Predictions | None = None
        self._latest: list[Evaluation] = []  # at most one, which the next builds on
        self._quiet = QTimer(self, singleShot=True, interval=SUSPECTS_AFTER_MS)
        self._quiet.timeout.connect(state.suspects.want)
        self._unsettled = ""  # as the pages were last told
        self._when_updated: list[Callable[[], object]] = []
        state.jobs.activity.connect(self._follow_model)
        document = state.document
        document.predictions_changed.connect(self._follow_model)
        document.labels_changed.connect(self._outdate)
        document.rule_changed.connect(self._outdate)
        document.predictions_changed.connect(self._follow_predictions)
        document.opened.connect(self._reset)
        state.view.rows_changed.connect(self._follow_filter)

    @property
    def scope(self) -> Scope:
        rows = self.state.view.rows if self.filtered else None
        return replace(self.choices, top=self.state.document.top, rows=rows)

    @property
    def large(self) -> bool:
        return (
            self.state.document.is_open and prod(self.state.document.labels.shape) >= SLOW_TO_SCORE
        )

    @property
    def unsettled(self) -> str:
        """Why every figure is about to change. Empty if none is."""
        modelling = self.state.modelling
        if modelling.updating:
            return "the model is still learning"
        return "the chosen model is not ready" * modelling.standing_in

    @property
    def causes_unsettled(self) -> str:
        """Why errors may yet move from one cause to another. Empty if they will not."""
        settled = self.state.suspects.settled and self.appearance.settled
        return "" if settled else "still looking for causes"

    def once_updated(self, then: Callable[[], object]) -> None:
        """Call back as soon as the predictions are whole and in step with the labels."""
        self._when_updated.append(then)
        self._call_back()

    def choose(self, **changes: Any) -> None:
        """Change fields of the scope."""
        self.choices = replace(self.choices, **changes)
        self._outdate()

    def use_filter(self, filtered: bool) -> None:
        self.filtered = filtered
        self._outdate()

    def labels(self) -> Callable[[], Labels]:
        """For another thread. An edit made while it reads only outdates its result."""
        dataset = self.state.document.dataset
        return partial(labels_in, replace(dataset, labels=dataset.labels.copy()), self.scope)

    def evaluator(self, predictions: Predictions) -> Callable[[], Evaluation]:
        """Evaluates when first called, on `threads`, and then serves every page."""
        if self._evaluator is None:
            if self._predictions is None or self._predictions.tags != predictions.tags:
                self._predictions = predictions
            has_unseen = (self.state.document.labels.splits > Split.TRAIN).any()
            copies_matter = has_unseen or self._predictions.held_out
            copies = self._copies.need(editing.duplicate_groups) if copies_matter else None
            arguments = self.labels(), self._predictions, self.scope, self._latest, copies
            teacher = teachers_labels(self.state.document.dataset)
            self._evaluator = cache(partial(_evaluate_after, *arguments, teacher))
        return self._evaluator

    def ask_for_appearance(self) -> Appearance | None:
        return self.appearance.need(errors.appearance, self.state.modelling.alike)

    def ask_for_places(self) -> np.ndarray | None:
        return self.places.need(errors.places, self.state.modelling.alike)

    def cause_finder(self) -> Callable[[Evaluation], list[Cause]]:
        """With whatever is ready. The rest is asked for, and announces itself."""
        if (suspects := self.state.suspects.current) is None:
            self.state.suspects.want()
        else:
            self._quiet.start()
        return partial(find_causes, suspects=suspects, appearance=self.ask_for_appearance())

    def _outdate(self) -> None:
        self._evaluator = None
        self.changed.emit()

    def _follow_model(self) -> None:
        if self.unsettled != self._unsettled:
            self._unsettled = self.unsettled
            self.changed.emit()
        if self._when_updated:
            # Not at once: the job that has just ended may be about to set off another.
            QTimer.singleShot(0, self, self._call_back)

    def _call_back(self) -> None:
        while self._when_updated and not self.state.modelling.updating:
            self._when_updated.pop(0)()

    def _follow_predictions(self) -> None:
        """After an edit the rows in sight are patched first. The figures wait for the whole."""
        if self._predictions and self.state.modelling.shown is Shown.PATCHED:
            return
        self._predictions, self._latest = None, []
        self._outdate()

    def _reset(self) -> None:
        self._predictions, self._latest = None, []
        self.choices, self.filtered, self._when_updated = Scope(), False, []
        self._outdate()

    def _follow_filter(self) -> None:
        place = self.state.view.place
        if self.filtered:
            self.use_filter(bool(place.query) or place.picked is not None)


def _evaluate_after(
    labels: Callable[[], Labels],
    predictions: Predictions,
    scope: Scope,
    latest: list[Evaluation],
    copies: np.ndarray | None,
    teacher: Labels | None,
) -> Evaluation:
    groups = None if copies is None else lambda: copies
    latest[:] = [evaluate(labels(), predictions, scope, next(iter(latest), None), groups, teacher)]
    _ = latest[0].cautions  # here, so that the window's thread finds them ready
    return latest[0]


def _finish(threads: ThreadPoolExecutor, *_: object) -> None:
    threads.shutdown(cancel_futures=True)
