"""Every step ever made, newest first, and a way to go back or forward to any of them."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QDialog, QHeaderView, QTreeView

from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.project.steps import Step
from annotator_gui.errors import UserError
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import colours, font
from annotator_gui.ui.widgets.basics import STRETCH, ElidedLabel, across, button, down, tooltip
from annotator_gui.ui.widgets.page import Page

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
REFRESH_AFTER_MS = 100


class StepsModel(QAbstractTableModel):
    """The journal as a table. The last line is the labels before any edit."""

    def __init__(self) -> None:
        super().__init__()
        self.steps: list[Step] = []
        self.now = 0  # the line that the labels stand at, which is how many steps are undone

    def show_steps(self, oldest_first: list[Step]) -> None:
        self.beginResetModel()
        self.steps, self.now = oldest_first[::-1], sum(not step.done for step in oldest_first)
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.steps) + 1

    def columnCount(self, parent: Index | None = None) -> int:
        return 2

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        line, texts = index.row(), ["The labels before any edit", ""]
        if line < len(self.steps):
            step = self.steps[line]
            texts = [step.name, f"{step.time.astimezone():%d %b %H:%M}" if step.done else "undone"]
        if role == Role.DisplayRole:
            return texts[index.column()]
        if role == Role.ToolTipRole:
            return tooltip(texts[0])
        if role == Role.ForegroundRole and (line < self.now or index.column()):
            return QColor(colours().muted)
        if role == Role.FontRole and line == self.now and not index.column():
            return font(bold=True)
        return None


class HistoryPage(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, REFRESH_AFTER_MS)
        self.steps = StepsModel()
        self.list = QTreeView(rootIsDecorated=False, uniformRowHeights=True, headerHidden=True)
        self.list.setAccessibleName("Steps, newest first")
        self.list.setModel(self.steps)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, self.fontMetrics().horizontalAdvance("30 May 00:00") + 24)
        self.list.activated.connect(self._go)
        self.list.selectionModel().currentChanged.connect(self._describe)
        self.go = button("", self._go, "primary")
        self._file = ElidedLabel(role="caption", mode=Qt.TextElideMode.ElideMiddle)
        self.setLayout(down(self.list, self._file, across(STRETCH, self.go)))
        self.follow(state.document.labels_changed)

    def refresh(self) -> None:
        document = self.state.document
        try:
            self.steps.show_steps(document.editor.history())
            kept = "Kept in" if self.steps.steps else "The history will be kept in"
            self._file.setText(f"{kept} {document.dataset.project_file}")
        except UserError as error:
            self._file.setText(str(error))
        self.list.setCurrentIndex(self.steps.index(self.steps.now, 0))

    @property
    def _steps_back(self) -> int:
        return self.list.currentIndex().row() - self.steps.now

    def _describe(self) -> None:
        back = self._steps_back
        text = f"{'Undo' if back > 0 else 'Redo'} {counted(abs(back), 'step')}"
        self.go.setText(text if back else "Choose a step to return to")
        self.go.setEnabled(back != 0)

    def _go(self) -> None:
        back = self._steps_back
        self.state.document.change(lambda e: e.undo(back) if back > 0 else e.redo(-back))
        self.refresh()


class HistoryPanel(QDialog):
    """The History window. Stays open beside the window while the user edits."""

    def __init__(self, state: AppState) -> None:
        super().__init__(state.window)
        self.setWindowTitle("History")
        self.page = HistoryPage(state)
        self.setLayout(down(self.page, margins=16))
        self.resize(520, 480)
