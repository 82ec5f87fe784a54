"""CSV, with a list of tags for each image or with a column for each tag."""

from collections.abc import Iterable
from itertools import chain, repeat

import numpy as np

from annotator_gui.dataset.formats.spreadsheet import csv_text
from annotator_gui.dataset.formats.tables.columns import PARTIAL, Column
from annotator_gui.dataset.formats.tables.table import (
    EXTRA_LIST_HEADINGS,
    FIELD_PREFIX,
    LIST_HEADINGS,
    NO_HEADING,
    ONE_HOT_HEADINGS,
    UNCONFIRMED_HEADING,
    UNCONFIRMED_NO_HEADING,
    UNKNOWN_HEADING,
)
from annotator_gui.dataset.formats.tag_lists import join_tags
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.formats.writers.draft import PREDICTED, Draft
from annotator_gui.dataset.labels import IS_KNOWN, IS_NO, IS_UNCONFIRMED, IS_YES, Split

_MARKS = bytes.maketrans(b"\0\1", b"01")  # unknown is the byte 255, which is dropped


def write_lists(draft: Draft) -> None:
    """`tags` and `labelled` speak of people's answers alone, for those who read no further."""
    unseen = draft.labels.has_any(IS_UNCONFIRMED)
    unconfirmed = {
        UNCONFIRMED_HEADING: draft.lists_of(IS_UNCONFIRMED & IS_YES, unseen),
        UNCONFIRMED_NO_HEADING: draft.lists_of(IS_UNCONFIRMED & IS_NO, unseen),
    }
    draft.take_out_unconfirmed("will stand apart from the tags")
    extents, complete = draft.extents(), draft.labels.complete
    partial = extents == PARTIAL
    extra = {
        UNKNOWN_HEADING: draft.lists_of(~IS_KNOWN, partial & complete),
        NO_HEADING: draft.lists_of(IS_NO, partial & ~complete),
        **unconfirmed,
    }
    needed = {heading for heading, lists in extra.items() if any(lists)}
    # Even if it is blank, it shows that the noes are not in a file beside the table.
    if partial.any() and UNKNOWN_HEADING not in needed:
        needed.add(NO_HEADING)
    own = draft.names, map(join_tags, draft.tag_lists()), _splits(draft), extents.tolist()
    columns: dict[str, Iterable[str]] = dict(zip(LIST_HEADINGS, own, strict=True))
    columns |= {name: map(join_tags, lists) for name, lists in extra.items() if name in needed}
    if draft.predicted is not None:
        columns[PREDICTED] = map(join_tags, draft.predicted)
    for heading, field in draft.other_columns([*LIST_HEADINGS, *EXTRA_LIST_HEADINGS]):
        columns[heading] = field.cells(draft.rows)
    guarded: list[str] = []
    draft.put_text(csv_text([list(columns), *zip(*columns.values(), strict=True)], guarded))
    draft.warn(np.count_nonzero(partial), "image", "only partly labelled will be marked so")
    draft.warn_of_unused_tags(named=chain.from_iterable(chain(*(extra[name] for name in needed))))
    draft.warn_of_apostrophes(guarded)


def write_one_hot(draft: Draft) -> None:
    draft.take_out_unconfirmed()
    others = {}
    for heading, field in draft.other_columns(ONE_HOT_HEADINGS):
        column = Column(heading, field.cells(draft.rows))
        passes_for_a_tag = column.holds_answers and not heading.startswith(FIELD_PREFIX)
        others[FIELD_PREFIX + heading if passes_for_a_tag else heading] = column.cells
    starts = zip(draft.names, _splits(draft), draft.extents().tolist(), strict=True)
    ends = zip(repeat(""), *others.values(), strict=False)  # each begins with a comma
    cells = np.full((len(draft.labels.tags), 2), ord(","), np.int8)
    guarded: list[str] = []

    def line(start: tuple[str, ...], answers: np.ndarray, end: tuple[str, ...]) -> str:
        """The answers need no quoting, and are too many to go through the CSV writer."""
        cells[:, 1] = answers
        marks = cells.tobytes().translate(_MARKS, b"\xff").decode()
        rest = csv_text([end], guarded).removeprefix('""') if others else "\r\n"
        return csv_text([start], guarded).removesuffix("\r\n") + marks + rest

    headings = csv_text([[*ONE_HOT_HEADINGS, *draft.labels.tags, *others]], guarded)
    draft.put_text("".join([headings, *map(line, starts, draft.labels.each_row(), ends)]))
    draft.warn_of_apostrophes(guarded)
    mistaken = [tag for tag in draft.labels.tags if tag.startswith(FIELD_PREFIX)]
    draft.warn(len(mistaken), "tag", f"will be read back as a field: {some_of(mistaken)}")


def _splits(draft: Draft) -> list[str]:
    return [Split(split).word for split in draft.labels.splits.tolist()]
