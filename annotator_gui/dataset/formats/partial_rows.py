"""The noes of a CSV's partly labelled rows, which release 1 kept in a file beside the table.

An export now has columns for them, and the file is read only for a table without those.
"""

from collections.abc import Collection, Sequence

from annotator_gui.dataset.formats.reading import Entry

SUFFIX = ".partial.json"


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
