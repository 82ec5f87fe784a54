"""Keeping a slow method on the images in sight, while it works through the rest."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

from annotator_gui.jobs.worker import Job
from annotator_gui.ui.state.view import View

LOOK_EVERY_MS = 250


class Stream(QObject):
    """Asking again costs little, because the worker keeps what it has scored."""

    def __init__(self, parent: QObject, view: View, pending: Callable[[], Job | None]) -> None:
        super().__init__(parent)
        self._view, self._pending = view, pending
        self._job: Job | None = None
        self._asked: set[int | None] = set()
        self.ask_again: Callable[[], None] = lambda: None
        self._timer = QTimer(self, interval=LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)

    @property
    def flowing(self) -> bool:
        """Whether a job is past its fit, which an interruption would lose."""
        return self._job is not None and self._job is self._pending()

    @property
    def moved(self) -> bool:
        """Whether other images have come into sight since the last request."""
        return not self._sight() <= self._asked

    def note_request(self) -> None:
        self._asked = self._sight()

    def note_answer(self, ask_again: Callable[[], None]) -> None:
        self._job, self.ask_again = self._pending(), ask_again
        if not self._timer.isActive():
            self._timer.start()

    def _sight(self) -> set[int | None]:
        return {self._view.current, *self._view.on_screen.tolist()}

    def _look(self) -> None:
        if not self.flowing:
            self._timer.stop()
        elif self.moved:
            self.ask_again()
