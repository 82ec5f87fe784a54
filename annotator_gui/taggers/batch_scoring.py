"""Scoring a dataset with any tagger: a batch at a time, showing what is ready meanwhile."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from annotator_gui.arrays import first_of_each, subsample
from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import UNKNOWN
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import Progress
from annotator_gui.taggers.base import Tagger
from annotator_gui.taggers.calibration import Calibration, sampled_rows
from annotator_gui.taggers.predictions import Patch, Predictions
from annotator_gui.taggers.presumption import Coverage, Presumption, Typicality

BATCH_SECONDS = 0.15  # well within the time that a cancelled job has to stop
PARTIAL_SECONDS = 2.0
FIRST_CALIBRATION = 32  # labelled images that are scored before anything is shown
# New examples are taken in without a refit once there are this many, and up to this share more.
SETTLED_FROM, MOST_GROWTH = 2000, 0.05


class _Sheet:
    """The scores of one run so far."""

    calibration: Calibration
    thresholds: np.ndarray

    def __init__(self, images: int, tags: int) -> None:
        self.scores = np.zeros((images, tags), np.float32)  # a row takes no memory until written
        self.done = np.zeros(images, bool)
        self.taught = 0  # how many images the calibration was learnt from

    def probability(self, scores: np.ndarray) -> np.ndarray:
        probability = np.empty_like(scores)
        for rows in row_blocks(*scores.shape):
            probability[rows] = self.calibration(scores[rows])
        return probability

    def predictions(self, blank: Predictions, rows: np.ndarray) -> Predictions:
        shaped = blank.none(blank.source, blank.tags, len(rows))
        at_chance, ready = self.calibration.at_chance, self.done[rows]
        shaped = replace(shaped, thresholds=self.thresholds, ready=ready, at_chance=at_chance)
        return shaped.filled(
            lambda block: self.calibration(self.scores[rows[block]]) * ready[block, None]
        )


class BatchScoring:
    """Fits the images that have answers, and follows changes for as long as a refit would not
    choose much differently."""

    def __init__(
        self,
        tagger: Tagger,
        vectors: Vectors,
        answers: np.ndarray,
        may_train: np.ndarray,
        labelled: np.ndarray,
        coverage: Coverage,
        progress: Progress,
    ) -> None:
        self._tagger, self._vectors, self._labelled = tagger, vectors, labelled
        typical = Typicality(vectors.values, vectors.layout, np.arange(len(answers)), may_train)
        self._given = answers.copy()
        self._presumed = Presumption(answers.T, may_train, coverage, typical)
        answers = self._taught(np.arange(len(answers)))
        self._training = rows = np.flatnonzero(_answered(answers))
        self._sheet: _Sheet | None = None  # of a run that was cut short
        self._room = int(len(rows) * (1 + MOST_GROWTH * (len(rows) >= SETTLED_FROM)))
        self._X = np.empty((self._room, vectors.values.shape[1]), vectors.values.dtype)
        tagger.fit(
            vectors.values.take(rows, axis=0, out=self._X[: len(rows)], mode="clip"),
            answers[rows],
            groups=vectors.groups[rows],
            ids=rows,
            layout=vectors.layout,
            progress=progress,
        )
        self.positions = self._placed()  # (images,): among the tagger's, or -1

    def relabel(self, rows: np.ndarray, answers: np.ndarray, progress: Progress) -> bool:
        before, self._given[rows] = self._given[rows], answers
        drawn, sweeping = self._presumed.revise(rows, before.T, answers.T, len(self._given))
        if sweeping.any():
            return False
        rows = np.union1d(rows, drawn)
        rows = rows[_answered(self._taught(rows)) | np.isin(rows, self._training)]
        answers = self._taught(rows)
        tagger, vectors, new = self._tagger, self._vectors, ~np.isin(rows, self._training)
        lost = int(np.count_nonzero(~_answered(answers)))
        self._room -= lost
        if len(self._training) + new.sum() > self._room or (lost and not tagger.FORGETS):
            return False
        self._sheet = None
        tagger.relabel(self.positions[rows[~new]], answers[~new])
        if len(added := rows[new]):
            self._training = np.r_[self._training, added]
            X = self._X[: len(self._training)]
            X[-len(added) :] = vectors.values[added]
            tagger.extend(X, answers[new], vectors.groups[added], added)
            self.positions = self._placed()
        return True

    def predict(
        self, blank: Predictions, first: np.ndarray | None, progress: Progress
    ) -> Predictions:
        """Predictions like `blank`, whose rows may stop short of the last training image.

        Given `first`, it starts with those, and hands over a `Patch` now and then. A run that is
        cancelled resumes, unless the labels have changed.
        """
        images = len(blank.ready)
        sheet = self._sheet = self._sheet or _Sheet(len(self.positions), len(blank.tags))
        examples = subsample(self._training, FIRST_CALIBRATION)
        urgent = examples if first is None else np.r_[examples, first]
        order = np.r_[urgent, :images, self._training]
        order = order[np.sort(np.unique(order, return_index=True)[1])]
        order = order[self._vectors.readable[order]]
        progress.stage("Predicting tags", len(order))
        progress.advance(int(sheet.done.sum()))
        order = order[~sheet.done[order]]
        urgent = urgent[self._vectors.readable[urgent]]
        unsent, sent = np.zeros(len(sheet.done), bool), -np.inf
        unsent[urgent] = True
        for rows in _batches(order):
            sheet.scores[rows], sheet.done[rows], unsent[rows] = self.scores(rows), True, True
            progress.advance(len(rows))
            pause = PARTIAL_SECONDS / (4 if unsent[urgent].any() else 1)
            due = sheet.done[examples].all() and time.monotonic() > sent + pause
            if first is not None and due and rows[-1] != order[-1]:
                # As the calibration improves, the images that were sent are sent again.
                unsent |= self._calibrate(sheet, final=False) & sheet.done
                part = np.flatnonzero((unsent & sheet.done)[:images])
                progress.partial(Patch(part, sheet.predictions(blank, part)))
                unsent, sent = unsent & ~sheet.done, time.monotonic()
        self._calibrate(sheet, final=True)
        self._sheet = None
        return sheet.predictions(blank, np.arange(images))

    def _taught(self, rows: np.ndarray) -> np.ndarray:
        """Those images' answers, with the presumed noes."""
        return self._presumed(self._given[rows].T, rows, np.arange(self._given.shape[1])).T

    def _calibrate(self, sheet: "_Sheet", final: bool) -> bool:
        """On the training images scored so far, if there are enough more to make it worth while."""
        taught = np.sort(self._training[sheet.done[self._training]])
        if not final and (len(taught) < 2 * sheet.taught or sheet.taught > SETTLED_FROM):
            return False
        scores, answers = sheet.scores[taught], self._tagger.Y_[self.positions[taught]]
        answers[:, self._presumed.drawing] = UNKNOWN
        some = sampled_rows(first_of_each(self._vectors.groups[taught]), answers.shape[1])
        sheet.taught, sheet.calibration = (
            len(taught),
            Calibration.learn(scores[some], answers[some]),
        )
        sheet.thresholds = sheet.calibration.thresholds(sheet.probability(scores), answers)
        return True

    def _placed(self) -> np.ndarray:
        """A copy of a training image is held out with it, whichever split it is in."""
        groups, places = self._vectors.groups, np.arange(len(self._training))
        by_group = np.full(groups.max() + 1, -1)
        by_group[groups[self._training]] = places
        positions = by_group[groups]
        positions[self._training] = places
        return positions

    def scores(self, rows: np.ndarray) -> np.ndarray:
        tagger, values, positions = self._tagger, self._vectors.values, self._held_out_with(rows)
        scores = np.empty((len(rows), tagger.Y_.shape[1]), np.float32)
        apart = positions < 0
        trained = ~apart & (self._training[positions] == rows)
        copies = ~apart & ~trained
        if trained.any():
            scores[trained] = tagger.held_out_scores(positions[trained])
        if copies.any():
            scores[copies] = tagger.scores_without(values[rows[copies]], positions[copies])
        if apart.any():
            scores[apart] = tagger.decision_function(values[rows[apart]])
        return scores

    def explain(self, row: int, **options: Any) -> Any:
        position = int(self._held_out_with(np.array([row]))[0])
        x = self._vectors.values[row]
        return self._tagger.explain(x, None if position < 0 else position, **options)

    def _held_out_with(self, rows: np.ndarray) -> np.ndarray:
        """For each image, the position of a training image whose group it must not see, or -1."""
        positions = self.positions[rows]
        return np.where(self._labelled[rows] | (self._training[positions] == rows), positions, -1)


def _answered(answers: np.ndarray) -> np.ndarray:
    return answers.max(axis=1, initial=UNKNOWN) > UNKNOWN


def _batches(order: np.ndarray) -> Iterator[np.ndarray]:
    """Runs of it, each sized by how long the caller took over the last."""
    done, size = 0, 1
    while done < len(order):
        started = time.monotonic()
        yield order[done : done + size]
        done += size
        size = int(np.clip(size * BATCH_SECONDS / (time.monotonic() - started + 1e-6), 1, 4 * size))
