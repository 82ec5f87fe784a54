"""Search by text and by example."""

import numpy as np

from annotator_gui.features.store import NotCached
from annotator_gui.jobs.tasks.scoring import FEW_IMAGES
from annotator_gui.jobs.workbench import Workbench
from annotator_gui.progress import Progress


def find_images(
    workbench: Workbench, progress: Progress, features: str, sought: str | np.ndarray, patient: bool
) -> np.ndarray | None:
    """Rows, best first, for a text or for example rows. None if the features must come first."""
    from annotator_gui.analysis import search

    try:
        vectors = workbench.vectors(features, progress, None if patient else FEW_IMAGES)
    except NotCached:
        return None
    if isinstance(sought, str):
        return search.by_text(vectors, sought, progress).rows
    likeness = workbench.kept.get("likeness")
    if not isinstance(likeness, search.Likeness) or likeness.vectors is not vectors:
        likeness = workbench.kept["likeness"] = search.Likeness(vectors)
    return likeness.to(sought).rows
