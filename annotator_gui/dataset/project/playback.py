"""Putting the journal's edits on top of the imported labels."""

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.journal_state import JournalState
from annotator_gui.dataset.project import identity, steps
from annotator_gui.dataset.project.database import check_integrity, reading, version_of
from annotator_gui.dataset.project.differences import conflicts
from annotator_gui.dataset.project.edits import rows_of
from annotator_gui.errors import Problem
from annotator_gui.progress import SILENT, Progress


def replay(dataset: Dataset, progress: Progress = SILENT) -> None:
    """Edit `dataset.labels`, which must be a fresh copy of the imported labels. Writes nothing."""
    journal = dataset.journal = JournalState(touched=np.zeros(len(dataset), bool))
    with reading(dataset.project_file) as database:
        check_integrity(database)
        known = identity.records(database)
    # Matching may read many files, and a writer would have to wait for it.
    identity.match(dataset, known, progress)
    with reading(dataset.project_file) as database:
        identity.adopt(database, dataset)
        journal.project, journal.revision = version_of(database)
        journal.steps = steps.ids(database, steps.DONE)
        done = list(steps.load(database, journal.steps, journal.image_ids))
    for edits in done:
        journal.touched[rows_of(edits)] = True
        for edit in edits:
            edit.apply(dataset)
    dataset.problems += [
        Problem(
            dataset.names[conflict.row],
            "conflict: the label file changed its tags after you did; your edits stay on top",
        )
        for conflict in conflicts(dataset)
    ]
