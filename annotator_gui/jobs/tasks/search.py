"""Search by text, by example, and by a part of one."""

import numpy as np

from annotator_gui.analysis.locating import Crop, CropSearch
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.progress import Progress
from annotator_gui.taggers.regions.heatmap import Heatmap

LIT_RESULTS = 500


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


def find_crop(
    context: WorkerContext, progress: Progress, features: str, crop: Crop
) -> tuple[np.ndarray, dict[int, Heatmap]]:
    """Rows, best first, and where the match is in the first of them."""
    search = CropSearch(context.vectors(features, progress), crop)
    rows = search.matches(progress).rows
    first = rows[:LIT_RESULTS]
    return rows, dict(zip(first.tolist(), search.heatmaps(first), strict=True))
