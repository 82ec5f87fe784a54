"""Predictions for the whole dataset: at first, after an edit, and once editing pauses."""

import time
from dataclasses import dataclass, replace

import numpy as np

from annotator_gui.errors import Problem
from annotator_gui.features.grouping import grouped_vectors
from annotator_gui.jobs.remembered import recall, remember
from annotator_gui.jobs.workbench import Workbench
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for, make_tagger, tagger_class
from annotator_gui.taggers.predictions import Patch, Predictions
from annotator_gui.taggers.settings import Recipe, Setting, Value


@dataclass(frozen=True)
class Scored:
    """Predictions for every image."""

    recipe: Recipe  # with its features spelt out
    predictions: Predictions
    problems: tuple[Problem, ...]  # the images that could not be read
    seconds: float  # that the scoring took, without any fit


@dataclass(frozen=True)
class MethodSettings:
    settings: tuple[Setting, ...]
    defaults: dict[str, Value]
    presets: dict[str, dict[str, Value]]
    values: dict[str, Value]  # under the recipe that was asked about


def predict(workbench: Workbench, progress: Progress, recipe: Recipe, first: np.ndarray) -> Scored:
    """Partial results are the `Predictions` of an earlier run, or else a slow method's `Patch`es,
    which start with the rows `first`."""
    recipe = replace(recipe, features=features_for(recipe))
    if earlier := recall(workbench.dataset, recipe):
        progress.partial(earlier)
    return score_all(workbench, progress, recipe, None if earlier else first)


def update(
    workbench: Workbench, progress: Progress, recipe: Recipe, in_sight: np.ndarray
) -> Patch | Scored:
    """Fresh predictions for the rows `in_sight`. A slow method sends those as a partial result,
    and goes on to the rest."""
    if part := workbench.model(recipe, progress).predict_rows(in_sight):
        return Patch(in_sight, part)
    return score_all(workbench, progress, recipe, in_sight)


def score_all(
    workbench: Workbench, progress: Progress, recipe: Recipe, first: np.ndarray | None = None
) -> Scored:
    model = workbench.model(recipe, progress)
    start = time.perf_counter()
    predictions = model.predict(progress, first)
    return Scored(recipe, predictions, tuple(model.vectors.problems), time.perf_counter() - start)


def settle(workbench: Workbench, progress: Progress, recipe: Recipe, shown: Predictions) -> bool:
    """Whether the model is due to be fitted anew. If not, `shown` is kept for the next opening."""
    if workbench.model(recipe, progress).refit_due:
        return True
    remember(workbench.dataset, recipe, shown)
    return False


def refit(workbench: Workbench, progress: Progress, recipe: Recipe) -> Scored:
    workbench.model(recipe, progress, refit=True)
    return score_all(workbench, progress, recipe)


def compute_features(workbench: Workbench, progress: Progress, features: str) -> None:
    """Fill the cache for another lane to read."""
    grouped_vectors(workbench.dataset, features, progress)


def load_features(workbench: Workbench, progress: Progress, features: str) -> None:
    workbench.vectors(features, progress)


def describe_method(workbench: Workbench, progress: Progress, recipe: Recipe) -> MethodSettings:
    kind = tagger_class(recipe.method)
    values = make_tagger(recipe).get_params()
    return MethodSettings(kind.SETTINGS, kind().get_params(), kind.PRESETS, values)
