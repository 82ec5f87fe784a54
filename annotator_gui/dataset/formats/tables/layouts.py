"""An entry for each row of a table, for each way of laying out tags."""

import sys
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain, repeat

import numpy as np

from annotator_gui.dataset.blocks import cells_where, row_blocks
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.tables.columns import (
    FULL,
    IGNORED,
    MINUS_ONE,
    NONE,
    PARTIAL,
    Column,
    answer_in,
    number_in,
)
from annotator_gui.dataset.formats.tables.headings import BOOKKEEPING
from annotator_gui.dataset.formats.tables.json_cells import tags_in_object
from annotator_gui.dataset.formats.tables.table import EXTRA_LIST_HEADINGS, Table
from annotator_gui.dataset.formats.tag_lists import ERROR_VALUES, MISSING_VALUES, split_tags
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Origin

MANY_NOES = 50  # too many to list for each of 100,000 images
_ODD = -3  # a cell that is no answer
NOTHING_SAID = frozenset({"", str(IGNORED[0]), *MISSING_VALUES, *ERROR_VALUES})

Tags = Sequence[str] | None  # None where nothing is said, and empty for "none of them"


def tag_lists(table: Table, chosen: list[Column], separator: str) -> list[Tags]:
    """Each row's tags as they are written, in one cell or several."""
    is_ours = table.labelled is not None

    def tags_in(cell: str) -> Tags:
        if is_ours:  # in which "NaN" is a tag
            return split_tags(cell, separator) or None
        if (text := cell.strip()) in NOTHING_SAID:
            return None
        if "{" in text and (tags := tags_in_object(text)) is not None:
            return tags
        if "\n" in text and separator and text[0] != "[":  # no tag runs over two lines
            text = separator.join(text.splitlines())
        # A million rows name the same few tags, which are kept once.
        return tuple(map(sys.intern, split_tags(text, separator))) or (() if "[" in text else None)

    by_column = []
    for column in chosen:
        has_repeats = 2 * len(column.values) < len(column.cells)
        by_column.append(list(map(cache(tags_in) if has_repeats else tags_in, column.cells)))
    lists = list(map(joined, zip(*by_column, strict=True))) if chosen[1:] else by_column[0]
    if chosen[-1] is table.columns[-1]:  # commas that nobody quoted still part tags
        for row, cells in table.overflow.items():
            lists[row] = joined([lists[row], *map(tags_in, cells)])
    return lists


def joined(lists: Sequence[Tags]) -> Tags:
    said = [tags for tags in lists if tags is not None]
    return list(chain.from_iterable(said)) if said else None


def are_vectors(lists: list[Tags], names: Sequence[str]) -> bool:
    """Whether each is a 0 or 1 for every tag, as `[1 0 1]`, and not the numbers of its tags."""
    filled = [tags for tags in lists if tags]
    width = len(filled[0]) if filled else 0
    if width < 2 or (names and len(names) != width) or any(len(t) != width for t in filled):
        return False
    marks = set(chain.from_iterable(filled))
    if not all(number_in(mark) is not None and answer_in(mark) is not None for mark in marks):
        return False
    return width > 2 or len(set(map(tuple, filled))) > 1


def entries_of_vectors(
    table: Table, lists: list[Tags], names: Sequence[str], reading: Reading
) -> list[Entry]:
    width = len(next(filter(None, lists)))
    reading.vocabulary = list(names) or [str(place) for place in range(width)]
    if not names:
        reading.assumed.append("each cell has a 0 or 1 for every tag, and the tags have no names")
    answers = chain.from_iterable(map(answer_in, tags or [""] * width) for tags in lists)
    states = np.fromiter(answers, np.int8, len(lists) * width).reshape(-1, width)
    return _entries_of_states(table, states, reading)


def entries_of_lists(
    table: Table, lists: list[Tags], answers: Column | None, reading: Reading
) -> list[Entry]:
    """`answers` says yes or no, in a table with a row for each image and tag."""
    said = [tags is not None for tags in lists]
    entries = list(map(Entry, repeat(""), [tags or () for tags in lists], said))
    if answers:
        _apply_answers(entries, answers)
        for line, cell in zip(table.lines, answers.cells, strict=True):
            if answer_in(cell) is None:
                reading.report(line, f"“{cell}” under {answers.heading} is neither 0 nor 1")
    for entry, cell in zip(entries, table.labelled.cells if table.labelled else (), strict=False):
        # Tags typed into a row that said "none" are kept, and say nothing of other tags.
        word = cell.strip().lower()
        entry.complete = word == FULL or (entry.complete and word not in (PARTIAL, NONE))
    if table.extra_lists:
        _apply_extra_lists(table, entries)
    return entries


def _apply_extra_lists(table: Table, entries: list[Entry]) -> None:
    """A tag that someone has typed under `tags` is a yes, whatever the other lists say."""
    blank, tags_in = [""] * len(entries), cache(split_tags)
    columns = (table.extra_lists.get(heading) for heading in EXTRA_LIST_HEADINGS)
    for entry, *cells in zip(entries, *(c.cells if c else blank for c in columns), strict=True):
        if not any(cells):
            continue
        unknown, no, bulk_yes, bulk_no = (
            [tag for tag in tags_in(cell, "|") if tag not in entry.yes] for cell in cells
        )
        if cells[0].strip() and not entry.complete:
            entry.complete, entry.unknown = True, unknown
        entry.yes, entry.no = [*entry.yes, *bulk_yes], [*no, *bulk_no]
        entry.origins = dict.fromkeys([*bulk_yes, *bulk_no], Origin.BULK)


