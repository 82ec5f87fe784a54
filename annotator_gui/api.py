"""The Python interface. The command line calls these same functions.

from annotator_gui import api

dataset = api.open_dataset("photos")
predictions = api.predict(dataset)
print(api.top_tags(predictions, 0))
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annotator_gui.analysis import comparison, evaluation
from annotator_gui.analysis.duplicates import Duplicates
from annotator_gui.analysis.evaluation import Scope, labels_in
from annotator_gui.analysis.fields import Facts, chosen_by_model
from annotator_gui.analysis.predictions_file import read_predictions
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.dataset import bulk
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.changes import ImportPlan, plan_import
from annotator_gui.dataset.formats.export import ExportPlan, plan_export, write_export
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.labels import Origin, Split
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import Editor, record_images
from annotator_gui.dataset.project.steps import Step
from annotator_gui.demo import draw_demo
from annotator_gui.errors import UserError
from annotator_gui.features.batches import on_cluster, on_this_machine
from annotator_gui.features.catalog import feature_names
from annotator_gui.features.encoders.catalog import require_text_model
from annotator_gui.features.extractor import Vectors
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
    "Editor",
    "LabelSource",
    "Predictions",
    "Progress",
    "Scope",
    "UserError",
    "audit",
    "cluster",
    "compare",
    "draw_demo",
    "duplicates",
    "evaluate",
    "export",
    "fit",
    "history",
    "import_changes",
    "index",
    "more_like",
    "open_dataset",
    "plan_export",
    "plan_import",
    "predict",
    "read_predictions",
    "redo",
    "search",
    "select_dimensions",
    "tag",
    "top_tags",
    "undo",
    "where",
    "write_export",
    "write_report",
]


def index(
    dataset: Dataset, features: str, scheduler: str | None = None, *, progress: Progress = SILENT
) -> Vectors:
    """Each image's vector. Any not yet cached are computed here, or on a Dask `scheduler`.

    Images that cannot be read are added to `dataset.problems`.
    """
    run = partial(on_cluster, scheduler) if scheduler else on_this_machine
    vectors = compute_vectors(dataset, features, progress, run=run)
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
    return fit(dataset, method, features, settings, progress=progress).predict(progress)


def cluster(
    dataset: Dataset, features: str = "builtin", *, progress: Progress = SILENT
) -> "Overview":
    """Every image's visual and semantic cluster, as the Clusters workspace shows them."""
    from annotator_gui.taggers.two_level.overview import overview_of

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

    plan = replace(selection.PAPER_PLAN if paper else selection.Plan(), **settings)
    vectors = compute_vectors(dataset, features, progress)
    return evolution.select_dimensions(dataset, vectors, plan, progress)


def search(
    dataset: Dataset, text: str, features: str | None = None, *, progress: Progress = SILENT
) -> list[tuple[str, float]]:
    """Every image's name and its cosine to a description, best first.

    It needs SigLIP, which is downloaded only if `features` names it.
    """
    from annotator_gui.analysis.search import TEXT_FEATURES, by_text

    if features is None:
        require_text_model()
    elif TEXT_FEATURES not in feature_names(features):
        raise UserError(f"Only {TEXT_FEATURES} features can be searched by text.")
    return by_text(compute_vectors(dataset, TEXT_FEATURES, progress), text, progress).named(dataset)


def more_like(
    dataset: Dataset,
    images: Sequence[str],
    features: str | None = None,
    *,
    progress: Progress = SILENT,
) -> list[tuple[str, float]]:
    """Every image's name and its cosine to the mean of the named `images`: those, then the best."""
    from annotator_gui.analysis.search import by_example, rows_named

    rows = rows_named(dataset, [images] if isinstance(images, str) else images)
    features = features_for(Recipe(features=features))
    progress.note(f"Using {features} features.")
    return by_example(compute_vectors(dataset, features, progress), rows).named(dataset)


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


