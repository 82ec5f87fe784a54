"""One table that is being corrected, and what each of its shapes has to do for an image."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from annotator_gui.dataset.blocks import per_row
from annotator_gui.dataset.formats.layout import Key, Record
from annotator_gui.dataset.formats.savers.corrections import Corrections
from annotator_gui.dataset.formats.savers.tables.records import Changes, Records
from annotator_gui.dataset.formats.tables.columns import FULL, NONE, PARTIAL, sampled
from annotator_gui.dataset.labels import ALL, CODE, IS_ANSWERED, IS_KNOWN, Labels

_ROWS = 128


@dataclass
class ImageEdit:
    """All that one image needs in one table. It is made whole or not at all."""

    changes: Changes = field(default_factory=dict)
    withheld: dict[str, str] = field(default_factory=dict)  # the cause, by tag
    remarks: list[str] = field(default_factory=list)

    def set(self, record: Record, key: Key, value: Any) -> None:
        self.changes[record] = (self.changes.get(record) or {}) | {key: value}


class LabelTable(ABC):
    def __init__(
        self,
        corrections: Corrections,
        records: Records,
        said: Labels,
        held: dict[int, list[Record]],
    ) -> None:
        self.corrections, self.wanted = corrections, corrections.wanted
        self.records, self.layout = records, records.layout
        self.said = said  # by all the files
        self.held = held  # the records of each image that has any
        self._block = lru_cache(1)(lambda n: self.wanted.block(slice(n, n + _ROWS), ALL, CODE))

    def prepare(self, rows: list[int]) -> list[int]:
        """Change the columns. Returns `rows`, and any others that must be restated."""
        return rows

    @abstractmethod
    def edit(self, row: int, records: list[Record]) -> ImageEdit:
        """Raises `Unwritable`. An image without a row is given one `NewRecord`."""

    @abstractmethod
    def renamed(self, records: list[Record]) -> ImageEdit:
        """With the tags' new names, for an image that is not in the dataset."""

    def finish(self) -> None:  # noqa: B027 (most have nothing to do)
        """Look over the changes, once all are in the records."""

    def sample(self, key: Key) -> list[Any]:
        """Some cells of a column, from all over."""
        return [self.records.get(record, key) for record in self.sampled_records]

    def codes(self, row: int) -> np.ndarray:
        """(tags,): an image's wanted answers with their origins. It is quick for rows in order."""
        return self._block(row - row % _ROWS)[row % _ROWS]

    def extents(self, columns: np.ndarray) -> np.ndarray:
        """(images,): what our own `labelled` says, in a table of those tags."""
        shape = len(self.wanted.complete), len(columns)
        known = per_row(shape, lambda rows: self.wanted.block(rows, columns, IS_ANSWERED).sum(1))
        full = self.wanted.complete & (known == len(columns))
        return np.where(full, FULL, np.where(known > 0, PARTIAL, NONE))

    def with_all_held(self, rows: Sequence[int]) -> list[int]:
        return sorted({*rows, *self.held})

    def heir_of(self, tag: str) -> str | None:
        return self.corrections.new_names.get(tag, tag)

    @cached_property
    def inherited_tags(self) -> set[str]:
        """The files' tags, by the names that they have now."""
        return set(filter(None, map(self.heir_of, self.said.tags)))

    @cached_property
    def is_labelled(self) -> np.ndarray:
        """(images,)"""
        return self.wanted.complete | self.wanted.has_any(IS_KNOWN)

    @cached_property
    def sampled_records(self) -> Sequence[Record]:
        return sampled(self.layout.storage.records)