def named_lists(table: Table, column: Column, separator: str, reading: Reading) -> list[Tags]:
    """One column's lists, with names for class numbers. A negative one is a label withheld."""
    lists, names = tag_lists(table, [column], separator), column.class_names
    numbers = {tag: number_in(tag) for tags in lists for tag in tags or ()}
    if not names or None in numbers.values():
        return lists
    reading.vocabulary = [*reading.vocabulary, *filter(None, names)]
    by_number: dict[float | None, str] = {n: name for n, name in enumerate(names) if name}
    named = {tag: by_number[n] for tag, n in numbers.items() if n in by_number}
    reading.class_numbers |= named
    withheld = {tag for tag, number in numbers.items() if (number or 0) < 0}
    for tag in numbers.keys() - named.keys() - withheld:
        row = next(row for row, tags in enumerate(lists) if tag in (tags or ()))
        reading.report(table.lines[row], f"class {tag} has no name")
    return [
        None if tags is None or withheld.intersection(tags) else [named.get(t, t) for t in tags]
        for tags in lists
    ]


def _apply_answers(entries: list[Entry], column: Column) -> None:
    answers = [answer_in(cell) for cell in column.cells]
    # A file that troubles to list a "no" does not mean one by silence.
    exhaustive = all(answer == YES for answer in answers)
    for entry, answer in zip(entries, answers, strict=True):
        entry.complete &= exhaustive
        if answer in (NO, MINUS_ONE):
            entry.yes, entry.no = (), entry.yes
        elif answer != YES:
            entry.yes, entry.unknown = (), entry.yes


def entries_of_one_hot(table: Table, chosen: list[Column], reading: Reading) -> list[Entry]:
    """A column for each tag."""
    reading.vocabulary = tags = [column.heading for column in chosen]
    if not table.has_headings:
        reading.assumed.append("each column is a tag, and the tags have no names")
    by_tag = np.empty((len(chosen), len(table.lines)), np.int8)
    for place, column in enumerate(chosen):
        by_tag[place] = column.mapped(_code_of)
    states = np.empty(by_tag.shape[::-1], np.int8)
    for rows in row_blocks(*states.shape):  # several times quicker than all at once
        states[rows] = by_tag[:, rows].T
    del by_tag
    for row, place in zip(
        *cells_where(states.shape, lambda rows: states[rows] == _ODD), strict=True
    ):
        cell = chosen[place].cells[row]
        reading.report(table.lines[row], f"“{cell}” under {tags[place]} is neither 0 nor 1")
    for column in table.others(BOOKKEEPING):
        if not column.holds_answers and column not in chosen and _is_mostly_answers(column):
            reading.report("", f"“{column.heading}” is left out: its values are not all 0 or 1")
    codes = {c.strip() for column in chosen for c in column.values if answer_in(c) == UNKNOWN}
    reading.assumed += [f"{code} means unknown" for code in sorted(codes)]
    return _entries_of_states(table, states, reading)


def _is_mostly_answers(column: Column) -> bool:
    answers = sum(n for cell, n in column.values.items() if answer_in(cell) is not None)
    return column.says_yes and 2 * answers >= column.values.total()


def _entries_of_states(table: Table, states: np.ndarray, reading: Reading) -> list[Entry]:
    """From (rows, tags) codes, for the tags of the reading's vocabulary."""
    has_zeros, has_minus_ones = (states == NO).any(), (states == MINUS_ONE).any()
    if has_minus_ones:
        reading.assumed.append(f"-1 means {'unknown' if has_zeros else 'no'}")
    elif not (has_zeros or table.labelled):
        # People who tick cells leave the others blank.
        blanks = (states == UNKNOWN) & (states == YES).any(axis=1, keepdims=True)
        states[blanks] = NO
        reading.assumed += ["a blank beside a tick means no"] if blanks.any() else []
    if states.min(initial=NO) < UNKNOWN:
        states[states == MINUS_ONE] = UNKNOWN if has_zeros else NO
        states[states == _ODD] = UNKNOWN
    names = np.array(reading.vocabulary, object)
    entries = [entry_of("", answers, names) for answers in states]
    uses = Counter(table.image.cells)
    for row, image in enumerate(table.image.cells):
        if uses[image] > 1:  # spelt out, so that rows which contradict each other are noticed
            entries[row].no = names[states[row] == NO].tolist()
    return entries


def _code_of(cell: str) -> int:
    return _ODD if (answer := answer_in(cell)) is None else answer


def entry_of(image: str, states: np.ndarray, tags: np.ndarray) -> Entry:
    """From one image's answers, (tags,), and the names of the tags."""
    entry = Entry(image, tags[states == YES].tolist(), complete=bool(len(tags)))
    if states.min(initial=NO) == UNKNOWN:
        entry.complete = False
        if np.count_nonzero(states == NO) <= MANY_NOES:
            entry.no = tags[states == NO].tolist()
        else:
            entry.denies_the_rest, entry.unknown = True, tags[states == UNKNOWN].tolist()
    return entry
