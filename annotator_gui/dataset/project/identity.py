"""The project's list of images, which gives each a lasting id.

The project lists every image, not only the edited ones. Otherwise, when the user deletes a file
that they excluded as a duplicate, its twin would pass for that file renamed, and be excluded.
"""

import json
import os
import sqlite3
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from annotator_gui.cache import stamps_of
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.dataset.labels import IS_YES
from annotator_gui.dataset.project.database import Damaged
from annotator_gui.progress import SILENT, Progress

NAMES_IN_A_STATEMENT = 500  # three times as quick as one at a time
UNTIL_SETTLED = "(said until the next edit, or `annotator tag --confirm` on it)"


Description = tuple[int, int, str | None]  # row, size, digest


class Record(NamedTuple):
    id: int
    name: str
    size: int | None
    digest: str | None  # only of edited images, and of those that could pass for one by size


def records(database: sqlite3.Connection, after: int = 0, most: int = -1) -> list[Record]:
    query = "SELECT id, name, size, digest FROM images WHERE id > ? ORDER BY id LIMIT ?"
    try:
        return [
            Record(image, os.fsdecode(name), size, digest)
            for image, name, size, digest in database.execute(query, (after, most))
        ]
    except (TypeError, ValueError) as error:
        raise Damaged("its list of images makes no sense") from error


def last_id(database: sqlite3.Connection) -> int:
    return database.execute("SELECT ifnull(max(id), 0) FROM images").fetchone()[0]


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
    ids[new] = last_id(database) + 1 + np.arange(len(new))  # as SQLite will number them
    for start in range(0, len(new), NAMES_IN_A_STATEMENT):
        rows = new[start : start + NAMES_IN_A_STATEMENT].tolist()
        database.execute(
            f"INSERT INTO images (name) VALUES {','.join(['(?)'] * len(rows))}",
            [os.fsencode(dataset.names[row]) for row in rows],
        )
    database.executemany(
        "UPDATE images SET name = ? WHERE id = ?",
        [(os.fsencode(dataset.names[row]), int(ids[row])) for row in journal.outdated],
    )
    return ids


def lacking(database: sqlite3.Connection, ids: np.ndarray, fact: str) -> np.ndarray:
    """(images,) bool: whether the project lists the image, but not this column's value for it."""
    query = f"SELECT json_group_array(id) FROM images WHERE {fact} IS NULL"
    return np.isin(ids, json.loads(database.execute(query).fetchone()[0]))


def changed_since_opening(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """Those of `rows` whose names may no longer lead to the pictures that the user sees."""
    now = stamps_of(map(dataset.file, rows.tolist()))
    return rows[(now != dataset.journal.stamps[rows]).any(axis=1)]


def possible_copies(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    """(images,) bool: `rows`, and the images of the same size as any of them."""
    return np.isin(dataset.journal.sizes, dataset.journal.sizes[rows])


def describe(dataset: Dataset, rows: np.ndarray) -> list[Description]:
    """For `store`. This reads the files, and leaves out those that changed since opening."""
    digests = fingerprints(list(map(dataset.file, rows.tolist())))
    same = ~np.isin(rows, changed_since_opening(dataset, rows))
    sizes = dataset.journal.sizes[rows].astype(np.int64).tolist()
    return list(compress(zip(rows.tolist(), sizes, digests, strict=True), same))


def store(
    database: sqlite3.Connection,
    ids: np.ndarray,
    described: list[Description],
) -> None:
    image_ids = ids[[row for row, *_ in described]].tolist()
    database.executemany(
        "UPDATE images SET size = ?, digest = ifnull(?, digest) WHERE id = ?",
        [(*facts, image) for (_, *facts), image in zip(described, image_ids, strict=True)],
    )


def digests_of(dataset: Dataset, rows: list[int], progress: Progress = SILENT) -> dict[int, str]:
    paths = [dataset.file(row) for row in rows]
    return dict(zip(rows, fingerprints(paths, progress), strict=True)) if rows else {}


def imported_tags(dataset: Dataset, rows: Sequence[int] | np.ndarray) -> list[list[str]]:
    """What the label files give each of some images, sorted."""
    labels, tags = dataset.imported.labels, dataset.imported.labels.tags
    lists: list[list[str]] = [[] for _ in rows]
    places, columns = labels.pairs(IS_YES, np.asarray(rows, np.int64))
    for place, column in zip(places.tolist(), columns.tolist(), strict=True):
        lists[place].append(tags[column])
    return list(map(sorted, lists))
