"""Every error under its likely cause, with the rule that put it there."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from annotator_gui.analysis.causes import RULE, Cause
from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.ui.widgets.basics import STRETCH, across, down, label
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from annotator_gui.ui.workspaces.errors.gallery import Fix, Gallery
from annotator_gui.ui.workspaces.errors.page import AnalysisPage, Work
from annotator_gui.ui.workspaces.errors.scope_bar import choice
from annotator_gui.ui.workspaces.errors.table import SHARE, SortableTable, TableColumn

COLUMNS = (
    TableColumn("Cause", tip=RULE),
    TableColumn("Errors", "{:,.0f}"),
    TableColumn("Share", SHARE),
)
TAGS_OFFERED = 40


class CausesPage(AnalysisPage):
    def __init__(self, analysis: ErrorAnalysis) -> None:
        super().__init__(analysis)
        self._causes: dict[str, Cause] = {}
        self._wanted = ""  # a cause that was asked for before there were any
        self.list = SortableTable("Causes of error", COLUMNS)
        line = self.list.verticalHeader().defaultSectionSize()
        self.list.setFixedSize(330, 7 * line + 6)
        self.rule, self.remedy = label(wrap=True), label(role="muted", wrap=True)
        self.tag = choice("Show only the errors on one tag", ())
        self.tag.setMinimumWidth(220)
        self.tag.setMaximumWidth(300)
        self.gallery = Gallery(self.state, "The cause's images")
        about = down(
            4,
            self.rule,
            self.remedy,
            across(self.tag, STRETCH),
            STRETCH,
            label(RULE, "caption", wrap=True),
        )
        layout = down(across(self.list, about, spacing=20), self.gallery)
        layout.setStretchFactor(self.gallery, 1)
        self.set_content(layout)
        self.list.moved.connect(self._show_cause)
        self.list.opened.connect(self.gallery.browse)
        self.tag.activated.connect(self._show_images)
        self.follow(analysis.appearance.changed, self.state.suspects.changed)

    def open_cause(self, title: str) -> None:
        self._wanted = title
        self.invalidate()

    def unsettled(self) -> str:
        return super().unsettled() or self.analysis.causes_unsettled

    def work(self) -> Work:
        return self.analysis.cause_finder()

    def present(self, evaluation: Evaluation, causes: list[Cause]) -> None:
        self._causes = {cause.title: cause for cause in causes}
        counts = np.array([len(cause) if cause.checked else np.nan for cause in causes], float)
        titles = list(self._causes)
        self.list.fill(titles, titles, counts, counts / max(np.nansum(counts), 1))
        self.list.go_to(self._wanted)
        self._wanted = ""

    def release(self) -> None:
        super().release()
        self._causes = {}

    def table(self) -> Iterable[Sequence[object]]:
        """Every error, which is what someone would sort through in a spreadsheet."""
        names, tags = self.state.document.dataset.names, self.evaluation.tags
        lines = (
            [cause.title, names[row], tags[column], "missed" if missed else "wrong"]
            for cause in list(self._causes.values())
            for row, column, missed in zip(cause.rows, cause.columns, cause.missed, strict=True)
        )
        return chain([["Cause", "Image", "Tag", "Error"]], lines)

    def _show_cause(self) -> None:
        cause, kept = self._causes[self.list.key], self.tag.currentData()
        self.rule.setText(cause.rule)
        self.remedy.setText(cause.remedy if cause.checked else "This has not been checked yet.")
        self.tag.clear()
        self.tag.addItem("On any tag")
        for column, errors in cause.main_tags(TAGS_OFFERED):
            tag = self.evaluation.tags[column]
            self.tag.addItem(f"{tag} ({errors:,})", f"{cause.title}: {tag}")
        self.tag.setCurrentIndex(max(self.tag.findData(kept), 0))
        self._show_images()

    def _show_images(self) -> None:
        cause, tags = self._causes[self.list.key], self.evaluation.tags
        errors = np.arange(len(cause))
        if place := self.tag.currentIndex():
            errors = errors[cause.columns == cause.main_tags(TAGS_OFFERED)[place - 1][0]]

        def fix_of(index: int) -> Fix:
            tag = tags[cause.columns[errors[index]]]
            return Fix(remove=tag) if cause.missed[errors[index]] else Fix(add=tag)

        title = self.tag.currentData() or cause.title
        self.gallery.show_images(title, self.evaluation, cause.rows[errors], fix_of)
