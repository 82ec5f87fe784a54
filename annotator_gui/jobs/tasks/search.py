"""Search by text and by example."""

import numpy as np

from annotator_gui.jobs.workbench import Workbench
from annotator_gui.progress import Progress


def find_images(
    workbench: Workbench, progress: Progress, features: str, sought: str | np.ndarray
) -> np.ndarray:
    """Rows, best first, for a text or for example rows."""
    from annotator_gui.analysis import search

    vectors = workbench.vectors(features, progress)
    if isinstance(sought, str):
        return search.by_text(vectors, sought, progress).rows
    likeness = workbench.kept.get("likeness")
    if not isinstance(likeness, search.Likeness) or likeness.vectors is not vectors:
        likeness = workbench.kept["likeness"] = search.Likeness(vectors)
    return likeness.to(sought).rows
