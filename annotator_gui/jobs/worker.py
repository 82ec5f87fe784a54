"""One queue of jobs and the process that works through it. Used from a single thread."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.jobs.context import WorkerContext, facts_to_follow
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.link import Link
from annotator_gui.jobs.messages import Failure, ProgressReport, Reply, Request

GRACE = 0.6  # seconds that a cancelled job has to stop before its process is killed


@dataclass(eq=False)
class Job:
    """A task with its arguments, and the callbacks by which its owner hears of it."""

    task: Callable[..., Any]  # a module-level function (context, progress, *arguments)
    arguments: tuple[Any, ...] = ()
    on_result: Callable[[Any], None] | None = None
    on_partial: Callable[[Any], None] | None = None
    on_failure: Callable[[Failure], None] | None = None
    on_cancel: Callable[[], None] | None = None
    slot: str | None = None  # a later job for the same slot supersedes this one
    # Called with the name of features that would take long. Without it, the job computes them.
    on_features_missing: Callable[[str], None] | None = None
    status: ProgressReport | None = None
    killable: bool = True  # false for one that stops by itself, in a process worth keeping
    wanted: bool = True  # once false, nothing more is heard from it


@dataclass(frozen=True)
class Listener:
    """The callbacks by which a `Worker` reaches its owner."""

    deliver: Callable[[Callable[[], None]], None]  # from any thread: run this on the owner's
    activity: Callable[[], None]  # a job began, advanced or ended
    note: Callable[[str], None]
    failure: Callable[[Failure], None]  # of a job that has no `on_failure`
    died: Callable[[Lane], None]


class Worker:
    def __init__(self, lane: Lane, listener: Listener) -> None:
        self.lane = lane
        self.running: Job | None = None
        self._listener = listener
        self._queue: deque[Job] = deque()
        self._link: Link | None = None
        self._numbers = count(1)
        self._number = 0
        self._deadline: threading.Timer | None = None
        self._retried: Job | None = None
        self._dataset: Dataset | None = None
        self._dataset_sent = False
        self._facts_sent: dict[str, Any] = {}
        self._edited: list[np.ndarray | None] = []  # rows not yet sent; None for all

    @property
    def pid(self) -> int | None:
        return self._link.pid if self._link else None

    @property
    def jobs(self) -> list[Job]:
        return [job for job in (self.running, *self._queue) if job and job.wanted]

    def start(self) -> Link:
        """Have a process ready. The first job does this anyway."""
        if self._link is None:
            self._link = Link(self.lane, self._from_thread)
            self._dataset_sent = False
        return self._link

    def use(self, dataset: Dataset | None) -> None:
        """Work on another dataset from now on. Jobs on the old one vanish."""
        for job in reversed(self.jobs):
            self.drop(job, interrupt=True)
        self._dataset, self._dataset_sent = dataset, False

    def relabel(self, rows: np.ndarray | None) -> None:
        """The dataset's labels have changed in these rows, or with None in any way."""
        if self._dataset_sent:
            self._edited.append(rows)

    def submit(self, job: Job, interrupt: bool = False) -> None:
        """Queue a job. One that it supersedes may run on unheard, unless `interrupt` is set,
        because what that one is fitting is usually what this one needs."""
        for other in self.jobs:
            if job.slot is not None and other.slot == job.slot:
                self.drop(other, interrupt)
        self._queue.append(job)
        self._start_next()

    def drop(self, job: Job, interrupt: bool) -> None:
        job.wanted = False
        if job in self._queue:
            self._queue.remove(job)
        elif job is self.running and interrupt and self._link and not self._deadline:
            self._link.cancel(self._number)
            if job.killable:
                self._deadline = threading.Timer(GRACE, self._link.kill)
                self._deadline.start()
        self._listener.activity()

    def cancel(self) -> None:
        """Stop every job, within a second, and tell each one's owner."""
        jobs = self.jobs
        for job in filter(None, (*self._queue, self.running)):
            self.drop(job, interrupt=True)
        for job in jobs:
            if job.on_cancel:
                job.on_cancel()

    def close(self) -> None:
        self._queue.clear()
        self._finish()
        self._close_link()

    def _start_next(self) -> None:
        if self.running is None and self._queue:
            link = self.start()
            self.running = job = self._queue.popleft()
            self._number = next(self._numbers)
            patient = job.on_features_missing is None
            link.send(Request(self._number, self._catch_up(), job.task, job.arguments, patient))
        self._listener.activity()

    def _catch_up(self) -> list[tuple[Callable[..., None], tuple[Any, ...]]]:
        """What the process has yet to learn.

        Whole labels are too large to copy here. An edit made while they are being sent does no
        harm: it is sent again ahead of the next job.
        """
        edited, self._edited = self._edited, []
        if self._dataset is None:
            return []
        dataset, labels, sent = self._dataset, self._dataset.labels, self._facts_sent
        facts = self._facts_sent = facts_to_follow(dataset)
        if not self._dataset_sent:
            self._dataset_sent, journal = True, replace(dataset.journal, played={}, pending={})
            return [
                (WorkerContext.open, (replace(dataset, labels=labels.copy(), journal=journal),))
            ]
        calls: list[tuple[Callable[..., None], tuple[Any, ...]]] = []
        news = {name: fact for name, fact in facts.items() if fact is not sent[name]}
        known = [rows for rows in edited if rows is not None]
        if len(known) < len(edited):
            news["touched"] = dataset.journal.touched
            calls.append((WorkerContext.relabel, (None, labels.copy())))
        elif known:
            rows = np.unique(np.concatenate(known))
            calls.append((WorkerContext.relabel, (rows, labels.take(rows))))
        return [*calls, (WorkerContext.follow, (news,))] if news else calls

    def _from_thread(self, link: Link, reply: Reply | None) -> None:
        self._listener.deliver(lambda: self._receive(link, reply))

    def _receive(self, link: Link, reply: Reply | None) -> None:
        if link is not self._link:
            return
        job = self.running
        if reply is None:
            self._recover(link.killed)
        elif reply.kind == "lost":  # with it may have gone edits, so the process is replaced
            self._recover(expected=True)
        elif reply.kind == "garbled":  # likewise, but a second try would end the same way
            self._finish()
            self._close_link()
            self._fail(job, reply.value)
        elif job is None:
            return
        elif reply.kind == "status":
            job.status = reply.value
        elif reply.kind == "note":
            if job.wanted:
                self._listener.note(reply.value)
        elif reply.kind == "partial":
            if job.wanted and job.on_partial:
                job.on_partial(reply.value)
        else:
            self._finish()
            if reply.kind == "failure":
                self._fail(job, reply.value)
            elif reply.kind == "features missing" and job.wanted and job.on_features_missing:
                job.on_features_missing(reply.value)
            elif reply.kind == "result" and job.wanted and job.on_result:
                job.on_result(reply.value)
        self._start_next()

    def _recover(self, expected: bool) -> None:
        """Replace the process. Say so unless that was `expected`, and give its job one more try."""
        job = self.running
        self._finish()
        self._close_link()
        if not expected:
            self._listener.died(self.lane)
        if job and job.wanted and job is not self._retried:
            self._retried = job
            self._queue.appendleft(job)
        else:
            failure = Failure("The worker stopped twice on this job. It may be short of memory.")
            self._fail(job, failure)

    def _fail(self, job: Job | None, failure: Failure) -> None:
        if job and job.wanted:
            (job.on_failure or self._listener.failure)(failure)

    def _finish(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline.join()
        self.running = self._deadline = None

    def _close_link(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()
