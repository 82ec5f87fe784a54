"""Putting the journal's edits on top of the imported labels."""

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import counted, some_of
from annotator_gui.dataset.journal_state import JournalState, Played
from annotator_gui.dataset.project import identity, matching, steps
from annotator_gui.dataset.project.carrying_over import carried_over, unplaced_edits
from annotator_gui.dataset.project.database import check_integrity, reading, version_of
from annotator_gui.dataset.project.differences import conflicts
from annotator_gui.dataset.project.edits import Edit, rows_of
from annotator_gui.dataset.project.former_tags import trace_former_tags
from annotator_gui.dataset.project.reversible import in_reverse
from annotator_gui.errors import Problem
from annotator_gui.progress import SILENT, Progress

# So many steps can be undone at once after opening. To go further, the editor plays them all again.
READY_TO_UNDO = 200


def replay(dataset: Dataset, progress: Progress = SILENT) -> None:
    """Edit `dataset.labels`, which must be a fresh copy of the imported labels. Writes nothing."""
    journal = dataset.journal = JournalState(touched=np.zeros(len(dataset), bool))
    with reading(dataset.project_file) as database:
        check_integrity(database)
    matching.match(dataset, progress)
    with reading(dataset.project_file) as database:
        identity.adopt(database, dataset)
        journal.project, journal.revision = version_of(database)
        journal.steps = steps.ids(database, steps.DONE)
        done = list(steps.load(database, journal.steps, journal.image_ids))
        undone = list(steps.load(database, steps.ids(database, steps.UNDONE), journal.image_ids))
        unrecorded = identity.lacking(database, journal.image_ids, "ifnull(digest, imported)")
    trace_former_tags(dataset, [*done, *undone])
    for step, edits in zip(journal.steps, done, strict=True):
        journal.latest[step] = play(dataset, edits)
        if len(journal.latest) > READY_TO_UNDO:
            del journal.latest[next(iter(journal.latest))]
    _report_unrecorded(dataset, np.flatnonzero(unrecorded & journal.touched).tolist())
    dataset.problems[:0] = unplaced_edits(dataset)
    dataset.problems += [conflict.problem(dataset) for conflict in conflicts(dataset)]


def _report_unrecorded(dataset: Dataset, rows: list[int]) -> None:
    """These have edits, but the program ended before it had noted their content."""
    if rows:
        dataset.journal.unverified = sorted({*dataset.journal.unverified, *rows})
        cause = (
            f"the content of {counted(len(rows), 'edited image')} was never noted, so the edits go "
            f"by name: check them if files were renamed since {identity.UNTIL_SETTLED}"
        )
        dataset.problems.insert(0, Problem(some_of([dataset.names[row] for row in rows]), cause))


def play(dataset: Dataset, edits: list[Edit]) -> Played:
    tags, rows = dataset.labels.tags, rows_of(edits)
    undo = in_reverse([edit.apply(dataset) for edit in carried_over(edits, dataset)])
    dataset.journal.touched[rows] = True
    return Played(undo, rows, dataset.labels.tags is not tags)
