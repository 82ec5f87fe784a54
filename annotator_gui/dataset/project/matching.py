"""Which file is which of the project's images, after files have been renamed, added or removed."""

from dataclasses import astuple

import numpy as np

from annotator_gui.cache import stamps_of
from annotator_gui.dataset import findings
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import some_of
from annotator_gui.dataset.labels import IS_YES
from annotator_gui.dataset.project import identity, steps
from annotator_gui.dataset.project.database import reading, version_of
from annotator_gui.dataset.project.identity import Record, imported_tags
from annotator_gui.dataset.project.pairing import Pairing
from annotator_gui.errors import Problem
from annotator_gui.progress import Progress

RECORDS_AT_A_TIME = 5000  # a writer has to wait for each read


def match(dataset: Dataset, progress: Progress) -> None:
    """Fill in the journal's ids of images, and what differs from when they were recorded."""
    journal = dataset.journal
    journal.image_ids = np.zeros(len(dataset), np.int64)
    journal.stamps = stamps_of(dataset.files())
    with reading(dataset.project_file) as database:
        (project, _), journal.last_image_id = version_of(database), identity.last_id(database)
    if not journal.last_image_id:
        return
    finding = _finding(dataset, project) if len(dataset) >= findings.LARGE else None
    if finding and (found := finding.recall()):
        missing, journal.image_ids = [Problem(*each) for each in found[0]], found[1]["ids"]
    else:
        missing = _pair(dataset, progress)
        # The next edit settles these in the project file, which would outdate the finding.
        if finding and not (journal.outdated or journal.file_said):
            finding.keep(list(map(astuple, missing)), {"ids": journal.image_ids})
    dataset.problems += missing


def _finding(dataset: Dataset, project: str) -> findings.Finding:
    imported, journal = dataset.imported.labels, dataset.journal
    used = np.flatnonzero(imported.count_per_tag(IS_YES))
    said = imported.tags[: used.max(initial=-1) + 1]  # not those of --tags
    return findings.Finding(
        "matches",
        dataset.root,
        journal.stamps,
        f"{project} {journal.last_image_id}".encode(),
        findings.joined(dataset.names),
        findings.joined(said),
        np.concatenate(imported.cells.pages).tobytes(),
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


def _pair(dataset: Dataset, progress: Progress) -> list[Problem]:
    """Returns what is missing. Edits that may be on another picture head the dataset's problems."""
    journal, known = dataset.journal, _records(dataset)
    with reading(dataset.project_file) as database:
        edited, excluded = steps.edited_images(database)
    pairing = Pairing(dataset, edited, excluded, progress)
    unpaired = pairing.pair(known)
    journal.image_ids, journal.outdated = np.array(pairing.ids, np.int64), pairing.outdated
    journal.unverified = sorted(pairing.doubts)
    dataset.problems[:0] = [
        Problem(dataset.names[row], pairing.doubts[row]) for row in journal.unverified
    ]

    said = {record.id: record.imported for record in known if record.imported is not None}
    rows = [row for row, image in enumerate(pairing.ids) if image in said]
    for row, says in zip(rows, imported_tags(dataset, rows), strict=True):
        if says != said[pairing.ids[row]]:
            journal.file_said[row] = said[pairing.ids[row]]
    dataset.problems[:0] = _tags_left_behind(dataset, pairing, known)

    def missing(record: Record) -> Problem:
        taken = ", and another image has its name" * (record.name in pairing.row_named)
        return Problem(record.name, f"is missing{taken}; its edits are kept for when it returns")

    gone = [record for record in unpaired if record.id in edited]
    unlisted = {record.name for record in gone} - pairing.row_named.keys()
    masks = {name for name in unlisted if (dataset.root / name).is_file()}
    problems = [missing(record) for record in gone if record.name not in masks]
    if masks:
        cause = "left out of the images now; the edits are kept, but have no effect"
        problems.append(Problem(some_of(sorted(masks)), cause))
    return problems


def _tags_left_behind(dataset: Dataset, pairing: Pairing, known: list[Record]) -> list[Problem]:
    """A problem if files were renamed and the label file was not, which only edited images show."""
    old_names = {record.id: record.name for record in known if record.imported is not None}

    def stayed(row: int, said: list[str]) -> bool:
        old_name = old_names[pairing.ids[row]]
        if old_name == dataset.names[row]:
            return False
        if (heir := pairing.row_named.get(old_name)) is None:
            return bool(imported_tags(dataset, [row])[0])  # it has taken another's
        return imported_tags(dataset, [heir]) == [said]

    rows = [row for row, said in dataset.journal.file_said.items() if stayed(row, said)]
    if not rows:
        return []
    cause = (
        "renamed, but the imported tags stayed with the names, so every renamed image may now "
        "have another's tags; update the label file, or put the names back"
    )
    moves = [f"{dataset.names[row]} (was {old_names[pairing.ids[row]]})" for row in rows]
    return [Problem(some_of(moves), cause)]
