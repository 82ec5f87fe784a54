"""How good predictions are."""

from functools import partial
from pathlib import Path

from annotator_gui.analysis import comparison, evaluation
from annotator_gui.analysis.evaluation import Scope, labels_in
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.outputs import check_result_target
from annotator_gui.dataset.project.differences import teachers_labels
from annotator_gui.features.grouping import copy_groups, grouped_vectors
from annotator_gui.predictions import Predictions
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.settings import Recipe


def evaluate(
    dataset: Dataset,
    predictions: Predictions,
    scope: Scope | None = None,
    *,
    progress: Progress = SILENT,
) -> evaluation.Evaluation:
    """By default the top 5 on the test split where there is one, else on all labelled images.

    The pictures are searched for copies when its `leak` or `cautions` are first read.
    """
    labels, copies = labels_in(dataset, scope or Scope()), partial(copy_groups, dataset, progress)
    return evaluation.evaluate(
        labels, predictions, scope, copies=copies, teacher=teachers_labels(dataset)
    )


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

    scope, target = scope or Scope(), Path(target).expanduser()
    dataset.inputs |= {Path(features).absolute()} if features else set()
    check_result_target(target, dataset)
    evaluate(dataset, predictions, scope)  # nothing to score is reported before the long part
    vectors = grouped_vectors(dataset, features_for(Recipe(features=features)), progress)
    embedding = Embedding(vectors, progress)
    page.write_report(target, dataset, predictions, embedding, scope, baseline, progress)
