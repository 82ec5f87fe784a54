"""The Python interface. The command line calls these same functions.

from annotator_gui import api

dataset = api.open_dataset("photos")
predictions = api.predict(dataset)
print(api.top_tags(predictions, 0))
"""

from typing import TYPE_CHECKING

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.demo import draw_demo
from annotator_gui.errors import UserError
from annotator_gui.features.store import compute_vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.catalog import features_for, make_tagger
from annotator_gui.taggers.predictions import TOP, Predictions
from annotator_gui.taggers.settings import Recipe, Value

if TYPE_CHECKING:
    from annotator_gui.taggers.model import Model

__all__ = [
    "Dataset",
    "Predictions",
    "Progress",
    "UserError",
    "compute_vectors",
    "draw_demo",
    "fit",
    "open_dataset",
    "predict",
    "top_tags",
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
