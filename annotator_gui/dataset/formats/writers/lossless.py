"""JSON Lines that lose nothing. Each line can be read without the others."""

import json
from typing import Any

import numpy as np

from annotator_gui.dataset.formats.writers.draft import PREDICTED, Draft
from annotator_gui.dataset.labels import NO, ORIGIN, UNKNOWN, YES, Origin, Split


def write(draft: Draft) -> None:
    labels, tags = draft.labels, np.array(draft.labels.tags, object)
    lines: list[str] = []
    images = draft.names, draft.extents().tolist(), labels.each_row(), labels.each_row(ORIGIN)
    for row, (name, extent, answers, origins) in enumerate(zip(*images, strict=True)):
        complete = bool(labels.complete[row])
        record: dict[str, Any] = {
            "image": name,
            "tags": tags[answers == YES].tolist(),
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
        lines.append(json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n")
    # A file name that is not valid Unicode comes out as the escape that JSON has for it.
    draft.files[draft.target] = "".join(lines).encode(errors="backslashreplace")


# JSON allows these inside a string, but some programs end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def _origins(origins: np.ndarray, known: np.ndarray, tags: np.ndarray) -> dict[str, Any]:
    """How most of an image's answers came, and the exceptions."""
    usual = Origin(int(np.bincount(origins[known], minlength=1).argmax()))
    others = np.flatnonzero(known & (origins != usual))
    exceptions = {tags[column]: Origin(origins[column]).name.lower() for column in others}
    return {"origin": usual.name.lower()} | ({"origins": exceptions} if exceptions else {})
