"""Noting the content of edited images, by which their edits will follow a rename."""

import json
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
    """Call this after a bulk edit, in the background. For a few images the editor does it."""
    journal, ids = dataset.journal, dataset.journal.image_ids

    def lacking(fact: str) -> np.ndarray:
        query = f"SELECT json_group_array(id) FROM images WHERE {fact} IS NULL"
        with reading(dataset.project_file) as database:
            (found,) = database.execute(query).fetchone()
        return np.isin(ids, json.loads(found))

    wanted = lacking("digest") & journal.touched
    wanted[journal.outdated] = True
    rows = np.flatnonzero(wanted | lacking("size"))
    if len(rows):
        progress.stage("Noting which images were edited", len(rows))
    for start in range(0, len(rows), IMAGES_IN_A_WRITE):
        some = rows[start : start + IMAGES_IN_A_WRITE]
        described = identity.describe(dataset, some[wanted[some]].tolist())
        for row in some[~wanted[some]].tolist():
            described.append((row, identity.size_of(dataset, row), None, None))
        with writing(dataset.project_file) as database:
            if version_of(database)[0] != journal.project:
                return
            identity.store(database, ids, described)
        progress.advance(len(some))
    if len(dataset) >= findings.LARGE:  # so that the next opening finds this done
        matching.match(replace(dataset, journal=JournalState(), problems=[]), progress)
