"""Predictions for the whole dataset: at first, after an edit, and once editing pauses."""

from dataclasses import dataclass, replace

import numpy as np

from annotator_gui.errors import Problem
from annotator_gui.features.grouping import grouped_vectors
from annotator_gui.features.store import NotCached
from annotator_gui.jobs.remembered import recall, remember
from annotator_gui.jobs.workbench import Workbench
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for, make_tagger, tagger_class
from annotator_gui.taggers.predictions import MANY_PAIRS, Patch, Predictions
from annotator_gui.taggers.settings import Recipe, Setting, Value

# More images than this to compute, and the features are left to the lane for long jobs.
FEW_IMAGES = 48


@dataclass(frozen=True)
class Scored:
    recipe: Recipe  # with its features spelt out
    predictions: Predictions | None  # None: those features have yet to be computed
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True)
class Settled:
    predictions: Predictions | None  # None: those on show stand
    refit_due: bool = False


@dataclass(frozen=True)
class MethodSettings:
    settings: tuple[Setting, ...]
    defaults: dict[str, Value]
    presets: dict[str, dict[str, Value]]
    values: dict[str, Value]  # under the recipe that was asked about


def predict(
    workbench: Workbench, progress: Progress, recipe: Recipe, first: np.ndarray, patient: bool
) -> Scored:
    """Only a `patient` call waits for many new features.

    Partial results are the `Predictions` of an earlier run, or else a slow method's `Patch`es.
    """
    features = features_for(recipe)
    recipe = replace(recipe, features=features)
    if earlier := recall(workbench.dataset, recipe):
        progress.partial(earlier)
    try:
        vectors = workbench.vectors(features, progress, None if patient else FEW_IMAGES)
    except NotCached:
        return Scored(recipe, None)
    predictions = workbench.model(recipe, progress).predict(progress, None if earlier else first)
    return Scored(recipe, predictions, tuple(vectors.problems))


def update(
    workbench: Workbench, progress: Progress, recipe: Recipe, in_sight: np.ndarray
) -> Predictions | Patch:
    model = workbench.model(recipe, progress)
    large = workbench.dataset.labels.states.size > MANY_PAIRS
    if large and (part := model.predict_rows(in_sight)):
        return Patch(in_sight, part)
    return model.predict(progress, in_sight)


def settle(
    workbench: Workbench, progress: Progress, recipe: Recipe, shown: Predictions | None
) -> Settled:
    """Remember the predictions: those `shown`, if they are up to date, or else new ones."""
    model = workbench.model(recipe, progress)
    if model.refit_due:
        return Settled(None, refit_due=True)
    predictions = shown or model.predict(progress)
    remember(workbench.dataset, recipe, predictions)
    return Settled(None if shown else predictions)


def refit(workbench: Workbench, progress: Progress, recipe: Recipe) -> Predictions:
    return workbench.model(recipe, progress, refit=True).predict(progress)


def compute_features(workbench: Workbench, progress: Progress, features: str) -> None:
    """Fill the cache for another lane to read."""
    grouped_vectors(workbench.dataset, features, progress)


def describe_method(workbench: Workbench, progress: Progress, recipe: Recipe) -> MethodSettings:
    kind = tagger_class(recipe.method)
    values = make_tagger(recipe).get_params()
    return MethodSettings(kind.SETTINGS, kind().get_params(), kind.PRESETS, values)
