"""A running worker process, and the threads that keep its pipes from blocking the window."""

import multiprocessing
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_long
from multiprocessing.connection import Connection

from annotator_gui.jobs.messages import Reply, Request

SPAWN = multiprocessing.get_context("spawn")


class Link:
    def __init__(self, name: str, niceness: int, receive: Callable[["Link", Reply | None], None]):
        """`receive` is called from another thread with each reply, and with None at the end."""
        their_requests, self._requests = SPAWN.Pipe(duplex=False)
        self._replies, their_replies = SPAWN.Pipe(duplex=False)
        self.killed = False
        self._cancelled = SPAWN.RawValue(c_long, 0)
        self._process = SPAWN.Process(
            target=_serve,
            args=(their_requests, their_replies, self._cancelled, niceness),
            name=f"annotator {name}",
            daemon=True,
        )
        self._process.start()
        their_requests.close()
        their_replies.close()
        self._outbox: queue.SimpleQueue[Request | None] = queue.SimpleQueue()
        self._threads = [
            threading.Thread(target=self._write, daemon=True),
            threading.Thread(target=self._read, args=(receive,), daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def send(self, request: Request) -> None:
        self._outbox.put(request)

    def cancel(self, number: int) -> None:
        self._cancelled.value = number

    def kill(self) -> None:
        self.killed = True
        self._process.kill()
        self._outbox.put(None)

    def close(self) -> None:
        """End the process and wait until nothing of it is left."""
        self.kill()
        self._process.join()
        for thread in self._threads:
            thread.join()
        self._process.close()

    def _write(self) -> None:
        with suppress(OSError), self._requests:
            while request := self._outbox.get():
                self._requests.send(request)

    def _read(self, receive: Callable[["Link", Reply | None], None]) -> None:
        with suppress(EOFError, OSError), self._replies:
            while True:
                receive(self, self._replies.recv())
        receive(self, None)


def _serve(requests: Connection, replies: Connection, cancelled: c_long, niceness: int) -> None:
    # Imported here so that the window does not load what only a worker needs.
    from annotator_gui.jobs.process import serve

    serve(requests, replies, cancelled, niceness)
