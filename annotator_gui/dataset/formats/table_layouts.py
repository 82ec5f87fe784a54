"""From a table whose columns are known to a reading, for each way of laying out tags."""

from collections import Counter

import numpy as np

from annotator_gui.dataset.blocks import cells_where, row_blocks
from annotator_gui.dataset.formats.columns import (
    ANSWER,
    BOOKKEEPING,
    FULL,
    IS_VALID,
    MINUS_ONE,
    NONE,
    PARTIAL,
    Column,
    Table,
    answer_in,
)
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.tag_lists import MISSING_VALUES, split_tags
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Split

# The headings of our own exports, in which nothing needs to be guessed.
LIST_HEADINGS = ("image", "tags", "split", "labelled")
ONE_HOT_HEADINGS = ("image", "split", "labelled")
CHANGES_HEADINGS = ("image", "change", "tags", "before", "after", "origin")

MANY_NOES = 50  # too many to list for each of 100,000 images
_ODD = -3  # a cell that is no answer


def read_lists(table: Table, chosen: list[Column], separator: str, reading: Reading) -> None:
    """Tags as text. An image may have several rows, and a row several cells."""
    missing = () if table.labelled else MISSING_VALUES
    tags_in = {
        cell: [] if cell.strip() in missing else split_tags(cell, separator)
        for column in chosen
        for cell in set(column.cells)
    }
    rows = zip(*(column.cells for column in chosen), strict=True)
    lists = [[tag for cell in cells for tag in tags_in[cell]] for cells in rows]
    overflow = table.overflow
    if chosen[-1] is table.columns[-1]:  # commas that nobody quoted still part tags
        for row, cells in overflow.items():
            lists[row] += [tag for cell in cells for tag in split_tags(cell, separator)]
        overflow = {}
    entries = [Entry("", tags, complete=bool(tags)) for tags in lists]
    if answers := [
        c for c in table.named(ANSWER) if c not in chosen and c.values and c.holds_answers
    ]:
        _apply_answers(entries, answers[0])
    for entry, cell in zip(entries, table.labelled.cells if table.labelled else (), strict=False):
        # Tags typed into a row that said "none" are kept, and say nothing of other tags.
        word = cell.strip().lower()
        entry.complete = word == FULL or (entry.complete and word not in (PARTIAL, NONE))
    _add_rows(reading, table, entries, set(overflow))


def _apply_answers(entries: list[Entry], column: Column) -> None:
    """One row for each image and tag, with a column that says yes or no."""
    answers = [answer_in(cell) for cell in column.cells]
    # A file that troubles to list a "no" does not mean one by silence.
    exhaustive = all(answer == YES for answer in answers)
    for entry, answer in zip(entries, answers, strict=True):
        entry.complete &= exhaustive
        if answer in (NO, MINUS_ONE):
            entry.yes, entry.no = (), entry.yes
        elif answer != YES:
            entry.yes, entry.unknown = (), entry.yes


def read_one_hot(table: Table, chosen: list[Column], reading: Reading) -> None:
    """A column for each tag."""
    reading.vocabulary = tags = [column.heading for column in chosen]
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
        is_mixed = not column.holds_answers and any(answer_in(c) is not None for c in column.values)
        if is_mixed and column not in chosen:
            reading.report("", f"“{column.heading}” is left out: its values are not all 0 or 1")
    has_zeros = (states == NO).any()
    if not (has_zeros or (states == MINUS_ONE).any() or table.labelled):
        # People who tick cells leave the others blank.
        states[(states == UNKNOWN) & (states == YES).any(axis=1, keepdims=True)] = NO
    if states.min(initial=NO) < UNKNOWN:
        states[states == MINUS_ONE] = UNKNOWN if has_zeros else NO
        states[states == _ODD] = UNKNOWN
    names = np.array(tags, object)
    entries = [entry_of("", answers, names) for answers in states]
    uses = Counter(table.image.cells)
    for row, image in enumerate(table.image.cells):
        if uses[image] > 1:  # spelt out, so that rows which contradict each other are noticed
            entries[row].no = names[states[row] == NO].tolist()
    _add_rows(reading, table, entries, set(table.overflow))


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


def _add_rows(reading: Reading, table: Table, entries: list[Entry], too_long: set[int]) -> None:
    """Give the entries what every layout has: an image and a split."""
    reading.columns = tuple(column.heading for column in table.others())
    splits = _splits(table, reading)
    for row, entry in enumerate(entries):
        entry.image, entry.where, entry.split = (
            table.image.cells[row],
            table.lines[row],
            splits[row],
        )
        if not entry.image.strip():
            reading.report(entry.where, "skipped: it names no image")
        elif row in too_long:
            reading.report(entry.where, "skipped: it has more cells than there are headings")
        else:
            reading.entries.append(entry)
    if not reading.entries:
        fault = f" ({reading.problems[0]})" if reading.problems else ""
        raise UnreadableFile(f"it has no rows that can be used{fault}")


def _splits(table: Table, reading: Reading) -> list[Split | None]:
    if table.split:
        cells = table.split.cells
        for word in table.split.values:
            if not split_named(word):
                where = table.lines[cells.index(word)]
                reading.report(where, f"the split “{word}” is not train, validation or test")
        # In our own export a blank is meant. Elsewhere, the image's folder may know better.
        blank = Split.NONE if table.labelled else None
        return [split_named(cell) or blank for cell in cells]
    if not table.labelled and (flags := table.named(IS_VALID)):
        return [Split.VALIDATION if answer_in(c) == YES else Split.TRAIN for c in flags[0].cells]
    return [None] * len(table.lines)
