"""Choosing a bulk action and its images, and seeing how many it will change."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from annotator_gui.dataset import bulk
from annotator_gui.errors import UserError
from annotator_gui.ui.plugins.editing.bulk_forms import FORMS, AddForm, BulkForm
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.background import BackgroundRunner
from annotator_gui.ui.widgets.basics import STRETCH, Switch, across, button, down, label
from annotator_gui.ui.widgets.dialog import Dialog


class BulkDialog(Dialog):
    def __init__(self, state: AppState, first: type[BulkForm] = AddForm) -> None:
        super().__init__(state.window, "Edit many images")
        self._state = state
        self._plan: bulk.Plan | None = None
        self._forms: dict[int, BulkForm] = {}
        self._thread = ThreadPoolExecutor(1)
        # Taken now, so that a filter which is applied again cannot change them unseen.
        self._scopes = shown, selected = state.view.rows, np.flatnonzero(state.view.selected)
        self.scope = Switch(
            "Images", [f"All {len(shown):,} on show", f"{len(selected):,} selected"]
        )
        self.scope.buttons[1].setEnabled(len(selected) > 0)
        self.scope.set_index(len(selected) > 1)
        self.choices = QListWidget()
        self.choices.setAccessibleName("Action")
        self.choices.setProperty("role", "choices")
        self.choices.addItems([form.title for form in FORMS])
        self.choices.setFixedWidth(self.choices.sizeHintForColumn(0) + 36)
        self._stack = QStackedWidget()
        self.summary = label(wrap=True, role="heading")
        self.remarks = label(wrap=True)
        self.apply = button("Apply", self._apply)
        self.apply.setDefault(True)
        buttons = across(STRETCH, button("Cancel", self.reject), self.apply)
        right = down(self.scope, self._stack, self.summary, self.remarks, buttons, spacing=14)
        self.setLayout(across(self.choices, right, spacing=16, margins=16))
        self.resize(640, 380)

        self.choices.currentRowChanged.connect(self._show_form)
        self.scope.chosen.connect(self._preview)
        state.document.labels_changed.connect(self._preview)
        state.document.opened.connect(self.reject)
        self.finished.connect(self._stop)
        self.choices.setCurrentRow(FORMS.index(first))
        (self.form.focusProxy() or self.choices).setFocus()

    @property
    def form(self) -> BulkForm:
        return self._forms[self.choices.currentRow()]

    def _show_form(self, place: int) -> None:
        if place not in self._forms:
            form = self._forms[place] = FORMS[place](self._state, self._thread)
            form.changed.connect(self._preview)
            self._stack.addWidget(form)
        self._stack.setCurrentWidget(self.form)
        inside = self.form.findChildren(QWidget)
        fields = [each for each in inside if _takes_tab(each)]
        for pair in pairwise([*self.scope.buttons, self.choices, *fields]):
            self.setTabOrder(*pair)
        self._preview()

    def _preview(self) -> None:
        rows, count = self._scopes[self.scope.index()], 0
        try:
            self._plan = self.form.plan(rows)
        except UserError as error:
            self.form.tell("")
            self.summary.setText(str(error))
            self.remarks.clear()
        else:
            count = len(self._plan.rows)
            rest = f" The other {len(rows) - count:,} will not change." * (count < len(rows))
            self.summary.setText(f"{self._plan.name}.{rest}" if count else "No image would change.")
            self.remarks.setText(" ".join(self._plan.remarks(self.form.to_overrule)))
        self.remarks.setVisible(bool(self.remarks.text()))
        self.apply.setText(f"Change {bulk.images(count)}" if count else "Change")
        self.apply.setEnabled(count > 0)

    def _apply(self) -> None:
        if plan := self._plan:
            self.accept()
            self._state.document.edit(plan.edits, plan.name, announce=True)

    def _stop(self) -> None:
        self._state.document.labels_changed.disconnect(self._preview)
        for background in self.findChildren(BackgroundRunner):
            background.forget()
        self._thread.shutdown()  # an edit must not start while it reads the labels


def _takes_tab(widget: QWidget) -> bool:
    return bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus) and not widget.focusProxy()
