"""Every field, with the counts of its values among the images on show. Choosing one filters."""

from contextlib import suppress
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from annotator_gui.analysis.facets import (
    MOST_VALUES,
    Bucket,
    buckets_of,
    divides_plainly,
    subfolders,
)
from annotator_gui.analysis.field_terms import ANY
from annotator_gui.dataset.field_catalog import FieldSource
from annotator_gui.dataset.query import QueryError, conditions, narrowed, parse
from annotator_gui.ui.plugins.filtering.arranger import RowArranger
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.theme import font
from annotator_gui.ui.widgets.basics import down, tooltip
from annotator_gui.ui.widgets.count_bars import COUNT, MOST, CountBars
from annotator_gui.ui.widgets.page import Page

FIRST_OPEN = 2  # fields


class FacetItem(QTreeWidgetItem):
    """A field or a folder, which opens; a value, which has a `term`; or a remark."""

    def __init__(
        self, source: FieldSource, title: str, term: str | None = None, folder: str | None = None
    ) -> None:
        super().__init__([" ".join(title.split())])
        self.source, self.term, self.folder = source, term, folder
        self.key = source.name, folder, term
        self.setToolTip(0, tooltip(title))
        if folder is not None:
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        elif term is None:
            self.setDisabled(True)


class FacetList(Page):
    """Only the fields that are open are counted."""

    def __init__(self, state: AppState, arranger: RowArranger) -> None:
        super().__init__(state)
        self._arranger = arranger
        self._open: set[tuple] = set()  # the keys of the items
        self._opened_unasked: set[str] = set()  # fields
        self.setProperty("role", "panel")
        self.tree = QTreeWidget()
        self.tree.setIndentation(12)
        self.tree.setUniformRowHeights(True)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setAccessibleName("Fields")
        self.tree.setHeaderHidden(True)
        self.tree.setItemDelegate(CountBars(self, indent=0))
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tree.itemExpanded.connect(self._fill)
        self.tree.itemCollapsed.connect(lambda item: self._open.discard(item.key))
        self.tree.itemClicked.connect(self._choose)
        self.setFocusProxy(self.tree)
        self.setLayout(down(self.tree, margins=(4, 4, 2, 0)))
        self.follow(state.view.rows_changed, state.fields.changed)
        state.document.opened.connect(self._forget)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter, which the tree passes on. Its own `activated` would follow a click, too."""
        item = self.tree.currentItem()
        if item and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(item)
        else:
            super().keyPressEvent(event)

    def refresh(self) -> None:
        tree, self._terms = self.tree, self._arranger.facts().field_terms
        current, scrolled = tree.currentItem(), tree.verticalScrollBar().value()
        self._current = current.key if isinstance(current, FacetItem) else None
        self._chosen: dict[str, str] = {}  # by field: the filter's condition on it
        query, named = self.state.view.place.query, set()
        with suppress(QueryError):  # the filter bar says what is wrong with it
            self._chosen = {each.field: each.text for each in conditions(query)}
            named = {name for term in parse(query).terms for name in (term.text, term.field)}
        # Of the tags' sizes, only those that the filter speaks of.
        catalog, key = self.state.fields.catalog, self._terms.key
        sizes = [source for source in catalog if source.tag and {source.tag, key(source)} & named]
        listed = sorted(self.state.fields.listed(), key=lambda source: not source.is_folder)
        items = [FacetItem(source, source.name, folder="") for source in sizes + listed]
        self._open_the_telling(items)
        tree.clear()
        for item in items:
            item.setFont(0, font(bold=True))
            item.setToolTip(0, tooltip(f"{item.source.name}: {item.source.meaning}"))
            if self._terms.key(item.source) in self._chosen:
                self._open.add(item.key)
        self._add(tree.invisibleRootItem(), items)
        tree.doItemsLayout()
        tree.verticalScrollBar().setValue(scrolled)

    def _open_the_telling(self, items: list[FacetItem]) -> None:
        """Once each, and perhaps later on, since some fields have to be read from the pictures."""
        for item in items:
            source = item.source
            if len(self._opened_unasked) == FIRST_OPEN:
                return
            if source.tag or source.is_measurement or source.name in self._opened_unasked:
                continue
            field = self.state.fields.catalog.at_hand(source)
            if field and (len(field.values) > 1 if source.is_folder else divides_plainly(field)):
                self._opened_unasked.add(source.name)
                self._open.add(item.key)

    def _forget(self) -> None:
        if self.state.document.moved is None:  # or it is the same folder, read again
            self._open, self._opened_unasked = set(), set()
        self.tree.clear()

    def _add(self, parent: QTreeWidgetItem, items: list[FacetItem]) -> None:
        parent.addChildren(items)
        for item in items:
            item.setExpanded(item.key in self._open)
            if item.key == self._current:
                self.tree.setCurrentItem(item)

    def _fill(self, parent: FacetItem) -> None:
        source, rows = parent.source, self.state.view.rows
        self._open.add(parent.key)
        if parent.childCount() or parent.folder is None:
            return
        if (field := self.state.fields.catalog.at_hand(source)) is None:
            self.state.fields.start()
            self._add(parent, [FacetItem(source, "Reading the pictures…")])
            return
        counts = field.counts(rows)
        if source.is_folder:
            buckets = subfolders(field, counts, parent.folder or "")
        else:
            buckets = buckets_of(field, counts)
        items = [self._value(source, bucket) for bucket in buckets]
        if len(buckets) == MOST_VALUES:
            items.append(FacetItem(source, f"Only the {MOST_VALUES} largest"))
        if not parent.folder and (lacking := len(rows) - int(counts.sum())):
            title = "In no folder" if source.is_folder else "No value"
            items.append(self._value(source, Bucket(title, ANY, lacking), negated=True))
        most = max((item.data(0, COUNT) or 1 for item in items), default=1)
        for item in items:
            item.setData(0, MOST, most)
        if not parent.folder and self._terms.key(source) in self._chosen:
            items.insert(0, FacetItem(source, "‹ Any", term=""))
        self._add(parent, items or [FacetItem(source, "No images")])

    def _value(self, source: FieldSource, bucket: Bucket, negated: bool = False) -> FacetItem:
        term = "-" * negated + self._terms.term(source, bucket.condition)
        mark = "✓ " * (self._chosen.get(self._terms.key(source)) == term)
        item = FacetItem(source, mark + bucket.title, term, bucket.folder or None)
        item.setData(0, COUNT, bucket.images)
        return item

    def _choose(self, item: QTreeWidgetItem) -> None:
        """A value that is chosen already is let go."""
        assert isinstance(item, FacetItem)
        if item.term is None:
            item.setExpanded(not item.isExpanded())
            return
        view, key = self.state.view, self._terms.key(item.source)
        term = "" if self._chosen.get(key) == item.term else item.term
        item.setExpanded(item.folder is not None)
        with suppress(QueryError):
            view.go(replace(view.place, query=narrowed(view.place.query, key, term)))
