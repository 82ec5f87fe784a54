"""What the Compare page draws: the differences, and changed images with both models' tags."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from annotator_gui.analysis.comparison import Comparison
from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.analysis.figures import HEADLINE
from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.predictions import TOP
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours
from annotator_gui.ui.widgets.canvas import CENTRE, SMALL, USUAL, PixelCanvas, write
from annotator_gui.ui.widgets.painting import chip_height, draw_chips
from annotator_gui.ui.workspaces.errors.gallery import PictureChart
from annotator_gui.ui.workspaces.errors.overview import cells, draw_card

PAIRED = (
    "The range is a 95% paired bootstrap interval: both models are scored on the same resampled "
    "images. The difference is real if the range leaves out 0."
)
ENTRY_HEIGHT = 76


class Differences(PixelCanvas):
    def __init__(self, state: AppState, browse_change: Callable[[bool], None]) -> None:
        super().__init__(state, "The differences between the two models")
        self._browse_change = browse_change
        self.comparison: Comparison | None = None
        self.resampled = False
        self.setFixedHeight(98)

    def release(self) -> None:
        super().release()
        self.comparison = None

    def show_intervals(self, resampled: bool) -> None:
        self.resampled = resampled
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if (comparison := self.comparison) is None:
            return
        palette = colours()
        for figure, cell in zip(HEADLINE, cells(area.adjusted(3, 3, -3, -3), 5), strict=True):
            change = comparison.difference(figure.name)
            spread, verdict = "…", ""
            if self.resampled:
                spread = figure.range(comparison.interval(figure.name), signed=True)
                verdict = comparison.verdict(figure.name)
            colour = {"really better": palette.correct, "really worse": palette.wrong}.get(verdict)
            draw_card(painter, cell, figure.title, figure.text(change, signed=True), spread, colour)
            last = QRectF(cell.left() + 12, cell.top() + 71, cell.width() - 16, 14)
            write(painter, last, verdict, SMALL, colour, bold=True)
            sides = (comparison.before, comparison.after)
            values = " → ".join(figure.text(getattr(side.scores, figure.name)) for side in sides)
            tip = f"{figure.title}: {values}\n\n{figure.meaning}\n\n{PAIRED}"
            self.spot(cell, tip, partial(self._browse_change, change >= 0))


class ChangedImages(PictureChart):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, "Changed images, with both models' tags beside the truth")
        self._comparison: Comparison | None = None
        self.rows = np.zeros(0, int)

    def release(self) -> None:
        super().release()
        self._comparison = None

    def show_images(self, comparison: Comparison, rows: np.ndarray) -> None:
        self._comparison, self.rows = comparison, rows
        self.update()

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if self._comparison is None or not len(self.rows):
            write(painter, area, "None", USUAL, colours().muted, CENTRE)
            return
        before, after = self._comparison.before, self._comparison.after
        fitting = max(1, int(area.height() // ENTRY_HEIGHT))
        step = area.height() / fitting
        for place, row in enumerate(self.rows[:fitting].tolist()):
            true = np.flatnonzero(after.outcomes_on(row).yes)
            lists = {
                "Truth": [(after.tags[column], Verdict.LABELLED) for column in true],
                "Before": _best_tags(before, row),
                "After": _best_tags(after, row),
            }
            picture = QRectF(3, place * step + 3, 84, step - 10)
            tip = "\n".join(f"{n}: {', '.join(t for t, _ in tags)}" for n, tags in lists.items())
            self.image(painter, picture, row, tip)
            for line, (name, chips) in enumerate(lists.items()):
                top = picture.center().y() + (line - 1.5) * (chip_height() + 3) + 1
                text = QRectF(picture.right() + 8, top, area.width() - 96, chip_height())
                write(painter, text, name, SMALL, colours().muted)
                draw_chips(painter, text.adjusted(42, 0, 0, 0), chips)


def _best_tags(evaluation: Evaluation, row: int) -> list[tuple[str, Verdict]]:
    """The top 5 in order, and any more that were given. Those not given are marked as such."""
    found = evaluation.outcomes_on(row)
    chosen = found.chosen
    order = evaluation.predictions.ranked(row)
    listed = order[chosen[order] | (np.arange(len(order)) < TOP)]

    def verdict(column: int) -> Verdict:
        if found.yes[column]:
            return Verdict.CORRECT if chosen[column] else Verdict.MISSED
        if chosen[column]:
            return Verdict.WRONG if found.no[column] else Verdict.SUGGESTED
        return Verdict.LABELLED

    return [(evaluation.tags[column], verdict(column)) for column in listed]
