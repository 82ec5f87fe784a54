"""A view of something that the worker explains, with the wait and any refusal in its place."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure, Status
from annotator_gui.jobs.tasks.lab import FeaturesMissing, Question, answer
from annotator_gui.jobs.tasks.scoring import compute_features
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, EmptyState, across, down, framed

PATIENCE_MS = 600  # for which the last answer stays up, so that a quick one does not flicker
BUSY_MS = 180  # after which a line over it says that another is coming


class Asking(QStackedWidget):
    """One question is out at a time. Of those asked meanwhile, only the last is sent."""

    def __init__(
        self, state: AppState, slot: str, content: QWidget, again: Callable[[], None]
    ) -> None:
        super().__init__()
        self._jobs, self._slot, self._content, self._again = state.jobs, slot, content, again
        self._computing = ""  # the slot of the job that computes the features last found missing
        # Set once they are computed. If the cache has not kept them, asking for them again would
        # never end, so the next question computes them itself.
        self._computed = False
        self._next: Callable[[], object] | None = None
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
        return self.currentWidget() is self._content and not self._jobs.pending(self._slot)

    def ask(
        self,
        task: Callable[..., Any],
        question: Question,
        *arguments: Any,
        on_result: Callable[[Any], None],
        lane: Lane = Lane.EXPLAIN,
    ) -> None:
        """Run `task(workbench, progress, question, *arguments)`, computing its features first."""

        def send() -> None:
            self._next = None
            self._patience.start()
            self._hint.start()
            self._jobs.submit(
                lane,
                answer,
                *(self._computed, task, question, *arguments),
                on_result=lambda result: self._answer(on_result, result),
                on_failure=self._refuse,
                on_cancel=self._cancelled,
                slot=self._slot,
            )
            self._show_progress()

        # Letting a quick job finish keeps the view moving while a slider is dragged.
        if self._jobs.pending(self._slot) and self._patience.isActive():
            self._next = send
        else:
            send()

    def say(
        self, title: str, advice: str = "", action: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        """Show a message in place of any answer, now or to come."""
        self._next, self._computing = None, ""
        self._patience.stop()
        self._jobs.drop(self._slot, interrupt=False)
        self._bar.hide()
        self.message.say(title, advice, action)
        self._turn_to(self._waiting)

    def forget(self) -> None:
        self._computed = False
        self._jobs.drop(self._slot)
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

    def _answer(self, on_result: Callable[[Any], None], result: object) -> None:
        self._patience.stop()
        self._computed = False
        if isinstance(result, FeaturesMissing):
            self._compute(result.features)
        else:
            on_result(result)
            self._turn_to(self._content)
        if self._next:
            self._next()

    def _compute(self, features: str) -> None:
        self._computing = f"{self._slot} {features}"
        self._turn_to(self._waiting)
        if not self._jobs.pending(self._computing):
            self._jobs.submit(
                Lane.LONG,
                compute_features,
                features,
                on_result=self._ask_with_features,
                on_failure=self._refuse,
                on_cancel=self._cancelled,
                slot=self._computing,
            )
        self._show_progress()

    def _ask_with_features(self, _: None) -> None:
        self._computed = True
        self._again()

    def _cancelled(self) -> None:
        if self.currentWidget() is self._waiting or self._patience.isActive():
            self.say("Cancelled", "Its work so far is kept.", ("Resume", self._again))

    def _refuse(self, failure: Failure) -> None:
        if failure.details:
            self._jobs.report(failure)
        if self._next:
            self._next()
        else:
            self.say("Nothing to show", failure.message)

    def _show_busy(self) -> None:
        if self._patience.isActive() and self.currentWidget() is self._content:
            self._busy.setFixedWidth(self.width())
            self._busy.raise_()
            self._busy.show()

    def _show_wait(self) -> None:
        self._turn_to(self._waiting)
        if self._next:
            self._next()
        self._show_progress()

    def _show_progress(self) -> None:
        job = self._jobs.pending(self._slot) or self._jobs.pending(self._computing)
        if job and self.currentWidget() is self._waiting:
            status = job.status or Status("Working")
            self.message.say(str(status))
            self._bar.setRange(0, status.total)
            self._bar.setValue(status.done)
            self._bar.show()
