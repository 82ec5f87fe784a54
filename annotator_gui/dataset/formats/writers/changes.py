"""Only what differs from the imported labels, for a colleague who has the same dataset."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from annotator_gui.dataset.formats.changes import ANSWER_WORDS, FLAG_WORDS, Kind
from annotator_gui.dataset.formats.spreadsheet import csv_text
from annotator_gui.dataset.formats.tables.table import CHANGES_HEADINGS
from annotator_gui.dataset.formats.tag_lists import join_tags
from annotator_gui.dataset.formats.writers.draft import Draft
from annotator_gui.dataset.labels import (
    IS_UNCONFIRMED,
    ORIGIN,
    PER_IMAGE,
    STATE,
    UNKNOWN,
    Labels,
    Origin,
    Split,
)
from annotator_gui.dataset.project import imported_labels, pending_renames


def write(draft: Draft) -> None:
    now, then = draft.labels, imported_labels(draft.dataset, draft.rows)
    rows = [
        ("", Kind.RENAME, "", old, new or "", "") for old, new, _ in pending_renames(draft.dataset)
    ]
    names = draft.names
    differing = [getattr(now, name) != getattr(then, name) for name in PER_IMAGE]
    differing += [now.differs_from(then, view) for view in (STATE, IS_UNCONFIRMED)]
    for place in np.flatnonzero(np.any(differing, axis=0)).tolist():
        rows += [(names[place], *change) for change in _changes(then, now, place)]
    if not rows:
        draft.losses.append("There are no changes: the file will hold only its headings.")
    guarded: list[str] = []
    draft.put_text(csv_text([CHANGES_HEADINGS, *rows], guarded))
    draft.warn_of_apostrophes(guarded)


def _changes(then: Labels, now: Labels, row: int) -> Iterator[tuple[Kind, str, str, str, str]]:
    old, new, origins = then.row(row), now.row(row), now.row(row, ORIGIN)
    groups = defaultdict(list)
    confirmed = then.row(row, IS_UNCONFIRMED) & (origins != Origin.BULK)
    for column in np.flatnonzero((old != new) | confirmed):
        groups[int(old[column]), int(new[column]), int(origins[column])].append(now.tags[column])
    for (before, after, origin), tags in sorted(groups.items(), reverse=True):
        how = "" if after == UNKNOWN else Origin(origin).name.lower()
        yield Kind.TAG, join_tags(tags), ANSWER_WORDS[before], ANSWER_WORDS[after], how
    if now.complete[row] and not then.complete[row]:
        yield Kind.COMPLETE, "", *FLAG_WORDS, ""
    if now.splits[row] != then.splits[row]:
        yield Kind.SPLIT, "", Split(then.splits[row]).word, Split(now.splits[row]).word, ""
    if (excluded := bool(now.excluded[row])) != then.excluded[row]:
        yield Kind.EXCLUDED, "", FLAG_WORDS[not excluded], FLAG_WORDS[excluded], ""
