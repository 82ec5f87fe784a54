"""A tagger fitted to a dataset's own labels: the one place that decides what may be learnt from.

- Only training images teach, and only with answers that a person stands behind.
- A labelled image is scored without its own tags, and without those of its exact and near copies.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import (
    ALL,
    IS_KNOWN,
    IS_UNCONFIRMED,
    IS_YES,
    UNKNOWN,
    Labels,
    Split,
)
from annotator_gui.features.extractor import Vectors
from annotator_gui.predictions import Predictions
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.catalog import make_tagger, scoring_class
from annotator_gui.taggers.predictor import Predictor
from annotator_gui.taggers.presumption import Coverage
from annotator_gui.taggers.scoring import Scoring, Training
from annotator_gui.taggers.settings import Recipe

if TYPE_CHECKING:
    from annotator_gui.taggers.regions.stage import RegionStage


class Fitted:
    scoring: Scoring  # unless there is `advice`

    def __init__(
        self,
        recipe: Recipe,
        dataset: Dataset,
        vectors: Vectors,
        progress: Progress,
        first_id: int = 0,
    ) -> None:
        """Explanations number the images from `first_id`."""
        labels, self._vectors = dataset.labels, vectors
        self.tagger, self.source = make_tagger(recipe), f"{recipe.method} on {vectors.features}"
        if recipe.so_far:
            self.source += f", from {len(recipe.so_far):,} of {len(dataset):,} images so far"
        self._may_train = labels.may_train() & vectors.readable
        self._answers = self._teaching(labels.copy(), vectors.readable)
        self._labelled = labels.has_any(IS_KNOWN)
        self._yeses = _yeses(self._answers)
        # What the user should do, if there is nothing to learn from. The tagger is then unfitted.
        self.advice = self._advice()
        if not self.advice:
            self.tagger.recall(dataset, vectors, progress)
            coverage, ids = (
                Coverage.of(labels, dataset.imported.labels),
                first_id + np.arange(len(dataset)),
            )
            training = Training(
                vectors, self._answers.copy(), self._may_train, self._labelled, coverage, ids
            )
            self.scoring = scoring_class(recipe.method)(self.tagger, training, progress)

    @property
    def refit_due(self) -> bool:
        return self.scoring.refit_due

    @property
    def outgrown(self) -> bool:
        return self.scoring.outgrown

    @property
    def regions(self) -> "RegionStage | None":
        return self.scoring.regions

    def predictor(self, progress: Progress = SILENT) -> Predictor:
        calibration, thresholds = self.scoring.calibrated(progress)
        features, key, tags = self._vectors.features, self._vectors.key, self._answers.tags
        scorer, regions = self.tagger.scorer(), self.regions.scorer() if self.regions else None
        return Predictor(self.source, features, key, tags, scorer, calibration, thresholds, regions)

    def predict(self, progress: Progress, first: np.ndarray | None) -> Predictions:
        return self.scoring.predict(self._blank(len(self._labelled)), first, progress)

    def predict_rows(self, rows: np.ndarray) -> Predictions | None:
        return self.scoring.predict_rows(self._blank(len(rows)), rows)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return self.scoring.scores(rows)

    def explain(self, row: int, **options: Any) -> Any:
        return self.scoring.explain(row, **options)

    def maps(self, rows: np.ndarray, tags: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        assert self.regions
        return self.regions.maps(rows, tags)

    def follow(self, labels: Labels, rows: np.ndarray | None, progress: Progress) -> bool:
        # An image that has joined a test split must not stay in what was learnt from its looks.
        if (self._may_train & (labels.splits > Split.TRAIN)).any():
            return False
        old, new = self._answers.vocabulary, labels.vocabulary
        if old.names != new.names or not np.array_equal(old.ids, new.ids):
            if not self.scoring.use_vocabulary(new, progress):
                return False
            self._answers.use(new)
            self._yeses = _yeses(self._answers)
        if rows is None or len(rows) > len(self._labelled) / 2:
            rows = np.flatnonzero(
                self._teaching(labels.copy(), self._vectors.readable).differs_from(self._answers)
            )
            self._labelled[:] = labels.has_any(IS_KNOWN)
        rows = np.unique(rows)
        self._labelled[rows] = labels.has_any(IS_KNOWN, rows)
        answers = self._teaching(labels.take(rows), self._vectors.readable[rows])
        changed = np.flatnonzero(answers.differs_from(self._answers.take(rows)))
        rows, answers = rows[changed], answers.take(changed)
        self._yeses += _yeses(answers) - _yeses(self._answers.take(rows))
        self._answers.put(rows, answers)
        return not self._advice() and (
            not len(rows) or self.scoring.relabel(rows, answers, progress)
        )

    @staticmethod
    def _teaching(labels: Labels, readable: np.ndarray) -> Labels:
        """The labels, changed so that they hold only what may be learnt from."""
        labels.fill(np.flatnonzero(~(labels.may_train() & readable)), ALL, IS_KNOWN, UNKNOWN)
        labels.fill(np.flatnonzero(labels.has_any(IS_UNCONFIRMED)), ALL, IS_UNCONFIRMED, UNKNOWN)
        return labels

    def _blank(self, images: int) -> Predictions:
        return Predictions.none(self.source, self._answers.tags, images)

    def _advice(self) -> str:
        if self._yeses:
            return ""
        if not self._may_train.any():
            return "No readable image is in the training split, so there is nothing to learn from."
        if self.tagger.takes_names(self._vectors.layout):
            return (
                ""
                if self._answers.tags
                else "There are no tags yet. Add one: its name alone is enough."
            )
        ways = ["Tag a few images", *self.tagger.other_ways_to_start()]
        return f"There is nothing to learn from yet. {', or '.join(ways)}."


def _yeses(labels: Labels) -> int:
    return int(labels.count_per_image(IS_YES).sum())
