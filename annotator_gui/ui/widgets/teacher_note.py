"""The line over a view that models this dataset while the model in use learns from another."""

from PySide6.QtWidgets import QFrame, QWidget

from annotator_gui.ui.state.document import Document
from annotator_gui.ui.widgets.basics import ElidedLabel, Margins, down


class TeacherNote(QFrame):
    """Hidden, unless the dataset has a teacher."""

    def __init__(
        self, parent: QWidget, document: Document, margins: Margins = (12, 4, 12, 0)
    ) -> None:
        super().__init__(parent)
        self._document = document
        self.text = ElidedLabel(role="warning")
        self.setLayout(down(self.text, margins=margins))
        document.opened.connect(self._follow_dataset)
        self._follow_dataset()

    def _follow_dataset(self) -> None:
        teacher = self._document.dataset.teacher if self._document.is_open else None
        self.setHidden(teacher is None)
        if teacher:
            self.text.setText(
                "This is a model of this dataset's own tags. It does not explain the suggestions, "
                f"which are learnt from {teacher.root.name}."
            )
