"""The inside of a worker process."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from ctypes import c_long
from multiprocessing.connection import Connection

from annotator_gui.errors import UserError
from annotator_gui.features.store import NotCached
from annotator_gui.garbage import return_freed_memory
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import (
    Failure,
    ProgressReport,
    Reply,
    Request,
    Undelivered,
    receive,
    send,
)
from annotator_gui.progress import Cancelled, Progress

REPORT_EVERY = 0.1  # seconds
IDLE_AFTER = 2.0  # seconds


class _PipeProgress(Progress):
    def __init__(self, replies: Connection, number: int, cancelled: c_long) -> None:
        self._replies, self._number, self._cancelled = replies, number, cancelled
        self._title, self._done, self._total = "Working", 0, 0
        self._reported = 0.0
        self._timed_from: tuple[float, int] | None = None

    def stage(self, title: str, total: int = 0) -> None:
        self._title, self._done, self._total = title, 0, total
        self._reported, self._timed_from = 0.0, None
        self.advance(0)

    def advance(self, steps: int = 1) -> None:
        if self._cancelled.value == self._number:
            raise Cancelled
        self._done += steps
        now = time.monotonic()
        # Time from the first advance, which on a resumed run jumps over what was already done.
        if steps and self._timed_from is None:
            self._timed_from, self._reported = (now, self._done), 0.0
        if now - self._reported >= REPORT_EVERY:
            self._reported = now
            status = ProgressReport(self._title, self._done, self._total, self._seconds_left(now))
            send(self._replies, Reply("status", status))

    def partial(self, result: object) -> None:
        send(self._replies, Reply("partial", result))

    def note(self, message: str) -> None:
        send(self._replies, Reply("note", message))

    def _seconds_left(self, now: float) -> float | None:
        since, done_then = self._timed_from or (now, 0)
        if not self._total or now - since < 1 or self._done == done_then:
            return None
        return (now - since) / (self._done - done_then) * (self._total - self._done)


def serve(requests: Connection, replies: Connection, cancelled: c_long, lane: Lane) -> None:
    """Do one request after another. `cancelled` holds the number of the one to give up."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in the terminal is the window's affair
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    context = WorkerContext(lane)
    try:
        while True:
            if not requests.poll(IDLE_AFTER):
                return_freed_memory()
            try:
                request = receive(requests)
                progress = _PipeProgress(replies, request.number, cancelled)
                send(replies, _answer(request, context, progress))
            except Undelivered as error:
                send(replies, error.reply)
    except (EOFError, BrokenPipeError):
        pass


def _answer(request: Request, context: WorkerContext, progress: Progress) -> Reply:
    context.patient = request.patient
    try:
        for call, arguments in request.catch_up:
            call(context, *arguments)
        return Reply("result", request.task(context, progress, *request.arguments))
    except Cancelled:
        return Reply("cancelled")
    except NotCached as missing:
        return Reply("features missing", missing.features)
    except Undelivered as error:  # a partial result
        return error.reply
    except UserError as error:
        return Reply("failure", Failure(str(error), error))
    except MemoryError:
        return Reply("failure", Failure("There is not enough memory for this job."))
    except Exception as error:
        message = f"Unexpected error: {type(error).__name__}: {error}"
        return Reply("failure", Failure(message, details=traceback.format_exc()))


def _exit_with_parent() -> None:
    """A window that crashes or is killed must not leave a busy worker behind."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
