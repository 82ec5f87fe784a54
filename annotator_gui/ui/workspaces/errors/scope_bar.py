"""The controls that say what is scored, and the sentence that spells it out."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QSpinBox, QWidget

from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.predictions import TOP
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, down, label, tooltip
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis

RULES = ("Suggested set", "Top", "Threshold")
SUGGESTED, TOP_K, THRESHOLD = range(3)
SPLITS = {
    "test": "Test split",
    "validation": "Validation",
    "train": "Training",
    "all": "All images",
}


class ScopeBar(QWidget):
    def __init__(self, analysis: ErrorAnalysis) -> None:
        super().__init__()
        self._study, self._state = analysis, analysis.state
        self._query = self._state.view.place.query
        self.rule = choice("What counts as predicted", RULES)
        self.top = QSpinBox(minimum=1, maximum=100, value=TOP)
        self.threshold = QDoubleSpinBox(minimum=0.01, maximum=1, singleStep=0.05, value=0.5)
        self.split = choice("Which images are scored", SPLITS.values())
        self.tags = choice("Which tags are scored", ("All tags", "Most used"))
        self.most_used = QSpinBox(minimum=1, maximum=9999, value=49)
        self.labels = choice("Which labels count as true", ("Corrected labels", "Imported labels"))
        self.filtered = QCheckBox("Within the filter")
        self.description, self.caution = (
            ElidedLabel(role="caption"),
            label(role="warning", wrap=True),
        )
        # On the description's line, so that no button moves when it comes and goes with an edit.
        self.provisional = label(role="warning")
        for warning in (self.caution, self.provisional):
            warning.setFont(self.description.font())
        for box, name in (
            (self.top, "Tags given to each image"),
            (self.threshold, "The score from which a tag is given"),
            (self.most_used, "How many of the most used tags"),
        ):
            box.setAccessibleName(name)
            box.setToolTip(name)
            box.setKeyboardTracking(False)
            box.setFixedWidth(box.fontMetrics().horizontalAdvance("0.00") + 36)
        controls = across(
            self.rule,
            self.top,
            self.threshold,
            self.split,
            self.tags,
            self.most_used,
            self.labels,
            STRETCH,
            spacing=6,
        )
        self.filtered.setFont(self.description.font())
        said = across(self.description, STRETCH, self.provisional, self.filtered)
        self.setLayout(down(controls, said, self.caution, spacing=4))

        for signal in (self.rule.activated, self.top.valueChanged, self.threshold.valueChanged):
            signal.connect(self._choose_rule)
        for signal in (self.tags.activated, self.most_used.valueChanged):
            signal.connect(self._choose_tags)
        self.split.activated.connect(lambda index: analysis.choose(split=list(SPLITS)[index]))
        self.labels.activated.connect(lambda index: analysis.choose(imported=bool(index)))
        self.filtered.clicked.connect(analysis.use_filter)
        self._state.document.rule_changed.connect(self._follow_switch)
        self._state.view.place_changed.connect(self._follow_filter)
        analysis.changed.connect(self._show_scope)
        analysis.evaluated.connect(self._describe)
        analysis.provisional_changed.connect(self._qualify)
        self._show_scope()
        self._describe(None)

    def _choose_rule(self) -> None:
        rule, threshold = self.rule.currentIndex(), round(self.threshold.value(), 2)
        if rule == THRESHOLD:
            self._study.choose(threshold=threshold)
        else:
            self._state.document.set_top(self.top.value() if rule == TOP_K else None)

    def _follow_switch(self) -> None:
        self._study.choose(threshold=None)

    def _choose_tags(self) -> None:
        self._study.choose(most_used=self.most_used.value() if self.tags.currentIndex() else None)

    def _follow_filter(self) -> None:
        """A filter typed while the analysis is in sight is meant for it."""
        place = self._state.view.place
        if place.query != self._query and place.workspace == "Errors":
            self._study.use_filter(bool(place.query))
        self._query = place.query
        self._show_scope()

    def _show_scope(self) -> None:
        scope, place = self._study.scope, self._state.view.place
        rule = THRESHOLD if scope.threshold else SUGGESTED if scope.top is None else TOP_K
        self.rule.setCurrentIndex(rule)
        with QSignalBlocker(self.top):
            self.top.setValue(scope.top or self.top.value())
        self.top.setVisible(rule == TOP_K)
        self.threshold.setVisible(rule == THRESHOLD)
        self.tags.setCurrentIndex(scope.most_used is not None)
        self.most_used.setVisible(scope.most_used is not None)
        self.labels.setCurrentIndex(scope.imported)
        self.filtered.setChecked(self._study.filtered)
        self.filtered.setVisible(bool(place.query) or place.picked is not None)
        self.filtered.setToolTip(tooltip(" and ".join(filter(None, (place.title, place.query)))))

    def _describe(self, evaluation: Evaluation | None) -> None:
        cautions = evaluation.cautions if evaluation else []
        self.caution.setText("\n".join(cautions))
        self.caution.setVisible(bool(cautions))
        self.description.setText(f"Scoring {evaluation.description}" if evaluation else "")
        if evaluation:
            self.split.setCurrentIndex(list(SPLITS).index(evaluation.split))
        else:
            self._qualify("")

    def _qualify(self, reason: str) -> None:
        self.provisional.setText(f"Provisional: {reason}" if reason else "")


def choice(name: str, options: Iterable[str]) -> QComboBox:
    made = QComboBox()
    made.addItems(list(options))
    made.setAccessibleName(name)
    made.setToolTip(name)
    return made
