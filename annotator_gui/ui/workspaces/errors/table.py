"""A sortable table over arrays, which keeps its place when the figures change."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QTableView

from annotator_gui.ui.widgets.basics import tooltip
from annotator_gui.ui.widgets.canvas import LEFT, RIGHT

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
COUNT, SHARE, RATE, CHANGE = "{:,}", "{:.0%}", "{:.2f}", "{:+z.2f}"


@dataclass(frozen=True)
class TableColumn:
    title: str
    form: str = ""  # for a number; a column without one holds text
    tip: str = ""


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView, columns: Sequence[TableColumn]) -> None:
        super().__init__(parent)
        self.columns = columns
        self.values: list[list[Any]] = [[] for _ in columns]
        self.order: list[int] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        form = self.columns[index.column()].form
        if role == Role.TextAlignmentRole:
            return RIGHT if form else LEFT
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        value = self.values[index.column()][self.order[index.row()]]
        if role == Role.ToolTipRole:
            return None if form else tooltip(value)
        return "–" if _is_blank(value) else (form or "{}").format(value)

    def headerData(self, section: int, _: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if section >= len(self.columns):
            return None
        column = self.columns[section]
        answers: dict[int, Any] = {
            Role.DisplayRole: column.title,
            Role.ToolTipRole: tooltip(column.tip),
            Role.TextAlignmentRole: RIGHT if column.form else LEFT,
        }
        return answers.get(role)


class SortableTable(QTableView):
    """Each line has a key, by which the signals name it."""

    moved = Signal()  # `key` has changed
    opened = Signal(object)

    def __init__(
        self, name: str, columns: Sequence[TableColumn], click_opens: bool = False
    ) -> None:
        super().__init__()
        self._model = _Model(self, columns)
        self._keys: list[Hashable] = []
        self._followed: Hashable | None = None  # where the user last put the cursor
        self._filling = False
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        # The arrow goes above the title, so that narrow columns need no room for it.
        header.setStyleSheet(
            "::section { padding: 6px 4px 4px 4px; }"
            "::up-arrow, ::down-arrow { subcontrol-position: top center; width: 8px; height: 6px; }"
        )
        for place, column in enumerate(columns):
            if column.form:
                widths = map(self.fontMetrics().horizontalAdvance, (column.title, "+0.00"))
                header.resizeSection(place, max(widths) + 14)
            else:
                header.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        header.sortIndicatorChanged.connect(self._arrange)
        self.selectionModel().currentRowChanged.connect(self._follow_cursor)
        (self.clicked if click_opens else self.doubleClicked).connect(self._open)

    @property
    def key(self) -> Any:
        """The current line's, or None in an empty table."""
        line = self.currentIndex().row()
        return self._keys[self._model.order[line]] if line >= 0 else None

    def fill(self, keys: Sequence[Hashable], *values: Sequence[Any] | np.ndarray) -> None:
        """One sequence of values for each column, in the order to show while none is sorted."""
        self._keys = list(keys)
        self._model.values = [v.tolist() if isinstance(v, np.ndarray) else list(v) for v in values]
        self._arrange()

    def go_to(self, key: Hashable) -> None:
        if key in self._keys:
            self.selectRow(self._model.order.index(self._keys.index(key)))

    def lines(self) -> list[list[object]]:
        """With the headings first, as they are sorted now."""
        model = self._model
        lines = [[_exported(values[line]) for values in model.values] for line in model.order]
        return [[column.title for column in model.columns], *lines]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        else:
            super().keyPressEvent(event)

    def _arrange(self) -> None:
        header, model = self.horizontalHeader(), self._model
        order, scrolled = list(range(len(self._keys))), self.verticalScrollBar().value()
        if 0 <= header.sortIndicatorSection() < len(model.values):
            values = model.values[header.sortIndicatorSection()]
            descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            blank = [line for line in order if _is_blank(values[line])]
            order = [line for line in order if not _is_blank(values[line])]
            order = sorted(order, key=values.__getitem__, reverse=descending) + blank
        self._filling = True
        model.beginResetModel()
        model.order = order
        model.endResetModel()
        if order:
            self.go_to(self._followed if self._followed in self._keys else self._keys[order[0]])
        self.verticalScrollBar().setValue(scrolled)
        self._filling = False
        self.moved.emit()

    def _follow_cursor(self) -> None:
        if not self._filling:
            self._followed = self.key
            self.moved.emit()

    def _open(self) -> None:
        if self.key is not None:
            self.opened.emit(self.key)


def _is_blank(value: object) -> bool:
    return isinstance(value, float) and np.isnan(value)


def _exported(value: object) -> object:
    return "" if _is_blank(value) else float(f"{value:.6g}") if isinstance(value, float) else value


def search_box(changed: Callable[[], object]) -> QLineEdit:
    made = QLineEdit(placeholderText="Find a tag", clearButtonEnabled=True)
    made.setAccessibleName("Find a tag")
    made.textChanged.connect(lambda: changed())
    return made


def matching(tags: list[str], search: QLineEdit) -> np.ndarray:
    """(tags,) bool"""
    typed = search.text().strip().casefold()
    return np.array([typed in tag.casefold() for tag in tags], bool)
