"""The four queues under one bar."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from annotator_gui.dataset.formats.wording import counted
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.view import Place
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, Switch, across, down, icon_button
from annotator_gui.ui.widgets.page import Page
from annotator_gui.ui.workspaces.review.duplicates import DuplicateQueue
from annotator_gui.ui.workspaces.review.label_next import LabelNextQueue
from annotator_gui.ui.workspaces.review.one_tag import OneTagQueue
from annotator_gui.ui.workspaces.review.suspects import SuspectQueue

TIPS = {
    "Suspected errors": "Tags that are probably wrong or missing; long shots are not counted",
    "One tag at a time": "Confirm a tag on a page of its likeliest images",
    "Label next": "The unlabelled images that would teach the model most",
    "Duplicates": "Exact and near copies",
}


class ReviewWorkspace(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.setProperty("role", "panel")
        self.suspects, self.one_tag = SuspectQueue(state), OneTagQueue(state)
        self.label_next, self.duplicates = LabelNextQueue(state), DuplicateQueue(state)
        self._queues = [self.suspects, self.one_tag, self.label_next, self.duplicates]
        tips = [f"{tip} (Alt+{number})" for number, tip in enumerate(TIPS.values(), 1)]
        self.switch = Switch("Queue", list(TIPS), tips)
        self.switch.chosen.connect(self.show_queue)
        self._stack = QStackedWidget()
        for index, queue in enumerate(self._queues):
            self._stack.addWidget(queue)
            queue.counted.connect(partial(self._count, index))
            state.actions.attach(self, f"review-queue-{index + 1}")
            state.actions.bind(f"review-queue-{index + 1}", partial(self.show_queue, index))
        self._scope = ElidedLabel(role="muted")
        self._widen = icon_button("close", "Review all images", self._clear_filter)
        bar = across(
            self.switch,
            self.one_tag.chooser,
            STRETCH,
            self._scope,
            self._widen,
            margins=(5, 0, 0, 0),
        )
        bar.addStrut(30)
        self.setLayout(down(bar, self._stack, margins=(8, 8, 8, 8)))
        self.one_tag.chooser.hide()
        self.setFocusProxy(self.suspects)
        self.follow(state.view.rows_changed)
        state.document.opened.connect(self._forget_counts)

    def show_queue(self, index: int) -> None:
        queue = self._queues[index]
        self.switch.set_index(index)
        self._stack.setCurrentWidget(queue)
        self.one_tag.chooser.setVisible(queue is self.one_tag)
        self.setFocusProxy(queue)
        self.setFocus()

    def refresh(self) -> None:
        view = self.state.view
        narrowed = bool(view.place.query) or view.place.picked is not None
        self._scope.setText(f"Among {counted(len(view.rows), 'image')}" * narrowed)
        self._widen.setVisible(narrowed)

    def _count(self, index: int, count: int | None) -> None:
        self.switch.buttons[index].setText(list(TIPS)[index] + (f" · {count:,}" if count else ""))

    def _forget_counts(self) -> None:
        for index in range(len(self._queues)):
            self._count(index, None)

    def _clear_filter(self) -> None:
        self.state.view.go(Place(self.state.view.place.workspace))
