"""A fitted model apart from its dataset. It tags new images, and can be saved."""

import pickle
import re
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from annotator_gui.errors import UserError
from annotator_gui.features.extractor import Vectors
from annotator_gui.locations import replacing
from annotator_gui.predictions import Predictions, ScoreMatrix
from annotator_gui.predictions.sheet import Sheet
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.base import Scorer
from annotator_gui.taggers.calibration import Calibration
from annotator_gui.taggers.timing import timed_batches

if TYPE_CHECKING:
    from annotator_gui.taggers.regions.stage import RegionScorer


@dataclass(frozen=True)
class Predictor:
    source: str  # for people: "ridge on siglip"
    features: str  # as given to --features
    key: str  # of the vectors that it was fitted on, and that it takes
    tags: list[str]
    scorer: Scorer
    calibration: Calibration
    thresholds: np.ndarray
    regions: "RegionScorer | None" = None

    def predict(self, vectors: Vectors, progress: Progress = SILENT) -> Predictions:
        """The predictions for every image that has a vector. None is held out from anything."""
        if not isinstance(vectors, Vectors):
            raise UserError("Give it all that `api.index` returns, and not the values alone.")
        if vectors.key != self.key:
            raise UserError(
                f"These are not the {self.features} features that the model was fitted on. For "
                "features that each dataset learns for itself, open it with learn_from instead."
            )

        def scores_of(rows: slice) -> np.ndarray:
            block, parts = vectors.take(rows), []
            for batch in timed_batches(np.arange(len(block.values))):
                scores = self.scorer.decision_function(block.values[batch])
                if self.regions and block.patches:
                    scores = self.regions(scores, block.patches.take(batch))
                parts.append(self.calibration(scores))
                progress.advance(len(batch))
            return np.concatenate(parts) * vectors.readable[rows, None]

        progress.stage("Predicting tags", len(vectors.values))
        scores = ScoreMatrix.of(Sheet.computed(len(vectors.values), len(self.tags), scores_of))
        predictions = Predictions(self.source, self.tags, scores, self.thresholds, vectors.readable)
        return replace(predictions, held_out=False, at_chance=self.calibration.at_chance)

    def save(self, file: str | Path) -> None:
        """As a pickle, which only this version of Annotator loads. It replaces only its like."""
        try:
            if (target := Path(file).resolve()).exists() and not _holds_a_predictor(target):
                raise UserError(f"{file} is not a saved model, and is not replaced.")
            with replacing(target) as draft:
                draft.write_bytes(_heading() + pickle.dumps(self))
        except OSError as error:
            raise UserError(f"Cannot write {file}: {error.strerror}.") from error

    @classmethod
    def load(cls, file: str | Path) -> Self:
        """Loading a pickle can run code, so load only a file that you saved or trust."""
        try:
            with Path(file).open("rb") as saved:
                if saved.readline(200) != _heading():
                    raise UserError(f"{file} is not a model that this version of Annotator saved.")
                return pickle.load(saved)
        except OSError as error:
            raise UserError(f"Cannot read {file}: {error.strerror}.") from error


def _holds_a_predictor(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as saved:
        return re.fullmatch(rb"Annotator \S+ predictor\n", saved.readline(200)) is not None


def _heading() -> bytes:
    return f"Annotator {version('annotator-gui')} predictor\n".encode()
