"""JSON Lines that lose nothing. Each line can be read without the others."""

import json
from itertools import compress
from typing import Any

import numpy as np

from annotator_gui.dataset.fields import NO_VALUE, Field, FieldType
from annotator_gui.dataset.formats.readers.lossless import OWN_KEYS
from annotator_gui.dataset.formats.writers.draft import PREDICTED, Draft
from annotator_gui.dataset.labels import NO, ORIGIN, UNKNOWN, Origin, Split


def write(draft: Draft) -> None:
    labels, tags = draft.labels, np.array(draft.labels.tags, object)
    lines: list[str] = []
    others = {key: _values(each, draft.rows) for key, each in draft.other_columns(OWN_KEYS)}
    images = draft.names, draft.tag_lists(), draft.extents().tolist()
    rows = zip(*images, labels.each_row(), labels.each_row(ORIGIN), strict=True)
    for row, (name, present, extent, answers, origins) in enumerate(rows):
        complete = bool(labels.complete[row])
        record: dict[str, Any] = {
            "image": name,
            "tags": present,
            "split": Split(labels.splits[row]).word,
            "labelled": extent,
            "complete": complete,
        }
        # Tags that are not named are "no" on a complete image, and unknown on any other.
        key, state = ("unknown", UNKNOWN) if complete else ("no", NO)
        if named := tags[answers == state].tolist():
            record[key] = named
        record |= _origins(origins, answers != UNKNOWN, tags)
        if labels.excluded[row]:
            record["excluded"] = True
        if draft.predicted is not None:
            record[PREDICTED] = draft.predicted[row]
        if not lines:
            record["vocabulary"] = labels.tags
            lineage = {tag: labels.vocabulary.ancestors(tag) for tag in labels.tags}
            if parents := {tag: above[0] for tag, above in lineage.items() if above}:
                record["parents"] = parents
        record |= {key: values[row] for key, values in others.items() if values[row] != ""}
        lines.append(json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n")
    # A file name that is not valid Unicode comes out as the escape that JSON has for it.
    draft.files[draft.target] = "".join(lines).encode(errors="backslashreplace")


# JSON allows these inside a string, but some programs end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def _values(field: Field, rows: np.ndarray) -> list[Any]:
    """A number is JSON's own, unless that would spell it otherwise, as `1.10`. None is ""."""
    cells = field.cells(rows)
    if field.type is not FieldType.NUMBER:
        return cells
    numbers = {}
    for cell in set(compress(cells, (field.codes[rows] != NO_VALUE).tolist())):
        number = int(cell) if cell.lstrip("+-").isdigit() else float(cell)
        numbers[cell] = number if str(number) == cell else cell
    return [numbers.get(cell, cell) for cell in cells]


def _origins(origins: np.ndarray, known: np.ndarray, tags: np.ndarray) -> dict[str, Any]:
    """How most of an image's answers came, and the exceptions."""
    usual = Origin(int(np.bincount(origins[known], minlength=1).argmax()))
    others = np.flatnonzero(known & (origins != usual))
    exceptions = {tags[column]: Origin(origins[column]).name.lower() for column in others}
    return {"origin": usual.name.lower()} | ({"origins": exceptions} if exceptions else {})
