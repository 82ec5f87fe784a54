"""A table's file as rows of cells that can be changed, whatever kind of file it is."""

from abc import ABC, abstractmethod
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from annotator_gui.dataset.formats.layout import Key, Layout, Record

Cells = dict[Key, Any]  # values as the file has them: text, numbers, lists. None is a blank.
Changes = dict[Record, Cells | None]  # None removes the record


class Unwritable(Exception):
    """One image's edit has no place in the file. The message is a cause for `Corrections.skip`."""


@dataclass(eq=False, frozen=True)
class NewRecord:
    after: Record  # one that is in the file


class NewTagFirst(str):
    """Text that begins with a tag that is new to the file, which may pass for a formula."""


class Records(ABC):
    """Changes are gathered, and applied only at the end. Until then `get` gives what was."""

    is_typed = False  # a column of numbers or of lists takes nothing else

    def __init__(self, layout: Layout) -> None:
        self.layout, self.storage = layout, layout.storage
        self.changes: Changes = {}
        self.renamed: dict[Key, str] = {}
        self.dropped: set[Key] = set()
        self.vocabulary: list[str] | None = None  # to replace the file's list of all tags
        self.remarks: list[str] = []
        self._offered: dict[tuple[str, ...], Key] = {}

    @abstractmethod
    def stored(self, record: Record, key: Key) -> Any: ...

    def check(self, record: Record, cells: Cells | None) -> None:  # noqa: B027 (most take anything)
        """Raises `Unwritable` if the file cannot take the change."""

    def width(self, record: Record) -> int:
        """How many cells it has, where rows may be longer than the headings."""
        return len(self.layout.headings)

    def last_of(self, split: int) -> Record:
        """The record that a new image's is to follow."""
        return self.storage.records[-1]

    def get(self, record: Record, key: Key) -> Any:
        is_new = isinstance(record, NewRecord) or key in self._offered
        return None if is_new else self.stored(record, key)

    def offer_column(self, heading: str, after: Key) -> Key:
        """A new column, which the file gains only if one of its cells is set."""
        key = (*after[:-1], heading) if isinstance(after, tuple) else (heading,)
        if key in self.layout.headings:  # the name of one that is being renamed or dropped
            key = (*key[:-1], heading + "\0")
        self._offered.setdefault(key, after)
        return key

    @property
    def is_reshaped(self) -> bool:
        return bool(self.renamed or self.dropped or self.added_columns)

    @cached_property
    def added_columns(self) -> list[tuple[Key, str, Key]]:
        """Once all changes are in: the key and heading of each, and the column that it follows."""
        used = {key for cells in self.changes.values() for key in cells or ()}
        offered = self._offered.items()
        return [(key, key[-1].rstrip("\0"), after) for key, after in offered if key in used]

    def added_records(self) -> dict[Record, list[Cells]]:
        """By the record that they follow."""
        added = defaultdict(list)
        for record, cells in self.changes.items():
            if isinstance(record, NewRecord) and cells:
                added[record.after].append(cells)
        return added

    def checked(self, changes: Changes) -> Changes:
        """Without the cells that stay as they are. Raises `Unwritable`."""
        real: Changes = {}
        for record, cells in changes.items():
            if cells is not None:
                cells = {key: v for key, v in cells.items() if v != self.get(record, key)}
            if cells != {}:
                self.check(record, cells)
                real[record] = cells
        return real


class FileRecords(Records):
    """Those that are all in one file."""

    data: bytes  # its content as it is

    @abstractmethod
    def content(self) -> bytes:
        """With the changes."""
