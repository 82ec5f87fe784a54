"""A dialog that is shown with `open`, so that it never blocks, and that frees itself."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from annotator_gui.garbage import collector_paused
from annotator_gui.ui.widgets.basics import STRETCH, across, button, down, label


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def done(self, result: int) -> None:
        if self.isEnabled():
            self.setEnabled(False)  # or the second half of a double click would act again
            super().done(result)


def close_dialogs() -> None:
    with collector_paused():  # it could delete a widget that is listed but not yet wrapped
        widgets = QApplication.topLevelWidgets()
    for widget in widgets:
        if isinstance(widget, Dialog) and widget.isVisible():
            widget.reject()


def ask(
    parent: QWidget,
    question: str,
    detail: str,
    yes: str,
    then: Callable[[], object],
    destructive: bool = False,
) -> None:
    """Ask for confirmation. `yes` is the verb on the button. Enter agrees, unless `destructive`."""
    dialog = Dialog(parent, yes)
    agree, cancel = button(yes, dialog.accept), button("Cancel", dialog.reject)
    usual = cancel if destructive else agree
    usual.setDefault(True)
    buttons = across(STRETCH, cancel, agree)
    texts = [label(question, "heading", wrap=True), *[label(detail, "muted", True)] * bool(detail)]
    dialog.setLayout(down(*texts, 6, buttons, margins=18))
    dialog.setMinimumWidth(400)
    dialog.accepted.connect(then)
    dialog.open()
    usual.setFocus()
