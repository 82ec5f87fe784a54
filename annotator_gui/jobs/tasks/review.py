"""The work behind the Review queues. Features of None: there are only the user's predictions."""

from dataclasses import replace
from typing import cast

import numpy as np

from annotator_gui.analysis.duplicates import Copies
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.dataset.journal_state import JournalState
from annotator_gui.features.extractor import Vectors
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.predictions import Predictions
from annotator_gui.progress import Progress


def suspects(
    context: WorkerContext, progress: Progress, predictions: Predictions, features: str | None
) -> Suspects:
    from annotator_gui.analysis.suspects.finding import find_suspects

    # Only the window knows which pairs are kept by now, so it is left to take them out.
    dataset = replace(context.dataset, journal=JournalState())
    vectors, points = _looks(context, progress, features) if features else (None, None)
    return find_suspects(dataset, predictions, vectors, progress, points)


def label_next(
    context: WorkerContext,
    progress: Progress,
    predictions: Predictions | None,
    features: str,
    among: np.ndarray,
    count: int,
) -> list[int]:
    from annotator_gui.analysis.label_next import most_instructive
    from annotator_gui.analysis.ordering import uncertainty

    vectors, points = _looks(context, progress, features)
    offered = vectors.readable & np.isin(np.arange(len(points)), among)
    doubt = uncertainty(predictions) if predictions else None
    return most_instructive(context.dataset.labels, points, offered, doubt, count).tolist()


def copies(context: WorkerContext, progress: Progress) -> Copies:
    from annotator_gui.analysis.duplicates import copies_in

    return copies_in(context.dataset, progress)


def _looks(context: WorkerContext, progress: Progress, features: str) -> tuple[Vectors, np.ndarray]:
    from annotator_gui.analysis.points import principal_points

    vectors = context.vectors(features, progress)
    kept = cast("tuple[Vectors, np.ndarray] | None", context.kept.get("looks"))
    if kept is None or kept[0] is not vectors:
        kept = context.kept["looks"] = vectors, principal_points(vectors, progress)
    return kept
