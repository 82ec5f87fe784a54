"""The pictures behind a finding, each with its tags and a button that corrects its label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.dataset.labels import NO, YES, Origin
from annotator_gui.dataset.project import Answer
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, button, down
from annotator_gui.ui.widgets.canvas import CENTRE, box, write
from annotator_gui.ui.widgets.painting import CHIP_GAP, chip_height, draw_chips
from annotator_gui.ui.workspaces.errors.chart import SMALL, USUAL, Chart

GAP = 8
BUTTON = 22
ASPECT = 3 / 2


@dataclass(frozen=True)
class Fix:
    """Makes an image's label agree with the model."""

    add: str = ""
    remove: str = ""

    @property
    def text(self) -> str:
        if self.add and self.remove:
            return f"Change to {self.add}"
        return f"Add {self.add}" if self.add else f"Remove {self.remove}"

    def apply(self, state: AppState, row: int) -> None:
        edits = [Answer([row], self.add, YES, Origin.ACCEPTED)] if self.add else []
        edits += [Answer([row], self.remove, NO)] if self.remove else []
        if state.document.edit(edits, self.text):
            state.view.select(row)
            state.notices.say(f"{self.text}: done for {state.document.dataset.names[row]}")


class PictureChart(Chart):
    def __init__(self, state: AppState, name: str) -> None:
        super().__init__(state, name)
        state.view.current_changed.connect(self.update)

    def image(self, painter: QPainter, area: QRectF, row: int, tip: str = "") -> None:
        """A picture that opens in the inspector when clicked."""
        self.picture(painter, area, row, radius=6)
        if row == self.state.view.current:
            box(painter, area.adjusted(-1, -1, 1, 1), None, colours().accent, 2, 7)
        name = self.state.document.dataset.names[row]
        self.spot(area, f"{name}\n{tip}".strip(), partial(self.state.view.select, row))


class Cards(PictureChart):
    def __init__(self, state: AppState, name: str, chip_lines: int) -> None:
        super().__init__(state, name)
        self._chips = chip_lines * (chip_height() + CHIP_GAP) + 4
        self.least_width = 138 if chip_lines else 116
        self.evaluation: Evaluation | None = None
        self.rows = np.zeros(0, int)
        self.fix_of: Callable[[int], Fix] | None = None
        self._repeat = False
        self.setMinimumHeight(48 + self._chips + BUTTON)

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if self.evaluation is None or not len(self.rows):
            write(painter, area, "None", USUAL, colours().muted, CENTRE)
            return
        area = area.adjusted(3, 3, -3, -3)
        across = max(1, int((area.width() + GAP) // (self.least_width + GAP)))
        width = (area.width() + GAP) / across - GAP
        below = self._chips + (BUTTON if self.fix_of else 0)
        lines = max(1, int((area.height() + GAP) // (0.8 * width / ASPECT + below + GAP)))
        height = min(width / 1.25, (area.height() + GAP) / lines - GAP - below)
        for index, row in enumerate(self.rows[: across * lines].tolist()):
            line, column = divmod(index, across)
            left, top = column * (width + GAP), line * (height + below + GAP)
            picture = QRectF(area.left() + left, area.top() + top, width, height)
            fix = self.fix_of(index) if self.fix_of else Fix()
            chips = self.evaluation.verdicts(row)
            chips.sort(key=lambda chip: chip[0] not in (fix.add, fix.remove))  # in case not all fit
            self.image(painter, picture, row, "\n".join(f"{t}: {v.value}" for t, v in chips[:30]))
            under = QRectF(picture.left(), picture.bottom() + 4, width, self._chips - 4)
            if under.height():
                draw_chips(painter, under, chips)
            if self.fix_of:
                place = QRectF(picture.left(), under.bottom(), width, BUTTON)
                self._draw_button(painter, place, row, fix)

    def release(self) -> None:
        super().release()
        self.evaluation, self.rows, self.fix_of = None, np.zeros(0, int), None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._repeat = True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """A fixed image makes way for the next, which a double click must not fix unseen."""
        if not self._repeat:
            super().mouseReleaseEvent(event)
        self._repeat = False

    def _draw_button(self, painter: QPainter, area: QRectF, row: int, fix: Fix) -> None:
        box(painter, area.adjusted(0.5, 0.5, -0.5, -0.5), None, colours().line, radius=5)
        write(painter, area.adjusted(6, 0, -6, 0), fix.text, SMALL + 1, colours().accent, CENTRE)
        tip = f"The label is at fault, and the model is right: {fix.text}. Undo takes it back."
        self.spot(area, tip, partial(fix.apply, self.state, row))


class Gallery(QWidget):
    """Shows as many as fit. The rest are one click away, in the grid."""

    def __init__(self, state: AppState, name: str, chip_lines: int = 2) -> None:
        super().__init__()
        self._state = state
        self.title = ElidedLabel(role="heading")
        self.show_all = button("", self.browse, "quiet", "Open these images in the grid")
        self.cards = Cards(state, name, chip_lines)
        self.setLayout(down(across(self.title, STRETCH, self.show_all), self.cards, spacing=2))

    def show_images(
        self,
        title: str,
        evaluation: Evaluation,
        rows: np.ndarray,
        fix_of: Callable[[int], Fix] | None = None,
    ) -> None:
        """`fix_of` takes a place in `rows`, which may name an image more than once."""
        cards = self.cards
        cards.evaluation, cards.rows = evaluation, rows
        # A correction would change nothing in figures that are against the imported labels.
        cards.fix_of = None if evaluation.scope.imported else fix_of
        cards.update()
        self.title.setText(title)
        self.show_all.setText(f"Show all {np.count_nonzero(np.bincount(rows)):,} →")
        self.show_all.setEnabled(len(rows) > 0)

    def browse(self) -> None:
        browse(self._state, self.cards.rows, self.title.text())


def browse(state: AppState, rows: Sequence[int] | np.ndarray, title: str) -> None:
    """Open images in the grid, each once, with the first in the inspector."""
    rows = np.asarray(rows, int)
    if len(rows):
        state.view.show_rows(rows[np.sort(np.unique(rows, return_index=True)[1])], title)
        state.view.select(rows[0])
    else:
        state.notices.say(f"{title}: there are no such images")
