"""The frame round a worker's explanation, for the Why pages and the Lab."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import ProgressReport
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteStatus, RemoteValue
from annotator_gui.ui.widgets.basics import STRETCH, EmptyState, across, down, framed

PATIENCE_MS = 600  # for which the last answer stays up, so that a quick one does not flicker
BUSY_MS = 180  # after which a line over it says that another is coming


class AnswerView(QStackedWidget):
    """Shows `content` once a worker has answered, and else the wait or the reason for none.

    One question is out at a time. Of those asked meanwhile, only the last is sent.
    """

    def __init__(self, state: AppState, content: QWidget, ask_again: Callable[[], None]) -> None:
        super().__init__()
        self._content, self._ask_again = content, ask_again
        self._answer = RemoteValue[Any](self, state.jobs, Lane.EXPLAIN)
        self._answer.changed.connect(self._follow_answer)
        self.message = EmptyState()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(240)
        self._bar.setAccessibleName("Progress")
        self._waiting = framed(
            down(STRETCH, self.message, across(STRETCH, self._bar, STRETCH), STRETCH)
        )
        # Its owner's keys must go on working while the content, which had the focus, is away.
        self._waiting.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.addWidget(self._waiting)
        self.addWidget(content)
        self.setFocusProxy(self._waiting)
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._show_wait)
        self._busy = QProgressBar(self, textVisible=False, maximum=0)
        self._busy.setAccessibleName("Working")
        self._busy.setFixedHeight(3)
        self._busy.hide()
        self._hint = QTimer(self, singleShot=True, interval=BUSY_MS)
        self._hint.timeout.connect(self._show_busy)
        state.jobs.activity.connect(self._show_progress)
        state.document.opened.connect(self.forget)

    @property
    def answered(self) -> bool:
        """Whether what is on show answers the last question."""
        return self.currentWidget() is self._content and self._answer.settled

    def ask(
        self,
        task: Callable[..., Any],
        *arguments: Any,
        on_result: Callable[[Any], None],
        lane: Lane = Lane.EXPLAIN,
    ) -> None:
        """Run `task(context, progress, *arguments)`, and show the content after `on_result`."""
        # Letting a quick job finish keeps the view moving while a slider is dragged.
        if self._answer.pending and self._patience.isActive():
            self._answer.mark_stale()
            return
        self._patience.start()
        self._hint.start()
        self._answer.lane = lane
        self._answer.request(task, *arguments, then=on_result)
        self._show_progress()

    def say(
        self, title: str, advice: str = "", action: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        """Show a message in place of any answer, now or to come."""
        self._patience.stop()
        self._answer.reset(interrupt=False)
        self._bar.hide()
        self.message.say(title, advice, action)
        self._turn_to(self._waiting)

    def forget(self) -> None:
        self._answer.reset()
        self.say("")

    def _turn_to(self, page: QWidget) -> None:
        self._busy.hide()
        focus = self.window().focusWidget()
        had_focus = focus is not None and self.isAncestorOf(focus)
        if page is not self.currentWidget():
            self.setCurrentWidget(page)
            self.setFocusProxy(page)
            if had_focus:
                page.setFocus()

    def _follow_answer(self) -> None:
        answer = self._answer
        if answer.awaiting_features:
            self._show_wait()
        elif answer.cancelled:
            self.say("Cancelled", "Its work so far is kept.", ("Resume", self._ask_again))
        elif answer.failure and not answer.stale:
            self.say("Nothing to show", answer.failure.message)
        elif answer.status in (RemoteStatus.READY, RemoteStatus.FAILED):
            self._patience.stop()
            if not answer.failure:
                self._turn_to(self._content)
            if answer.stale:
                self._ask_again()

    def _show_busy(self) -> None:
        if self._patience.isActive() and self.currentWidget() is self._content:
            self._busy.setFixedWidth(self.width())
            self._busy.raise_()
            self._busy.show()

    def _show_wait(self) -> None:
        self._patience.stop()
        self._turn_to(self._waiting)
        if self._answer.stale:
            self._ask_again()
        self._show_progress()

    def _show_progress(self) -> None:
        if self._answer.pending and self.currentWidget() is self._waiting:
            status = self._answer.progress or ProgressReport("Working")
            self.message.say(str(status))
            self._bar.setRange(0, status.total)
            self._bar.setValue(status.done)
            self._bar.show()
