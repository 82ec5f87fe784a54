"""Which file is which of the project's images, after files have been renamed, added or removed."""

from dataclasses import astuple

import numpy as np

from annotator_gui.cache import stamps_of
from annotator_gui.dataset import findings
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import some_of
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
        if finding and not journal.outdated:
            finding.keep(list(map(astuple, missing)), {"ids": journal.image_ids})
    dataset.problems += missing


def _finding(dataset: Dataset, project: str) -> findings.Finding:
    journal = dataset.journal
    return findings.Finding(
        "matches",
        dataset.root,
        journal.stamps,
        f"{project} {journal.last_image_id}".encode(),
        findings.joined(dataset.names),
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

    name_of = {record.id: record.name for record in known} if pairing.outdated else {}
    moved = ((row, name_of[pairing.ids[row]]) for row in pairing.outdated)
    journal.former_names = {row: name for row, name in moved if name != dataset.names[row]}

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


def tags_left_behind(dataset: Dataset, tags_of: dict[int, list[str]]) -> list[Problem]:
    """A problem if files were renamed and the label file was not.

    `tags_of` has what the label file gave some of the renamed images before.
    """
    former_names = dataset.journal.former_names
    row_named = {name: row for row, name in enumerate(dataset.names)} if tags_of else {}

    def stayed(row: int, said: list[str]) -> bool:
        (says,) = imported_tags(dataset, [row])
        if (heir := row_named.get(former_names[row])) is None:
            return says != said and bool(says)  # it has taken another's
        return says != said and imported_tags(dataset, [heir]) == [said]

    rows = [row for row, said in tags_of.items() if stayed(row, said)]
    if not rows:
        return []
    cause = (
        "renamed, but the imported tags stayed with the names, so every renamed image may now "
        "have another's tags; update the label file, or put the names back"
    )
    moves = [f"{dataset.names[row]} (was {former_names[row]})" for row in rows]
    return [Problem(some_of(moves), cause)]
