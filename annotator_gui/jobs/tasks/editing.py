"""The parts of editing that read every file, and so cannot be done in the window."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator_gui.dataset import project
from annotator_gui.dataset.journal_state import JournalState
from annotator_gui.features.grouping import split_groups
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.progress import Progress


def record_images(
    context: WorkerContext, progress: Progress, file: Path, journal: JournalState
) -> np.ndarray:
    """The rows of the edited images whose files have changed since the dataset was opened."""
    dataset = replace(context.dataset, project_file=file, journal=journal)
    project.record_images(dataset, progress)
    return project.changed_since_opening(dataset, np.flatnonzero(journal.touched))


def duplicate_groups(context: WorkerContext, progress: Progress) -> np.ndarray:
    return split_groups(context.dataset, progress)
