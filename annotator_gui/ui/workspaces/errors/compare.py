"""The present model against another, or against itself before relabelling."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu

from annotator_gui.analysis.comparison import Comparison, compare
from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.ui.widgets.background import AFTER_PAINTING_MS, BackgroundRunner
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    Switch,
    across,
    button,
    down,
    literal,
)
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis
from annotator_gui.ui.workspaces.errors.compare_charts import ChangedImages, Differences
from annotator_gui.ui.workspaces.errors.files import ask_for_predictions
from annotator_gui.ui.workspaces.errors.gallery import browse
from annotator_gui.ui.workspaces.errors.page import AnalysisPage, Work
from annotator_gui.ui.workspaces.errors.table import CHANGE, RATE, SortableTable, TableColumn

COLUMNS = (
    TableColumn("Tag"),
    TableColumn("Before", RATE, "The tag's F1 with the other model"),
    TableColumn("After", RATE, "The tag's F1 with the present model"),
    TableColumn("Change", CHANGE),
)
ALL_TAGS = ""  # no tag is empty


class ComparePage(AnalysisPage):
    def __init__(self, analysis: ErrorAnalysis) -> None:
        super().__init__(analysis)
        self.choices = QMenu(self)
        self.choices.aboutToShow.connect(self._offer_baselines)
        self.baseline = button("Compare with", role="menu")
        for opener in (self.baseline, self.message.button):
            opener.setMenu(self.choices)
        self.message.button.setProperty("role", "menu")
        self.names = ElidedLabel()
        self.differences = Differences(self.state, self._browse_change)
        self.resampling = BackgroundRunner(
            self, analysis.side_thread, self.refuse, AFTER_PAINTING_MS
        )
        self.list = SortableTable("Each tag's F1 before and after", COLUMNS)
        self.list.setFixedWidth(268)
        self.side = Switch("Which changed images to show", ("Fixed", "Broken"))
        self.images = ChangedImages(self.state)
        self.show_all = button("Show all →", self._browse, "quiet")
        changed = down(across(self.side, STRETCH, self.show_all), self.images, spacing=4)
        header = across(self.names, STRETCH, self.baseline)
        lower = across(self.list, changed, spacing=14)
        self.set_content(down(header, self.differences, lower, spacing=6))
        self.list.moved.connect(self._show_images)
        self.list.opened.connect(self._browse)
        self.side.chosen.connect(self._show_images)
        self.follow(analysis.baselines.changed)

    def refresh(self) -> None:
        self.message.button.setMenu(None)  # type: ignore[arg-type]
        super().refresh()

    def work(self) -> Work | None:
        if (baseline := self.analysis.baselines.chosen) is None:
            self.say(
                "Nothing to compare with yet",
                "Switch to another model and the present one is kept for comparison, "
                "or choose one here.",
                ("Compare with", lambda: None),
            )
            self.message.button.setMenu(self.choices)
            return None
        labels = self.analysis.labels()

        def compare_with(evaluation: Evaluation) -> Comparison:
            comparison = compare(
                labels(), baseline, evaluation.predictions, evaluation.scope, evaluation
            )
            comparison.before.per_image  # noqa: B018 (cached off the window's thread)
            return comparison

        return compare_with

    def present(self, evaluation: Evaluation, comparison: Comparison) -> None:
        self._comparison = self.differences.comparison = comparison
        before, after = comparison.before, comparison.after
        self.analysis.evaluated.emit(after)  # the two may share fewer images than either has
        self.names.setText(
            f"Before: {before.predictions.source}   After: {after.predictions.source}"
        )
        self.differences.show_intervals(False)
        self.resampling.forget()
        self.resampling.run(
            lambda: bool(before.draws and after.draws), self.differences.show_intervals
        )
        # A tag with one example swings from 0 to 1 by luck, so the better attested come first.
        columns = np.argsort(-abs(comparison.f1_change) * np.sqrt(after.support), kind="stable")
        columns = columns[after.support[columns] > 0]
        tags = [after.tags[column] for column in columns]
        f1 = [np.r_[side.scores.f1, side.scores.per_tag.f1[columns]] for side in (before, after)]
        self.list.fill([ALL_TAGS, *tags], ["All tags", *tags], *f1, f1[1] - f1[0])

    def release(self) -> None:
        super().release()
        vars(self).pop("_comparison", None)

    def table(self) -> Sequence[Sequence[object]]:
        return self.list.lines()

    def _offer_baselines(self) -> None:
        baselines, state, menu = self.analysis.baselines, self.state, self.choices
        menu.clear()
        for each in baselines.kept:
            action = menu.addAction(literal(each.source), partial(baselines.choose, each))
            action.setCheckable(True)
            action.setChecked(each is baselines.chosen)
        menu.addSeparator()
        relabelled = bool(state.modelling.active and state.document.dataset.journal.steps)
        menu.addAction("This model before relabelling", baselines.fit_imported).setEnabled(
            relabelled
        )
        menu.addAction("This model as it is now", baselines.keep_present)
        menu.addAction("A predictions file…", partial(ask_for_predictions, state, baselines.read))

    def _show_images(self) -> None:
        comparison, tag = self._comparison, self.list.key
        sides = comparison.fixed_and_broken(comparison.after.tags.index(tag) if tag else None)
        for each, word, rows in zip(self.side.buttons, ("fixed", "broken"), sides, strict=True):
            each.setText(f"{len(rows):,} {word}")
        self.images.show_images(comparison, sides[self.side.index()])
        self.show_all.setEnabled(len(self.images.rows) > 0)

    def _browse(self) -> None:
        word = "Broken" if self.side.index() else "Fixed"
        browse(self.state, self.images.rows, f"{word}: {self.list.key}" if self.list.key else word)

    def _browse_change(self, better: bool) -> None:
        fixed, broken = self._comparison.fixed_and_broken()
        browse(self.state, fixed if better else broken, "Fixed" if better else "Broken")
