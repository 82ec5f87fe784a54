"""The one question that Save asks, in a folder with no label files."""

from collections.abc import Callable

from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from annotator_gui.ui.widgets.basics import STRETCH, across, button, down, label
from annotator_gui.ui.widgets.dialog import Dialog

CHOICES = {
    "csv": ("One table, labels.csv", "For spreadsheets and training scripts."),
    "txt": ("A .txt file beside each image", "For image generators' training tools."),
    "xmp": ("An XMP sidecar beside each image", "For digiKam, darktable and Immich."),
    "jsonl": ("JSON Lines, labels.jsonl", "Also keeps exclusions, and how each label came."),
}


class FormatDialog(Dialog):
    def __init__(self, parent: QWidget, save: Callable[[str], None]) -> None:
        super().__init__(parent, "Save")
        self.choices = QButtonGroup(self)
        lines = []
        for number, (title, purpose) in enumerate(CHOICES.values()):
            self.choices.addButton(choice := QRadioButton(title), number)
            lines.append(down(choice, across(24, label(purpose, "caption"), spacing=0), spacing=0))
        heading = label("How should this folder keep its labels?", "heading")
        detail = label("It has no label files yet. Later saves go to the same files.", "muted")
        confirm = button("Save", self.accept, "primary")
        confirm.setDefault(True)
        closing = across(STRETCH, button("Cancel", self.reject), confirm)
        self.setLayout(down(heading, detail, 4, *lines, 6, closing, spacing=10, margins=18))
        self.accepted.connect(lambda: save(list(CHOICES)[self.choices.checkedId()]))
        self.choices.button(0).setChecked(True)
        self.choices.button(0).setFocus()
