"""Our own export of tag lists, whose further columns say what is no, unknown and unconfirmed."""

from functools import cached_property

import numpy as np

from annotator_gui.dataset.formats.layout import Key, Record
from annotator_gui.dataset.formats.savers.tables.label_table import ImageEdit, LabelTable
from annotator_gui.dataset.formats.savers.tables.list_cells import as_read
from annotator_gui.dataset.formats.savers.tables.records import NewTagFirst
from annotator_gui.dataset.formats.spreadsheet import cell_text
from annotator_gui.dataset.formats.tables.columns import PARTIAL
from annotator_gui.dataset.formats.tables.table import (
    NO_HEADING,
    UNCONFIRMED_HEADING,
    UNCONFIRMED_NO_HEADING,
    UNKNOWN_HEADING,
)
from annotator_gui.dataset.formats.tag_lists import clean_tag, join_tags, split_tags
from annotator_gui.dataset.labels import IS_ANSWERED, IS_KNOWN, IS_NO, IS_UNCONFIRMED, IS_YES

_KINDS = {
    UNKNOWN_HEADING: ~IS_ANSWERED,
    NO_HEADING: IS_NO & ~IS_UNCONFIRMED,
    UNCONFIRMED_HEADING: IS_YES & IS_UNCONFIRMED,
    UNCONFIRMED_NO_HEADING: IS_NO & IS_UNCONFIRMED,
}


class OwnLists(LabelTable):
    def prepare(self, rows: list[int]) -> list[int]:
        answered = self.wanted.count_per_tag(IS_KNOWN) > 0
        is_old = np.array([tag in self.inherited_tags for tag in self.wanted.tags], bool)
        self._columns = np.flatnonzero(answered | is_old)  # the tags that the table speaks of
        self._tags = np.array(self.wanted.tags, object)[self._columns]
        self._extents = self.extents(self._columns)
        self._has_noes = bool(self.layout.extra_lists.keys() & {UNKNOWN_HEADING, NO_HEADING})
        # A new tag is unknown on rows that were full.
        if self.corrections.new_names or (answered & ~is_old).any():
            return self.with_all_held(rows)
        # Once the table has noes, release 1's file of them is not read.
        if not self._has_noes and (self._extents[rows] == PARTIAL).any():
            return sorted({*rows, *(row for row in self.held if self._extents[row] == PARTIAL)})
        return rows

    def edit(self, row: int, records: list[Record]) -> ImageEdit:
        edit, extent = ImageEdit(), str(self._extents[row])
        codes = self.codes(row)[self._columns]
        lists = {heading: self._tags[kind[codes]].tolist() for heading, kind in _KINDS.items()}
        if self.wanted.complete[row] or extent != PARTIAL:
            lists[NO_HEADING] = []
        if not self.wanted.complete[row] or extent != PARTIAL:
            lists[UNKNOWN_HEADING] = []
        yeses = self._tags[(IS_YES & ~IS_UNCONFIRMED)[codes]].tolist()
        for record in records:
            for key in self.layout.tags:
                self._list(edit, record, key, yeses, row if row in self._edited else None)
            edit.set(record, self._labelled, extent)
            for heading, tags in lists.items():
                if tags or heading in self.layout.extra_lists:
                    self._list(edit, record, self._key(heading), tags)
            if extent == PARTIAL and not (self._has_noes or lists[UNKNOWN_HEADING]):
                edit.set(record, self._key(NO_HEADING), join_tags(lists[NO_HEADING]))
        return edit

    def renamed(self, records: list[Record]) -> ImageEdit:
        edit = ImageEdit()
        for record in records:
            for key in (*self.layout.tags, *self.layout.extra_lists.values()):
                heirs = map(self.heir_of, self._tags_in(record, key))
                self._list(edit, record, key, list(filter(None, heirs)))
        return edit

    def _tags_in(self, record: Record, key: Key) -> list[str]:
        cell = as_read(cell_text(self.records.get(record, key)))
        return list(map(clean_tag, split_tags(cell, "|")))

    def _list(
        self, edit: ImageEdit, record: Record, key: Key, tags: list[str], row: int | None = None
    ) -> None:
        """In the cell's order, as far as that goes. `row` has the order of an edited image."""
        old = self._tags_in(record, key)
        order = (
            map(self.heir_of, old) if row is None else self.corrections.change_of(row).applied(old)
        )
        wanted = set(tags)
        new = list(dict.fromkeys([*(tag for tag in order if tag and tag in wanted), *tags]))
        if new != old:
            is_new = new and new[0] not in self.said.vocabulary
            edit.set(record, key, NewTagFirst(join_tags(new)) if is_new else join_tags(new))

    def _key(self, heading: str) -> Key:
        if heading in self.layout.extra_lists:
            return self.layout.extra_lists[heading]
        last = max([self._labelled, *self.layout.extra_lists.values()])
        return self.records.offer_column(heading, last)

    @cached_property
    def _labelled(self) -> Key:
        return self.layout.labelled or 0

    @cached_property
    def _edited(self) -> set[int]:
        return set(self.corrections.rows)
