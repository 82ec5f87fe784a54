"""The one way for a view to ask a worker for a value."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import partial
from itertools import count
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal, SignalInstance

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure, ProgressReport
from annotator_gui.jobs.tasks.scoring import compute_features
from annotator_gui.ui.state.jobs import Jobs

T = TypeVar("T")

_serial_numbers = count()


class RemoteStatus(Enum):
    IDLE = auto()
    PENDING = auto()
    READY = auto()
    FAILED = auto()


class RemoteValue(QObject, Generic[T]):
    """The result of the latest request to a worker, and how far that request has come.

    Opening another dataset makes it idle, and destroying its parent stops its job. If the task
    needs features that are not computed yet, it stays pending while the lane for long jobs
    computes them, and then the task runs again.
    """

    # Not emitted by `request` or `need`, so that a view can call those while it refreshes.
    changed = Signal()

    def __init__(
        self,
        parent: QObject,
        jobs: Jobs,
        lane: Lane,
        *,
        depends_on: Iterable[SignalInstance] = (),
        interrupt: bool = False,
        announce_failure: bool = False,
        if_cancelled: str = "It was cancelled.",
    ) -> None:
        """
        Args:
            depends_on: Signals that make the value stale.
            interrupt: Whether a request stops the job that it supersedes. Otherwise that runs on
                unheard, which suits one that fits the model which the next will need.
            announce_failure: Whether every failure becomes a banner, for an owner that has no
                place to show one. An unexpected error always does.
            if_cancelled: The message of `failure` after the user cancels.
        """
        super().__init__(parent)
        self.lane = lane  # may be changed between requests
        self._jobs, self._interrupt, self._announce_failure = jobs, interrupt, announce_failure
        self._cancellation = Failure(if_cancelled)
        self._slot = f"value {next(_serial_numbers)}"
        self._features_slot = f"features for {self._slot}"
        self._submit: Callable[..., object]  # sends the latest request
        self.status = RemoteStatus.IDLE
        self.value: T | None = None  # the last to arrive; it is kept while a newer is pending
        self.stale = False  # whether what it depends on has changed since the latest request
        self.failure: Failure | None = None
        self.awaiting_features = False
        for signal in depends_on:
            signal.connect(self.mark_stale)
        jobs.dataset_replaced.connect(self._clear)
        for slot in (self._slot, self._features_slot):
            self.destroyed.connect(partial(_drop, jobs, slot, interrupt))

    @property
    def pending(self) -> bool:
        return self.status is RemoteStatus.PENDING

    @property
    def cancelled(self) -> bool:
        return self.failure is self._cancellation

    @property
    def settled(self) -> bool:
        """Whether the value, or the failure, is the one for things as they are now."""
        return self.status in (RemoteStatus.READY, RemoteStatus.FAILED) and not self.stale

    @property
    def progress(self) -> ProgressReport | None:
        """What its job last said that it was doing. `Jobs.activity` signals a change."""
        job = self._jobs.pending(self._features_slot if self.awaiting_features else self._slot)
        return job.status if job else None

    def request(
        self, task: Callable[..., T], *arguments: Any, then: Callable[[T], object] | None = None
    ) -> None:
        """Run `task(context, progress, *arguments)` in place of any earlier request.

        `then` is called with the result, just before `changed` is emitted.
        """
        self._jobs.drop(self._slot, self._interrupt)
        self.status, self.failure = RemoteStatus.PENDING, None
        self.stale = self.awaiting_features = False
        self._submit = partial(
            self._jobs.submit,
            self.lane,
            task,
            *arguments,
            on_result=partial(self._arrive, then),
            on_failure=self._fail,
            on_cancel=partial(self._fail, self._cancellation),
            slot=self._slot,
        )
        self._submit(on_features_missing=self._await_features)

    def need(self, task: Callable[..., T], *arguments: Any) -> T | None:
        """The last value, if any. It makes the request unless it is pending or settled."""
        if not (self.pending or self.settled):
            self.request(task, *arguments)
        return self.value

    def mark_stale(self) -> None:
        """Note that the same request might now end otherwise. A failure is forgotten."""
        if self.status is RemoteStatus.IDLE or (self.stale and not self.failure):
            return
        if self.failure:
            self.status = RemoteStatus.IDLE if self.value is None else RemoteStatus.READY
        self.stale, self.failure = True, None
        self.changed.emit()

    def reset(self, *, interrupt: bool = True) -> None:
        """Become idle. Features that are being computed for it are still finished."""
        self._clear()
        self._jobs.drop(self._slot, interrupt)
        self.changed.emit()

    def _clear(self) -> None:
        self.status, self.value, self.failure = RemoteStatus.IDLE, None, None
        self.stale = self.awaiting_features = False

    def _arrive(self, then: Callable[[T], object] | None, value: T) -> None:
        self.status, self.value = RemoteStatus.READY, value
        if then:
            then(value)
        self.changed.emit()

    def _fail(self, failure: Failure) -> None:
        self.status, self.failure, self.awaiting_features = RemoteStatus.FAILED, failure, False
        self.stale &= not self.cancelled  # or its owner would ask again at once
        if failure.details or (self._announce_failure and not self.cancelled):
            self._jobs.report(failure)
        self.changed.emit()

    def _await_features(self, features: str) -> None:
        self.awaiting_features = True
        running = self._jobs.pending(self._features_slot)
        if not (running and running.arguments == (features,)):
            self._jobs.submit(
                Lane.LONG,
                compute_features,
                features,
                on_result=self._features_computed,
                on_failure=self._features_failed,
                on_cancel=partial(self._features_failed, self._cancellation),
                slot=self._features_slot,
            )
        self.changed.emit()

    def _features_computed(self, _: None) -> None:
        if self.awaiting_features:
            self.awaiting_features = False
            # Patiently: if the cache has not kept them, asking as before would never end.
            self._submit()
            self.changed.emit()

    def _features_failed(self, failure: Failure) -> None:
        if self.awaiting_features:
            self._fail(failure)


def _drop(jobs: Jobs, slot: str, interrupt: bool, *_: object) -> None:
    jobs.drop(slot, interrupt)
