"""Binds the Edit menu, and puts its buttons in the window."""

import json
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QMimeData, QObject
from PySide6.QtWidgets import QApplication

from annotator_gui.dataset import bulk
from annotator_gui.dataset.labels import ORIGIN, YES, Origin
from annotator_gui.dataset.project import Change, Editor
from annotator_gui.dataset.spelling import listed_tags
from annotator_gui.errors import UserError
from annotator_gui.ui.inspector.provenance import origin_for
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.plugins.editing import bulk_forms
from annotator_gui.ui.plugins.editing.bulk_dialog import BulkDialog
from annotator_gui.ui.plugins.editing.counts import UnconfirmedCount, UnlabelledCount
from annotator_gui.ui.plugins.editing.history import HistoryPanel
from annotator_gui.ui.plugins.editing.vocabulary import VocabularyDialog
from annotator_gui.ui.plugins.editing.watching import FileWatcher
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import button
from annotator_gui.ui.widgets.dialog import ask

# Beside plain text, in which a tag that holds a comma would come back as two.
TAGS_TYPE = "application/x-annotator-tags"
MOST_PASTED = 200


class EditCommands(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state)
        self._state = state
        self._inspector = places.inspector
        self.watcher = FileWatcher(self, state)
        self.unlabelled, self.unconfirmed = UnlabelledCount(state), UnconfirmedCount(state)
        self._history: HistoryPanel | None = None
        actions = state.actions
        for name, handler in {
            "undo": lambda: self._travel(Editor.undo, "Undid", "Nothing to undo."),
            "redo": lambda: self._travel(Editor.redo, "Redid", "Nothing to redo."),
            "history": self._show_history,
            "bulk": lambda: BulkDialog(state).open(),
            "bulk-accept": lambda: BulkDialog(state, bulk_forms.AcceptForm).open(),
            "bulk-finish": lambda: BulkDialog(state, bulk_forms.FinishForm).open(),
            "bulk-split": lambda: BulkDialog(state, bulk_forms.StratifyForm).open(),
            "vocabulary": lambda: VocabularyDialog(state).open(),
        }.items():
            actions.bind(name, handler)
        for name, on_image in {
            "copy-tags": self._copy,
            "paste-tags": self._paste,
            "exclude": self._exclude,
            "revert": self._revert,
        }.items():
            actions.bind(name, partial(self._on_current_image, on_image))
        tip = "Change the tags, splits or exclusion of the selection, or of all images on show"
        places.above_grid.addWidget(button("Edit many…", actions["bulk"].trigger, "quiet", tip))
        tip = "Add, rename, merge or delete tags"
        places.above_tag_list.addWidget(
            button("Edit…", actions["vocabulary"].trigger, "quiet", tip)
        )
        places.status_bar.addWidget(self.unlabelled)
        places.status_bar.addWidget(self.unconfirmed)
        state.document.would_drop.connect(self._ask_to_drop)

    def _ask_to_drop(self, undone: int, make_edit: Callable[[], object]) -> None:
        question = f"Drop {undone:,} undone steps?"
        detail = "After a new edit they cannot be redone. To keep them, cancel and use the History."
        ask(self._state.window, question, detail, "Drop them", make_edit, destructive=True)

    def _travel(self, move: Callable[[Editor], Change], verb: str, otherwise: str) -> None:
        state = self._state
        if (change := state.document.change(move)) is not None:
            state.notices.say(f"{verb}: {change.name}" if change else otherwise)
            if len(change.rows) == 1 and self._inspector.isVisible():
                state.view.select(change.rows[0])

    def _show_history(self) -> None:
        self._history = self._history or HistoryPanel(self._state)
        self._history.show()
        self._history.activateWindow()

    def _on_current_image(self, action: Callable[[int], None]) -> None:
        row = self._state.view.current
        if row is None or not self._inspector.isVisible():
            self._state.notices.say("Select an image in Browse first.")
        else:
            action(row)

    def _copy(self, row: int) -> None:
        labels = self._state.document.labels
        standing = (labels.row(row) == YES) & (labels.row(row, ORIGIN) != Origin.BULK)
        if not (tags := [labels.tags[column] for column in np.flatnonzero(standing)]):
            self._state.notices.say("This image has no confirmed tags to copy.")
            return
        data = QMimeData()
        data.setText(", ".join(tags))
        data.setData(TAGS_TYPE, json.dumps(tags).encode())
        QApplication.clipboard().setMimeData(data)
        self._state.notices.say(f"Copied {bulk.quoted(tags)}")

    def _paste(self, row: int) -> None:
        state, tagging = self._state, self._inspector.tagging
        data, labels = QApplication.clipboard().mimeData(), state.document.labels
        rows = tagging.targets  # taken now, as the selection may move while a question is up
        if data and data.hasFormat(TAGS_TYPE):
            tags = json.loads(bytes(data.data(TAGS_TYPE).data()))
        else:
            tags = listed_tags(QApplication.clipboard().text(), labels.vocabulary)
        try:
            if not 0 < len(tags) <= MOST_PASTED:
                raise UserError(f"The clipboard must hold from 1 to {MOST_PASTED} tags.")
            plan = bulk.retag(labels, rows, tags, [], origin_for(state.view, rows))
        except UserError as error:
            state.notices.say(str(error))
            return
        new = [tag for tag in tags if tag not in labels.tags]
        if new or len(plan.rows) > 1:
            detail = f"New to this dataset: {bulk.quoted(new)}." * bool(new)
            ask(state.window, f"{plan.name}?", detail, "Paste", lambda: tagging.add(tags, rows))
        else:
            tagging.add(tags, rows)

    def _exclude(self, row: int) -> None:
        state, rows = self._state, self._inspector.tagging.targets
        leaving = not state.document.labels.excluded[rows].all()
        plan = bulk.exclude(state.document.labels, rows, leaving)
        if len(plan.rows) > 1:
            detail = "No file is touched. The filter is:excluded shows excluded images."
            ask(state.window, f"{plan.name}?", detail, plan.action, partial(self._carry_out, plan))
        elif self._carry_out(plan) and leaving:
            state.view.step(1)

    def _revert(self, row: int) -> None:
        plan = bulk.revert(self._state.document.dataset, np.array([row]))
        if len(plan.rows):
            self._carry_out(plan)
        else:
            self._state.notices.say("This image is as the label file has it.")

    def _carry_out(self, plan: bulk.Plan) -> bool:
        document = self._state.document
        alone = len(plan.rows) == 1
        name = f"{plan.action} {document.dataset.names[plan.rows[0]]}" if alone else plan.name
        return document.edit(plan.edits, name, announce=True)
