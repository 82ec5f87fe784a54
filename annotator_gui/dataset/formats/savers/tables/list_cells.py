"""One cell's tags, read and written back in the cell's own style or else in its column's."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from annotator_gui.dataset.formats.savers.tables.records import Unwritable
from annotator_gui.dataset.formats.savers.tables.series import Series
from annotator_gui.dataset.formats.spreadsheet import cell_text
from annotator_gui.dataset.formats.tables.json_cells import tags_in_object
from annotator_gui.dataset.formats.tables.layouts import NOTHING_SAID
from annotator_gui.dataset.formats.tag_lists import (
    WHOLE,
    is_list,
    likely_separators,
    split_tags,
    tag_spans,
)

Slots = list[tuple[int | None, str]]  # as `ListChange.slots` gives them
IN_OBJECTS = "the tags are within objects, which say more than a name"


def as_read(text: str) -> str:
    """With the sign that readers put for each stray byte."""
    if text.isascii():
        return text
    try:
        return text.encode(errors="surrogateescape").decode(errors="replace")
    except UnicodeError:  # half of a pair, from an escape in JSON
        return text


def is_whole_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and str(int(text)) == text


class ListCells:
    """`sample` has some of the column's cells."""

    def __init__(self, sample: Sequence[Any], separator: str, is_typed: bool) -> None:
        self._separator, self._is_typed = separator, is_typed
        self._texts = [cell for cell in sample if isinstance(cell, str)]
        plain = [cell for cell in sample if cell not in (None, "") and not _has_objects(cell)]
        model = max(plain, key=lambda cell: min(len(self.tags_in(cell)), 2), default="")
        self._model = model  # a cell that shows how several tags are written, if any does
        self._has_lists = isinstance(model, list) or self._is_bracketed(model)
        items = model if isinstance(model, list) else [model]
        self._has_numbers = bool(items) and all(isinstance(item, int | float) for item in items)

    @property
    def holds_one_tag(self) -> bool:
        return self._is_typed and self._has_numbers and not self._has_lists

    def gains_a_separator(self, slots: Slots) -> bool:
        return len(slots) > 1 and self._separator == WHOLE and not self._has_lists

    def tags_in(self, cell: Any) -> list[str]:
        if _has_objects(cell):
            raise Unwritable(IN_OBJECTS)
        if isinstance(cell, list):
            return [as_read(cell_text(item)) for item in cell]
        return [as_read(tag) for _, _, tag in self._spans(cell_text(cell))]

    def objection(self, tag: str, marks_that_mislead: str) -> str:
        """Why the tag cannot be written, if so. Some marks may pass for the separator."""
        if self._has_numbers and self._is_typed and not is_whole_number(tag):
            return "the column holds only numbers"
        if self._has_lists and (isinstance(self._model, list) or is_list(self._model.strip())):
            return ""
        if self._separator and (self._separator in tag or "\n" in tag):
            return "it has the mark that separates the tags in a cell"
        if tag in NOTHING_SAID or split_tags(tag, self._separator) != [tag] or tags_in_object(tag):
            return "it would be read as a blank or as a list"
        if any(mark in tag for mark in marks_that_mislead):
            guess = likely_separators([*self._texts, tag])
            if guess != self._guess and set(guess).intersection(marks_that_mislead):
                return "it has a mark that would be taken to separate tags"
        return ""

    def written(self, cell: Any, slots: Slots, is_labelled: bool) -> Any:
        """The cell with those tags. A tag that stays in its place keeps its spelling."""
        old = self.tags_in(cell)
        kept = [place is not None and old[place] == tag for place, tag in slots]
        if not (slots or is_labelled):
            return None
        if isinstance(cell, list) or (isinstance(self._model, list) and (slots[1:] or not old)):
            items = cell if isinstance(cell, list) else [cell] if len(old) == 1 else old
            return [
                items[place or 0] if is_kept else self._native(tag)
                for (place, tag), is_kept in zip(slots, kept, strict=True)
            ]
        text = cell_text(cell)
        follows_model = self._has_lists and not self._is_bracketed(text) and (slots[1:] or not old)
        style = self._model if follows_model or not old else text
        if not slots:
            return "[]" if self._is_bracketed(style) else None if self._has_numbers else ""
        if self._has_numbers and not slots[1:]:
            return self._native(slots[0][1])
        own = self._series(text if style is text else "")
        model = own if own.items else self._series(cell_text(style))
        if not own.items:
            slots, kept = [(None, tag) for _, tag in slots], [False] * len(slots)
            if self._is_bracketed(style):
                own = Series(model.opening or "[", [], [], model.closing or "]")
        example = (model.items or ['""'])[0] if is_list(cell_text(style).strip()) else None
        spelt = [
            (place, own.items[place or 0] if is_kept else _item(tag, example))
            for (place, tag), is_kept in zip(slots, kept, strict=True)
        ]
        return own.joined(spelt, self._gap(own, self._is_bracketed(style)))

    def _native(self, tag: str) -> str | int:
        return int(tag) if self._has_numbers and is_whole_number(tag) else tag

    def _spans(self, text: str) -> list[tuple[int, int, str]]:
        return [] if text.strip() in NOTHING_SAID else tag_spans(text, self._separator)

    def _series(self, text: str) -> Series:
        spans = [span[:2] for span in self._spans(text)]
        return Series.of(text, spans) if spans else Series("", [], [], "")

    def _is_bracketed(self, cell: Any) -> bool:
        text = cell.strip() if isinstance(cell, str) else ""
        return is_list(text) or (self._separator == "," and text[:1] + text[-1:] == "[]")

    def _gap(self, own: Series, is_bracketed: bool) -> str:
        mark = "," if is_bracketed else self._separator or "|"
        gaps = own.gaps
        if is_bracketed == self._has_lists and isinstance(self._model, str):
            gaps = gaps + self._series(self._model).gaps
        usual = (gap for gap in gaps if gap.count(mark) == 1 or is_bracketed)
        return next(usual, ", " if is_bracketed else mark)

    @cached_property
    def _guess(self) -> list[str]:
        return likely_separators(self._texts)


def _has_objects(cell: Any) -> bool:
    if isinstance(cell, list):
        return any(isinstance(item, list | dict | tuple) for item in cell)
    return isinstance(cell, dict) or (isinstance(cell, str) and tags_in_object(cell) is not None)


def _item(tag: str, example: str | None) -> str:
    """Quoted as the example is, which is an item of a JSON or Python list."""
    if example is None or (example[0] not in "'\"" and is_whole_number(tag)):
        return tag
    return repr(tag) if example[0] == "'" else json.dumps(tag, ensure_ascii="\\u" in example)
