"""The workers, as the window sees them: callbacks arrive on its own thread."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.worker import Job, Lane, Listener, Worker
from annotator_gui.ui.state.notices import Notices

log = logging.getLogger(__name__)


class Jobs(QObject):
    activity = Signal()  # a job began, advanced or ended
    dataset_replaced = Signal()  # every job and every result so far is void
    _delivered = Signal(object)

    def __init__(self, parent: QObject, notices: Notices) -> None:
        super().__init__(parent)
        self._notices = notices
        self._closed = False
        self._delivered.connect(self._call, Qt.ConnectionType.QueuedConnection)
        listener = Listener(
            deliver=self._delivered.emit,
            activity=self.activity.emit,
            note=notices.say,
            failure=self.report,
            died=self._report_death,
        )
        self.workers = {lane: Worker(lane, listener) for lane in Lane}

    def submit(
        self,
        lane: Lane,
        task: Callable[..., Any],
        *arguments: Any,
        on_result: Callable[[Any], None] | None = None,
        on_partial: Callable[[Any], None] | None = None,
        on_failure: Callable[[Failure], None] | None = None,
        on_cancel: Callable[[], None] | None = None,
        on_features_missing: Callable[[str], None] | None = None,
        slot: str | None = None,
        interrupt: bool = False,
    ) -> Job:
        """Run `task(context, progress, *arguments)` on the labels as they are when it starts.

        A later job for the same `slot` supersedes it, as does opening another dataset, and then
        none of its callbacks is called. Without `on_failure`, a failure becomes a banner.
        This is for commands: a view that wants a value uses a `RemoteValue`.
        """
        job = Job(
            task, arguments, on_result, on_partial, on_failure, on_cancel, slot, on_features_missing
        )
        if not self._closed:
            self.workers[lane].submit(job, interrupt)
        return job

    def drop(self, slot: str, interrupt: bool = True) -> None:
        """Lose interest in a slot's job."""
        for worker in self.workers.values():
            for job in worker.jobs:
                if job.slot == slot:
                    worker.drop(job, interrupt)

    def pending(self, slot: str) -> Job | None:
        jobs = (job for worker in self.workers.values() for job in worker.jobs)
        return next((job for job in jobs if job.slot == slot), None)

    @property
    def idle(self) -> bool:
        """Whether no job is left, apart from the reading of fields, which nothing waits for."""
        return not any(w.jobs for lane, w in self.workers.items() if lane is not Lane.FIELDS)

    def cancel(self) -> None:
        for worker in self.workers.values():
            worker.cancel()

    def use(self, dataset: Dataset | None) -> None:
        for worker in self.workers.values():
            worker.use(dataset)
        self.dataset_replaced.emit()

    def relabel(self, rows: np.ndarray | None) -> None:
        for worker in self.workers.values():
            worker.relabel(rows)

    def report(self, failure: Failure) -> None:
        if failure.details:
            log.error("A job failed:\n%s", failure.details)
        self._notices.post(failure.message)

    def close(self) -> None:
        self._closed = True
        for worker in self.workers.values():
            worker.close()

    def _call(self, callback: Callable[[], None]) -> None:
        callback()

    def _report_death(self, lane: Lane) -> None:
        self._notices.post(
            "The background worker stopped unexpectedly and has been restarted. No edit was lost.",
            topic="worker",
        )
