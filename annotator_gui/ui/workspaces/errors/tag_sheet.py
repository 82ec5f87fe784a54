"""One tag's page: its curves, a threshold to try, and its worst errors."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.dataset.labels import NO, YES
from annotator_gui.metrics.ranking import precision_recall_curve
from annotator_gui.metrics.tagging import score_tags
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, button, down, icon_button
from annotator_gui.ui.workspaces.errors.gallery import Fix, Gallery, browse
from annotator_gui.ui.workspaces.errors.tag_charts import TagCharts, TagEvidence


class TagSheet(QWidget):
    def __init__(self, state: AppState, leave: Callable[[], None]) -> None:
        super().__init__()
        self._state = state
        self.tag = ""
        self._tried: float | None = None  # None: as the rest of the workspace scores it
        self.back = icon_button("back", "All tags", leave)
        self.title, self.figures = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.threshold = QDoubleSpinBox(maximum=1, singleStep=0.02, prefix="Threshold ")
        self.threshold.setAccessibleName("A threshold to try for this tag")
        self.threshold.setKeyboardTracking(False)
        self.reset = button("Reset", lambda: self.try_threshold(None), "quiet")
        self.rank_all = button(
            "Rank all images", self._rank_all, tip="Search the whole dataset by this tag's score"
        )
        self.charts = TagCharts(state)
        self.wrong, self.missed = Gallery(state, "False alarms", 0), Gallery(state, "Misses", 0)
        header = across(self.back, self.title, STRETCH, self.reset, self.threshold, self.rank_all)
        layout = down(header, self.figures, self.charts, self.wrong, self.missed, spacing=2)
        layout.insertSpacing(2, 6)
        for part, share in ((self.charts, 5), (self.wrong, 4), (self.missed, 4)):
            layout.setStretchFactor(part, share)
        self.setLayout(layout)
        self.charts.dragged.connect(self.try_threshold)
        self.threshold.valueChanged.connect(self.try_threshold)

    def show_tag(self, evaluation: Evaluation, tag: str) -> None:
        tried = self._tried if tag == self.tag else None
        self._evaluation, self.tag, self._column = evaluation, tag, evaluation.tags.index(tag)
        answers = evaluation.answers_for(self._column)
        scores = evaluation.probability.column(self._column)
        curve = precision_recall_curve(answers, scores)
        self._data = TagEvidence(tag, evaluation.rows, answers, scores, curve)
        self.title.setText(tag)
        self.try_threshold(tried)

    def release(self) -> None:
        vars(self).pop("_evaluation", None)

    def try_threshold(self, threshold: float | None) -> None:
        self._tried = threshold
        evaluation, data, tag = self._evaluation, self._data, self.tag
        if threshold is None:
            chosen = evaluation.outcomes.chosen.column(self._column)
            rule = f"With {evaluation.scope.rule}"
            threshold = self._usual_threshold(chosen)
        else:
            chosen, rule = data.scores >= threshold, f"Trying a threshold of {threshold:.2f}"
        scores = score_tags(data.answers[:, None], chosen[:, None], data.scores[:, None])
        self.figures.setText(
            f"{rule}: precision {scores.micro_precision:.2f}, recall {scores.micro_recall:.2f}, "
            f"F1 {scores.micro_f1:.2f}, AP {scores.map:.2f}"
        )
        self.charts.show_tag(data, threshold, (scores.micro_recall, scores.micro_precision))
        with QSignalBlocker(self.threshold):
            self.threshold.setValue(threshold)
        self.reset.setVisible(self._tried is not None)

        rising = np.argsort(data.scores, kind="stable")
        wrong = data.rows[rising[(chosen & (data.answers == NO))[rising]]][::-1]
        missed = data.rows[rising[(~chosen & (data.answers == YES))[rising]]]
        self.wrong.show_images(f"✕ Wrongly given {tag}", evaluation, wrong, lambda _: Fix(add=tag))
        self.missed.show_images(f"○ Missed {tag}", evaluation, missed, lambda _: Fix(remove=tag))

    def curve_table(self) -> list[list[object]]:
        curve = self._data.curve
        points = np.column_stack([curve.thresholds, curve.precision, curve.recall]).round(6)
        return [["Threshold", "Precision", "Recall"], *points.tolist()]

    def _usual_threshold(self, chosen: np.ndarray) -> float:
        """A top k has none, so it is shown as the one that gives the tag as often."""
        scope, scores = self._evaluation.scope, self._data.scores
        if scope.fixed_count:
            return float(np.sort(scores)[-max(int(chosen.sum()), 1)])
        return scope.threshold or float(self._evaluation.predictions.thresholds[self._column])

    def _rank_all(self) -> None:
        predictions = self._evaluation.predictions
        rows = np.flatnonzero(predictions.ready)
        order = np.argsort(-predictions.scores.column(self._column, rows), kind="stable")
        browse(self._state, rows[order], f"Ranked by the score for {self.tag}")
