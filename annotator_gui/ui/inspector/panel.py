"""The selected image, large, above its tags and the means to change them."""

from functools import reduce

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QScrollArea, QSizePolicy, QStackedLayout, QWidget

from annotator_gui.analysis.checklist import NUMBERED, Checklist
from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.dataset import bulk
from annotator_gui.dataset.labels import UNKNOWN, Split
from annotator_gui.dataset.query import quote
from annotator_gui.predictions import TOP
from annotator_gui.ui.inspector.changes import EditSummary
from annotator_gui.ui.inspector.columns import TagColumn
from annotator_gui.ui.inspector.comparison import TagLine, suggestion_lines, tag_lines
from annotator_gui.ui.inspector.entry import TagEntry
from annotator_gui.ui.inspector.field_table import FieldTable
from annotator_gui.ui.inspector.tagging import Tagging
from annotator_gui.ui.inspector.viewer import Viewer
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import ElidedLabel, EmptyState, across, down, framed
from annotator_gui.ui.widgets.page import Page

KEYS = ("confirm", "next-unlabelled", "remove-tag", "tag-above", "tag-below", "type-tag")
NUMBER_KEYS = [str(number + 1) for number in range(NUMBERED)]


class Inspector(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        state.tagging_keys_wanted.connect(self.take_keys_from)
        self.setProperty("role", "panel")
        self.tagging = Tagging(self, state)
        self.viewer = Viewer(state)
        self.name = ElidedLabel(role="heading", mode=Qt.TextElideMode.ElideLeft)
        self.facts = ElidedLabel(role="caption")
        self.fields = FieldTable(state)
        self.truth = TagColumn("True tags", removable=True)
        self.top = TagColumn("Top 5, and more suggestions", least_lines=NUMBERED)
        self.entry, self.changes = TagEntry(self.tagging, state.document), EditSummary(state)
        self._truth_title, self._top_title = (
            ElidedLabel(role="caption"),
            ElidedLabel(role="caption"),
        )
        self._toured: tuple[int, str] | None = None  # the row and the tag that the key last went to
        self._lay_out()

        self.truth.toggled.connect(lambda line: self.tagging.toggle(line.column))
        self.truth.chosen.connect(self._show_images)
        self.top.toggled.connect(self._toggle_or_take)
        self.top.chosen.connect(self._show_or_take)
        for column in (self.truth, self.top):
            column.pointed.connect(state.heatmaps.point_at)
        state.heatmaps.changed.connect(self._fetch_heatmaps)
        state.actions.bind("where", self._zoom_to_tag)
        state.actions.bind("type-tag", lambda: self.entry.begin(QApplication.focusWidget()))
        state.view.current_changed.connect(self.entry.leave)
        self.viewer.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.take_keys_from(self.viewer)
        self.follow(self.tagging.changed, self.entry.offers_changed, state.view.selection_changed)
        self.follow(state.document.predictions_changed, state.document.rule_changed)

    def take_keys_from(self, widget: QWidget) -> None:
        """While `widget` has the focus, the tagging keys act on the current image."""
        self.state.actions.attach(widget, *KEYS)
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if event.key() == Qt.Key.Key_Escape:
            self.state.heatmaps.unpin()
        # By the text and not the key, so that any layout and the number pad work. Windows reports
        # AltGr as Ctrl and Alt together.
        held, modifier = event.modifiers(), Qt.KeyboardModifier
        if bool(held & modifier.ControlModifier) != bool(held & modifier.AltModifier):
            return False
        text = event.text()
        continues = self.tagging.digit_presses and text.isprintable() and text.strip(", ")  # `16:9`
        if not (self.isVisible() and self.tagging.checklist and (text.isalnum() or continues)):
            return False
        if text not in NUMBER_KEYS:
            self.entry.begin(QApplication.focusWidget(), text)
        elif not event.isAutoRepeat():
            self.tagging.toggle_number(int(text))
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows that the viewer has no use for."""
        steps = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
        if event.key() in steps:
            self.state.view.step(steps[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)

    def refresh(self) -> None:
        checklist = self.tagging.checklist
        self._stack.setCurrentIndex(checklist is not None)
        if checklist is None:
            return
        labels, row, targets = checklist.labels, checklist.row, self.tagging.targets
        self.name.setText(self.state.document.dataset.names[row])
        self.facts.setText(self._facts(checklist))
        self.changes.show_row(row)
        settled, top = not checklist.confirm(), self.state.document.top
        self._truth_title.setText("True tags" if settled else "Tags · Enter confirms")
        numbers = ", or press a number" * bool(checklist.scores)
        self.truth.show_lines(
            tag_lines(checklist, top, self.tagging.pointed_at),
            "Labelled as having no tags." if settled else f"None yet. Type one{numbers}.",
        )
        self._reveal_pointed_tag()
        self.top.least_lines = min(NUMBERED, max(TOP, len(labels.tags) + 1))
        whom = f" to {len(targets):,} selected images" * (len(targets) > 1)
        self.entry.setPlaceholderText(f"Type to add a tag{whom}")
        if offer := self.entry.highlighted:
            lacking = reduce(np.union1d, (bulk.lacking(labels, targets, tag) for tag in offer.tags))
            what = f" {len(offer.tags):,} tags" * (len(offer.tags) > 1)
            where = f" to {bulk.images(len(lacking))}" * bool(whom)
            self._top_title.setText(f"Enter adds{what}{where}")
            self.top.show_lines(self.entry.lines())
        else:
            self._top_title.setText("Top 5 · numbers tick" if checklist.scores else "Top 5")
            self.top.show_lines(suggestion_lines(checklist, top), self._why_no_scores(row))
            self._fetch_heatmaps()

    def _listed_tags(self) -> list[str]:
        return list(dict.fromkeys(line.tag for line in (*self.truth.lines, *self.top.lines)))

    def _fetch_heatmaps(self) -> None:
        """Ahead of the mouse, so that a tag lights up at once."""
        if self.isVisible() and (checklist := self.tagging.checklist):
            for tag in self._listed_tags():
                self.state.heatmaps.get(checklist.row, tag)

    def _zoom_to_tag(self) -> None:
        """To the one that is lit and back. With none lit, each press goes to the next tag."""
        heatmaps, row, tags = self.state.heatmaps, self.state.view.current, self._listed_tags()
        if row is None:
            self.state.notices.say("Select an image, and point at one of its tags.")
        elif heatmaps.why_none and not heatmaps.lit():
            self.state.notices.say(heatmaps.why_none)
        elif not (heatmaps.lit() or (self.tagging.checklist and self.tagging.checklist.scores)):
            self.state.notices.say(self._why_no_scores(row))
        elif (heatmaps.lit_tag or heatmaps.lit()) and self._toured != (row, heatmaps.lit_tag):
            self.viewer.fit() if self.viewer.zoom > 1 else self.viewer.zoom_to_lit()
        else:
            ahead = tags[tags.index(heatmaps.lit_tag) + 1 :] if heatmaps.lit_tag in tags else tags
            self._toured = row, ahead[0] if ahead else ""
            heatmaps.pin(*self._toured)
            self.viewer.zoom_to_lit() if ahead else self.viewer.fit()

    def _lay_out(self) -> None:
        # However many tags an image has, nothing else in the panel moves.
        scrolled = QScrollArea(widgetResizable=True)
        scrolled.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scrolled.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scrolled.setWidget(self.truth)
        scrolled.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.truth.setAutoFillBackground(False)
        scrolled.viewport().setAutoFillBackground(False)
        self._scrolled = scrolled
        left = down(self._truth_title, scrolled, spacing=4)
        left.setStretch(1, 1)
        columns = across(left, down(self._top_title, self.top, spacing=4))
        columns.setStretch(0, 5)
        columns.setStretch(1, 6)
        heading = down(self.name, 2, self.facts, self.fields, spacing=0)
        details = framed(down(heading, columns, self.entry, self.changes, margins=(12, 10, 12, 4)))
        details.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(
            EmptyState("No image selected", "Select one to see its top 5 beside its true tags.")
        )
        self._stack.addWidget(framed(down(self.viewer, details, spacing=0)))

    def _reveal_pointed_tag(self) -> None:
        self.truth.resize(self.truth.width(), self.truth.minimumSizeHint().height())
        for index, line in enumerate(self.truth.lines):
            if line.pointed_at:
                middle = int(self.truth.line_area(index).center().y())
                self._scrolled.ensureVisible(0, middle, 0, self.truth.line_height)

    def _facts(self, checklist: Checklist) -> str:
        labels, row = checklist.labels, checklist.row
        split = Split(labels.splits[row]).word
        progress = "partly labelled" if (labels.row(row) != UNKNOWN).any() else "unlabelled"
        facts = [
            "outside the filter" * (self.state.view.position_of(row) is None),
            "excluded" * bool(labels.excluded[row]),
            progress * (not labels.complete[row]),
            f"{split} split" * bool(split),
            scores.source if (scores := checklist.scores) else "",
        ]
        return " · ".join(filter(None, facts))

    def _why_no_scores(self, row: int) -> str:
        predictions = self.state.document.predictions
        if predictions and predictions.advice:
            return predictions.advice
        if self.state.modelling.provisional and self.state.modelling.standing_in:
            return "This image is about to be encoded."
        if predictions and self.state.modelling.active:
            return "This image has no prediction."
        return "No prediction yet. You can start typing tags now."

    def _toggle_or_take(self, line: TagLine) -> None:
        if self.entry.highlighted:
            self.entry.take(line.tag)
        else:
            self.tagging.toggle(line.column)

    def _show_or_take(self, line: TagLine) -> None:
        if self.entry.highlighted:
            self.entry.take(line.tag)
        else:
            self._show_images(line)

    def _show_images(self, line: TagLine) -> None:
        fields = {Verdict.WRONG: "wrong", Verdict.MISSED: "missed", Verdict.SUGGESTED: "predicted"}
        field = fields.get(line.verdict, "tag") if line.verdict and not line.faint else "tag"
        self.state.view.show_query(f"{field}:{quote(line.tag)}")
