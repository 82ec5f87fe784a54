"""Every tag's figures, as a table and against how often it is used."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PySide6.QtWidgets import QStackedWidget, QWidget

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.ui.theme import theme
from annotator_gui.ui.widgets.basics import across, down, framed
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from annotator_gui.ui.workspaces.errors.page import AnalysisPage
from annotator_gui.ui.workspaces.errors.table import (
    COUNT,
    RATE,
    SortableTable,
    TableColumn,
    matching,
    search_box,
)
from annotator_gui.ui.workspaces.errors.tag_charts import FrequencyChart
from annotator_gui.ui.workspaces.errors.tag_sheet import TagSheet

COLUMNS = (
    TableColumn("Tag"),
    TableColumn("Support", COUNT, "How many of the scored images have the tag"),
    TableColumn("Precision", RATE, "Of the images given the tag, the share that have it"),
    TableColumn("Recall", RATE, "Of the images that have the tag, the share given it"),
    TableColumn("F1", RATE, "The harmonic mean of the tag's precision and recall"),
    TableColumn("AP", RATE, "Average precision: how well its score ranks its images first"),
)


class TagsPage(AnalysisPage):
    def __init__(self, analysis: ErrorAnalysis) -> None:
        super().__init__(analysis)
        self.search = search_box(self._fill)
        self.list = SortableTable("Tags", COLUMNS, click_opens=True)
        self._tag_shown_as: dict[object, str] = {}
        self.chart = FrequencyChart(self.open_tag)
        both = across(down(self.search, self.list, spacing=4), self.chart, spacing=12)
        both.setStretch(0, 3)
        both.setStretch(1, 2)
        self._views = QStackedWidget()
        self._views.addWidget(framed(both))
        self.set_content(down(self._views))
        self.list.opened.connect(self.open_tag)
        self.list.moved.connect(self._mark)
        self.follow(theme().changed)

    @cached_property
    def sheet(self) -> TagSheet:
        """Made when first needed, as its plots take as long as the rest of the page."""
        self._views.addWidget(sheet := TagSheet(self.state, self.close_tag))
        return sheet

    def present(self, evaluation: Evaluation, result: None) -> None:
        self.chart.show_tags(evaluation)
        self._fill()
        if self._views.currentIndex() and self.sheet.tag in evaluation.tags:
            self.sheet.show_tag(evaluation, self.sheet.tag)
        else:
            self._views.setCurrentIndex(0)

    def release(self) -> None:
        super().release()
        if self._views.count() > 1:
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
        if self._views.currentIndex():
            return self.sheet.curve_table()
        return [[self._tag_shown_as.get(name, name), *rest] for name, *rest in self.list.lines()]

    def figure(self) -> QWidget:
        return self.sheet.charts if self._views.currentIndex() else self.chart

    def _fill(self) -> None:
        evaluation = self.evaluation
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
        guessed = zip(names, evaluation.predictions.at_chance[columns], strict=True)
        shown = [f"{name} (a guess)" if is_guess else name for name, is_guess in guessed]
        self._tag_shown_as = dict(zip(shown, names, strict=True))
        self.list.fill(names, shown, *(values[columns] for values in figures))

    def _mark(self) -> None:
        self.chart.mark(self.list.key)
