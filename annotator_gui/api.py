"""The Python interface. The command line calls these same functions.

from annotator_gui import api

dataset = api.open_dataset("photos")
predictions = api.predict(dataset)
print(api.top_tags(predictions, 0))
"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annotator_gui.analysis import comparison, evaluation
from annotator_gui.analysis.evaluation import Scope, labels_in
from annotator_gui.analysis.predictions_file import read_predictions
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.changes import ImportPlan, plan_import
from annotator_gui.dataset.formats.export import ExportPlan, plan_export, write_export
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import Editor, record_images
from annotator_gui.demo import draw_demo
from annotator_gui.errors import UserError
from annotator_gui.features.store import compute_vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.catalog import features_for, make_tagger
from annotator_gui.taggers.predictions import TOP, Predictions
from annotator_gui.taggers.settings import Recipe, Value

if TYPE_CHECKING:
    from annotator_gui.taggers.model import Model
    from annotator_gui.taggers.two_level.explanation import Overview
    from annotator_gui.taggers.two_level.selection import Selection

__all__ = [
    "Dataset",
    "LabelSource",
    "Predictions",
    "Progress",
    "Scope",
    "UserError",
    "cluster",
    "compare",
    "compute_vectors",
    "draw_demo",
    "evaluate",
    "export",
    "fit",
    "import_changes",
    "open_dataset",
    "plan_export",
    "plan_import",
    "predict",
    "read_predictions",
    "select_dimensions",
    "top_tags",
    "write_export",
    "write_report",
]


def fit(
    dataset: Dataset,
    method: str = "ridge",
    features: str | None = None,
    settings: dict[str, Value] | None = None,
    *,
    progress: Progress = SILENT,
) -> "Model":
    """A model fitted to the dataset's training images. It can `predict` and `explain(row)`.

    Images that cannot be read are added to `dataset.problems`.
    """
    from annotator_gui.taggers.model import Model

    recipe = Recipe(method, features, settings or {})
    make_tagger(recipe)  # a mistyped setting is reported before the features are computed
    features = features_for(recipe)
    progress.note(f"Using {method} on {features} features.")
    vectors = compute_vectors(dataset, features, progress)
    dataset.problems = list(dict.fromkeys([*dataset.problems, *vectors.problems]))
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
    return fit(dataset, method, features, settings, progress=progress).predict(progress)


def cluster(
    dataset: Dataset, features: str = "builtin", *, progress: Progress = SILENT
) -> "Overview":
    """Every image's visual and semantic cluster, as the Clusters workspace shows them."""
    from annotator_gui.taggers.two_level.overview import overview_of

    model = fit(dataset, "two-level", features, progress=progress)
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

    plan = replace(selection.PAPER_PLAN if paper else selection.Plan(), **settings)
    vectors = compute_vectors(dataset, features, progress)
    return evolution.select_dimensions(dataset, vectors, plan, progress)


def evaluate(
    dataset: Dataset, predictions: Predictions, scope: Scope | None = None
) -> evaluation.Evaluation:
    """By default the top 5 on the test split where there is one, else on all labelled images."""
    return evaluation.evaluate(labels_in(dataset, scope or Scope()), predictions, scope)


def compare(
    dataset: Dataset, before: Predictions, after: Predictions, scope: Scope | None = None
) -> comparison.Comparison:
    """Two models on the same images, with a paired `interval` for each figure's difference."""
    return comparison.compare(labels_in(dataset, scope or Scope()), before, after, scope)


def write_report(
    target: str | Path,
    dataset: Dataset,
    predictions: Predictions,
    scope: Scope | None = None,
    features: str | None = None,
    baseline: Predictions | None = None,
    *,
    progress: Progress = SILENT,
) -> None:
    """The error analysis as one HTML page. `features` say which images are alike."""
    from annotator_gui.analysis.embedding import Embedding
    from annotator_gui.analysis.report import page

    scope = scope or Scope()
    evaluate(dataset, predictions, scope)  # nothing to score is reported before the long part
    vectors = compute_vectors(dataset, features_for(Recipe(features=features)), progress)
    embedding = Embedding(vectors, progress)
    page.write_report(Path(target), dataset, predictions, embedding, scope, baseline, progress)


def export(
    dataset: Dataset, format: str, target: str | Path, rows: np.ndarray | None = None
) -> ExportPlan:
    """Write the labels, or some rows of them. The plan's `losses` say what did not fit.

    To see those first, call `plan_export` and then `write_export`.
    """
    write_export(plan := plan_export(dataset, format, target, rows))
    return plan


def import_changes(dataset: Dataset, file: str | Path, take_theirs: bool = False) -> ImportPlan:
    """Take in an export of changes as one undoable step. The plan lists the `conflicts`."""
    plan = plan_import(dataset, Path(file))
    if Editor(dataset).apply(plan.edits(plan.conflicts if take_theirs else ()), plan.step_name):
        record_images(dataset)
    return plan


def top_tags(predictions: Predictions, row: int, count: int = TOP) -> list[tuple[str, float]]:
    """An image's best tags with their probabilities, best first. Empty if it has no prediction."""
    if not predictions.ready[row]:
        return []
    columns = predictions.top(count, slice(row, row + 1))[0]
    return [
        (predictions.tags[column], float(predictions.probability[row, column]))
        for column in columns
        if predictions.ranking[row, column] > float("-inf")
    ]
