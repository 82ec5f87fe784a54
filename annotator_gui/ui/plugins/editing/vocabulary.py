"""Renaming, merging, adding and deleting tags, beside a list of likely duplicates."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem

from annotator_gui.dataset import project
from annotator_gui.dataset.bulk import images, quoted
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import IS_YES
from annotator_gui.dataset.project.spelling_out import withdrawn_by_merge
from annotator_gui.dataset.spelling import checked_tag, likely_duplicates, listed_tags
from annotator_gui.errors import UserError
from annotator_gui.ui.plugins.editing.tag_field import TagField
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    EmptyState,
    across,
    button,
    down,
    label,
    text_table,
)
from annotator_gui.ui.widgets.dialog import Dialog, ask
from annotator_gui.ui.widgets.edit_field import EditField

TAGS = Qt.ItemDataRole.UserRole


class VocabularyDialog(Dialog):
    def __init__(self, state: AppState) -> None:
        super().__init__(state.window, "Tags")
        self._state, self._document = state, state.document
        self._counts: dict[str, int] = {}
        self.search = EditField(placeholderText="Find a tag, or add some: sky, sea")
        self.search.setAccessibleName("Find or add a tag")
        self.add = button("Add", self._add)
        self.tags = _table("Tags", ["Tag", "Images"])
        self.new_name = TagField("New name, or a tag to merge into", [])
        self.rename = button("Rename", self._rename)
        self.delete = button("Delete…", self._ask_to_delete)
        self.duplicates = _table("Likely duplicates", ["Merge", "Into", "Looks like"])
        self.merge = button("Merge", lambda: self._merge_pair(1))
        self.merge_back = button("Merge the other way", lambda: self._merge_pair(-1))
        self.remark = ElidedLabel(role="muted")
        self._lay_out()

        self.search.textChanged.connect(self._list_tags)
        self.search.returnPressed.connect(self._find_or_add)
        self.tags.currentItemChanged.connect(self._offer)
        self.tags.itemActivated.connect(lambda: self.new_name.setFocus())
        self.new_name.textChanged.connect(self._offer)
        self.new_name.returnPressed.connect(self.rename.click)
        self._document.labels_changed.connect(self._refresh)
        state.notices.said.connect(self._show_remark)
        self.addActions([state.actions["undo"], state.actions["redo"]])
        self._refresh()
        self.search.setFocus()

    def _show_remark(self, text: str) -> None:
        """PySide would not end a connection to the label's own `setText` when the label goes."""
        self.remark.setText(text)

    def _lay_out(self) -> None:
        self._pairs = QStackedWidget()
        self._pairs.addWidget(self.duplicates)
        self._pairs.addWidget(EmptyState("None found", "No two tags look like spellings of one."))
        left = down(
            label("All tags", "heading"),
            across(self.search, self.add),
            self.tags,
            self.new_name,
            across(self.rename, self.delete, STRETCH),
        )
        right = down(
            label("Likely duplicates", "heading"),
            self._pairs,
            across(self.merge, self.merge_back, STRETCH),
        )
        columns = across(left, right, spacing=20)
        columns.setStretch(0, 2)
        columns.setStretch(1, 3)
        undo = button("Undo", self._state.actions["undo"].trigger)
        footer = across(self.remark, STRETCH, undo, button("Close", self.accept))
        self.setLayout(down(columns, footer, spacing=14, margins=16))
        self.resize(820, 540)

    @property
    def _chosen(self) -> str | None:
        item = self.tags.currentItem()
        return item.text(0) if item else None

    @property
    def _new_tags(self) -> list[str]:
        listed = listed_tags(self.search.text(), self._document.labels.vocabulary)
        return [tag for tag in listed if tag not in self._counts]

    def _refresh(self) -> None:
        labels = self._document.labels
        left_out = labels.count_per_tag(IS_YES, labels.excluded)
        counts = self._document.tally.tags + left_out  # excluded images change too
        self._counts = dict(zip(labels.tags, counts.tolist(), strict=True))
        self.new_name.offer(labels.tags)
        self._list_tags()
        line = max(self.duplicates.currentIndex().row(), 0)
        self.duplicates.clear()
        pairs = likely_duplicates(labels.tags, counts)
        for *pair, reason in pairs:
            texts = [f"{tag}  ({self._counts[tag]:,})" for tag in pair]
            QTreeWidgetItem(self.duplicates, [*texts, reason]).setData(0, TAGS, pair)
        _choose(self.duplicates, min(line, len(pairs) - 1))
        self._pairs.setCurrentIndex(not pairs)
        for each in (self.merge, self.merge_back):
            each.setEnabled(bool(pairs))

    def _list_tags(self) -> None:
        wanted, chosen = clean_tag(self.search.text()), self._chosen
        listed = sorted(
            (t for t in self._counts if wanted.casefold() in t.casefold()), key=str.casefold
        )
        self.tags.clear()
        for tag in listed:
            item = QTreeWidgetItem(self.tags, [tag, f"{self._counts[tag]:,}"])
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        _choose(self.tags, next((listed.index(t) for t in (wanted, chosen) if t in listed), 0))
        new = self._new_tags
        self.add.setText(f"Add {counted(len(new), 'tag')}" if len(new) > 1 else "Add")
        self.add.setEnabled(bool(new))
        self._offer()

    def _offer(self) -> None:
        old, new = self._chosen, self.new_name.tag
        verb = "Merge" if new in self._counts else "Rename"
        self.rename.setText(f"{verb} on {images(self._counts.get(old, 0))}" if old else verb)
        self.rename.setEnabled(bool(old and new and old != new))
        for each in (self.new_name, self.delete):
            each.setEnabled(old is not None)

    def _find_or_add(self) -> None:
        if self._chosen is None:
            self._add()
        else:
            self.new_name.setFocus()

    def _add(self) -> None:
        if (tags := self._new_tags) and all(map(self._checked, tags)):
            name = f"Add the tag {quoted(tags)}" if len(tags) == 1 else f"Add {len(tags):,} tags"
            if self._document.edit([project.AddTag(tag) for tag in tags], name, announce=True):
                self.search.clear()
                self.search.setFocus()

    def _rename(self) -> None:
        if (old := self._chosen) and (new := self._checked(self.new_name.text())):
            self.new_name.clear()
            self._move(old, new)
            self.search.setText(new)

    def _merge_pair(self, direction: int) -> None:
        if item := self.duplicates.currentItem():
            self._move(*item.data(0, TAGS)[::direction])

    def _move(self, old: str, new: str) -> None:
        words = "Merge {} into {}" if new in self._counts else "Rename {} to {}"
        name = f"{words.format(quoted([old]), quoted([new]))} on {images(self._counts[old])}"
        if withdrawn := len(project.rows_of(withdrawn_by_merge(self._document.labels, old, new))):
            name += f", keeping a person's no over an unconfirmed answer on {withdrawn:,}"
        self._document.edit(project.RenameTag(old, new), name, announce=True)

    def _ask_to_delete(self) -> None:
        if tag := self._chosen:
            name = f"Delete the tag {quoted([tag])} from {images(self._counts[tag])}"
            ask(
                self,
                f"{name}?",
                "Undo brings it back.",
                "Delete",
                lambda: self._document.edit(project.DeleteTag(tag), name, announce=True),
            )

    def _checked(self, text: str) -> str | None:
        try:
            return checked_tag(text)
        except UserError as error:
            self.remark.setText(str(error))
            return None


def _table(name: str, columns: list[str]) -> QTreeWidget:
    table = text_table(name, columns)
    header = table.header()
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    header.setSectionResizeMode(len(columns) - 1, QHeaderView.ResizeMode.ResizeToContents)
    return table


def _choose(table: QTreeWidget, line: int) -> None:
    table.setCurrentIndex(table.model().index(line, 0))
