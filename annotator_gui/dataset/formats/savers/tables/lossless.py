"""Saving to our own JSON Lines, where each image's line becomes what an export would write."""

import json
from typing import Any

import numpy as np

from annotator_gui.dataset.formats.assembly import Matched
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.readers.lossless import ANSWER_KEYS, FILE_KEYS
from annotator_gui.dataset.formats.savers.corrections import CannotHold, Corrections
from annotator_gui.dataset.formats.savers.tables.json_records import JsonDocument
from annotator_gui.dataset.formats.savers.tables.new_rows import NewRows
from annotator_gui.dataset.formats.writers import lossless
from annotator_gui.dataset.formats.writers.draft import Draft


def save(corrections: Corrections) -> None:
    dataset, wanted, found = corrections.dataset, corrections.wanted, corrections.read()
    new_rows = NewRows(corrections, found)
    # A new tag is unknown on the complete images, which must then say so.
    restates_all = bool(corrections.new_names) or set(wanted.tags) != set(
        found.imported.labels.tags
    )
    for part in found.parts:
        names = {row: name or dataset.names[row] for row, name in new_rows.joining(part).items()}
        file = dataset.root / part.reading.place
        try:
            document = JsonDocument(file, found.imported)
        except UnreadableFile as error:
            raise CannotHold(str(error)) from error
        document.is_lines = document.is_lines or isinstance(document.value(()), dict)
        _correct(corrections, document, part, names, restates_all)
        content = document.content(corrections.remarks)
        corrections.put(file, document.file.data, content, [*part.rows.tolist(), *names])


def _correct(
    corrections: Corrections,
    document: JsonDocument,
    part: Matched,
    joining: dict[int, str],
    restates_all: bool,
) -> None:
    places = [int(str(entry.where).rpartition(" ")[2]) - 1 for entry in part.entries]
    edited = set(corrections.rows)
    row_at = {
        place: row
        for place, row in zip(places, part.rows.tolist(), strict=True)
        if restates_all or row in edited
    }
    rows = sorted({*row_at.values(), *joining, int(part.rows[0])})
    exported = dict(zip(rows, _exported(corrections, rows), strict=True))
    of_file = {key: exported[rows[0]].pop(key, None) for key in FILE_KEYS}
    for place in document.members(()) if restates_all else {0, *row_at}:
        if not isinstance(old := document.value((place,)), dict):
            continue
        new = dict(old)
        if (row := row_at.get(int(place))) is not None:
            fresh = exported[row]
            new |= {key: fresh.get(key) for key in (*fresh, *ANSWER_KEYS) if key in ANSWER_KEYS}
            order = [corrections.new_names.get(tag, tag) for tag in old.get("tags") or ()]
            if row in edited:
                order = list(corrections.change_of(row).applied(old.get("tags") or ()))
            if sorted(filter(None, order)) == sorted(fresh["tags"]):
                new["tags"] = list(filter(None, order))
        elif corrections.new_names:
            new |= _renamed(old, corrections.new_names)
        if place == 0 or "vocabulary" in old:
            new |= of_file if restates_all else {"parents": of_file["parents"]}
        ours = (*ANSWER_KEYS, *FILE_KEYS)
        document.set((place,), {k: v for k, v in new.items() if v is not None or k not in ours})
    for row, name in joining.items():
        document.add((len(document.members(())) - 1,), exported[row] | {"image": name})


def _renamed(record: dict[str, Any], new_names: dict[str, str | None]) -> dict[str, Any]:
    """The lists of an image that is not in the dataset. In a merge, a yes counts most."""
    lists, seen = dict[str, Any](), set[str | None]([None])
    for key in ("tags", "unknown", "no"):
        if isinstance(record.get(key), list):
            heirs = dict.fromkeys(new_names.get(str(tag), str(tag)) for tag in record[key])
            lists[key] = [tag for tag in heirs if tag not in seen]
            seen.update(heirs)
    if isinstance(origins := record.get("origins"), dict):
        lists["origins"] = {new: o for t, o in origins.items() if (new := new_names.get(t, t))}
    return lists


def _exported(corrections: Corrections, rows: list[int]) -> list[dict[str, Any]]:
    dataset, chosen = corrections.dataset, np.array(rows)
    labels = corrections.wanted.take(chosen)
    lossless.write(
        draft := Draft(dataset, chosen, labels, dataset.root, None, corrections.progress)
    )
    return list(map(json.loads, draft.files[draft.target].splitlines()))
