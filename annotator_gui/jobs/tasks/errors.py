"""The slow parts of error analysis: all that needs the images' vectors, and users' files."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from annotator_gui.analysis.appearance import Appearance
from annotator_gui.analysis.evaluation import Scope, labels_in
from annotator_gui.errors import Problem
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.predictions import Predictions
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.settings import Recipe

if TYPE_CHECKING:
    from annotator_gui.analysis.embedding import Embedding


def read_file(
    context: WorkerContext, progress: Progress, file: Path
) -> tuple[Predictions, list[Problem]]:
    from annotator_gui.analysis.predictions_file import read_predictions

    progress.stage(f"Reading {file.name}")
    return read_predictions(file, context.dataset)


def appearance(context: WorkerContext, progress: Progress, features: str) -> Appearance:
    labels = context.dataset.labels
    training = labels.may_train() & labels.complete
    return _embedding(context, progress, features).appearance(training, progress)


def places(context: WorkerContext, progress: Progress, features: str) -> np.ndarray:
    return _embedding(context, progress, features).places(progress)


def before_relabelling(context: WorkerContext, progress: Progress, recipe: Recipe) -> Predictions:
    """What the model predicts when it learns from the imported labels."""
    from annotator_gui.taggers.model import Model

    dataset = replace(context.dataset, labels=labels_in(context.dataset, Scope(imported=True)))
    vectors = context.vectors(features_for(recipe), progress)
    predictions = Model(recipe, dataset, vectors, progress).predict(progress)
    return replace(predictions, source=f"{predictions.source}, before relabelling")


def report(
    context: WorkerContext,
    progress: Progress,
    target: Path,
    features: str,
    predictions: Predictions,
    scope: Scope,
    baseline: Predictions | None,
) -> None:
    from annotator_gui.analysis.report.page import write_report

    embedding = _embedding(context, progress, features)
    write_report(target, context.dataset, predictions, embedding, scope, baseline, progress)


def _embedding(context: WorkerContext, progress: Progress, features: str) -> "Embedding":
    from annotator_gui.analysis.embedding import Embedding

    vectors = context.vectors(features, progress)
    kept = cast("Embedding | None", context.kept.get("embedding"))
    if kept is None or kept.vectors is not vectors:
        kept = context.kept["embedding"] = Embedding(vectors, progress)
    return kept
