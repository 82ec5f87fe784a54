"""Every tag's figures, as a table and against how often it is used."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.analysis.report.charts import f1_by_frequency
from annotator_gui.ui.errors.chart import HALVES, SMALL, Axes, Chart
from annotator_gui.ui.errors.page import StudyPage
from annotator_gui.ui.errors.study import Study
from annotator_gui.ui.errors.table import COUNT, RATE, Column, Table
from annotator_gui.ui.errors.tag_sheet import TagSheet
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, tint
from annotator_gui.ui.widgets.basics import across, down, framed
from annotator_gui.ui.widgets.canvas import CENTRE, around, box, write

COLUMNS = (
    Column("Tag"),
    Column("Support", COUNT, "How many of the scored images have the tag"),
    Column("Precision", RATE, "Of the images given the tag, the share that have it"),
    Column("Recall", RATE, "Of the images that have the tag, the share given it"),
    Column("F1", RATE, "The harmonic mean of the tag's precision and recall"),
    Column("AP", RATE, "Average precision: how well its score ranks its images first"),
)


def search_box(changed: Callable[[], object]) -> QLineEdit:
    made = QLineEdit(placeholderText="Find a tag", clearButtonEnabled=True)
    made.setAccessibleName("Find a tag")
    made.textChanged.connect(lambda: changed())
    return made


def matching(tags: list[str], search: QLineEdit) -> np.ndarray:
    """(tags,) bool"""
    typed = search.text().strip().casefold()
    return np.array([typed in tag.casefold() for tag in tags], bool)


class FrequencyChart(Chart):
    def __init__(self, state: AppState, open_tag: Callable[[str], None]) -> None:
        super().__init__(state, "Each tag's F1 against how many images have it")
        self._open_tag = open_tag
        self.evaluation: Evaluation | None = None
        self.marked: str | None = None

    def release(self) -> None:
        super().release()
        self.evaluation = None

    def draw(self, painter: QPainter, area: QRectF) -> None:
        if (evaluation := self.evaluation) is None:
            return
        chart, palette = f1_by_frequency(evaluation), colours()
        ticks = [(place, f"{value:,}") for place, value in chart.ticks]
        axes = Axes.draw(painter, area, ("Images with the tag", ticks), ("F1", HALVES))
        marked, dot = None, tint(palette.accent, 0.5)
        for x, f1, column in chart.points:
            tag, centre = evaluation.tags[column], axes.at(x, f1)
            mark = around(centre.x(), centre.y(), 7, 7)
            box(painter, mark, dot, radius=3.5)
            tip = f"{tag}: F1 {f1:.2f}, on {evaluation.frequency[column]:,} images"
            self.spot(mark.adjusted(-1, -1, 1, 1), tip, partial(self._open_tag, tag))
            marked = mark if tag == self.marked else marked
        if marked and self.marked:
            box(painter, marked.adjusted(-2, -2, 2, 2), palette.wrong, palette.panel, radius=5.5)
            name = around(min(marked.center().x(), area.right() - 45), marked.top() - 11, 90, 14)
            write(painter, name, self.marked, SMALL, align=CENTRE, bold=True)


class TagsPage(StudyPage):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.search = search_box(self._fill)
        self.list = Table("Tags", COLUMNS, click_opens=True)
        self.chart = FrequencyChart(self.state, self.open_tag)
        self.sheet = TagSheet(self.state, self.close_tag)
        both = across(down(self.search, self.list, spacing=4), self.chart, spacing=12)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self._views = QStackedWidget()
        self._views.addWidget(framed(both))
        self._views.addWidget(self.sheet)
        self.set_content(down(self._views))
        self.list.opened.connect(self.open_tag)
        self.list.moved.connect(self._mark)

    def present(self, evaluation: Evaluation, result: None) -> None:
        self.chart.evaluation = evaluation
        self._fill()
        if self._views.currentWidget() is self.sheet and self.sheet.tag in evaluation.tags:
            self.sheet.show_tag(evaluation, self.sheet.tag)
        else:
            self._views.setCurrentIndex(0)

    def release(self) -> None:
        super().release()
        self.sheet.release()

    def open_tag(self, tag: str) -> None:
        self.list.go_to(tag)
        self.sheet.show_tag(self.evaluation, tag)
        self._views.setCurrentWidget(self.sheet)
        self.sheet.back.setFocus()

    def close_tag(self) -> None:
        self._views.setCurrentIndex(0)
        self.list.setFocus()

    def table(self) -> Sequence[Sequence[object]]:
        return self.sheet.curve_table() if self._views.currentIndex() else self.list.lines()

    def figure(self) -> QWidget:
        return self.sheet.charts if self._views.currentIndex() else self.chart

    def _fill(self) -> None:
        if (evaluation := self.evaluation) is None:
            return
        tag = evaluation.scores.per_tag
        columns = np.argsort(-tag.support, kind="stable")
        listed = matching(evaluation.tags, self.search)
        if evaluation.scope.most_used:
            listed &= tag.support + tag.wrong > 0
        columns = columns[listed[columns]]
        names = [evaluation.tags[column] for column in columns]
        rates = [
            np.where(tag.support, rate, np.nan) for rate in (tag.precision, tag.recall, tag.f1)
        ]
        figures = (tag.support, *rates, tag.average_precision)
        self.list.fill(names, names, *(values[columns] for values in figures))

    def _mark(self) -> None:
        self.chart.marked = self.list.key
        self.chart.update()
