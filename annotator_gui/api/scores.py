"""How good predictions are."""

from pathlib import Path

from annotator_gui.analysis import comparison, evaluation
from annotator_gui.analysis.evaluation import Scope, labels_in
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.features.store import compute_vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.predictions import Predictions
from annotator_gui.taggers.settings import Recipe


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
