"""How the current image differs from the label file, and the way back."""

from PySide6.QtWidgets import QFrame

from annotator_gui.dataset import bulk, project
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    across,
    button,
    down,
    framed,
    label,
)


class EditSummary(QFrame):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._document, self._row = state.document, 0
        self._current = False  # whether what it shows still holds for that row
        self._conflict: project.Conflict | None = None
        self.summary = ElidedLabel(role="caption")
        self.revert = button(
            "Revert",
            state.actions["revert"].trigger,
            "quiet",
            "Go back to what the label file says",
        )
        self.file_says = ElidedLabel(role="caption")
        self.keep_mine = button("Keep mine", lambda: self._settle(False))
        self.take_theirs = button("Use the file's", lambda: self._settle(True))
        heading = label("The label file disagrees with your edit", "warning", wrap=True)
        choices = across(self.keep_mine, self.take_theirs, STRETCH)
        self._dispute = framed(down(heading, self.file_says, choices, spacing=4, margins=8), "card")
        line = across(self.summary, STRETCH, self.revert)
        # Always as tall, so that the picture does not jump at the first edit.
        line.addStrut(self.revert.sizeHint().height())
        self.setLayout(down(self._dispute, line, spacing=4))
        state.document.unsaved_changed.connect(self._follow_files)
        state.document.opened.connect(self._outdate)

    def show_row(self, row: int) -> None:
        if self._current and row == self._row:
            return
        dataset, self._row, self._current = self._document.dataset, row, True
        changes = project.changes_of(dataset, row)
        self.summary.setText(f"Edited: {', '.join(changes)}" if changes else "")
        self.revert.setVisible(bool(changes))
        self._conflict = self._document.conflicts.get(row)
        self._dispute.setVisible(self._conflict is not None)
        if self._conflict:
            self.file_says.setText(f"It now says {self._conflict.file_says}")

    def _outdate(self) -> None:
        self._current = False

    def _follow_files(self) -> None:
        self._outdate()
        if self.isVisible() and self._row < len(self._document.dataset):
            self.show_row(self._row)

    def _settle(self, take_theirs: bool) -> None:
        if conflict := self._conflict:
            plan = bulk.settle([conflict], take_theirs)
            self._document.edit(
                plan.edits, f"{plan.action} {self._document.dataset.names[conflict.row]}"
            )
