"""Tables that say yes or no: in a column for each tag, or in a row for each image and tag."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from annotator_gui.dataset.blocks import cells_where
from annotator_gui.dataset.formats.layout import Key, Record
from annotator_gui.dataset.formats.savers.corrections import CannotHold
from annotator_gui.dataset.formats.savers.tables.label_table import ImageEdit, LabelTable
from annotator_gui.dataset.formats.savers.tables.lists import Cell, Item, TagRows
from annotator_gui.dataset.formats.savers.tables.records import NewRecord, Unwritable
from annotator_gui.dataset.formats.savers.tables.spelling import AnswerSpelling
from annotator_gui.dataset.formats.tables.headings import BOOKKEEPING, is_named
from annotator_gui.dataset.formats.tables.table import FIELD_PREFIX
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.labels import IS_KNOWN, IS_YES, NO, STATE, UNKNOWN, YES


def _together(states: list[int]) -> int:
    """The answer for a tag that several were merged into."""
    return YES if YES in states else min(states)


class TagColumns(LabelTable):
    def prepare(self, rows: list[int]) -> list[int]:
        self._spelling = AnswerSpelling(self, self.layout.tags)
        self._refused: dict[str, str] = {}  # the cause, by tag
        self._tags = self._renamed_columns()
        old = {key: self._tag_at(key) for key in self._tags}
        self._tags |= (new := self._new_columns(np.array(rows, int)))
        compared = self.with_all_held(rows) if new or self.corrections.new_names else rows
        self._differences = self._differing(np.array(compared, int), old)
        # Whether a row of ours is full depends on the columns that there are.
        is_restated = self.layout.labelled is not None and (new or self.records.dropped)
        return compared if is_restated else sorted({*rows, *self._differences})

    def edit(self, row: int, records: list[Record]) -> ImageEdit:
        edit, answers = ImageEdit(), self._differences.get(row, {})
        for tag, cause in self._refused.items():
            if self.wanted.at(row, self.wanted.vocabulary.column(tag)) == YES:
                edit.withheld[tag] = cause
        if isinstance(records[0], NewRecord):
            if not self.is_labelled[row]:
                return edit
            answers = dict.fromkeys(self._tags.keys() & self.layout.headings, UNKNOWN) | answers
        for record in records:
            for key, state in answers.items():
                is_blank = state == UNKNOWN and key not in self.layout.headings
                edit.set(record, key, None if is_blank else self._spelling.of(key, state))
            if self.layout.labelled is not None:
                edit.set(record, self.layout.labelled, self._extents[row])
        return edit

    def renamed(self, records: list[Record]) -> ImageEdit:
        edit = ImageEdit()
        for record in records:
            for key, merged in self._merges.items():
                states = [self._spelling.meaning(record, each) for each in (key, *merged)]
                if (state := _together(states)) != states[0]:
                    edit.set(record, key, self._spelling.of(key, state))
        return edit

    @cached_property
    def _merges(self) -> dict[Key, list[Key]]:
        """For a column that stays, those that go into it."""
        key_of, merges = {tag: key for key, tag in self._tags.items()}, defaultdict(list)
        for key in self.records.dropped:
            if (heir := self.heir_of(self._tag_at(key)) or "") in key_of:
                merges[key_of[heir]].append(key)
        return merges

    def _tag_at(self, key: Key) -> str:
        return clean_tag(self.layout.headings[key])

    def _renamed_columns(self) -> dict[Key, str]:
        """The tag of each column that stays."""
        tags = {key: self._tag_at(key) for key in self.layout.tags if self._tag_at(key)}
        present = {tag for tag in tags.values() if self.heir_of(tag) == tag}
        for key, tag in list(tags.items()):
            if (heir := self.heir_of(tag)) == tag:
                continue
            if cause := self._objection(heir):
                raise CannotHold(f"the column “{tag}” cannot be changed, as {cause}")
            if heir is None or heir in present:
                self.records.dropped.add(key)
                del tags[key]
            else:
                self.records.renamed[key] = tags[key] = heir
                present.add(heir)
        return {key: tag for key, tag in tags.items() if tag in self.wanted.vocabulary}

    def _new_columns(self, rows: np.ndarray) -> dict[Key, str]:
        """For the tags that have gained a yes, or have gained a no and are in another file."""
        yeses, known = (self.wanted.count_per_tag(kind, rows) for kind in (IS_YES, IS_KNOWN))
        present, new = set(self._tags.values()), {}
        # Only a filled last cell shows that a row is longer than headings which lack their first.
        after = [self.layout.image, *self.layout.tags][-1 - self.layout.storage.missing_headings]
        for column in np.flatnonzero(known if self.layout.no_is else yeses).tolist():
            tag = self.wanted.tags[column]
            if tag in present or not (yeses[column] or tag in self.inherited_tags):
                continue
            if cause := self._objection(tag):
                self._refused[tag] = cause
            else:
                new[self.records.offer_column(tag, after)] = tag
        return new

    def _objection(self, heading: str | None) -> str:
        if isinstance(self.layout.image, int) and not self.layout.storage.heading_line:
            return "the table has no headings"
        if heading is None:
            return ""
        if self.layout.labelled is not None:  # ours, whose tags may have any name
            is_taken = heading.startswith(FIELD_PREFIX)
        else:
            is_taken = heading in self._other_headings or is_named(heading, BOOKKEEPING)
        return "a column with that heading would not be read as a tag" if is_taken else ""

    @cached_property
    def _other_headings(self) -> set[str]:
        tags = set(self.layout.tags)
        return {heading for key, heading in self.layout.headings.items() if key not in tags}

    def _differing(self, rows: np.ndarray, old: dict[Key, str]) -> dict[int, dict[Key, int]]:
        """By row, the answers that are not as their cells have them."""
        keys = list(self._tags)
        columns = self.wanted.vocabulary.columns(self._tags.values())
        old_columns = self.said.vocabulary.columns(old.get(key, "") for key in keys)
        is_held = np.array([row in self.held for row in rows.tolist()], bool)

        def differ(some: slice) -> np.ndarray:
            wanted = self.wanted.block(rows[some])[:, columns]
            said = self.said.block(rows[some])[:, old_columns]
            said[:, old_columns < 0] = said[~is_held[some]] = UNKNOWN
            return wanted != said if self.layout.no_is else (wanted == YES) != (said == YES)

        at, places = cells_where((len(rows), len(keys)), differ)
        states = self.wanted.at(rows[at], columns[places])
        differences: dict[int, dict[Key, int]] = defaultdict(dict)
        for row, place, state in zip(
            *(a.tolist() for a in (rows[at], places, states)), strict=True
        ):
            differences[row][keys[place]] = state
        return differences

    @cached_property
    def _extents(self) -> list[str]:
        columns = np.unique(self.wanted.vocabulary.columns(self._tags.values()))
        return self.extents(columns).tolist()


class AnswerRows(TagRows):
    """A pair without a row is unknown."""

    def prepare(self, rows: list[int]) -> list[int]:
        self._key = self.layout.answer or 0
        self._spelling = AnswerSpelling(self, [self._key])
        rows = super().prepare(rows)
        return self.with_all_held(rows) if self.corrections.new_names else rows

    def edit(self, row: int, records: list[Record]) -> ImageEdit:
        states = STATE[self.codes(row)]
        known = np.flatnonzero(states != UNKNOWN).tolist()
        return self._saying(row, records, {self.wanted.tags[n]: int(states[n]) for n in known})

    def renamed(self, records: list[Record]) -> ImageEdit:
        states = defaultdict(list)
        for cell in (self.cell(record, self.layout.tags[0]) for record in records):
            if cell.texts and (heir := self.heir_of(self._tag_in(cell))):
                states[heir].append(self._spelling.meaning(cell.record, self._key))
        return self._saying(None, records, {tag: _together(each) for tag, each in states.items()})

    def _saying(self, row: int | None, records: list[Record], waiting: dict[str, int]) -> ImageEdit:
        """Each answer that is `waiting` goes to the row that had it, or to a new one."""
        edit, cells = ImageEdit(), [self.cell(record, self.layout.tags[0]) for record in records]
        if self.layout.tags[1:] or any(cell.texts[1:] for cell in cells):
            raise Unwritable("one yes or no is for several tags")
        for cell in filter(lambda cell: cell.texts, cells):
            tag = self._tag_in(cell)
            heir, said = self.heir_of(tag), self._spelling.meaning(cell.record, self._key)
            state = waiting.pop(heir or "", UNKNOWN)
            if heir is None or (state == UNKNOWN and (said != UNKNOWN or heir != tag)):
                edit.changes[cell.record] = None
                continue
            if heir != tag:
                if cause := self.objection(heir, cell.key):
                    raise Unwritable(f"“{heir}” cannot be written, as {cause}")
                self.write(row, cell, [self._item(heir)], edit)
            if state != said:
                edit.set(cell.record, self._key, self._spelling.of(self._key, state))
        vacant = [cell for cell in cells if not cell.texts]
        for tag, state in waiting.items():
            if cause := self.objection(tag, cells[0].key):
                edit.withheld |= {tag: cause} if state != NO else {}
                continue
            cell = vacant.pop() if vacant else self.another(cells[-1], edit)
            self.write(row, cell, [self._item(tag)], edit)
            edit.set(cell.record, self._key, self._spelling.of(self._key, state))
        if len(edit.changes) == len(cells) and not any(edit.changes.values()):
            # One row stays, for the image's split and other columns.
            edit.changes[records[0]] = {cells[0].key: None, self._key: None}
        return edit

    def _tag_in(self, cell: Cell) -> str:
        return clean_tag(self.names.tag_of(cell.key, cell.texts[0]))

    def _item(self, tag: str) -> Item:
        return Item(tag, self.names.text_of(self.layout.tags[0], tag) or "")
