"""The samples in a file of JSON or JSON Lines, as a table's rows."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, cast

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.layout import Key, Layout, Record
from annotator_gui.dataset.formats.savers.tables.json_text import (
    JsonStyle,
    Member,
    after_filler,
    members_of,
    value_at,
)
from annotator_gui.dataset.formats.savers.tables.records import Cells, FileRecords, Records
from annotator_gui.dataset.formats.savers.tables.series import spliced
from annotator_gui.dataset.formats.savers.tables.text_file import TextFile
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.labels import Split

JsonPath = tuple[str | int, ...]


def nested(value: Any, key: Key) -> Any:
    for name in cast(tuple[str, ...], key):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def with_cells(records: Records, sample: dict[str, Any], cells: Cells) -> dict[str, Any]:
    """A copy with those cells, and with the columns that `records` is to have."""
    headings = {key: heading for key, heading, _ in records.added_columns} | records.renamed
    keys = [cast(tuple[str, ...], key) for key, cell in cells.items() if cell is not None]
    objects = {key[0] for key in keys if key[1:]}

    def rebuilt(members: dict[str, Any], outer: tuple[str, ...]) -> dict[str, Any]:
        depth, new = len(outer), {}
        for name in dict.fromkeys([*members, *(k[depth] for k in keys if k[:depth] == outer != k)]):
            key, value = (*outer, name), members.get(name)
            if key in cells:
                value = cells[key]
            elif not outer and (isinstance(value, dict) or name in objects):
                value = rebuilt(value if isinstance(value, dict) else {}, key)
            if key not in records.dropped:
                new[headings.get(key, name)] = value
        return new

    return rebuilt(sample, ())


class JsonDocument:
    """One value, or one on each line, which are then the items of a list."""

    def __init__(self, path: Path, imported: Imported) -> None:
        self.file = TextFile(path, imported)
        self.text = self.file.text
        self.style = JsonStyle.of(self.text, self.file.is_unicode)
        self._start = after_filler(self.text, 0)
        self._splices: list[tuple[int, int, str]] = []
        self.members = cache(self._members)
        self.is_lines = True
        with suppress(ValueError):
            self._end = value_at(self.text, self._start)[1]
            self.is_lines = after_filler(self.text, self._end) < len(self.text)

    def value(self, path: JsonPath) -> Any:
        return value_at(self.text, self._member(path).value_start)[0]

    def set(self, path: JsonPath, value: Any) -> None:
        _, _, start, end = self._member(path)
        self._splices.append((start, end, self.style.patched(self.text[start:end], value)))

    def add(self, after: JsonPath, value: Any, key: str | None = None) -> None:
        """It is spaced as its neighbour is."""
        _, _, start, end = self._member(after)
        name = "" if key is None else self.style.dumped(key) + self.style.colon
        text = name + self.style.patched(self.text[start:end], value)
        self._splices.append((end, end, self._gap(after[:-1]) + text))

    def remove(self, paths: list[JsonPath]) -> None:
        """Each goes with the gap before it, or with that after it if none before it stays."""
        gone = defaultdict(set)
        for path in paths:
            gone[path[:-1]].add(path[-1])
        for parent, keys in gone.items():
            members, has_stayed = list(self.members(parent).values()), False
            for place, member in enumerate(members):
                if member.key not in keys:
                    has_stayed = True
                elif has_stayed:
                    self._splices.append((members[place - 1].end, member.end, ""))
                else:
                    end = members[place + 1].start if place + 1 < len(members) else member.end
                    self._splices.append((member.start, end, ""))

    def content(self, remarks: list[str]) -> bytes:
        return self.file.encoded(spliced(self.text, self._splices), remarks)

    def with_value(self, value: Any, remarks: list[str]) -> bytes:
        """The content with that as its one value."""
        new = self.style.patched(self.text[self._start : self._end], value)
        return self.file.encoded(spliced(self.text, [(self._start, self._end, new)]), remarks)

    def _member(self, path: JsonPath) -> Member:
        if path:
            return self.members(path[:-1])[path[-1]]
        return Member(0, self._start, self._start, self._end)

    def _members(self, path: JsonPath) -> dict[str | int, Member]:
        if path or not self.is_lines:
            return {m.key: m for m in members_of(self.text, self._member(path).value_start)}
        members: dict[str | int, Member] = {}
        for line in re.finditer(r"\S[^\r\n]*+", self.text):
            with suppress(ValueError, RecursionError):  # the reader has passed over it too
                if (length := value_at(line[0], 0)[1]) == len(line[0].rstrip()):
                    start = line.start()
                    members[len(members)] = Member(len(members), start, start, start + length)
        return members

    def _gap(self, parent: JsonPath) -> str:
        if self.is_lines and not parent:
            return "\r\n" if "\r\n" in self.text[: self._member((0,)).end + 2] else "\n"
        members = iter(self.members(parent).values())
        first, second = next(members), next(members, None)
        gaps = [self.text[first.end : second.start]] if second else []
        return self.style.gap(gaps, self.text[self._member(parent).value_start : first.start])


class JsonRecords(FileRecords):
    """A record is a sample's path. It is an object, a pair, or tags under an image's name."""

    is_typed = True

    def __init__(self, path: Path, layout: Layout, imported: Imported) -> None:
        super().__init__(layout)
        self._document = JsonDocument(path, imported)
        self.data = self._document.file.data
        self._document.is_lines |= layout.storage.records[0] == ()

    def stored(self, record: Record, key: Key) -> Any:
        return nested(self._sample(record), key)

    def last_of(self, split: int) -> Record:
        return self._last_by_split.get(split or Split.TRAIN, super().last_of(split))

    @cached_property
    def _last_by_split(self) -> dict[int, Record]:
        paths = cast(list[JsonPath], self.storage.records if self.storage.splits_are_keys else [])
        return {split_named(path[0]): path for path in paths}

    def content(self) -> bytes:
        document = self._document
        reshaped = self.storage.records if self.renamed or self.dropped else ()
        removed = []
        for record in dict.fromkeys([*reshaped, *self.changes]):
            if not isinstance(record, tuple):
                continue
            if (cells := self.changes.get(record, {})) is None:
                removed.append(record)
            else:
                sample = with_cells(self, self._sample(record), cells)
                document.set(record or (0,), self._value(record, sample))
        for after, added in self.added_records().items():
            path = cast(JsonPath, after) or (0,)
            order = dict.fromkeys(self._sample(after))
            for cells in added:
                sample = with_cells(self, {}, cells)
                sample = {key: sample[key] for key in order if key in sample} | sample
                name = sample["image"] if isinstance(path[-1], str) else None
                document.add(path, self._value(after, sample), name)
        document.remove(removed)
        if self.vocabulary is not None:
            document.set((self.storage.vocabulary_key,), self.vocabulary)
        return document.content(self.remarks)

    def _sample(self, record: Record) -> dict[str, Any]:
        """As the reader has it."""
        path = cast(JsonPath, record) or (0,)
        value = self._document.value(path)
        if isinstance(path[-1], str):
            return {"image": path[-1]} | (value if isinstance(value, dict) else {"tags": value})
        return value if isinstance(value, dict) else {"image": value[0], "tags": value[1]}

    def _value(self, model: Record, sample: dict[str, Any]) -> Any:
        """The reverse of `_sample`, in the form that the model has."""
        path = cast(JsonPath, model) or (0,)
        old = self._document.value(path)
        if not isinstance(old, dict):
            return (
                sample.get("tags")
                if isinstance(path[-1], str)
                else [sample["image"], sample.get("tags")]
            )
        is_keyed = isinstance(path[-1], str) and "image" not in old
        return {key: value for key, value in sample.items() if not (is_keyed and key == "image")}
