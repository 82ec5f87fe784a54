"""Every tag, most used first. Choosing one filters the images."""

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, Qt
from PySide6.QtWidgets import (
    QLineEdit,
    QListView,
    QStackedWidget,
)

from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.query import quote
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.view import Place
from annotator_gui.ui.widgets.basics import STRETCH, EmptyState, across, down, label, tooltip
from annotator_gui.ui.widgets.count_bars import COUNT, MOST, CountBars, Index
from annotator_gui.ui.widgets.page import Page

RECOUNT_AFTER_MS = 30


class TagCounts(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[str, int]] = []
        self.most = 1

    def show_entries(self, entries: list[tuple[str, int]]) -> None:
        if len(entries) == len(self.entries):  # keeps the scroll position
            self.entries = entries
            if entries:
                self.dataChanged.emit(self.index(0), self.index(len(entries) - 1))
        else:
            self.beginResetModel()
            self.entries = entries
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | int | None:
        tag, count = self.entries[index.row()]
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
        counts = self.state.document.tally.tags
        entries = [(labels.tags[c], int(counts[c])) for c in np.argsort(-counts, kind="stable")]
        self.counts.most = int(counts.max(initial=1))
        self.counts.show_entries([entry for entry in entries if wanted in entry[0].casefold()])
        self._heading.setText(counted(len(entries), "tag"))
        if entries:
            self._empty.say("No such tag", "Try fewer letters.")
        else:
            add = "Add tags…", self.state.actions["vocabulary"].trigger
            self._empty.say("No tags yet", "List yours, or just type one on an image.", add)
        self._stack.setCurrentIndex(not self.counts.entries)
        self._mark_filtered_tag()

    def _filter_by(self, index: QModelIndex) -> None:
        if index.isValid():
            place = self.state.view.place
            self.state.view.go(Place(place.workspace, f"tag:{quote(index.data())}", place.sort))

    def _mark_filtered_tag(self) -> None:
        self.list.clearSelection()
        query = self.state.view.place.query
        for position, (tag, _) in enumerate(self.counts.entries if query else ()):
            if query == f"tag:{quote(tag)}":
                self.list.setCurrentIndex(self.counts.index(position))
