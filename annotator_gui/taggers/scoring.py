"""How a model goes through a dataset with its tagger, and follows the edits to it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from annotator_gui.dataset.labels import Labels
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.features.extractor import Vectors
from annotator_gui.predictions import Predictions
from annotator_gui.progress import Progress
from annotator_gui.taggers.base import Tagger
from annotator_gui.taggers.calibration import Calibration
from annotator_gui.taggers.presumption import Coverage

if TYPE_CHECKING:
    from annotator_gui.taggers.regions.stage import RegionStage


@dataclass(frozen=True)
class Training:
    """What a tagger is fitted on. Every array has a row for each image of the dataset."""

    vectors: Vectors
    answers: Labels  # only those that may be learnt from; the scoring keeps and edits them
    may_train: np.ndarray
    labelled: np.ndarray  # has any answer at all; the model keeps this up to date
    coverage: Coverage
    ids: np.ndarray  # by which explanations name the images


class Scoring(ABC):
    regions: "RegionStage | None" = None  # if the tagger's scores go through one

    @abstractmethod
    def __init__(self, tagger: Tagger, training: Training, progress: Progress) -> None:
        """Fits the tagger."""

    @property
    def refit_due(self) -> bool:
        """Whether so much has changed that settings and calibration should be chosen anew."""
        return False

    @property
    def outgrown(self) -> bool:
        """Whether a refit is so far due that it should not wait for a pause in the editing."""
        return False

    @abstractmethod
    def scores(self, rows: np.ndarray) -> np.ndarray:
        """The tagger's own scores (rows, tags), held out."""

    @abstractmethod
    def predict(
        self, blank: Predictions, first: np.ndarray | None, progress: Progress
    ) -> Predictions:
        """Predictions like `blank`. A slow method starts with the rows `first`, and streams."""

    def predict_rows(self, blank: Predictions, rows: np.ndarray) -> Predictions | None:
        """Predictions for some images only, if the method has them at hand."""
        return None

    @abstractmethod
    def calibrated(self, progress: Progress) -> tuple[Calibration, np.ndarray]:
        """The calibration and the thresholds."""

    @abstractmethod
    def explain(self, row: int, **options: Any) -> Any:
        """The tagger's account of one image, held out like its scores."""

    @abstractmethod
    def position_of(self, rows: np.ndarray) -> np.ndarray:
        """For each image, the tagger's position of a training image in its group, or -1."""

    @abstractmethod
    def relabel(self, rows: np.ndarray, answers: Labels, progress: Progress) -> bool:
        """Take in those images' new answers. False if that takes a new fit."""

    def use_vocabulary(self, vocabulary: Vocabulary, progress: Progress) -> bool:
        """Follow tags that were added, renamed or deleted. False if that takes a new fit."""
        return False
