"""A colleague's changes: what they will do, and whose answer stands where the two differ."""

from contextlib import suppress
from itertools import compress
from pathlib import Path

import numpy as np

from annotator_gui.dataset.formats.changes import ImportPlan
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.inner_projects import note_taken_in, problem_of
from annotator_gui.errors import UserError
from annotator_gui.ui.plugins.exchange.pictures_table import PicturesTable
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import STRETCH, across, button, down, label
from annotator_gui.ui.widgets.dialog import Dialog
from annotator_gui.ui.widgets.info_dialogs import show_problems


class ImportDialog(Dialog):
    def __init__(self, state: AppState, plan: ImportPlan) -> None:
        super().__init__(state.window, "Import changes")
        self._state, self._plan = state, plan
        root, headings = state.document.dataset.root, ["Image", "Tag", "Yours", "Take theirs"]
        self.table = PicturesTable("Conflicts", headings, root, state.thumbnails)
        self.table.setColumnWidth(2, 170)
        self._tick_all(False)
        advice = "The import is one step, which Undo takes back."
        if plan.conflicts:
            advice = f"Your answer stays unless you tick theirs. {advice}"
        self.take_all = button("Take all theirs", lambda: self._tick_all(True))
        keep_all = button("Keep all mine", lambda: self._tick_all(False))
        skipped = button(
            f"{counted(len(plan.problems), 'row')} skipped…",
            lambda: show_problems(self, plan.problems),
            "quiet",
        )
        self.confirm = button("Import", self._import, "primary")
        self.confirm.setDefault(True)
        self.confirm.setEnabled(bool(plan.agreed or plan.conflicts or plan.file.is_dir()))
        closing = across(
            keep_all, self.take_all, skipped, STRETCH, button("Cancel", self.reject), self.confirm
        )
        said = label(plan.summary(), "heading", wrap=True), label(advice, "muted", wrap=True)
        self.setLayout(down(*said, 4, self.table, 4, closing, margins=18))
        skipped.setVisible(bool(plan.problems))
        for widget in (self.table, self.take_all, keep_all):
            widget.setVisible(bool(plan.conflicts))
        self.resize(*((740, 520) if plan.conflicts else (520, 0)))

    def _tick_all(self, ticked: bool) -> None:
        rows = [(each.image, each.subject, each.mine, each.theirs) for each in self._plan.conflicts]
        self.table.rows.fill(rows, [ticked] * len(rows))

    def _end_offer(self, folder: Path) -> None:
        document = self._state.document
        with suppress(UserError):  # then the next opening offers them again
            note_taken_in(document.dataset, folder)
        name = folder.relative_to(document.dataset.root).as_posix()
        document.settle([problem_of(document.dataset, name)])

    def _import(self) -> None:
        state, plan = self._state, self._plan
        taken = list(compress(plan.conflicts, self.table.rows.ticks or []))
        self.accept()
        if state.document.edit(plan.edits(taken), plan.step_name):
            if plan.file.is_dir():
                self._end_offer(plan.file)
            if rows := sorted(plan.rows | {conflict.row for conflict in taken}):
                state.view.show_rows(np.array(rows), f"Changed by {plan.file.name}")
            state.notices.say(f"Imported {plan.file.name}: {counted(len(rows), 'image')} changed")
