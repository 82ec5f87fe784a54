"""What the model's worker should do next, so that the predictions keep in step with the labels.

Its methods are events. After each, `step` is the job to run or the time to wait, and
`awaited` names any features to compute. `qt_modelling.py` carries those out.

    FITTING ──────────────────────────────────────────────┐
                                                          ▼
    an edit ─► UPDATING ─► BEFORE_RESCORING ─► RESCORING ─► BEFORE_SETTLING ─► SETTLING ─► IDLE
                                                          ▲                      │
                                                          └────── REFITTING ◄────┘

While an encoder works through a new folder, FITTING comes again each time that more images have
been encoded, for a provisional model of the images so far.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto

from annotator_gui.taggers.catalog import QUICK_FEATURES
from annotator_gui.taggers.settings import Recipe

STAND_IN = Recipe(features=QUICK_FEATURES)
SETTLE_AFTER = 2.5  # seconds without an edit
# A few edits barely move the scores of images out of sight. So unless scoring them all is quick,
# it waits for a pause in the editing that is several times as long as it takes.
QUICK_RESCORING = 0.5  # seconds
PAUSE_PER_SECOND_OF_RESCORING = 15
LONGEST_PAUSE = 30  # seconds


class Phase(Enum):
    IDLE = auto()
    FITTING = auto()  # a model that is not yet on show
    UPDATING = auto()  # taking in edits, and scoring the images in sight
    BEFORE_RESCORING = auto()
    RESCORING = auto()  # every image
    BEFORE_SETTLING = auto()
    SETTLING = auto()  # keeping the predictions for the next opening, unless a refit is due
    REFITTING = auto()


class Shown(Enum):
    """Which images have up-to-date predictions on show."""

    NOTHING = auto()
    SOME = auto()  # the others have none yet
    PATCHED = auto()  # the others have older ones
    ALL = auto()


@dataclass(frozen=True, eq=False)
class ModellingStep:
    """A job or a wait. Each new one replaces the last, even if it is of the same phase."""

    phase: Phase
    recipe: Recipe | None = None  # None unless it is a job
    wait: float | None = None  # seconds, after which `waited` is due
    patient: bool = True  # false: the job reports `features_missing` rather than compute them
    resumed: bool = False  # it carries on with a slow method's scoring, from the images in sight


class Modelling:
    """The state machine. It knows nothing of Qt, the workers or the predictions themselves."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.step = ModellingStep(Phase.IDLE)
        self.shown = Shown.NOTHING
        # What made the predictions on show, with its features spelt out. None until its fit ends,
        # and while the user's own predictions are shown.
        self.active: Recipe | None = None
        self.awaited: Recipe | None = None  # the chosen model, while its features are computed
        self._so_far: tuple[int, ...] = ()  # the rows for the next provisional model
        self._clock = clock
        self._streaming = False  # the step's job is past its fit, which an interruption would lose
        self._behind = False  # the labels have changed since the step began
        self._sweeping = False  # an edit has changed the scores of images out of sight a lot
        self._edited_at = 0.0
        self._rescoring_seconds = 0.0

    @property
    def updating(self) -> bool:
        """Whether the predictions on show are about to be completed, updated or replaced."""
        scoring = self.step.phase in (Phase.FITTING, Phase.UPDATING, Phase.REFITTING)
        return scoring or self._behind or self.shown in (Shown.SOME, Shown.PATCHED)

    @property
    def follows_sight(self) -> bool:
        """Whether it matters now which images are in sight."""
        return self._streaming or self.step.phase is Phase.BEFORE_RESCORING or self._growing

    @property
    def provisional(self) -> bool:
        """Whether the model on show knows only some of the images."""
        return bool(self.active and self.active.so_far)

    @property
    def slow(self) -> bool:
        """Whether scoring every image takes long enough to be noticed."""
        return self._rescoring_seconds > QUICK_RESCORING

    # What the user does.

    def opened(self, recipe: Recipe) -> None:
        self._forget_model(Shown.NOTHING)
        self.chosen(recipe)

    def chosen(self, recipe: Recipe) -> None:
        self.awaited, self._so_far = None, ()
        self._fit(recipe, patient=False)

    def own_predictions_shown(self) -> None:
        self._forget_model(Shown.ALL)

    def edited(self, sweeping: bool) -> None:
        """One update runs at a time, so that steady editing still sees each one's result."""
        self._sweeping |= sweeping
        self._edited_at = self._clock()
        if self._streaming:
            self._resume()
        elif self.step.recipe and self.step.phase is not Phase.RESCORING:
            self._behind = True
        else:
            self._update()

    def in_sight(self, rows: Iterable[int]) -> None:
        """A provisional model takes in those that it lacks, ahead of their turn."""
        if self._growing and self.step.phase is not Phase.FITTING:
            self.encoded(rows)

    def sight_moved(self) -> None:
        if self._streaming:
            self._resume()
        elif self.step.phase is Phase.BEFORE_RESCORING:
            self._update()

    # What the workers and the timer report.

    def remembered_shown(self) -> None:
        """An earlier run's predictions serve until the fit ends."""
        self.active, self.shown = None, Shown.ALL

    def streamed(self, others_scored: bool) -> bool:
        """A slow method has scored some images. Returns whether they are a new model's first."""
        first = self.step.phase is Phase.FITTING and not (self._streaming or self.step.resumed)
        if first:
            self.active = None
        self._streaming = True
        self._note_patch(others_scored and not first)
        if self._behind:
            self._resume()
        return first

    def patched(self, others_scored: bool) -> None:
        """The images in sight have been scored. `others_scored`: the rest have older scores."""
        self._note_patch(others_scored)
        self._carry_on()

    def scored(self, recipe: Recipe, seconds: float) -> None:
        """Every image has been scored."""
        self.active, self.shown, self._rescoring_seconds = recipe, Shown.ALL, seconds
        self._sweeping &= self._behind
        self._carry_on()

    def waited(self) -> None:
        rescoring = self.step.phase is Phase.BEFORE_RESCORING
        self._begin(ModellingStep(Phase.RESCORING if rescoring else Phase.SETTLING, self.active))

    def settled(self, refit_due: bool) -> None:
        if self._behind:
            self._update()
        else:
            self._begin(
                ModellingStep(Phase.REFITTING, self.active)
                if refit_due
                else ModellingStep(Phase.IDLE)
            )

    def features_missing(self, features: str, first: Iterable[int] = ()) -> None:
        """Until they are computed, a provisional model serves, if it is given its `first` rows.

        Without those, or until its encoder is ready, the model on show does, or else a quick one.
        """
        assert self.step.recipe
        self._so_far = () if self.step.recipe.so_far else tuple(first)
        if not self.step.recipe.so_far:
            self.awaited = replace(self.step.recipe, features=features)
        if self._so_far:
            self._fit_so_far(patient=False)
        elif self.shown is Shown.NOTHING:
            self._fit(STAND_IN)
        else:
            self._carry_on()

    def encoded(self, rows: Iterable[int]) -> None:
        """The provisional model can use these rows too. One that is being fitted ends first."""
        before, self._so_far = self._so_far, tuple(dict.fromkeys([*self._so_far, *rows]))
        fitting = self.step.phase is Phase.FITTING and self.step.recipe and self.step.recipe.so_far
        if self.awaited and self._so_far != before and not fitting:
            self._fit_so_far()

    def features_computed(self) -> None:
        assert self.awaited
        self._fit(self.awaited)  # patiently, as the cache may not have kept them
        self.awaited = None

    def features_stopped(self) -> None:
        """Their job failed or was cancelled."""
        self.awaited = None

    def stopped(self) -> None:
        """The step's job failed or was cancelled."""
        self._behind = False
        self._begin(ModellingStep(Phase.IDLE))

    @property
    def _growing(self) -> bool:
        """Whether the provisional model on show is that of the features being computed."""
        return bool(self.awaited and self._so_far and self.provisional)

    def _fit_so_far(self, patient: bool = True) -> None:
        assert self.awaited
        self._fit(replace(self.awaited, so_far=self._so_far), patient)

    def _begin(self, step: ModellingStep) -> None:
        self.step, self._streaming = step, False

    def _forget_model(self, shown: Shown) -> None:
        self.active, self.awaited, self.shown = None, None, shown
        self.stopped()

    def _fit(self, recipe: Recipe, patient: bool = True) -> None:
        # If the new model must wait for its features, the old one still owes this update.
        self._behind |= self.step.phase is Phase.UPDATING
        self._begin(ModellingStep(Phase.FITTING, recipe, patient=patient))

    def _update(self) -> None:
        self._behind = False
        self._begin(
            ModellingStep(Phase.UPDATING, self.active) if self.active else ModellingStep(Phase.IDLE)
        )

    def _resume(self) -> None:
        """Asking again costs little, because the worker keeps what it has scored."""
        self._behind = False
        self._begin(replace(self.step, patient=True, resumed=True))

    def _note_patch(self, others_scored: bool) -> None:
        self.shown = Shown.PATCHED if others_scored and self.shown is not Shown.SOME else Shown.SOME

    def _carry_on(self) -> None:
        if self._behind or not self.active:
            self._update()
        elif self._growing and self.active.so_far != self._so_far:
            self._fit_so_far()
        elif self.shown is Shown.ALL:
            self._begin(ModellingStep(Phase.BEFORE_SETTLING, wait=SETTLE_AFTER))
        elif (wait := self._edited_at + self._pause() - self._clock()) > 0:
            self._begin(ModellingStep(Phase.BEFORE_RESCORING, wait=wait))
        else:
            self._begin(ModellingStep(Phase.RESCORING, self.active))

    def _pause(self) -> float:
        """Seconds from the last edit until every image is scored again."""
        if not self.slow:
            return 0
        longest = SETTLE_AFTER if self._sweeping else LONGEST_PAUSE
        return min(longest, PAUSE_PER_SECOND_OF_RESCORING * self._rescoring_seconds)
