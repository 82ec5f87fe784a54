"""Which file is which of the project's images, after files have been renamed, added or removed."""

from collections import defaultdict
from dataclasses import astuple

import numpy as np

from annotator_gui.dataset import findings
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.project import identity
from annotator_gui.dataset.project.database import reading, version_of
from annotator_gui.dataset.project.identity import Record, digests_of, imported_tags, size_of
from annotator_gui.errors import Problem
from annotator_gui.progress import Progress

# Renaming a file changes its folder's times, except on a few kinds of disk. For those, so many
# of the images are watched as well, which shows a renumbering.
SPOT_CHECKS = 100
RECORDS_AT_A_TIME = 5000  # a writer has to wait for each read


def match(dataset: Dataset, progress: Progress) -> None:
    """Fill in the journal's ids of images, and what differs from when they were recorded."""
    journal = dataset.journal
    journal.image_ids = np.zeros(len(dataset), np.int64)
    with reading(dataset.project_file) as database:
        (project, _), journal.last_image_id = version_of(database), identity.last_id(database)
    if not journal.last_image_id:
        return
    finding = _finding(dataset, project) if len(dataset) >= findings.LARGE else None
    if finding and (found := finding.recall()):
        missing, journal.image_ids = [Problem(*each) for each in found[0]], found[1]["ids"]
    else:
        missing = _pair(dataset, _records(dataset), progress)
        # The next edit settles these in the project file, which would outdate the finding.
        if finding and not (journal.outdated or journal.file_said):
            finding.keep(list(map(astuple, missing)), {"ids": journal.image_ids})
    dataset.problems += missing


def _finding(dataset: Dataset, project: str) -> findings.Finding:
    folders = sorted({name.rpartition("/")[0] for name in dataset.names})
    some = range(0, len(dataset), len(dataset) // SPOT_CHECKS + 1)
    watched = [*(f"{dataset.root}/{folder}" for folder in folders), *map(dataset.file, some)]
    imported = dataset.imported.labels
    rows, columns = imported.pairs()
    said = findings.joined(imported.tags[: columns.max(initial=-1) + 1])  # not those of --tags
    return findings.Finding(
        *("matches", dataset.root, watched),
        f"{project} {dataset.journal.last_image_id}".encode(),
        *(findings.joined(dataset.names), said, rows.tobytes(), columns.tobytes()),
    )


def _records(dataset: Dataset) -> list[Record]:
    known: list[Record] = []
    while True:
        with reading(dataset.project_file) as database:
            more = identity.records(database, known[-1].id if known else 0, RECORDS_AT_A_TIME)
        if not more:
            dataset.journal.last_image_id = known[-1].id if known else 0
            return known
        known += more


def _pair(dataset: Dataset, known: list[Record], progress: Progress) -> list[Problem]:
    """By name and content, then by content alone, then by name alone. Returns what is missing."""
    journal, ids = dataset.journal, dataset.journal.image_ids
    row_named = {name: row for row, name in enumerate(dataset.names)}
    hashed = [row_named[each.name] for each in known if each.digest and each.name in row_named]
    digests = digests_of(dataset, hashed, progress)

    def unchanged(record: Record, row: int) -> bool:
        if record.digest:
            return record.digest == digests[row]
        return record.size is None or record.size == size_of(dataset, row)

    astray = []
    for record in sorted(known, key=lambda record: not record.digest):
        row = row_named.get(record.name)
        if row is not None and not ids[row] and unchanged(record, row):
            ids[row] = record.id
        else:
            astray.append(record)

    sizes = {record.size for record in astray if record.digest}
    free = np.flatnonzero(ids == 0).tolist() if sizes else []
    candidates = [row for row in free if size_of(dataset, row) in sizes]
    with_content = defaultdict(list)
    for row, digest in digests_of(dataset, candidates, progress).items():
        with_content[digest].append(row)
    unmatched = []
    for record in astray:
        if record.digest and (rows := with_content[record.digest]):
            journal.outdated.append(rows[0])
            ids[rows.pop(0)] = record.id
        else:
            unmatched.append(record)

    missing = []
    for record in unmatched:
        row = row_named.get(record.name)
        if row is not None and not ids[row]:
            journal.outdated.append(row)
            ids[row] = record.id
        elif record.digest:
            missing.append(
                Problem(record.name, "is missing; its edits are kept for when it returns")
            )

    said = {record.id: record.imported for record in known if record.imported is not None}
    for row, image in enumerate(ids.tolist()):
        if image in said and said[image] != imported_tags(dataset, row):
            journal.file_said[row] = said[image]
    return missing
