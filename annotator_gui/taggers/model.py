"""A tagger bound to a dataset: the one place that decides what may be learnt from.

- Only training images teach, and only answers that a person stands behind.
- A labelled image is scored without its own tags, and without those of its exact copies.
"""

import time
from typing import Any

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import UNKNOWN, YES, Labels
from annotator_gui.errors import UserError
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.calibration import Calibration, learn_thresholds
from annotator_gui.taggers.catalog import make_tagger
from annotator_gui.taggers.predictions import Predictions
from annotator_gui.taggers.settings import Recipe

BATCH_SECONDS = 0.4
PARTIAL_SECONDS = 2.0
FIRST_CALIBRATION = 32  # labelled images scored along with the first batch


class Model:
    def __init__(
        self, recipe: Recipe, dataset: Dataset, vectors: Vectors, progress: Progress = SILENT
    ) -> None:
        self.recipe = recipe
        self.vectors = vectors
        self.tagger = make_tagger(recipe)
        self.tags = list(dataset.labels.tags)
        self.refit_due = False
        self._answers = self._teaching(dataset.labels)
        self._training = np.flatnonzero((self._answers != UNKNOWN).any(axis=1))
        self.advice = ""
        if not (self._answers == YES).any():
            self.advice = "There is nothing to learn from yet. Tag a few images."
            progress.note(self.advice)
            return
        rows = self._training
        self.tagger.recall(dataset, vectors, progress)
        self.tagger.fit(
            vectors.values[rows],
            self._answers[rows],
            groups=vectors.groups[rows],
            ids=rows,
            layout=vectors.layout,
            progress=progress,
        )
        by_group = np.full(vectors.groups.max() + 1, -1)
        by_group[vectors.groups[rows]] = np.arange(len(rows))
        self._positions = by_group[vectors.groups]
        self._positions[rows] = np.arange(len(rows))

    def predict(self, progress: Progress = SILENT, first: np.ndarray | None = None) -> Predictions:
        """Held-out predictions for every image, those in `first` being streamed first."""
        ranking = np.full(self._answers.shape, -np.inf, np.float32)
        ready = np.zeros(len(ranking), bool)
        if self.advice:
            return self._predictions(ranking, ready)
        shuffled = np.random.default_rng(0).permutation
        wanted = [[] if first is None else first, shuffled(self._training)[:FIRST_CALIBRATION]]
        order = np.concatenate([*wanted, np.arange(len(ranking))]).astype(int)
        order = order[np.sort(np.unique(order, return_index=True)[1])]
        order = order[self.vectors.readable[order]]
        urgent = sum(map(len, wanted))

        progress.stage("Predicting tags", len(order))
        done, size, shown = 0, 8, -np.inf
        while done < len(order):
            rows, started = order[done : done + size], time.monotonic()
            ranking[rows] = self._scores(rows)
            ready[rows] = True
            done += len(rows)
            progress.advance(len(rows))
            now = time.monotonic()
            size = int(np.clip(size * BATCH_SECONDS / (now - started + 1e-6), 1, 4 * size))
            if urgent <= done < len(order) and now - shown > PARTIAL_SECONDS:
                progress.partial(self._predictions(ranking.copy(), ready.copy()))
                shown = time.monotonic()
        return self._predictions(ranking, ready)

    def follow(self, labels: Labels) -> bool:
        """Take in changed labels without scoring anything. False: a refit is needed."""
        answers = self._teaching(labels)
        training = np.flatnonzero((answers != UNKNOWN).any(axis=1))
        if self.advice or labels.tags != self.tags or not np.array_equal(training, self._training):
            return False
        changed = np.flatnonzero((answers != self._answers).any(axis=1))
        self._answers = answers
        if len(changed):
            self.tagger.relabel(self._positions[changed], answers[changed])
        return True

    def update(self, labels: Labels) -> Predictions | None:
        """Fresh predictions after an edit, or None if that takes a refit."""
        return self.predict() if self.recipe.method == "ridge" and self.follow(labels) else None

    def explain(self, row: int, **options: Any) -> Any:
        """The tagger's account of one image, held out like its prediction."""
        if self.advice:
            raise UserError(self.advice)
        if not self.vectors.readable[row]:
            raise UserError("This image cannot be read, so it has no prediction to explain.")
        position = int(self._positions[row])
        return self.tagger.explain(
            self.vectors.values[row], None if position < 0 else position, **options
        )

    def _teaching(self, labels: Labels) -> np.ndarray:
        answers = labels.answers()
        answers[~(labels.may_train() & self.vectors.readable)] = UNKNOWN
        return answers

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        scores = np.empty((len(rows), len(self.tags)), np.float32)
        seen = self._positions[rows] >= 0
        if seen.any():
            scores[seen] = self.tagger.held_out_scores(self._positions[rows[seen]])
        if not seen.all():
            scores[~seen] = self.tagger.decision_function(self.vectors.values[rows[~seen]])
        return scores

    def _predictions(self, ranking: np.ndarray, ready: np.ndarray) -> Predictions:
        answers = np.where(ready[:, None], self._answers, np.int8(UNKNOWN))
        probability = Calibration.learn(ranking, answers)(ranking)
        thresholds = learn_thresholds(probability, answers)
        source = f"{self.recipe.method} on {self.vectors.features}"
        return Predictions(
            source, list(self.tags), ranking, probability, thresholds, ready, advice=self.advice
        )
