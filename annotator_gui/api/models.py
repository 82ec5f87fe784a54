"""Features, fitted models and their predictions."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from annotator_gui.dataset.arguments import check_count, row_number
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.features.batches import on_cluster, on_this_machine
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.grouping import grouped_vectors
from annotator_gui.predictions import TOP, Predictions
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.catalog import features_for, make_tagger
from annotator_gui.taggers.settings import Recipe, Value

if TYPE_CHECKING:
    from annotator_gui.taggers.model import Model
    from annotator_gui.taggers.two_level.explanation import Overview
    from annotator_gui.taggers.two_level.selection import Selection


def index(
    dataset: Dataset, features: str, scheduler: str | None = None, *, progress: Progress = SILENT
) -> Vectors:
    """Each image's vector. Any not yet cached are computed here, or on a Dask `scheduler`.

    Images that cannot be read are added to `dataset.problems`.
    """
    run = partial(on_cluster, scheduler) if scheduler else on_this_machine
    vectors = grouped_vectors(dataset, features, progress, run=run)
    dataset.problems = list(dict.fromkeys([*dataset.problems, *vectors.problems]))
    return vectors


def fit(
    dataset: Dataset,
    method: str = "ridge",
    features: str | None = None,
    settings: dict[str, Value] | None = None,
    *,
    progress: Progress = SILENT,
) -> "Model":
    """A model fitted to the dataset's training images. It can `predict` and `explain(row)`."""
    from annotator_gui.taggers.model import Model

    recipe = Recipe(method, features, settings or {})
    make_tagger(recipe)  # a mistyped setting is reported before the features are computed
    features = features_for(recipe)
    progress.note(f"Using {method} on {features} features.")
    vectors = index(dataset, features, progress=progress)
    return Model(recipe, dataset, vectors, progress)


def predict(
    dataset: Dataset,
    method: str = "ridge",
    features: str | None = None,
    settings: dict[str, Value] | None = None,
    *,
    progress: Progress = SILENT,
) -> Predictions:
    """Scores for every image and tag. No image's own labels have a say in its scores."""
    predictions = fit(dataset, method, features, settings, progress=progress).predict(progress)
    if predictions.caution:
        progress.note(f"Warning: {predictions.caution}")
    return predictions


def top_tags(predictions: Predictions, row: int, count: int = TOP) -> list[tuple[str, float]]:
    """An image's tags and probabilities, likeliest first. Empty if it has no prediction."""
    row = row_number(row, len(predictions.ready))
    check_count("count", count)
    if not predictions.ready[row]:
        return []
    _, columns, scores = predictions.scores.top(count, np.array([row]))
    return [
        (predictions.tags[c], score)
        for c, score in zip(columns.tolist(), scores.tolist(), strict=True)
    ]


def cluster(
    dataset: Dataset, features: str | None = None, *, progress: Progress = SILENT
) -> "Overview":
    """Every image's visual and semantic cluster, as the Clusters workspace shows them."""
    from annotator_gui.taggers.two_level.overview import overview_of

    features = features_for(Recipe(features=features))  # by default, the ridge's
    model = fit(replace(dataset, teacher=None), "two-level", features, progress=progress)
    return overview_of(model, dataset.labels, progress)


def select_dimensions(
    dataset: Dataset,
    features: str = "descriptors",
    *,
    paper: bool = False,
    progress: Progress = SILENT,
    **settings: Any,
) -> "Selection":
    """Run genetic selection, and keep the result with the project for `two-level` to use.

    The settings are `population`, `generations`, `keep`, `informed` and `seed`.
    """
    from annotator_gui.taggers.two_level import evolution, selection

    plan = replace(selection.PAPER_PLAN if paper else selection.SelectionPlan(), **settings)
    vectors = grouped_vectors(dataset, features, progress)
    return evolution.select_dimensions(dataset, vectors, plan, progress)
