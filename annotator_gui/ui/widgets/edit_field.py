"""A text field whose Enter changes the dataset."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit


class EditField(QLineEdit):
    """A line edit that shares Undo and Redo with the dataset.

    Undo and Redo act on the text while there is typing to take back, and else on the dataset.

    A plain field claims both keys always, and would undo the clearing that follows an edit.
    """

    def clear(self) -> None:
        self.setText("")  # which also forgets what was typed

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            keys = QKeySequence.StandardKey
            if (event.matches(keys.Undo) and not self.isUndoAvailable()) or (
                event.matches(keys.Redo) and not self.isRedoAvailable()
            ):
                event.ignore()
                return False
        return super().event(event)
