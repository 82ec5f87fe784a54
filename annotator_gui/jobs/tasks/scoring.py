"""Predictions for the whole dataset: at first, after an edit, and once editing pauses."""

import time
from dataclasses import dataclass, replace

import numpy as np

from annotator_gui.dataset.labels import IS_KNOWN
from annotator_gui.errors import Problem
from annotator_gui.features.gradual import encode_gradually
from annotator_gui.features.grouping import grouped_vectors
from annotator_gui.jobs.context import WorkerContext
from annotator_gui.jobs.remembered import recall, remember
from annotator_gui.predictions import Patch, Predictions
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for, make_tagger, tagger_class
from annotator_gui.taggers.settings import Recipe, Setting, Value


@dataclass(frozen=True)
class Scored:
    """Predictions for every image."""

    recipe: Recipe  # with its features spelt out
    predictions: Predictions
    problems: tuple[Problem, ...]  # the images that could not be read
    seconds: float  # that the scoring took, without any fit
    why_no_heatmaps: str


@dataclass(frozen=True)
class MethodSettings:
    settings: tuple[Setting, ...]
    defaults: dict[str, Value]
    presets: dict[str, dict[str, Value]]
    values: dict[str, Value]  # under the recipe that was asked about


def predict(
    context: WorkerContext,
    progress: Progress,
    recipe: Recipe,
    first: np.ndarray,
    carried: Predictions | None = None,
) -> Scored:
    """Partial results are the `Predictions` of an earlier run, or else a slow method's `Patch`es,
    which start with the rows `first`. `carried` are those from before images joined the dataset."""
    recipe = replace(recipe, features=features_for(recipe))
    if carried:
        _score_newcomers(context, progress, recipe, carried)
    elif not recipe.so_far and (earlier := recall(context.dataset, recipe)):
        progress.partial(carried := earlier)
    return score_all(context, progress, recipe, None if carried else first)


def _score_newcomers(
    context: WorkerContext, progress: Progress, recipe: Recipe, carried: Predictions
) -> None:
    """With the model as it was. Labelled ones wait for the fit, which holds out their copies."""
    rows = np.flatnonzero(~carried.ready & ~context.dataset.labels.has_any(IS_KNOWN))
    if len(rows) and (predictor := context.former.get(repr(recipe))):
        vectors = context.ungrouped_vectors(predictor.features, progress)
        if vectors.key == predictor.key:
            part = replace(predictor.predict(vectors.take(rows), progress), held_out=True)
            progress.partial(carried.patched(rows, part))


def update(
    context: WorkerContext, progress: Progress, recipe: Recipe, in_sight: np.ndarray
) -> Patch | Scored:
    """Fresh predictions for the rows `in_sight`. A slow method sends those as a partial result,
    and goes on to the rest."""
    outgrown = context.model(recipe, progress).outgrown
    if part := context.model(recipe, progress, refit=outgrown).predict_rows(in_sight):
        return Patch(in_sight, part)
    return score_all(context, progress, recipe, in_sight)


def score_all(
    context: WorkerContext, progress: Progress, recipe: Recipe, first: np.ndarray | None = None
) -> Scored:
    model = context.model(recipe, progress)
    start = time.perf_counter()
    predictions = model.predict(progress, first)
    problems, seconds = tuple(model.vectors.problems), time.perf_counter() - start
    return Scored(recipe, predictions, problems, seconds, model.why_no_heatmaps)


def settle(context: WorkerContext, progress: Progress, recipe: Recipe, shown: Predictions) -> bool:
    """Whether the model is due to be fitted anew. If not, `shown` is kept for the next opening."""
    if context.model(recipe, progress).refit_due:
        return True
    if not recipe.so_far:
        remember(context.dataset, recipe, shown)
    return False


def refit(context: WorkerContext, progress: Progress, recipe: Recipe) -> Scored:
    context.model(recipe, progress, refit=True)
    return score_all(context, progress, recipe)


def compute_features(context: WorkerContext, progress: Progress, features: str) -> None:
    """Fill the cache for another lane to read."""
    grouped_vectors(context.dataset, features, progress)


def compute_features_gradually(context: WorkerContext, progress: Progress, features: str) -> None:
    """As `compute_features`. Partial results are the rows that have been encoded so far."""
    encode_gradually(context.dataset, features, progress)


def load_features(context: WorkerContext, progress: Progress, features: str) -> None:
    context.vectors(features, progress)


def describe_method(context: WorkerContext, progress: Progress, recipe: Recipe) -> MethodSettings:
    kind = tagger_class(recipe.method)
    values = make_tagger(recipe).get_params()
    return MethodSettings(kind.SETTINGS, kind().get_params(), kind.PRESETS, values)
