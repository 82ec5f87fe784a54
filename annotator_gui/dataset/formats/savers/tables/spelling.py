"""A table's own words for yes, no, unknown and each split."""

from collections import Counter
from functools import cached_property
from typing import Any

from annotator_gui.dataset.formats.layout import Key, Record
from annotator_gui.dataset.formats.savers.tables.label_table import LabelTable
from annotator_gui.dataset.formats.spreadsheet import cell_text
from annotator_gui.dataset.formats.tables.columns import MINUS_ONE, answer_in
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Split

COLUMNS_SAMPLED = 20
_OPPOSITES = (
    *(("1", "0"), ("1.0", "0.0"), ("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f")),
    *(("wahr", "falsch"), ("vrai", "faux")),
)


class AnswerSpelling:
    """Each column's, or else that of the others, or else the opposite of a word that it has."""

    def __init__(self, table: LabelTable, keys: list[Key]) -> None:
        self._table, self._keys = table, keys
        self._words: dict[Key, dict[int, Any]] = {}

    def meaning(self, record: Record, key: Key) -> int:
        return self._meaning(self._table.records.get(record, key))

    def of(self, key: Key, state: int) -> Any:
        if not self._table.layout.no_is and state != YES:
            state = UNKNOWN
        if key not in self._words:
            is_old = key in self._table.layout.headings
            self._words[key] = self._completed(self._usual([key] if is_old else []))
        return self._words[key][state]

    def _meaning(self, cell: Any) -> int:
        answer = answer_in(cell_text(cell))
        if answer == MINUS_ONE:
            is_no = self._table.layout.no_is == "-1" or self._table.layout.answer is not None
            return NO if is_no else UNKNOWN
        return UNKNOWN if answer is None else answer

    def _usual(self, keys: list[Key]) -> dict[int, Any]:
        cells = Counter(cell for key in keys for cell in self._table.sample(key))
        usual = (cell for cell, _ in reversed(cells.most_common()))
        # Beside zeros, -1 is a doubt that someone stated, and not the lack of an answer.
        return {
            self._meaning(cell): cell
            for cell in usual
            if (answer := answer_in(cell_text(cell))) is not None
            and not (answer == MINUS_ONE and self._meaning(cell) == UNKNOWN)
        }

    @cached_property
    def _everywhere(self) -> dict[int, Any]:
        words = self._usual(self._keys[:COLUMNS_SAMPLED])
        if YES not in words:  # ticks may be rare
            rows = self._table.said.pairs()[0].tolist()
            records = next(filter(None, map(self._table.held.get, rows)), [])
            cells = (self._table.records.get(r, key) for r in records for key in self._keys)
            if tick := next((cell for cell in cells if self._meaning(cell) == YES), None):
                words[YES] = tick
        return words

    def _completed(self, own: dict[int, Any]) -> dict[int, Any]:
        kind = type(own.get(YES, own.get(NO)))
        alike = {
            state: word
            for state, word in self._everywhere.items()
            if kind in (type(word), type(None))
        }
        words = {UNKNOWN: None} | alike | own
        known: Any = words.get(YES, words.get(NO, "1"))
        no = self._table.layout.no_is or "0"
        if not isinstance(known, str):
            return {YES: type(known)(1), NO: type(known)(int(no))} | words
        pair = next((pair for pair in _OPPOSITES if known.lower() in pair), ("1", "0"))
        yes, no = (_in_case_of(known, word) for word in (pair[0], no if no == "-1" else pair[1]))
        return {YES: yes, NO: no} | words


def split_cell(table: LabelTable, split: int) -> Any:
    if not split:
        return None
    words = table.layout.split_words
    other = next(iter(words.values()), "")
    word = words.get(split) or _in_case_of(other, Split(split).word)
    first = table.records.get(table.layout.storage.records[0], table.layout.split or 0)
    return int(word) if word.isdigit() and not isinstance(first, str) else word


def _in_case_of(example: str, word: str) -> str:
    return word.upper() if example.isupper() else word.title() if example.istitle() else word
