"""What a worker process keeps between jobs: the dataset, its vectors and its fitted models."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import Labels
from annotator_gui.features.encoders.catalog import get_ready_for_texts
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.gradual import check_mostly_cached, vectors_so_far
from annotator_gui.features.grouping import grouped_vectors
from annotator_gui.features.store import compute_vectors
from annotator_gui.jobs.lanes import Lane
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for
from annotator_gui.taggers.settings import Recipe

if TYPE_CHECKING:
    from annotator_gui.taggers.model import Model
    from annotator_gui.taggers.predictor import Predictor

T = TypeVar("T")

MOST_KEPT = 3  # of vectors and of models: enough for one explanation of each kind
MOST_COMPUTED_IMPATIENTLY = 48  # images; the features of more are left to the lane for long jobs


_OF_DATASET = ("imported", "project_file")
_OF_JOURNAL = ("renames", "marks", "start", "baseline", "read_after")


def facts_to_follow(dataset: Dataset) -> dict[str, Any]:
    """What a worker must hear of besides the labels. Each is replaced, and never altered."""
    owners = ((dataset, _OF_DATASET), (dataset.journal, _OF_JOURNAL))
    return {name: getattr(owner, name) for owner, names in owners for name in names}


class WorkerContext:
    """The first argument of every task."""

    dataset: Dataset

    def __init__(self, lane: Lane = Lane.LONG) -> None:
        self._lane = lane
        self.patient = True  # whether the present job may stop to compute many images' features
        self._vectors: dict[str, Vectors] = {}
        self._models: dict[str, Model] = {}
        self._unseen: dict[str, np.ndarray] = {}  # by model: the images edited since it was used
        # By recipe: the last model of the dataset that was open before, for images that join it.
        self.former: dict[str, Predictor] = {}
        # Anything else that a task wants to find again. Emptied with each new dataset.
        self.kept: dict[str, object] = {}

    def open(self, dataset: Dataset) -> None:
        again = self._models and self.dataset.root == dataset.root
        self.former = self._predictors() if self._lane is Lane.SCORES and again else {}
        self.dataset = dataset
        self._vectors.clear()
        self._models.clear()
        self.kept.clear()

    def relabel(self, rows: np.ndarray | None, labels: Labels) -> None:
        """Take in the window's edits: some rows, or with None the whole of the labels."""
        if rows is None:
            self.dataset.labels = labels
        else:
            self.dataset.labels.put(rows, labels)
            if self.dataset.journal.start:
                self.dataset.journal.touched[rows] = True
        edited = np.arange(len(self.dataset)) if rows is None else rows
        self._unseen = {
            key: np.concatenate([self._unseen.get(key, edited[:0]), edited]) for key in self._models
        }

    def follow(self, news: dict[str, Any]) -> None:
        """Take in those of the `facts_to_follow` that have changed."""
        for name, fact in news.items():
            setattr(self.dataset if name in _OF_DATASET else self.dataset.journal, name, fact)

    def own_copy(self) -> Dataset:
        """The dataset as its project file has it, for a task that uses an `Editor`."""
        from annotator_gui.dataset.project.database import reading
        from annotator_gui.dataset.project.playback import rebuild

        journal = replace(self.dataset.journal, image_ids=self.dataset.journal.image_ids.copy())
        dataset = replace(self.dataset, labels=self.dataset.labels.copy(), journal=journal)
        with reading(dataset.project_file) as database:
            rebuild(database, dataset)
        return dataset

    def vectors(self, features: str, progress: Progress) -> Vectors:
        """The images' vectors. Raises `NotCached` if an impatient job would wait long for them."""
        at_most = self._most_computed(features)
        if (vectors := self._vectors.pop(features, None)) is None:
            if at_most is not None:
                check_mostly_cached(self.dataset, features, at_most)
            vectors = grouped_vectors(self.dataset, features, progress, at_most)
        return _keep(self._vectors, features, vectors)

    def ungrouped_vectors(self, features: str, progress: Progress) -> Vectors:
        """As `vectors`, without the search for near copies."""
        return compute_vectors(self.dataset, features, progress, self._most_computed(features))

    def model(
        self, recipe: Recipe, progress: Progress, refit: bool = False, own_images: bool = False
    ) -> "Model":
        """The recipe's model, up to date with the labels. It is fitted only when it must be.

        With `own_images` it ignores any teacher, for a view that can draw only this dataset.
        """
        teacher = None if own_images else self.dataset.teacher
        key = repr((recipe, teacher is None))
        model, edited = self._models.pop(key, None), self._unseen.pop(key, None)
        if refit or (
            model and edited is not None and not model.follow(self.dataset.labels, edited, progress)
        ):
            model = None  # which frees its memory for the next
        if model is None:
            vectors = self._vectors_for(recipe, progress)
            from annotator_gui.taggers.model import Model  # slow to import, and they may be missing

            model = Model(recipe, replace(self.dataset, teacher=teacher), vectors, progress)
        return _keep(self._models, key, model)

    def forget_models(self) -> None:
        """For when something that models are fitted from has changed, other than the labels."""
        self._models.clear()

    def _vectors_for(self, recipe: Recipe, progress: Progress) -> Vectors:
        features = features_for(recipe)
        if not recipe.so_far:
            return self.vectors(features, progress)
        get_ready_for_texts(features)
        rows, at_most = np.array(recipe.so_far), self._most_computed(features)
        return vectors_so_far(self.dataset, features, rows, progress, at_most)

    def _most_computed(self, features: str) -> int | None:
        return None if self.patient or self._lane.computes(features) else MOST_COMPUTED_IMPATIENTLY

    def _predictors(self) -> "dict[str, Predictor]":
        """Of the last model, unless it is one that would take long to calibrate."""
        *_, model = self._models.values()
        is_quick = model.predict_rows(np.zeros(1, int)) is not None
        return {repr(model.recipe): model.predictor()} if is_quick else {}


def _keep(recent: dict[str, T], key: str, value: T) -> T:
    recent[key] = value
    if len(recent) > MOST_KEPT:
        del recent[next(iter(recent))]
    return value
