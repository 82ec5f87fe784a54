"""Every tag, most used first. Choosing one filters the images."""

from contextlib import suppress

import numpy as np
from PySide6.QtCore import QModelIndex, QStringListModel, Qt
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QStackedWidget,
)

from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.query import QueryError, Term, parse, quote
from annotator_gui.dataset.vocabulary import LEVEL_MARK
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.view import Place
from annotator_gui.ui.widgets.basics import STRETCH, EmptyState, across, down, label, tooltip
from annotator_gui.ui.widgets.count_bars import COUNT, MOST, CountBars, Index
from annotator_gui.ui.widgets.page import Page

RECOUNT_AFTER_MS = 30


class TagCounts(QStringListModel):
    """Qt holds a blank for each line, since a view asks for their number once for each of them."""

    def __init__(self) -> None:
        super().__init__()
        self.columns = self._counts = np.zeros(0, int)
        self._tags: list[str] = []
        self.most = 1

    def show_columns(self, columns: np.ndarray, tags: list[str], counts: np.ndarray) -> None:
        """The view keeps its scroll position, and is left to repaint itself."""
        if (spare := len(self.columns) - len(columns)) > 0:
            self.removeRows(len(columns), spare)
        self.columns, self._tags, self._counts = columns, tags, counts
        self.most = int(counts.max(initial=1))
        if spare < 0:
            self.insertRows(self.rowCount(), -spare)

    def entry(self, line: int) -> tuple[str, int]:
        column = self.columns[line]
        return self._tags[column], int(self._counts[column])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | int | None:
        if not index.isValid():
            return None
        tag, count = self.entry(index.row())
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(f"{tag}: {count:,} images")
        if role in (COUNT, MOST):
            return count if role == COUNT else self.most
        return tag if role == Qt.ItemDataRole.DisplayRole else None


class TagList(Page):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, RECOUNT_AFTER_MS)
        self.setProperty("role", "panel")
        self.counts = TagCounts()
        self.list = QListView(uniformItemSizes=True)
        self.list.setAccessibleName("Tags")
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setModel(self.counts)
        self.list.setItemDelegate(CountBars(self))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.pressed.connect(self._filter_by)
        self.list.activated.connect(self._filter_by)
        self.search = QLineEdit(placeholderText="Find a tag", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a tag")
        self.search.returnPressed.connect(lambda: self._filter_by(self.counts.index(0)))
        self._heading = label("Tags", "heading")
        self.tools = across(spacing=2)  # for plug-ins
        self._empty = EmptyState()
        self._stack = QStackedWidget()
        self._stack.addWidget(self.list)
        self._stack.addWidget(self._empty)
        heading = across(self._heading, STRETCH, self.tools, margins=(4, 0, 0, 0))
        heading.addStrut(28)
        top = down(heading, self.search, spacing=4, margins=(8, 6, 8, 6))
        self.setLayout(down(top, self._stack, spacing=0))
        self.follow(state.document.labels_changed, self.search.textChanged)
        state.view.place_changed.connect(self._mark_filtered_tag)

    def refresh(self) -> None:
        labels, wanted = self.state.document.labels, self.search.text().strip().casefold()
        tags, counts = labels.tags, self.state.document.tally.branches
        columns = np.argsort(-counts, kind="stable")
        if wanted:
            spellings = labels.vocabulary.paths if LEVEL_MARK in wanted else tags
            columns = columns[np.array([wanted in s.casefold() for s in spellings], bool)[columns]]
        self.counts.show_columns(columns, tags, counts)
        self.list.viewport().update()
        self._heading.setText(counted(len(tags), "tag"))
        if tags:
            self._empty.say("No such tag", "Try fewer letters.")
        else:
            add = "Add tags…", self.state.actions["vocabulary"].trigger
            self._empty.say("No tags yet", "List yours, or just type one on an image.", add)
        self._stack.setCurrentIndex(not len(columns))
        self._mark_filtered_tag()

    def _filter_by(self, index: QModelIndex) -> None:
        if index.isValid():
            place = self.state.view.place
            self.state.view.go(Place(place.workspace, f"tag:{quote(index.data())}", place.sort))

    def _mark_filtered_tag(self) -> None:
        self.list.clearSelection()
        with suppress(QueryError):
            match parse(self.state.view.place.query).steps:
                case [Term(field="tag", text=tag)] if self.state.document.is_open:
                    (column,) = self.state.document.labels.vocabulary.columns([tag])
                    for line in np.flatnonzero(self.counts.columns == column).tolist():
                        self.list.setCurrentIndex(self.counts.index(line))
