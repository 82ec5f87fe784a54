"""A running worker process, and the threads that keep its pipes from blocking the window."""

import multiprocessing
import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_long
from multiprocessing.connection import Connection

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Reply, Request, Undelivered, receive, send

SPAWN = multiprocessing.get_context("spawn")


class _Child:
    def __init__(self, lane: Lane) -> None:
        their_requests, self.requests = SPAWN.Pipe(duplex=False)
        self.replies, their_replies = SPAWN.Pipe(duplex=False)
        self.cancelled = SPAWN.RawValue(c_long, 0)
        self.process = SPAWN.Process(
            target=_serve,
            args=(their_requests, their_replies, self.cancelled, lane),
            name=f"annotator {lane.value}",
            daemon=True,
        )
        self.process.start()
        their_requests.close()
        their_replies.close()


_started_early: dict[Lane, _Child] = {}


def start_early(*lanes: Lane) -> None:
    """Let these lanes' processes load while the window does."""
    _started_early.update({lane: _Child(lane) for lane in lanes})


class Link:
    def __init__(self, lane: Lane, on_reply: Callable[["Link", Reply | None], None]) -> None:
        """`on_reply` is called from other threads with each reply, and with None at the end."""
        self._child = _started_early.pop(lane) if lane in _started_early else _Child(lane)
        self.killed = False
        self._on_reply = on_reply
        self._outbox: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        self._threads = [
            threading.Thread(target=self._write, daemon=True),
            threading.Thread(target=self._read, daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    @property
    def pid(self) -> int | None:
        return self._child.process.pid

    def send(self, request: Request) -> None:
        self._outbox.put(request)

    def cancel(self, number: int) -> None:
        self._child.cancelled.value = number

    def kill(self) -> None:
        self.killed = True
        self._child.process.kill()
        self._outbox.put(None)

    def close(self) -> None:
        """End the process and wait until nothing of it is left."""
        self.kill()
        self._child.process.join()
        for thread in self._threads:
            thread.join()
        self._child.process.close()

    def _write(self) -> None:
        with suppress(OSError), self._child.requests:
            while request := self._outbox.get():
                try:
                    send(self._child.requests, request)
                except Undelivered as error:
                    self._on_reply(self, error.reply)

    def _read(self) -> None:
        with suppress(EOFError, OSError), self._child.replies:
            while True:
                try:
                    self._on_reply(self, receive(self._child.replies))
                except Undelivered as error:
                    self._on_reply(self, error.reply)
        self._on_reply(self, None)


def _serve(requests: Connection, replies: Connection, cancelled: c_long, lane: Lane) -> None:
    if hasattr(os, "nice"):
        os.nice(lane.niceness)  # before numpy starts its threads, which inherit it
    from annotator_gui.jobs.process import serve

    serve(requests, replies, cancelled, lane)
