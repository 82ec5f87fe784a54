"""Scoring a dataset with any tagger: a batch at a time, showing what is ready meanwhile."""

import time
from dataclasses import replace

import numpy as np

from annotator_gui.dataset.labels import UNKNOWN
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import Progress
from annotator_gui.taggers.base import Tagger
from annotator_gui.taggers.calibration import Calibration, learn_thresholds
from annotator_gui.taggers.predictions import Predictions
from annotator_gui.taggers.ridge.kernel import some

BATCH_SECONDS = 0.4
PARTIAL_SECONDS = 2.0
FIRST_CALIBRATION = 32  # labelled images that are scored before anything is shown


class BatchScoring:
    """Fits the images that have answers. It follows changed answers, but not new examples."""

    def __init__(
        self, tagger: Tagger, vectors: Vectors, answers: np.ndarray, progress: Progress
    ) -> None:
        self._tagger, self._vectors = tagger, vectors
        self._training = rows = np.flatnonzero((answers != UNKNOWN).any(axis=1))
        tagger.fit(
            vectors.values[rows],
            answers[rows],
            groups=vectors.groups[rows],
            ids=rows,
            layout=vectors.layout,
            progress=progress,
        )
        # A copy of a training image is held out with it, whichever split it is in.
        by_group = np.full(vectors.groups.max() + 1, -1)
        by_group[vectors.groups[rows]] = np.arange(len(rows))
        self.positions = by_group[vectors.groups]  # (images,): among the tagger's, or -1
        self.positions[rows] = np.arange(len(rows))

    def relabel(self, rows: np.ndarray, answers: np.ndarray) -> bool:
        if not (np.isin(rows, self._training) & (answers != UNKNOWN).any(axis=1)).all():
            return False
        self._tagger.relabel(self.positions[rows], answers)
        return True

    def predict(self, blank: Predictions, first: np.ndarray, progress: Progress) -> Predictions:
        """Predictions like `blank`, whose rows may stop short of the last training image."""
        images = len(blank.ready)
        urgent = np.concatenate([first, some(self._training, FIRST_CALIBRATION)])
        order = np.concatenate([urgent, np.arange(images), self._training])
        order = order[np.sort(np.unique(order, return_index=True)[1])]
        order = order[self._vectors.readable[order]]
        scores = np.full((len(self.positions), self._tagger.Y_.shape[1]), -np.inf, np.float32)

        def so_far(rows: np.ndarray) -> Predictions:
            taught = np.intersect1d(rows, self._training)
            answers = self._tagger.Y_[self.positions[taught]]
            calibration = Calibration.learn(scores[taught], answers)
            return replace(
                blank,
                ranking=scores[:images].copy(),
                probability=calibration(scores[:images]),
                thresholds=learn_thresholds(calibration(scores[taught]), answers),
                ready=np.isin(np.arange(images), rows),
            )

        progress.stage("Predicting tags", len(order))
        done, size, shown = 0, 8, -np.inf
        while done < len(order):
            rows, started = order[done : done + size], time.monotonic()
            scores[rows] = self._scores(rows)
            done += len(rows)
            progress.advance(len(rows))
            now = time.monotonic()
            size = int(np.clip(size * BATCH_SECONDS / (now - started + 1e-6), 1, 4 * size))
            if len(urgent) <= done < len(order) and now - shown > PARTIAL_SECONDS:
                progress.partial(so_far(order[:done]))
                shown = time.monotonic()
        return so_far(order)

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        scores = np.empty((len(rows), self._tagger.Y_.shape[1]), np.float32)
        seen = self.positions[rows] >= 0
        if seen.any():
            scores[seen] = self._tagger.held_out_scores(self.positions[rows[seen]])
        if not seen.all():
            scores[~seen] = self._tagger.decision_function(self._vectors.values[rows[~seen]])
        return scores
