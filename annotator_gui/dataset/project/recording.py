"""Noting the content of edited images, by which their edits will follow a rename."""

from dataclasses import replace

import numpy as np

from annotator_gui.dataset import findings
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.journal_state import JournalState
from annotator_gui.dataset.project import identity, matching
from annotator_gui.dataset.project.database import reading, version_of, writing
from annotator_gui.progress import SILENT, Progress

IMAGES_IN_A_WRITE = 2000  # few enough that an edit hardly waits for one


def record_images(dataset: Dataset, progress: Progress = SILENT) -> None:
    """Note whatever the project lacks. `Editor` calls this, unless it is told not to wait."""
    note_content(dataset, progress)
    if len(dataset) >= findings.LARGE:  # so that the next opening finds this done
        matching.match(replace(dataset, journal=JournalState(), problems=[]), progress)


def note_content(dataset: Dataset, progress: Progress = SILENT) -> None:
    """The part of `record_images` without which the next opening would doubt the edits."""
    journal, ids = dataset.journal, dataset.journal.image_ids
    with reading(dataset.project_file) as database:
        no_size, no_digest = (identity.lacking(database, ids, fact) for fact in ("size", "digest"))
    wanted = no_digest & identity.possible_copies(dataset, journal.touched)
    wanted[journal.outdated] = True
    rows = np.flatnonzero(wanted | no_size)
    if len(rows):
        progress.stage("Noting which images were edited", len(rows))
    for start in range(0, len(rows), IMAGES_IN_A_WRITE):
        some = rows[start : start + IMAGES_IN_A_WRITE]
        described = identity.describe(dataset, some[wanted[some]])
        for row in some[~wanted[some]].tolist():
            described.append((row, int(journal.sizes[row]), None))
        with writing(dataset.project_file) as database:
            if version_of(database)[0] != journal.project:
                return
            identity.store(database, ids, described)
        progress.advance(len(some))
