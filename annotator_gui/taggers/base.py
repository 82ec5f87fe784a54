"""The contract that every tagger keeps."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from sklearn.base import BaseEstimator

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import Labels
from annotator_gui.features.extractor import Block, Layout, Vectors
from annotator_gui.predictions.best import TOP, top_mask
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.settings import Setting, Value


class Scorer(Protocol):
    def decision_function(self, X: np.ndarray) -> np.ndarray: ...


def as_labels(Y: np.ndarray | Labels, tags: Sequence[str] = ()) -> Labels:
    """Answers in sparse form. A matrix's tags are numbered, unless they are given."""
    if isinstance(Y, Labels):
        return Y
    Y = np.asarray(Y)
    return Labels.from_states(Y, list(tags) or list(map(str, range(Y.shape[1]))))


class Tagger(BaseEstimator, ABC):
    """A scikit-learn estimator that can also score its own training images honestly."""

    SETTINGS: ClassVar[tuple[Setting, ...]] = ()
    PRESETS: ClassVar[dict[str, dict[str, Value]]] = {}
    FORGETS: ClassVar[bool] = False  # whether `relabel` may leave an image without any answer

    def fit(
        self,
        X: np.ndarray,
        Y: np.ndarray | Labels,
        *,
        groups: np.ndarray | None = None,
        ids: np.ndarray | None = None,
        layout: Layout | None = None,
        progress: Progress = SILENT,
    ) -> Self:
        """Learn from vectors X (images, columns) and answers Y (images, tags).

        Y holds 1 for yes, 0 for no and -1 for unknown, or is `Labels`, which the tagger keeps and
        edits. Images with the same number in `groups` are held out together. Explanations name
        training images by their `ids`. `layout` says which columns of X belong together.
        """
        self._take_images(X, groups, ids, layout)
        self.Y_ = as_labels(Y)
        self._fit(progress)
        return self

    def _take_images(
        self,
        X: np.ndarray,
        groups: np.ndarray | None = None,
        ids: np.ndarray | None = None,
        layout: Layout | None = None,
    ) -> None:
        self.X_ = np.asarray(X)
        self.groups_ = np.arange(len(X)) if groups is None else np.asarray(groups)
        self.ids_ = np.arange(len(X)) if ids is None else np.asarray(ids)
        self.layout_ = layout or (Block("vector", self.X_.shape[1]),)

    def takes_names(self, layout: Layout) -> bool:
        """Whether, on such vectors, it can score a tag from its name alone."""
        return False

    def other_ways_to_start(self) -> list[str]:
        """What a user without any labels can do, besides tagging some images."""
        return []

    def scorer(self) -> Scorer:
        """What scores new images as the tagger does now, whatever it learns later."""
        return deepcopy(self)

    def recall(self, dataset: Dataset, vectors: Vectors, progress: Progress) -> None:
        """Before `fit`, take up anything that the project keeps for this method."""

    def _fit(self, progress: Progress) -> None:
        """Learn from `X_` and `Y_`."""

    @abstractmethod
    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Scores (images, tags) for images that were not trained on. Higher is likelier."""

    @abstractmethod
    def scores_without(self, X: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """Scores (images, tags), each blind to the group of the training image at its position."""

    def held_out_scores(self, positions: np.ndarray | None = None) -> np.ndarray:
        """Scores (positions, tags) for training images, blind to their own group's tags."""
        positions = np.arange(len(self.X_)) if positions is None else np.asarray(positions, int)
        return self.scores_without(self.X_[positions], positions)

    @abstractmethod
    def explain(self, x: np.ndarray, position: int | None = None) -> Any:
        """Plain data that shows how the vector x got its scores.

        With the `position` of a training image, it is blind to that image's group.
        """

    def relabel(self, positions: np.ndarray, Y: np.ndarray | Labels) -> None:
        """Change some training images' answers, keeping dataset-wide choices as they are."""
        self.Y_.put(np.asarray(positions), as_labels(Y, self.Y_.tags))

    def extend(self, X: np.ndarray, Y: Labels, groups: np.ndarray, ids: np.ndarray) -> None:
        """Take in more training images. X, too large to copy, holds the old ones and then them."""
        rows = np.arange(len(X))
        self.X_, self.Y_ = X, self.Y_.take(rows.clip(max=len(self.X_) - 1))
        self.Y_.put(rows[-len(ids) :], Y)
        self.groups_, self.ids_ = np.r_[self.groups_, groups], np.r_[self.ids_, ids]
        self._extend(slice(-len(ids), None))

    def _extend(self, new: slice) -> None:
        """A tagger that can keep its dataset-wide choices need not start afresh."""
        self._fit(SILENT)

    def predict(self, X: np.ndarray, top: int = TOP) -> np.ndarray:
        """A 0/1 matrix (images, tags) of each image's `top` best tags."""
        return top_mask(self.decision_function(X), top).astype(np.int8)
