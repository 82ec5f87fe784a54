"""Which file is which of the project's images, after files have been renamed, added or removed.

The project lists every image, not only the edited ones. Otherwise, when the user deletes a file
that they excluded as a duplicate, its twin would pass for that file renamed, and be excluded.
"""

import json
import os
import sqlite3
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.dataset.project import steps
from annotator_gui.dataset.project.database import Damaged, reading, version_of, writing
from annotator_gui.dataset.project.differences import conflicts
from annotator_gui.errors import Problem
from annotator_gui.progress import SILENT, Progress


class Record(NamedTuple):
    id: int
    name: str
    size: int | None
    digest: str | None  # only of edited images, as is `imported`
    imported: list[str] | None  # the tags that the label file gave it then


def records(database: sqlite3.Connection, after: int = 0) -> list[Record]:
    query = "SELECT id, name, size, digest, imported FROM images WHERE id > ? ORDER BY id"
    try:
        return [
            Record(image, os.fsdecode(name), size, digest, imported and json.loads(imported))
            for image, name, size, digest, imported in database.execute(query, (after,))
        ]
    except (TypeError, ValueError) as error:
        raise Damaged("its list of images makes no sense") from error


def match(dataset: Dataset, known: list[Record], progress: Progress) -> None:
    """Pair records with rows: by name and content, then by content alone, then by name alone."""
    journal = dataset.journal
    ids = journal.image_ids = np.zeros(len(dataset), np.int64)
    if not known:
        return
    journal.last_image_id = known[-1].id
    row_named = {name: row for row, name in enumerate(dataset.names)}
    hashed = [row_named[each.name] for each in known if each.digest and each.name in row_named]
    digests = _digests(dataset, hashed, progress)

    def unchanged(record: Record, row: int) -> bool:
        if record.digest:
            return record.digest == digests[row]
        return record.size is None or record.size == _size(dataset, row)

    astray = []
    for record in sorted(known, key=lambda record: not record.digest):
        row = row_named.get(record.name)
        if row is not None and not ids[row] and unchanged(record, row):
            ids[row] = record.id
        else:
            astray.append(record)

    sizes = {record.size for record in astray if record.digest}
    free = np.flatnonzero(ids == 0).tolist() if sizes else []
    candidates = [row for row in free if _size(dataset, row) in sizes]
    with_content = defaultdict(list)
    for row, digest in _digests(dataset, candidates, progress).items():
        with_content[digest].append(row)
    unmatched = []
    for record in astray:
        if record.digest and (rows := with_content[record.digest]):
            journal.outdated.append(rows[0])
            ids[rows.pop(0)] = record.id
        else:
            unmatched.append(record)

    for record in unmatched:
        row = row_named.get(record.name)
        if row is not None and not ids[row]:
            journal.outdated.append(row)
            ids[row] = record.id
        elif record.digest:
            cause = "is missing; its edits are kept for when it returns"
            dataset.problems.append(Problem(record.name, cause))

    said = {record.id: record.imported for record in known if record.imported is not None}
    for row in np.flatnonzero(np.isin(ids, list(said))).tolist():
        if said[ids[row]] != _imported_tags(dataset, row):
            journal.file_said[row] = said[ids[row]]


def adopt(database: sqlite3.Connection, dataset: Dataset) -> None:
    """Learn the ids that another process has given to images since the dataset was opened."""
    journal = dataset.journal
    if fresh := records(database, journal.last_image_id):
        id_named = {record.name: record.id for record in fresh}
        for row in np.flatnonzero(journal.image_ids == 0).tolist():
            journal.image_ids[row] = id_named.get(dataset.names[row], 0)
        journal.last_image_id = fresh[-1].id


def enrol(database: sqlite3.Connection, dataset: Dataset) -> np.ndarray:
    """Bring the project's list of images up to date, and return every row's id."""
    journal, ids = dataset.journal, dataset.journal.image_ids.copy()
    database.execute("UPDATE project SET root = ?", (os.fsencode(dataset.root.resolve()),))
    new = np.flatnonzero(ids == 0)
    ids[new] = journal.last_image_id + 1 + np.arange(len(new))
    names = (os.fsencode(dataset.names[row]) for row in new.tolist())
    database.executemany(
        "INSERT INTO images (id, name) VALUES (?, ?)", zip(ids[new].tolist(), names, strict=True)
    )
    database.executemany(
        "UPDATE images SET name = ? WHERE id = ?",
        [(os.fsencode(dataset.names[row]), int(ids[row])) for row in journal.outdated],
    )
    # Where the label file changed but nothing is in dispute, its new word is the baseline.
    disputed = {conflict.row for conflict in conflicts(dataset)}
    database.executemany(
        "UPDATE images SET imported = ? WHERE id = ?",
        [
            (json.dumps(_imported_tags(dataset, row)), int(ids[row]))
            for row in journal.file_said.keys() - disputed
        ],
    )
    journal.file_said = {row: journal.file_said[row] for row in disputed}
    return ids


def describe(
    dataset: Dataset, rows: list[int], progress: Progress = SILENT
) -> list[tuple[int, int | None, str | None, str]]:
    """For `store`: each row with its size, digest and imported tags. This reads the files."""
    return [
        (row, _size(dataset, row), digest or None, json.dumps(_imported_tags(dataset, row)))
        for row, digest in _digests(dataset, rows, progress).items()
    ]


def store(
    database: sqlite3.Connection,
    ids: np.ndarray,
    described: list[tuple[int, int | None, str | None, str]],
) -> None:
    database.executemany(
        "UPDATE images SET size = ifnull(?, size), digest = ifnull(?, digest),"
        " imported = ifnull(imported, ?) WHERE id = ?",
        [(*facts, int(ids[row])) for row, *facts in described],
    )


def record_images(dataset: Dataset, progress: Progress = SILENT) -> None:
    """Note the content of edited images, by which their edits will follow a rename.

    The editor does so itself for a few images. For a bulk edit that would take too long, so call
    this afterwards, in the background.
    """
    ids = dataset.journal.image_ids
    with reading(dataset.project_file) as database:
        known, edited = records(database), steps.edited_images(database)

    def rows_of(images: list[int]) -> list[int]:
        return np.flatnonzero(np.isin(ids, images)).tolist()

    unhashed = rows_of([each.id for each in known if each.id in edited and not each.digest])
    unsized = rows_of([each.id for each in known if each.size is None])
    described = describe(dataset, unhashed + dataset.journal.outdated, progress)
    sizes = [(_size(dataset, row), int(ids[row])) for row in unsized]
    if known and (described or sizes):
        with writing(dataset.project_file) as database:
            if version_of(database)[0] == dataset.journal.project:
                database.executemany("UPDATE images SET size = ? WHERE id = ?", sizes)
                store(database, ids, described)


def _digests(dataset: Dataset, rows: list[int], progress: Progress) -> dict[int, str]:
    if not rows:
        return {}
    return dict(zip(rows, fingerprints([dataset.path(row) for row in rows], progress), strict=True))


def _size(dataset: Dataset, row: int) -> int | None:
    try:
        return dataset.path(row).stat().st_size
    except OSError:
        return None


def _imported_tags(dataset: Dataset, row: int) -> list[str]:
    return sorted(dataset.imported.labels.tags_of(row))
