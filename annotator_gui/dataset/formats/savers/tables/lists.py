"""Tables that list an image's tags: in a cell, in a cell for each, or in a row for each."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from annotator_gui.dataset.formats.layout import Key, Record, Shape
from annotator_gui.dataset.formats.savers.list_change import ListChange
from annotator_gui.dataset.formats.savers.tables.label_table import ImageEdit, LabelTable
from annotator_gui.dataset.formats.savers.tables.list_cells import ListCells, Slots
from annotator_gui.dataset.formats.savers.tables.records import NewRecord, NewTagFirst, Unwritable
from annotator_gui.dataset.formats.savers.tables.tag_names import TagNames
from annotator_gui.dataset.formats.tables.headings import ROW_NUMBER, is_named
from annotator_gui.dataset.formats.tag_lists import clean_tag, likely_separators, split_tags


@dataclass(eq=False)
class Cell:
    record: Record
    key: Key
    value: Any
    texts: list[str]  # its tags as they are written, which may be class numbers


@dataclass
class Item:
    """One tag of an image's new list."""

    tag: str
    text: str
    cell: Cell | None = None  # where it, or the tag that it replaces, stands
    place: int | None = None  # within that cell


class TagLists(LabelTable):
    """Each tag stays in its cell, and a new one joins its neighbour."""

    def prepare(self, rows: list[int]) -> list[int]:
        self.names = TagNames(self, rows)
        self._columns: dict[Key, ListCells] = {}
        self._homes: dict[str, Key | None] = {}
        return rows

    def edit(self, row: int, records: list[Record]) -> ImageEdit:
        if change := self.corrections.change_of(row):
            return self._changed(row, records, change)
        edit = ImageEdit()
        if isinstance(records[0], NewRecord):
            self.write(row, self.cell(records[0], self.layout.tags[0]), [], edit)
        return edit

    def renamed(self, records: list[Record]) -> ImageEdit:
        return self._changed(None, records, ListChange(self.corrections.new_names, {}))

    def finish(self) -> None:
        """Once the last separator has gone, one at a cell's end keeps another from the guess."""
        mark, key, changes = self.layout.separator, self.layout.tags[0], self.records.changes
        if not (self.layout.separator_is_guessed and mark in ("|", ";", ",")):
            return
        edited = {r: cells[key] for r, cells in changes.items() if cells and key in cells}
        after = dict(zip(self.sampled_records, self.sample(key), strict=True)) | edited
        texts = [cell for cell in after.values() if isinstance(cell, str)]
        guesses = set(likely_separators(texts)) - {mark}
        if any(split_tags(text, g) != split_tags(text, mark) for g in guesses for text in texts):
            plain = (r for r in (*edited, *after) if isinstance(after[r], str) and after[r].strip())
            record = next(plain)
            cell = type(after[record])(after[record] + mark)
            changes[record] = (changes.get(record) or {}) | {key: cell}

    def arrange(
        self, row: int | None, cells: list[Cell], items: list[Item], edit: ImageEdit
    ) -> None:
        by_cell, home = defaultdict(list), None
        last = next((cell for cell in reversed(cells) if cell.texts), cells[0])
        for item in reversed(items):
            home = item.cell or home
            cell = item.cell or home or last
            if not item.cell and self.layout.tags[1:] and not self.layout.runs_on:
                key = self._home_of(item.tag)
                cell = next((other for other in cells if other.key == key), cell)
            by_cell[cell].append(item)
        for cell in cells:
            if (own := by_cell[cell][::-1]) or cell.texts:
                while own[1:] and self.column(cell.key).holds_one_tag:
                    extra = next(item for item in reversed(own) if not item.cell)
                    edit.withheld[extra.tag] = "the column holds one number for each image"
                    own.remove(extra)
                self.write(row, cell, own, edit)

    def write(self, row: int | None, cell: Cell, items: list[Item], edit: ImageEdit) -> None:
        slots: Slots = [(item.place if item.cell is cell else None, item.text) for item in items]
        if slots and slots == list(enumerate(cell.texts)):
            return
        column = self.column(cell.key)
        value = column.written(cell.value, slots, row is None or self.is_labelled[row])
        if column.gains_a_separator(slots):
            heading = self.layout.headings[cell.key]
            edit.remarks.append(f"“{heading}” had one tag in a cell, and now has | between tags.")
        if items and isinstance(value, str) and items[0].tag not in self.said.vocabulary:
            value = NewTagFirst(value)
        edit.set(cell.record, cell.key, value)

    def cell(self, record: Record, key: Key) -> Cell:
        value = self.records.get(record, key)
        return Cell(record, key, value, self.names.known(key, self.column(key).tags_in(value)))

    def column(self, key: Key) -> ListCells:
        key = key if key in self.layout.headings else self.layout.tags[-1]
        if key not in self._columns:
            sample = self.sample(key)
            if not any(sample):
                sample = self.sample(self.layout.tags[0])
            self._columns[key] = ListCells(sample, self.layout.separator, self.records.is_typed)
        return self._columns[key]

    def objection(self, tag: str, key: Key) -> str:
        if (text := self.names.text_of(key, tag)) is None:
            return "the table has class numbers, and none for that tag"
        marks = "|;\n,/ " if self.layout.shape is Shape.LISTS else "|;"
        may_mislead = self.layout.separator_is_guessed and tag not in self.said.vocabulary
        return self.column(key).objection(text, marks if may_mislead else "")

    def _changed(self, row: int | None, records: list[Record], change: ListChange) -> ImageEdit:
        edit = ImageEdit()
        cells = [self.cell(record, key) for record in records for key in self._keys(record)]
        items = self._items(cells, change, edit)
        texts = [text for cell in cells for text in cell.texts]
        if isinstance(records[0], NewRecord) or texts != [item.text for item in items]:
            self.arrange(row, cells, items, edit)
        return edit

    def _items(self, cells: list[Cell], change: ListChange, edit: ImageEdit) -> list[Item]:
        old = [
            Item(self.names.tag_of(cell.key, text), text, cell, place)
            for cell in cells
            for place, text in enumerate(cell.texts)
        ]
        items = []
        for place, tag in change.slots(item.tag for item in old):
            item = Item("", "") if place is None else old[place]
            if tag != item.tag:
                key = item.cell.key if item.cell else self._home_of(tag) or self.layout.tags[0]
                if (cause := self.objection(tag, key)) and item.cell:
                    raise Unwritable(f"“{tag}” cannot be written, as {cause}")
                if cause:
                    edit.withheld[tag] = cause
                    continue
                item = replace(item, tag=tag, text=self.names.text_of(key, tag) or "")
            items.append(item)
        return items

    def _keys(self, record: Record) -> list[Key]:
        if not self.layout.runs_on or isinstance(record, NewRecord):
            return self.layout.tags
        return [*self.layout.tags, *range(len(self.layout.headings), self.records.width(record))]

    def _home_of(self, tag: str) -> Key | None:
        """Of several columns, such as `colour` and `shape`, one that has the tag already."""
        if self.layout.shape is not Shape.LISTS or not self.layout.tags[1:]:
            return None
        if tag not in self._homes:
            old = [name for name in self.said.tags if self.heir_of(name) == tag]
            having = self.said.yeses(self.said.vocabulary.columns(old)).rows.tolist()
            cells = (
                self.cell(record, key)
                for row in having
                for record in self.held.get(row, ())
                for key in self.layout.tags
            )
            tags = ((c.key, self.names.tag_of(c.key, text)) for c in cells for text in c.texts)
            self._homes[tag] = next((key for key, name in tags if clean_tag(name) in old), None)
        return self._homes[tag]