def facts_about(
    dataset: Dataset,
    predictions: Predictions | Callable[[], Predictions] | None = None,
    features: str | None = None,
    *,
    progress: Progress = SILENT,
) -> Facts:
    """What filters ask about. Each part is computed once, and only if a filter needs it."""

    @cache
    def scores() -> Predictions:
        given = predictions() if callable(predictions) else predictions
        return given or predict(dataset, features=features, progress=progress)

    alike = features if predictions else features_for(Recipe(features=features))
    return Facts(
        dataset,
        lambda: scores().for_tags(dataset.labels.tags),
        cache(lambda: audit(dataset, scores(), alike, progress=progress)),
        cache(lambda: cluster(dataset, progress=progress).numbers),
    )


def tag(
    dataset: Dataset,
    where: str,
    add: Sequence[str] = (),
    remove: Sequence[str] = (),
    *,
    split: str | None = None,
    exclude: bool | None = None,
    confirm: bool = False,
    dry_run: bool = False,
    predictions: Predictions | Callable[[], Predictions] | None = None,
    features: str | None = None,
    progress: Progress = SILENT,
) -> bulk.Plan:
    """Edit the images that a filter matches, as one step. The plan's `rows` are those changed.

    Where a model has a say in the filter, the tags are unconfirmed unless `confirm` is set.
    """
    editor, labels = Editor(dataset), dataset.labels
    editor.refresh()
    facts = facts_about(dataset, predictions, features, progress=progress)
    rows = np.flatnonzero(facts.matching(where))
    progress.note(f"The filter matches {bulk.images(len(rows))}.")
    plans = [bulk.confirm(labels, rows)] if confirm else []
    if add or remove:
        origin = Origin.BULK if chosen_by_model(where) and not confirm else Origin.TYPED
        add, remove = ([tags] if isinstance(tags, str) else list(tags) for tags in (add, remove))
        plans.append(bulk.retag(labels, rows, add, remove, origin))
        if origin == Origin.BULK:
            progress.note("A model chose them, so the change is unconfirmed: see is:unconfirmed.")
    if split is not None:
        plans.append(bulk.assign_splits(labels, rows, Split[split.upper()]))
    if exclude is not None:
        plans.append(bulk.exclude(labels, rows, exclude))
    plan = bulk.together(plans)
    if not dry_run and editor.apply(plan.edits, plan.name):
        record_images(dataset, progress)
    return plan


def undo(dataset: Dataset, steps: int = 1) -> str:
    """Returns the name of what was undone, which is empty if nothing was."""
    (editor := Editor(dataset)).refresh()
    return editor.undo(steps).name


def redo(dataset: Dataset, steps: int = 1) -> str:
    (editor := Editor(dataset)).refresh()
    return editor.redo(steps).name


def history(dataset: Dataset) -> list[Step]:
    return Editor(dataset).history()


def where(
    dataset: Dataset, query: str, predictions: Predictions | None = None, top: int | None = None
) -> np.ndarray:
    """The rows that match a filter. If it needs predictions and gets none, it uses `predict`'s."""
    return np.flatnonzero(replace(facts_about(dataset, predictions), top=top).matching(query))


def audit(
    dataset: Dataset,
    predictions: Predictions | None = None,
    features: str | None = None,
    *,
    progress: Progress = SILENT,
) -> Suspects:
    """The labels that are probably wrong or missing, by these predictions or by `ridge`'s.

    `features` say which images are alike. Given predictions alone, it goes by those.
    """
    from annotator_gui.analysis.suspects.finding import find_suspects

    if predictions is None:
        model = fit(dataset, features=features, progress=progress)
        return find_suspects(dataset, model.predict(progress), model.vectors, progress)
    vectors = compute_vectors(dataset, features, progress) if features else None
    return find_suspects(dataset, predictions, vectors, progress)


def duplicates(dataset: Dataset, *, progress: Progress = SILENT) -> list[Duplicates]:
    """Groups of exact and near copies: first those that cross splits or differ in their tags."""
    from annotator_gui.analysis.near_copies import find_copies

    return find_copies(dataset, progress).to_review(dataset)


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
