"""The one filter and the one selection that all views share, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from annotator_gui.ui.state.document import Document

BROWSE = "Browse"
HISTORY = 100


@dataclass(frozen=True, eq=False)
class Place:
    """What is on show."""

    workspace: str = BROWSE
    query: str = ""
    sort: str = ""  # empty: by name or, for `picked`, in the order given
    picked: np.ndarray | None = None  # the images behind something that was clicked
    title: str = ""  # what `picked` is, for people


class View(QObject):
    """`rows` stay put while labels are edited, so nothing moves under the user's hand."""

    place_changed = Signal()
    rows_changed = Signal()
    current_changed = Signal()
    selection_changed = Signal()

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self.place = Place()
        self.rows = np.zeros(0, int)  # the images on show, in order
        self.current: int | None = None  # the image in the inspector, which need not be on show
        self.selected = np.zeros(0, bool)  # over the whole dataset
        self.on_screen = np.zeros(0, int)  # so that slow work can start with them
        # Applies a place's query and sort to some rows. The filter bar provides it.
        self.arrange: Callable[[np.ndarray, Place], np.ndarray] = lambda rows, place: rows
        # Set by a workspace that has an order of its own, for `step` to follow while it is shown.
        self.stepping: Callable[[int], None] | None = None
        self._positions = np.zeros(0, int)
        self._history: list[tuple[Place, int | None]] = []
        document.opened.connect(self._reset)

    @property
    def can_go_back(self) -> bool:
        return bool(self._history)

    def position_of(self, row: int | None) -> int | None:
        """Where an image is among `rows`, if it is."""
        return None if row is None or self._positions[row] < 0 else int(self._positions[row])

    def show_rows(self, rows: np.ndarray, title: str) -> None:
        """Show these images, in this order, in the grid."""
        self.go(Place(picked=np.asarray(rows, int), title=title))

    def show_query(self, query: str) -> None:
        """Show the grid under this filter alone."""
        self.go(Place(query=query, sort=self.place.sort))

    def show_workspace(self, title: str) -> None:
        self.go(replace(self.place, workspace=title))

    def go(self, place: Place, remember: bool = True) -> None:
        old, self.place = self.place, place
        same_rows = (old.query, old.sort) == (
            place.query,
            place.sort,
        ) and old.picked is place.picked
        if same_rows and old.workspace == place.workspace:
            return
        if remember:
            self._history = [*self._history[-HISTORY:], (old, self.current)]
        if not same_rows:
            self.refresh()
        self.place_changed.emit()

    def back(self) -> None:
        if self._history:
            place, current = self._history.pop()
            self.go(place, remember=False)
            self.select(current)
            self.place_changed.emit()

    def refresh(self) -> None:
        """Apply the filter and the sort to the labels and predictions as they are now."""
        count, picked = len(self.selected), self.place.picked
        self.rows = self.arrange(np.arange(count) if picked is None else picked, self.place)
        self._positions = np.full(count, -1)
        self._positions[self.rows] = np.arange(len(self.rows))
        # A bulk action must never reach an image that the filter has hidden.
        self.selected = self.selected & (self._positions >= 0)
        self.rows_changed.emit()
        self.selection_changed.emit()

    def select(self, row: int | None, selected: np.ndarray | None = None) -> None:
        """Make an image the current one, and select it alone or else the rows `selected`."""
        row = None if row is None else int(row)
        self.selected = np.zeros(len(self.selected), bool)
        if selected is not None:
            self.selected[selected] = True
        elif row is not None:
            self.selected[row] = True
        changed, self.current = row != self.current, row
        if changed:
            self.current_changed.emit()
        self.selection_changed.emit()

    def step(self, offset: int) -> None:
        """Move the selection along the images on show."""
        if self.stepping:
            self.stepping(offset)
        elif len(self.rows):
            position = self.position_of(self.current)
            target = 0 if position is None else np.clip(position + offset, 0, len(self.rows) - 1)
            self.select(self.rows[target])

    def _reset(self) -> None:
        self.place, self._history, self.current = Place(), [], None
        self.selected = np.zeros(len(self._document.dataset), bool)
        self.on_screen = np.zeros(0, int)
        self.refresh()
        self.place_changed.emit()
        self.current_changed.emit()
