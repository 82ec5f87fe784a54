"""How the current image differs from the label file, and the way back."""

from PySide6.QtWidgets import QFrame

from annotator_gui.dataset import project
from annotator_gui.dataset.journal_state import SETTLED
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
        self._document = state.document
        self._conflict: project.Conflict | None = None
        self.summary = ElidedLabel(role="caption")
        self.revert = button(
            "Revert",
            state.actions["revert"].trigger,
            "quiet",
            "Go back to what the label file says",
        )
        self.file_says = ElidedLabel(role="caption")
        self.keep_mine = button("Keep mine", self._keep_mine)
        self.take_theirs = button("Use the file's", self._take_theirs)
        heading = label("The label file has changed this image too", "warning", wrap=True)
        choices = across(self.keep_mine, self.take_theirs, STRETCH)
        self._dispute = framed(down(heading, self.file_says, choices, spacing=4, margins=8), "card")
        line = across(self.summary, STRETCH, self.revert)
        # Always as tall, so that the picture does not jump at the first edit.
        line.addStrut(self.revert.sizeHint().height())
        self.setLayout(down(self._dispute, line, spacing=4))

    def show_row(self, row: int) -> None:
        dataset = self._document.dataset
        changes = project.changes_of(dataset, row)
        self.summary.setText(f"Edited: {', '.join(changes)}" if changes else "")
        self.revert.setVisible(bool(changes))
        self._conflict = self._document.conflicts.get(row)
        self._dispute.setVisible(self._conflict is not None)
        if conflict := self._conflict:
            now, before = (
                ", ".join(t) or "no tags" for t in (conflict.file_says, conflict.file_said)
            )
            self.file_says.setText(f"It now says {now}; it said {before}")

    def _keep_mine(self) -> None:
        if conflict := self._conflict:
            name = f"Keep my tags on {self._document.dataset.names[conflict.row]}"
            self._document.edit(project.Mark([conflict.row], SETTLED, conflict.version), name)

    def _take_theirs(self) -> None:
        if conflict := self._conflict:
            labels, row = self._document.labels, conflict.row
            edits = [
                project.Revert([row]),
                project.Exclude([row], bool(labels.excluded[row])),
                project.AssignSplit([row], int(labels.splits[row])),
            ]
            self._document.edit(
                edits, f"Use the file's tags on {self._document.dataset.names[row]}"
            )
