"""The pictures behind a finding, each with its tags and a button that corrects its label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.dataset.labels import NO, YES, Origin
from annotator_gui.dataset.project import Answer
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, button, down
from annotator_gui.ui.widgets.canvas import PixelCanvas, box
from annotator_gui.ui.widgets.cards import (
    BUTTON_HEIGHT,
    Card,
    CardButton,
    CardGrid,
    height_without_picture,
)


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


class PictureChart(PixelCanvas):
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


class Gallery(QWidget):
    """A titled grid of as many images as fit, with a button that opens them all in Browse."""

    def __init__(self, state: AppState, name: str, chip_lines: int = 2) -> None:
        super().__init__()
        self._state = state
        self.title = ElidedLabel(role="heading")
        self.show_all = button("", self.browse, "quiet", "Open these images in the grid")
        self.rows = np.zeros(0, int)
        self._evaluation: Evaluation | None = None
        self._fix_of: Callable[[int], Fix] | None = None
        self._guessed: set[str] = set()  # tags on which the model has no case against a label
        width = 146 if chip_lines else 124
        self.cards = CardGrid(state, name, self._card, chip_lines=chip_lines, least_width=width)
        self.cards.if_empty = "None"
        self.cards.setMinimumHeight(
            48 + BUTTON_HEIGHT + height_without_picture(Card(0), chip_lines)
        )
        self.setLayout(down(across(self.title, STRETCH, self.show_all), self.cards, spacing=2))

    def show_images(
        self,
        title: str,
        evaluation: Evaluation,
        rows: np.ndarray,
        fix_of: Callable[[int], Fix] | None = None,
    ) -> None:
        """`fix_of` takes a place in `rows`, which may name an image more than once."""
        self._evaluation, self.rows = evaluation, rows
        self._fix_of = fix_of
        self._guessed = set(compress(evaluation.tags, evaluation.predictions.at_chance))
        self.cards.show_cards(len(rows))
        self.title.setText(title)
        self.show_all.setText(f"Show all {np.count_nonzero(np.bincount(rows)):,} →")
        self.show_all.setEnabled(len(rows) > 0)

    def browse(self) -> None:
        browse(self._state, self.rows, self.title.text())

    def release(self) -> None:
        self.cards.release()
        self._evaluation, self.rows, self._fix_of = None, np.zeros(0, int), None

    def _card(self, index: int) -> Card:
        assert self._evaluation
        row, fault = int(self.rows[index]), self._fix_of(index) if self._fix_of else None
        # A correction would change nothing in figures that are against the imported labels.
        fix = None if self._evaluation.scope.imported else fault
        chips, correction = self._evaluation.verdicts(row), None
        if fix:
            chips.sort(key=lambda chip: chip[0] not in (fix.add, fix.remove))  # in case not all fit
        if fix and self._guessed.isdisjoint((fix.add, fix.remove)):
            tip = f"The label is at fault, and the model is right: {fix.text}. Undo takes it back."
            correction = CardButton(fix.text, tip, partial(fix.apply, self._state, row))
        tip = "\n".join(f"{tag}: {verdict.value}" for tag, verdict in chips[:30])
        about = fault.add or fault.remove if fault else ""  # for a wrong tag, what fooled the model
        return Card(row, chips=chips, tip=tip, button=correction, about=about)


def browse(state: AppState, rows: Sequence[int] | np.ndarray, title: str) -> None:
    """Open images in the grid, each once, with the first in the inspector."""
    rows = np.asarray(rows, int)
    if len(rows):
        state.view.show_rows(rows[np.sort(np.unique(rows, return_index=True)[1])], title)
        state.view.select(rows[0])
    else:
        state.notices.say(f"{title}: there are no such images")
