"""Which tag is given when which is missed: ranked pairs, a heat map, and a pair's pictures."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from annotator_gui.analysis.confusions import RULE, Confusions, confused_rows, find_confusions
from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.widgets.basics import across, down
from annotator_gui.ui.widgets.canvas import CENTRE, RIGHT, SMALL, PixelCanvas, box, write
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from annotator_gui.ui.workspaces.errors.gallery import Fix, Gallery
from annotator_gui.ui.workspaces.errors.page import AnalysisPage, Work
from annotator_gui.ui.workspaces.errors.table import (
    COUNT,
    SHARE,
    SortableTable,
    TableColumn,
    matching,
    search_box,
)

Pair = tuple[str, str]  # the missed tag and the given one
LISTED = 1000
CELL_WIDTH, CELL_HEIGHT, LARGEST_CELL = 23, 17, 44
NAMES_ACROSS, NAMES_ABOVE = 76, 58
COLUMNS = (
    TableColumn("Missed", tip=RULE),
    TableColumn("Given", tip=RULE),
    TableColumn("Images", COUNT, "Images with both of these errors"),
    TableColumn("Share", SHARE, "The share of the missed tag's misses"),
)


class ConfusionMap(PixelCanvas):
    """As many tags as can be read: those of the strongest pairs, or of the pairs near the one
    chosen in the list."""

    def __init__(self, state: AppState, choose: Callable[[Pair], None]) -> None:
        super().__init__(state, "Missed tags against the tags given in their place")
        self._choose = choose
        self.tags: list[str] = []
        self.confusions: Confusions | None = None
        self.pairs = np.zeros(0, int)
        self.marked: Pair | None = None

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if self.confusions is None or not len(self.pairs):
            return
        grid, palette = area.adjusted(NAMES_ACROSS, NAMES_ABOVE, -24, -2), colours()
        missed, given = self._axes(self.confusions, grid)
        counts = self.confusions.counts[np.ix_(missed, given)]
        width = min(grid.width() / len(given), LARGEST_CELL)
        height = min(grid.height() / len(missed), 0.7 * LARGEST_CELL)
        corner = QRectF(0, grid.top() - 34, NAMES_ACROSS - 6, 14)
        write(painter, corner, "given →", SMALL, palette.wrong, RIGHT)
        write(painter, corner.translated(0, 16), "missed ↓", SMALL, palette.missed, RIGHT)
        for place, column in enumerate(given):
            painter.save()
            painter.translate(grid.left() + (place + 0.45) * width, grid.top() - 5)
            painter.rotate(-52)
            write(painter, QRectF(0, -7, 66, 14), self.tags[column], SMALL)
            painter.restore()
        for line, row in enumerate(missed):
            top = grid.top() + line * height
            name = QRectF(0, top, NAMES_ACROSS - 6, height)
            write(painter, name, self.tags[row], SMALL, align=RIGHT)
            for place, column in enumerate(given):
                cell = QRectF(grid.left() + place * width, top, width - 1.5, height - 1.5)
                pair, count = (self.tags[row], self.tags[column]), int(counts[line, place])
                self._draw_cell(painter, cell, pair, count, (count / counts.max()) ** 0.5)

    def _axes(self, confusions: Confusions, grid: QRectF) -> tuple[np.ndarray, np.ndarray]:
        fitting = max(1, int(grid.height() / CELL_HEIGHT)), max(1, int(grid.width() / CELL_WIDTH))
        missed, given = confusions.axes(self.pairs, *fitting)
        if self.marked:
            row, column = map(self.tags.index, self.marked)
            if row not in missed or column not in given:
                same = (confusions.missed[self.pairs] == row) & (
                    confusions.given[self.pairs] == column
                )
                return confusions.axes(self.pairs[same.argmax() :], *fitting)
        return missed, given

    def _draw_cell(
        self, painter: QPainter, cell: QRectF, pair: Pair, count: int, shade: float
    ) -> None:
        palette, outline = colours(), colours().text if pair == self.marked else None
        box(painter, cell, tint(palette.accent, 0.06 + 0.94 * shade), outline, 1.5, radius=2)
        if count:
            ink = palette.on_accent if shade > 0.6 else palette.text
            text = str(count) if count < 1000 else f"{count // 1000}k"
            write(painter, cell, text, SMALL - 1, ink, CENTRE)
            tip = f"Missed {pair[0]}, given {pair[1]}: {count:,} images"
            self.spot(cell, tip, partial(self._choose, pair))


class ConfusionsPage(AnalysisPage):
    def __init__(self, analysis: ErrorAnalysis) -> None:
        super().__init__(analysis)
        self.search = search_box(self._fill)
        self.list = SortableTable("Confused pairs of tags", COLUMNS)
        self.heat_map = ConfusionMap(self.state, self._choose_cell)
        self.gallery = Gallery(self.state, "The pair's images")
        upper = across(down(self.search, self.list, spacing=4), self.heat_map, spacing=12)
        upper.setStretch(0, 4)
        upper.setStretch(1, 5)
        layout = down(upper, self.gallery, spacing=4)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
        self.set_content(layout)
        self.list.moved.connect(self._follow_list)
        self.list.opened.connect(self.gallery.browse)

    def work(self) -> Work:
        return find_confusions

    def present(self, evaluation: Evaluation, confusions: Confusions) -> None:
        self._confusions = confusions
        self.heat_map.tags, self.heat_map.confusions = evaluation.tags, confusions
        self._fill()
        if not len(confusions):
            self.say("No confusions", "No two errors share an image more often than by chance.")

    def table(self) -> Sequence[Sequence[object]]:
        return self.list.lines()

    def figure(self) -> QWidget:
        return self.heat_map

    def _fill(self) -> None:
        confusions, tags = self._confusions, self.evaluation.tags
        found = matching(tags, self.search)
        pairs = np.flatnonzero(found[confusions.missed] | found[confusions.given])[:LISTED]
        self.heat_map.pairs = pairs
        missed, given = confusions.missed[pairs], confusions.given[pairs]
        counts = confusions.counts[missed, given]
        names = [[tags[column] for column in columns] for columns in (missed, given)]
        keys = list(zip(*names, strict=True))
        self.list.fill(keys, *names, counts, counts / confusions.misses[missed])

    def _follow_list(self) -> None:
        self._show_pair(self.list.key)

    def _choose_cell(self, pair: Pair) -> None:
        self.list.go_to(pair)
        self._show_pair(pair)  # a weak pair has a cell but may have no line

    def _show_pair(self, pair: Pair | None) -> None:
        evaluation = self.evaluation
        self.heat_map.marked = pair
        self.heat_map.update()
        if pair is None:
            self.gallery.show_images("No pair has such a tag", evaluation, np.zeros(0, int))
            return
        missed, given = pair
        rows = confused_rows(evaluation, *map(evaluation.tags.index, pair))
        title = f"Missed {missed}, given {given}"
        self.gallery.show_images(title, evaluation, rows, lambda _: Fix(given, missed))
