"""Short numpy work beside the window's thread.

A click must be answered at once, even while the workers are busy with something long.
"""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

from PySide6.QtCore import QObject, QTimer

from annotator_gui.errors import UserError

AT_ONCE_MS = 1
AFTER_PAINTING_MS = 60


class BackgroundRunner(QObject):
    """Runs functions on a thread, one at a time. Of those that wait, only the last is run."""

    def __init__(
        self,
        parent: QObject,
        threads: Executor,
        refused: Callable[[UserError], object],
        wait_ms: int = AT_ONCE_MS,
    ) -> None:
        super().__init__(parent)
        self._threads, self._refused = threads, refused
        self._running: Future[Any] | None = None
        self._next: tuple[Callable[[], Any], Callable[[Any], object]] | None = None
        self._deliver: Callable[[Any], object] | None = None
        # Polling keeps Qt out of the other thread, which may outlive this object.
        self._poll = QTimer(self, interval=wait_ms)
        self._poll.timeout.connect(self._check)

    @property
    def busy(self) -> bool:
        return self._poll.isActive()

    def run(self, work: Callable[[], Any], deliver: Callable[[Any], object]) -> None:
        self._next = work, deliver
        self._poll.start()

    def forget(self) -> None:
        """Nothing that has been asked for so far will be delivered."""
        self._next = self._deliver = None

    def _check(self) -> None:
        if self._running and not self._running.done():
            return
        finished, deliver = self._running, self._deliver
        self._running = self._deliver = None
        if finished and deliver:
            try:
                result = finished.result()
            except UserError as error:
                self._refused(error)
            else:
                deliver(result)
        elif self._next:
            (work, self._deliver), self._next = self._next, None
            self._running = self._threads.submit(work)
        if not (self._running or self._next):
            self._poll.stop()
