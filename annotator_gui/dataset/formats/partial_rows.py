"""The noes of a CSV's partly labelled rows, which its four columns have no room for.

A new tag makes nearly every row partial, and a table of yeses alone is no use for learning or
scoring. So an export keeps the noes in a small file beside the table, which needs only itself to
be read by anything else.
"""

import json
from collections.abc import Collection, Sequence

import numpy as np

from annotator_gui.dataset.formats.reading import Entry
from annotator_gui.dataset.labels import NO, UNKNOWN, Labels

SUFFIX = ".partial.json"


def written(labels: Labels, names: Sequence[str], partial: np.ndarray) -> bytes | None:
    """None if those rows have no no. A complete image lists its unknowns, any other its noes."""
    tags = np.array(labels.tags, object)
    lists: dict[str, dict[str, list[str]]] = {"unknown": {}, "no": {}}
    rows = np.flatnonzero(partial)
    for row, answers in zip(rows.tolist(), labels.take(rows).each_row(), strict=True):
        if (answers == NO).any():
            key, state = ("unknown", UNKNOWN) if labels.complete[row] else ("no", NO)
            lists[key][names[row]] = tags[answers == state].tolist()
    return json.dumps({"tags": labels.tags, **lists}).encode() if any(lists.values()) else None


def restore(document: dict, entries: Sequence[Entry], partial: Collection[str]) -> None:
    """Give the `partial` images their noes back. The table has the last word on every yes."""
    if not document:
        return
    newer = {tag for entry in entries for tag in entry.yes}.difference(document["tags"])
    restored = []
    for entry in (entry for entry in entries if entry.image in partial):
        unknown, no = (document[key].get(entry.image) for key in ("unknown", "no"))
        restored.append((entry, unknown and [*map(str, unknown), *newer], list(map(str, no or ()))))
    for entry, unknown, no in restored:  # only now, so that a damaged file changes nothing
        entry.no = [tag for tag in no if tag not in entry.yes]
        if unknown:
            entry.complete, entry.unknown = True, unknown
