"""A method bound to a dataset, whether it learns from that dataset or from a teacher."""

from typing import Any

import numpy as np

from annotator_gui.dataset.arguments import row_number
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import Labels
from annotator_gui.errors import UserError
from annotator_gui.features.encoders.catalog import text_block
from annotator_gui.features.extractor import Vectors
from annotator_gui.predictions import Predictions
from annotator_gui.predictions.sheet import check_room
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.fitted import Fitted
from annotator_gui.taggers.predictor import Predictor
from annotator_gui.taggers.regions.heatmap import NEEDS_ENCODER, SWITCHED_OFF, TOO_LARGE, Heatmap
from annotator_gui.taggers.settings import Recipe
from annotator_gui.taggers.teacher import Taught


class Model:
    def __init__(
        self, recipe: Recipe, dataset: Dataset, vectors: Vectors, progress: Progress = SILENT
    ) -> None:
        check_room(*dataset.labels.shape)
        self.recipe, self.vectors, self.tags = recipe, vectors, dataset.labels.tags
        self._fit = (
            Taught(recipe, dataset, vectors.features, progress)
            if dataset.teacher
            else Fitted(recipe, dataset, vectors, progress)
        )
        # `advice` says what the user should do, if there is nothing to learn from.
        self.tagger, self.advice = self._fit.tagger, self._fit.advice

    @property
    def refit_due(self) -> bool:
        """Whether so much has changed that settings and calibration should be chosen anew."""
        return not self.advice and self._fit.refit_due

    @property
    def outgrown(self) -> bool:
        """Whether a refit is so far due that it should not wait for a pause in the editing."""
        return not self.advice and self._fit.outgrown

    def predict(self, progress: Progress = SILENT, first: np.ndarray | None = None) -> Predictions:
        """Held-out predictions for all images. Given `first`, a slow method streams patches."""
        if self.advice:
            return Predictions.none(
                self._fit.source, self.tags, len(self.vectors.values), self.advice
            )
        return self._fit.predict(progress, first)

    def predict_rows(self, rows: np.ndarray) -> Predictions | None:
        """Predictions for some images only, if the method has them at hand."""
        return None if self.advice else self._fit.predict_rows(rows)

    def predictor(self, progress: Progress = SILENT) -> Predictor:
        """The model as it is now, apart from its dataset."""
        return self._learnt.predictor(progress)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """The tagger's own scores (rows, tags), held out like predictions but not calibrated."""
        return self._learnt.scores(rows)

    def explain(self, row: int, **options: Any) -> Any:
        """The tagger's account of one image, held out like its prediction."""
        fit, row = self._learnt, row_number(row, len(self.vectors.values))
        if not self.vectors.readable[row]:
            raise UserError("This image cannot be read, so it has no prediction to explain.")
        return fit.explain(row, **options)

    @property
    def why_no_heatmaps(self) -> str:
        """What it takes to say where tags are. Empty if this model can."""
        if self.advice or self._fit.regions:
            return self.advice
        if self.recipe.method == "ridge" and text_block(self.vectors.layout):
            return TOO_LARGE if self.tagger.get_params()["regions"] else SWITCHED_OFF
        return NEEDS_ENCODER

    def locate(self, rows: np.ndarray, columns: np.ndarray) -> list[Heatmap]:
        """Where the tag of each pair of row and column matches best, held out like its score."""
        if self.why_no_heatmaps:
            raise UserError(self.why_no_heatmaps)
        assert self.vectors.patches
        rows, row_of = np.unique(rows, return_inverse=True)
        columns, column_of = np.unique(columns, return_inverse=True)
        found: dict[int, Heatmap] = {}
        for places, maps in self._fit.maps(rows, columns):
            for at, detail in enumerate(self.vectors.patches.detail(rows[places])):
                for pair in np.flatnonzero(row_of == places[at]).tolist():
                    found[pair] = Heatmap.of(maps[column_of[pair], at], detail)
        return [found[pair] for pair in range(len(row_of))]

    def follow(
        self, labels: Labels, rows: np.ndarray | None = None, progress: Progress = SILENT
    ) -> bool:
        """Take in changed labels without scoring anything. False: this model is now of no use.

        `rows`, where known, are all the images that may have changed, which spares a search.
        """
        self.tags = labels.tags
        return not self.advice and self._fit.follow(labels, rows, progress)

    def update(self, labels: Labels) -> Predictions | None:
        """Fresh predictions after an edit, or None if that takes a new model."""
        return self.predict() if self.follow(labels) else None

    @property
    def _learnt(self) -> Fitted | Taught:
        if self.advice:
            raise UserError(self.advice)
        return self._fit
