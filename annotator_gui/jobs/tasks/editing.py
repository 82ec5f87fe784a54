"""The parts of editing that read every file, and so cannot be done in the window."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator_gui.dataset import project
from annotator_gui.dataset.journal_state import JournalState
from annotator_gui.features.grouping import copy_groups
from annotator_gui.jobs.workbench import Workbench
from annotator_gui.progress import Progress


def record_images(
    workbench: Workbench, progress: Progress, file: Path, journal: JournalState
) -> np.ndarray:
    """The rows of the edited images whose files have changed since the dataset was opened."""
    dataset = replace(workbench.dataset, project_file=file, journal=journal)
    project.record_images(dataset, progress)
    return project.changed_since_opening(dataset, np.flatnonzero(journal.touched))


def duplicate_groups(workbench: Workbench, progress: Progress) -> np.ndarray:
    return copy_groups(workbench.dataset, progress)
