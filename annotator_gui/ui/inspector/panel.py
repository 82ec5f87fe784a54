"""The selected image, large, above its tags."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout

from annotator_gui.dataset.labels import Split
from annotator_gui.ui.inspector.comparison import TagColumn, compare
from annotator_gui.ui.inspector.viewer import Viewer
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    EmptyState,
    across,
    down,
    framed,
    label,
)
from annotator_gui.ui.widgets.page import Page


class Inspector(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self.setProperty("role", "panel")
        self.viewer = Viewer(state)
        self.name = ElidedLabel(role="heading", mode=Qt.TextElideMode.ElideLeft)
        self.facts = label(role="caption", wrap=True)
        self.truth, self.top = TagColumn("True tags"), TagColumn("Top 5")
        columns = across(
            down(label("True tags", "caption"), self.truth, spacing=4),
            down(label("Top 5", "caption"), self.top, spacing=4),
        )
        details = down(down(self.name, self.facts, spacing=2), columns, STRETCH, margins=12)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(
            EmptyState("No image selected", "Select one to see its top 5 beside its true tags.")
        )
        self._stack.addWidget(framed(down(self.viewer, details, spacing=0)))
        document = state.document
        self.follow(state.view.current_changed, document.labels_changed)
        self.follow(document.predictions_changed)

    def refresh(self) -> None:
        document, row = self.state.document, self.state.view.current
        self._stack.setCurrentIndex(row is not None)
        if row is None:
            return
        self.name.setText(document.dataset.names[row])
        split = Split(document.labels.splits[row]).word
        predictions = document.predictions
        facts = [f"{split} split" * bool(split), "unlabelled" * (not document.labels.complete[row])]
        facts.append(predictions.source if predictions else "no predictions yet")
        self.facts.setText(" · ".join(filter(None, facts)))
        truth, top = compare(document, row)
        self.truth.show_lines(truth)
        self.top.show_lines(top)