class TagCells(TagLists):
    """The tags fill `tag1`, `tag2` and so on from the left."""

    def arrange(
        self, row: int | None, cells: list[Cell], items: list[Item], edit: ImageEdit
    ) -> None:
        by_record = defaultdict(list)
        for item in items:
            by_record[item.cell.record if item.cell else cells[-1].record].append(item)
        for record in dict.fromkeys(cell.record for cell in cells):
            own, tags = [cell for cell in cells if cell.record == record], by_record[record]
            while len(own) < len(tags) and (key := self._key_at(len(own))) is not None:
                own.append(Cell(record, key, None, []))
            while len(own) < len(tags):
                tags.remove(extra := next(item for item in reversed(tags) if not item.cell))
                edit.withheld[extra.tag] = "the image's row has no cell left for a tag"
            for place, cell in enumerate(own):
                if cell.texts or tags[place:]:
                    self.write(row, cell, tags[place : place + 1], edit)

    def _key_at(self, place: int) -> Key | None:
        """A column for the tag at that place in a row, which is past those that there are."""
        last, beyond = self.layout.tags[-1], place - len(self.layout.tags)
        if self.layout.runs_on:
            return len(self.layout.headings) + beyond
        numbered = re.fullmatch(r"(.*?)(\d+)", self.layout.headings[last])
        if not numbered or (isinstance(last, int) and not self.layout.storage.heading_line):
            return None
        number = str(int(numbered[2]) + beyond + 1).zfill(len(numbered[2]))
        is_taken = numbered[1] + number in self.layout.headings.values()
        return None if is_taken else self.records.offer_column(numbered[1] + number, last)


class TagRows(TagLists):
    """A new tag takes the row of one that has gone, or else a copy of the image's last."""

    def arrange(
        self, row: int | None, cells: list[Cell], items: list[Item], edit: ImageEdit
    ) -> None:
        taken = {item.cell for item in items}
        vacant = [cell for cell in cells if cell not in taken]
        for item in items:
            cell = item.cell or (vacant.pop(0) if vacant else self.another(cells[-1], edit))
            self.write(row, cell, [item], edit)
            if self.layout.answer is not None and not cell.texts:
                edit.set(cell.record, self.layout.answer, self._yes)
        if not items:  # one row stays, for the image's split and other columns
            self.write(row, vacant.pop(0), [], edit)
        edit.changes |= {cell.record: None for cell in vacant if cell.texts}

    def another(self, cell: Cell, edit: ImageEdit) -> Cell:
        """The cell for a tag in a new row, which says of the image what that cell's row does."""
        source = cell.record
        record = NewRecord(source.after if isinstance(source, NewRecord) else source)
        edit.changes[record] = {key: self.records.get(source, key) for key in self._copied}
        return Cell(record, cell.key, None, [])

    @cached_property
    def _copied(self) -> list[Key]:
        apart = (*self.layout.tags, self.layout.answer)
        return [
            key
            for key, heading in self.layout.headings.items()
            if key == self.layout.image or not (key in apart or is_named(heading, ROW_NUMBER))
        ]

    @cached_property
    def _yes(self) -> Any:
        return self.sample(self.layout.answer or 0)[0]
