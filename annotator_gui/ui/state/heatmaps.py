"""Where tags are in pictures, asked of the model in use, and which one is lit."""

from collections import OrderedDict, deque

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks.ridge import locate
from annotator_gui.taggers.regions.heatmap import Heatmap
from annotator_gui.ui.state.document import Document
from annotator_gui.ui.state.jobs import Jobs
from annotator_gui.ui.state.qt_modelling import QtModelling
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.state.view import View

MOST_KEPT = 2000
MOST_ASKED = 200  # at once; older requests are for pictures that have gone out of sight
SEARCHES_KEPT = 10
SEARCHED = "what you searched for"

Pair = tuple[int, str]  # row and tag


class Heatmaps(QObject):
    changed = Signal()  # some have arrived, or another is lit: paint again

    def __init__(
        self, parent: QObject, document: Document, view: View, modelling: QtModelling, jobs: Jobs
    ) -> None:
        super().__init__(parent)
        self._view, self._modelling = view, modelling
        self._known: OrderedDict[Pair, Heatmap | None] = OrderedDict()
        self._fresh: set[Pair] = set()  # asked for since the predictions last changed
        self._wanted: list[Pair] = []
        self._pointed_at = ""  # by the mouse
        self._pinned: Pair | None = None  # by a key, or by a page that is about one tag
        # Of the last few searches, so that Back finds them: the rows, and the first ones' matches.
        self._searches: deque[tuple[np.ndarray, dict[int, Heatmap]]] = deque(maxlen=SEARCHES_KEPT)
        self._answer = RemoteValue[dict[Pair, Heatmap | None]](self, jobs, Lane.SCORES)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._ask)
        self._answer.changed.connect(self._soon.start)
        document.predictions_changed.connect(self._outdate)
        for signal in (document.opened, modelling.replaced):
            signal.connect(self._forget)
        document.opened.connect(self._searches.clear)
        view.place_changed.connect(self.unpin)

    @property
    def why_none(self) -> str:
        """What it takes to have any. Empty if the model in use gives them."""
        return self._modelling.why_no_heatmaps

    @property
    def lit_tag(self) -> str:
        """The one that is lit on the current image, or ""."""
        row, tag = self._pinned or (None, "")
        return self._pointed_at or (tag if row == self._view.current else "")

    def lit(self) -> tuple[str, Heatmap] | None:
        """What to light up on the current image, with its name."""
        if (row := self._view.current) is None:
            return None
        if tag := self.lit_tag:
            return (tag, heatmap) if (heatmap := self.get(row, tag)) else None
        found = next((maps for rows, maps in self._searches if rows is self._view.place.picked), {})
        return (SEARCHED, found[row]) if row in found else None

    def get(self, row: int, tag: str) -> Heatmap | None:
        """None until it arrives, and an older one meanwhile. It may be called while painting."""
        if self.why_none:
            return None
        if (pair := (row, tag)) not in self._fresh:
            self._fresh.add(pair)
            self._wanted.append(pair)
            self._soon.start()
        return self._known.get(pair)

    def point_at(self, tag: str) -> None:
        """Light a tag on the current image for as long as the mouse is on it; then pass ""."""
        if tag != self._pointed_at:
            self._pointed_at = tag
            self.changed.emit()

    def pin(self, row: int, tag: str) -> None:
        """Light a tag whenever this is the current image, until another is pinned."""
        self._pinned = row, tag
        self.changed.emit()

    def unpin(self) -> None:
        self._pinned = None
        self.changed.emit()

    def keep_searched(self, rows: np.ndarray, found: dict[int, Heatmap]) -> None:
        """Light what a search has found, whenever its `rows` are those that the view has picked."""
        self._searches.append((rows, found))

    def _ask(self) -> None:
        if self._wanted and not self._answer.pending and not self.why_none:
            self._fresh.difference_update(self._wanted[:-MOST_ASKED])
            pairs, self._wanted = self._wanted[-MOST_ASKED:], []
            self._answer.request(locate, self._modelling.active, pairs, then=self._keep)

    def _keep(self, found: dict[Pair, Heatmap | None]) -> None:
        for pair, heatmap in found.items():
            self._known[pair] = heatmap
            self._known.move_to_end(pair)
        while len(self._known) > MOST_KEPT:
            self._fresh.discard(self._known.popitem(last=False)[0])
        self.changed.emit()

    def _outdate(self) -> None:
        self._fresh.clear()
        self._wanted.clear()
        self.changed.emit()

    def _forget(self) -> None:
        self._answer.reset(interrupt=False)
        self._known.clear()
        self._outdate()
