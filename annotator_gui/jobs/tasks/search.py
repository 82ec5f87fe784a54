"""Search by text and by example."""

import numpy as np

from annotator_gui.jobs.context import WorkerContext
from annotator_gui.progress import Progress


def find_images(
    context: WorkerContext, progress: Progress, features: str, sought: str | np.ndarray
) -> np.ndarray:
    """Rows, best first, for a text or for example rows."""
    from annotator_gui.analysis import search

    vectors = context.vectors(features, progress)
    if isinstance(sought, str):
        return search.by_text(vectors, sought, progress).rows
    likeness = context.kept.get("likeness")
    if not isinstance(likeness, search.Likeness) or likeness.vectors is not vectors:
        likeness = context.kept["likeness"] = search.Likeness(vectors)
    return likeness.to(sought).rows
