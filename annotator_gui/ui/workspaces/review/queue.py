"""What the four queues share."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QLayout, QPushButton, QStackedLayout, QWidget

from annotator_gui.jobs.lanes import Lane
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.widgets.basics import EmptyState, button, framed
from annotator_gui.ui.widgets.page import Page
from annotator_gui.ui.workspaces.review.cursor_grid import CursorGrid

ITEMS_AHEAD = 200  # items kept ready beyond those in sight
REORDER_AFTER_MS = 1200  # of quiet: reordering takes a worker seconds


class ReviewQueue(Page):
    """A list of `items` to decide on, shown by `cards`. One that has been seen never moves."""

    counted = Signal(object)  # how many items wait, or None while that is unknown
    cards: CursorGrid

    def __init__(self, state: AppState, source: RemoteValue[Any] | None = None) -> None:
        """`source` is what a worker finds for it. By default it has one of its own."""
        super().__init__(state)
        self.source = source or RemoteValue(self, state.jobs, Lane.ANALYSIS)
        self.document = state.document
        self.items: list[Any] = []
        self.empty = EmptyState()
        self._done: set[int] = set()  # the positions of the items dealt with
        self._scope: tuple[str, object] | None = None
        self._rows = state.view.rows  # those that it last saw on show
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.empty)
        self.setFocusProxy(self.empty)
        self._quiet = QTimer(self, singleShot=True, interval=REORDER_AFTER_MS)
        self._quiet.timeout.connect(self._reconsider_if_shown)
        self.follow(self.document.labels_changed, self.document.predictions_changed)
        self.follow(state.view.rows_changed, self.source.changed)
        self.document.opened.connect(self.restart)
        self.document.labels_changed.connect(self._wait_for_quiet)
        self.document.predictions_changed.connect(self._wait_for_quiet)

    def update_items(self) -> None:
        """Offer what is known now, and show it."""

    def reconsider(self) -> None:
        """Ask a worker for a new order, the model having learnt something."""

    def show_item(self) -> None:
        """Show the item under the cursor, and put its image in the inspector."""

    def is_open(self, item: Any) -> bool:
        """Whether it still waits for a decision."""
        return True

    @property
    def item(self) -> Any:
        """The one under the cursor, or None while a message stands in place of the queue."""
        return (
            self.items[self.cards.position] if self.items and self._stack.currentIndex() else None
        )

    def set_content(self, layout: QLayout) -> None:
        self._stack.addWidget(framed(layout))
        self.cards.moved.connect(self._show_any_item)

    def restart(self) -> None:
        self.items, self._done = [], set()
        self.cards.release()
        self._show_page(False)
        self.invalidate()

    def refresh(self) -> None:
        place = self.state.view.place
        if not (self._scope and self._scope[0] == place.query and self._scope[1] is place.picked):
            self._scope = place.query, place.picked
            self.restart()
        self.update_items()
        if self._rows is not self.state.view.rows:
            self._rows = self.state.view.rows
            self._show_any_item()  # new rows may have taken the selection away from the cursor

    def within_filter(self, rows: np.ndarray) -> np.ndarray:
        return np.isin(rows, self.state.view.rows)

    def offer(self, fresh: Iterable[Any]) -> None:
        """Put the items not yet seen in this order."""
        was_idle, head = self.item is None, self.items[: self.cards.seen]
        self.items = list(dict.fromkeys([*head, *fresh]))
        done = {at for at, item in enumerate(head) if not self.is_open(item)}
        reopened, self._done = self._done - done, done  # by an undo, which leads back there
        self.cards.show_cards(len(self.items), min(reopened, default=None))
        if was_idle or reopened:
            self.advance(0)

    def advance(self, start: int = 1) -> None:
        """Go to the next item that is still open, coming round to any that were skipped."""
        ahead = np.roll(range(len(self.items)), -self.cards.position - start).tolist()
        position = next((at for at in ahead if self.is_open(self.items[at])), None)
        self._show_page(position is not None)
        if position is not None:
            self.cards.show_cards(len(self.items), position)
            self.show_item()

    def say(self, title: str, advice: str = "") -> None:
        """What to show when no item is open."""
        if failure := self.source.failure:
            self.empty.say("Stopped", failure.message, ("Try again", self.source.reset))
        else:
            self.empty.say(title, advice)

    def key_button(
        self, name: str, text: str, handler: Callable[[], object], on: QWidget, role: str = ""
    ) -> QPushButton:
        """A button for an action, which shows its key. The key works within `on`."""
        action = self.state.actions[name]
        action.setAutoRepeat(False)  # a key held down must not decide on images unseen
        self.state.actions.bind(name, lambda: self.item is None or handler())
        self.state.actions.attach(on, name)
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        made = button(f"{text}  ({key})", action.trigger, role, action.text())
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # so that the arrows go on working
        return made

    def showEvent(self, event: QShowEvent) -> None:
        self.invalidate()
        super().showEvent(event)
        self.state.view.stepping = self.cards.step
        self._quiet.start()
        self._show_any_item()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.state.view.stepping == self.cards.step:
            self.state.view.stepping = None

    def _show_any_item(self) -> None:
        if self.item is not None:
            self.show_item()

    def _show_page(self, content: bool) -> None:
        had_focus = self.isAncestorOf(self.window().focusWidget() or self)
        self._stack.setCurrentIndex(content)
        self.setFocusProxy(self.cards if content else self.empty)
        if had_focus:
            self.setFocus()

    def _reconsider_if_shown(self) -> None:
        if self.isVisible():
            self.reconsider()

    def _wait_for_quiet(self) -> None:
        self._quiet.start()
