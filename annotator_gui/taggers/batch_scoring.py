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
# New examples are taken in without a refit once there are this many, and up to this share more.
SETTLED_FROM, MOST_GROWTH = 2000, 0.05


class BatchScoring:
    """Fits the images that have answers, and follows changes for as long as a refit would not
    choose much differently."""

    def __init__(
        self, tagger: Tagger, vectors: Vectors, answers: np.ndarray, progress: Progress
    ) -> None:
        self._tagger, self._vectors = tagger, vectors
        self._training = rows = np.flatnonzero(_answered(answers))
        self._room = len(rows) * (1 + MOST_GROWTH * (len(rows) >= SETTLED_FROM))
        tagger.fit(
            vectors.values[rows],
            answers[rows],
            groups=vectors.groups[rows],
            ids=rows,
            layout=vectors.layout,
            progress=progress,
        )
        self.positions = self._placed()  # (images,): among the tagger's, or -1

    def relabel(self, rows: np.ndarray, answers: np.ndarray) -> bool:
        tagger, vectors, new = self._tagger, self._vectors, ~np.isin(rows, self._training)
        lost = np.count_nonzero(~_answered(answers))
        self._room -= lost
        if len(self._training) + new.sum() > self._room or (lost and not tagger.FORGETS):
            return False
        tagger.relabel(self.positions[rows[~new]], answers[~new])
        if len(added := rows[new]):
            tagger.extend(vectors.values[added], answers[new], vectors.groups[added], added)
            self._training = np.r_[self._training, added]
            self.positions = self._placed()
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

    def _placed(self) -> np.ndarray:
        """A copy of a training image is held out with it, whichever split it is in."""
        groups, places = self._vectors.groups, np.arange(len(self._training))
        by_group = np.full(groups.max() + 1, -1)
        by_group[groups[self._training]] = places
        positions = by_group[groups]
        positions[self._training] = places
        return positions

    def _scores(self, rows: np.ndarray) -> np.ndarray:
        scores = np.empty((len(rows), self._tagger.Y_.shape[1]), np.float32)
        seen = self.positions[rows] >= 0
        if seen.any():
            scores[seen] = self._tagger.held_out_scores(self.positions[rows[seen]])
        if not seen.all():
            scores[~seen] = self._tagger.decision_function(self._vectors.values[rows[~seen]])
        return scores


def _answered(answers: np.ndarray) -> np.ndarray:
    return answers.max(axis=1, initial=UNKNOWN) > UNKNOWN
