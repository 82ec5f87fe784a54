"""What every page of the workspace does: work out its findings when in sight, then show them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QLayout, QStackedLayout, QWidget

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.widgets.background import BackgroundRunner
from annotator_gui.ui.widgets.basics import EmptyState, framed
from annotator_gui.ui.widgets.canvas import PixelCanvas
from annotator_gui.ui.widgets.page import Page
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from annotator_gui.ui.workspaces.errors.gallery import Gallery

Work = Callable[[Evaluation], Any]
MARGINS = (12, 8, 12, 8)


class AnalysisPage(Page):
    """A page of Errors. A subclass computes in `work`, on a thread, and draws in `present`."""

    evaluation: Evaluation  # the one on show, while `showing`

    def __init__(self, analysis: ErrorAnalysis) -> None:
        super().__init__(analysis.state)
        self.analysis = analysis
        self.provisional = ""  # why the findings on show will change, if they will
        self.message = EmptyState()
        self.background = BackgroundRunner(self, analysis.threads, self.refuse)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.message)
        self.follow(analysis.changed)
        self.state.document.opened.connect(self._clear)

    def work(self) -> Work | None:
        """What to compute, on another thread. None if the page has said why it cannot."""
        return lambda evaluation: None

    def unsettled(self) -> str:
        """Why findings that are worked out now would be provisional. Empty if they would not."""
        return self.analysis.unsettled

    def present(self, evaluation: Evaluation, result: Any) -> None:
        """Show what `work` came to."""

    def release(self) -> None:
        """Let go of the findings, which at 100,000 images are tens of megabytes for each page."""
        self._clear()
        vars(self).pop("evaluation", None)
        for chart in self.findChildren(PixelCanvas):
            chart.release()
        for gallery in self.findChildren(Gallery):
            gallery.release()

    def table(self) -> Iterable[Sequence[object]]:
        """What is on show, with headings, for export."""
        return []

    def figure(self) -> QWidget:
        """The widget to export as a picture."""
        return self

    @property
    def showing(self) -> bool:
        return self._stack.currentIndex() > 0

    def set_content(self, layout: QLayout) -> None:
        layout.setContentsMargins(*MARGINS)
        self._stack.addWidget(framed(layout))

    def show_content(self) -> None:
        self._stack.setCurrentIndex(1)

    def say(
        self, title: str, advice: str = "", action: tuple[str, Callable[[], object]] | None = None
    ) -> None:
        self.message.say(title, advice, action)
        self._stack.setCurrentIndex(0)

    def say_waiting(self, title: str, source: RemoteValue[Any]) -> None:
        if failure := source.failure:
            self.say("The images were not compared", failure.message, ("Try again", source.reset))
        else:
            self.say(title, "The other pages work meanwhile.")

    def refresh(self) -> None:
        predictions = self.state.document.predictions
        if predictions is None or not predictions.ready.any():
            self.background.forget()
            self.analysis.evaluated.emit(None)
            advice = predictions and predictions.advice
            self.say(
                "No predictions yet",
                advice or "They are on their way. You can also look at your own model's.",
                ("Load predictions…", self.state.actions["load-predictions"].trigger),
            )
        elif not self.state.modelling.covers_all:
            self.background.forget()
            self.analysis.evaluated.emit(None)
            self.say(
                f"{np.count_nonzero(predictions.ready):,} of {len(predictions.ready):,} images "
                "have predictions so far",
                "The figures wait for the rest, because those of a few images would mislead.",
            )
        elif work := self.work():
            evaluator = self.analysis.evaluator(predictions)

            def compute() -> tuple[Evaluation, Any]:
                evaluation = evaluator()
                evaluation.image_f1  # noqa: B018 (cached off the window's thread)
                return evaluation, work(evaluation)

            if self.analysis.large and not self.showing:
                self.say("Scoring…", "With this many images it takes a few seconds.")
            self.background.run(compute, partial(self._arrive, self.unsettled()))
        else:
            self.background.forget()

    def _arrive(self, provisional: str, outcome: tuple[Evaluation, Any]) -> None:
        self.provisional = provisional
        self.analysis.provisional_changed.emit(provisional)
        self.evaluation = outcome[0]
        self.analysis.evaluated.emit(outcome[0])
        self.show_content()
        self.present(*outcome)

    def refuse(self, error: Exception) -> None:
        self.analysis.evaluated.emit(None)
        self.say(str(error).rstrip("."), "Choose other images above, or label some in Browse.")

    def _clear(self) -> None:
        """The last dataset's rows must never be painted with this one's pictures."""
        for work in self.findChildren(BackgroundRunner):
            work.forget()
        self.say("")
