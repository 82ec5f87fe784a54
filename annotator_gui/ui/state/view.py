"""The one filter and the one selection that all views share, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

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


Trail = list[tuple[Place, int | None]]  # each with the image that was current there


class View(QObject):
    """The images on show and the selection.

    `rows` stay put while labels are edited, so nothing moves under the user's hand.

    Edits go to the selection, so it follows `rows`. It leaves them only when the user asks for a
    particular image, such as a look-alike in an explanation.
    """

    place_changed = Signal()
    rows_changed = Signal()
    current_changed = Signal()
    selection_changed = Signal()

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self.place = Place()
        self.rows = np.zeros(0, int)  # the images on show, in order
        self.current: int | None = None  # the image in the inspector
        self.selected = np.zeros(0, bool)  # over the whole dataset
        self.selected_by: list[Place] = []  # where the selection was made, and since narrowed
        self.on_screen = np.zeros(0, int)  # so that slow work can start with them
        # Applies a place's query and sort to some rows. The filter bar provides it.
        self.arrange: Callable[[np.ndarray, Place], np.ndarray] = lambda rows, place: rows
        # Set by a workspace that has an order of its own, for `step` to follow while it is shown.
        self.stepping: Callable[[int], None] | None = None
        self._positions = np.zeros(0, int)
        self._history: Trail = []
        self._awaited: int | None = None  # the image to return to, while nothing is on show
        self._resume: Callable[[], None] | None = None
        document.opened.connect(self._reset)
        document.ready.connect(lambda: self._resume and self._resume())

    @property
    def can_go_back(self) -> bool:
        return bool(self._history)

    def position_of(self, row: int | None) -> int | None:
        """Where an image is among `rows`, if it is."""
        return None if row is None or self._positions[row] < 0 else int(self._positions[row])

    def show_rows(self, rows: np.ndarray, title: str) -> None:
        """Show these images, in this order, in the grid."""
        self.go(Place(picked=np.asarray(rows, int), title=title))

    def show_evidence(self, rows: np.ndarray, title: str) -> None:
        """Show the images behind a part of the current image's explanation.

        Under the grid, the current image leads them: it stays in sight, and so stays explained.
        """
        row = self.current
        if self.place.workspace == BROWSE and row is not None and row not in rows:
            rows, title = np.r_[row, rows], f"{self._document.dataset.path(row).name} + {title}"
        self.show_rows(rows, title)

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
        elif place.workspace == BROWSE:  # other workspaces draw images that the filter hides
            self._confine_selection()
        self.place_changed.emit()

    def back(self) -> None:
        if self._history:
            place, current = self._history.pop()
            self.go(place, remember=False)
            self.return_to(current)
            if self.stepping:
                self.stepping(0)
            self.place_changed.emit()

    def refresh(self, unasked: bool = False) -> None:
        """Apply the filter and the sort to the labels and predictions as they are now.

        If that is `unasked`, no other image takes the place of a current one that leaves, because
        the user may be about to press a key that was meant for it.
        """
        had_rows = len(self.rows) > 0
        self._arrange_rows()
        self._confine_selection(replace_current=not (unasked and had_rows))

    def return_to(self, row: int | None) -> None:
        """Select an image if it is on show or, if nothing is, when it comes back."""
        if self.position_of(row) is not None:
            self.select(row)
        elif not len(self.rows):
            self._awaited = row

    def select(self, row: int | None, selected: np.ndarray | None = None) -> None:
        """Make an image the current one, and select it alone or else the rows `selected`."""
        self.selected_by = [] if selected is None else [self.place]
        self.amend_selection(row, selected)

    def amend_selection(self, row: int | None, selected: np.ndarray | None) -> None:
        """As `select`, for a selection that derives from the last, and so keeps `selected_by`."""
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

    def _arrange_rows(self) -> None:
        count, picked = len(self.selected), self.place.picked
        self.rows = self.arrange(np.arange(count) if picked is None else picked, self.place)
        self._positions = np.full(count, -1)
        self._positions[self.rows] = np.arange(len(self.rows))
        self.rows_changed.emit()

    def _confine_selection(self, replace_current: bool = True) -> None:
        """Unselect the hidden images, and move the current one among those on show."""
        wanted = self._awaited if self.current is None else self.current
        self._awaited = None if len(self.rows) else wanted
        selected = self.rows[self.selected[self.rows]]
        if len(selected) < np.count_nonzero(self.selected):
            self.selected_by.append(self.place)
        if self.position_of(self.current) is not None:
            self.amend_selection(self.current, selected)
        elif not replace_current:
            self.amend_selection(None, selected)
        elif len(selected):
            self.amend_selection(selected[0], selected)
        elif self.position_of(wanted) is not None:
            self.select(wanted)
        else:
            self.select(self.rows[0] if len(self.rows) else None)

    def _restore(
        self, moved: np.ndarray, trail: Trail, selected: np.ndarray, by: list[Place]
    ) -> None:
        """Come back to the end of a trail through an earlier reading of the folder."""

        def now(rows: np.ndarray) -> np.ndarray:
            return moved[rows][moved[rows] >= 0]

        *self._history, (place, current) = [
            (
                place if place.picked is None else replace(place, picked=now(place.picked)),
                None if row is None or moved[row] < 0 else int(moved[row]),
            )
            for place, row in trail
        ]
        self.go(place, remember=False)
        # No other image stands in for one that has gone: the next key may be meant for that.
        self.selected_by = by
        self.amend_selection(current, now(selected))
        if place.workspace == BROWSE:
            self._confine_selection(replace_current=False)
        self.place_changed.emit()

    def _reset(self) -> None:
        moved, trail = self._document.moved, [*self._history, (self.place, self.current)]
        selection = np.flatnonzero(self.selected), self.selected_by
        self._resume = None if moved is None else partial(self._restore, moved, trail, *selection)
        self.place, self._history, self.current, self._awaited = Place(), [], None, None
        self.selected, self.selected_by = np.zeros(len(self._document.dataset), bool), []
        self.on_screen = np.zeros(0, int)
        self._arrange_rows()
        self.selection_changed.emit()
        self.place_changed.emit()
        self.current_changed.emit()
