"""Scoring a dataset with any tagger: a batch at a time, showing what is ready meanwhile."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from annotator_gui.arrays import few_of_each, subsample
from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import IS_KNOWN, UNKNOWN, Labels
from annotator_gui.predictions import Patch, Predictions, ScoreMatrix
from annotator_gui.predictions.sheet import Sheet
from annotator_gui.progress import Progress
from annotator_gui.taggers.base import Tagger
from annotator_gui.taggers.calibration import Calibration, sampled_rows, threshold_rows
from annotator_gui.taggers.presumption import Presumption, SampleLikeness
from annotator_gui.taggers.scoring import Scoring, Training
from annotator_gui.taggers.timing import timed_batches

PARTIAL_SECONDS = 2.0
FIRST_CALIBRATION = 32  # labelled images that are scored before anything is shown
# New examples are taken in without a refit once there are this many, and up to this share more.
SETTLED_FROM, MOST_GROWTH = 2000, 0.05


class _Run:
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
        def scores_of(block: slice) -> np.ndarray:
            return self.probability(self.scores[rows[block]]) * self.done[rows[block], None]

        return replace(
            blank,
            scores=ScoreMatrix.of(Sheet.computed(len(rows), len(blank.tags), scores_of)),
            thresholds=self.thresholds,
            ready=self.done[rows],
            at_chance=self.calibration.at_chance,
        )


class BatchScoring(Scoring):
    """Fits the images that have answers, and follows changes for as long as a refit would not
    choose much differently."""

    def __init__(self, tagger: Tagger, training: Training, progress: Progress) -> None:
        vectors, self._ids = training.vectors, training.ids
        self._tagger, self._vectors, self._labelled = tagger, vectors, training.labelled
        self._given, everyone = training.answers, np.arange(len(training.ids))
        likeness = SampleLikeness(vectors.values, vectors.layout, everyone, training.may_train)
        self._presumed = Presumption(self._given, training.may_train, training.coverage, likeness)
        self._training = rows = np.flatnonzero(self._taught(everyone).has_any(IS_KNOWN))
        self._run: _Run | None = None  # of a run that was cut short
        self._room = int(len(rows) * (1 + MOST_GROWTH * (len(rows) >= SETTLED_FROM)))
        self._X = np.empty((self._room, vectors.values.shape[1]), vectors.values.dtype)
        tagger.fit(
            vectors.values.take(rows, axis=0, out=self._X[: len(rows)], mode="clip"),
            self._taught(rows),
            groups=vectors.groups[rows],
            ids=self._ids[rows],
            layout=vectors.layout,
            progress=progress,
        )
        self.positions = self._placed()  # (images,): among the tagger's, or -1

    def relabel(self, rows: np.ndarray, answers: Labels, progress: Progress) -> bool:
        before = self._given.take(rows)
        self._given.put(rows, answers)
        drawn, sweeping = self._presumed.revise(rows, before, answers, len(self._ids))
        if sweeping.any():
            return False
        rows = np.union1d(rows, drawn)
        rows = rows[self._taught(rows).has_any(IS_KNOWN) | np.isin(rows, self._training)]
        taught = self._taught(rows)
        tagger, vectors, new = self._tagger, self._vectors, ~np.isin(rows, self._training)
        lost = int(np.count_nonzero(~taught.has_any(IS_KNOWN)))
        self._room -= lost
        if len(self._training) + new.sum() > self._room or (lost and not tagger.FORGETS):
            return False
        self._run = None
        tagger.relabel(self.positions[rows[~new]], taught.take(~new))
        if len(added := rows[new]):
            self._training = np.r_[self._training, added]
            X = self._X[: len(self._training)]
            X[-len(added) :] = vectors.values[added]
            tagger.extend(X, taught.take(new), vectors.groups[added], self._ids[added])
            self.positions = self._placed()
        return True

    def predict(
        self, blank: Predictions, first: np.ndarray | None, progress: Progress
    ) -> Predictions:
        """Predictions like `blank`.

        Given `first`, it starts with those, and hands over a `Patch` now and then. A run that is
        cancelled resumes, unless the labels have changed.
        """
        images = len(blank.ready)
        run = self._run = self._run or _Run(len(self.positions), len(blank.tags))
        examples = subsample(self._training, FIRST_CALIBRATION)
        urgent = examples if first is None else np.r_[examples, first]
        order = np.r_[urgent, :images]
        order = order[np.sort(np.unique(order, return_index=True)[1])]
        order = order[self._vectors.readable[order]]
        progress.stage("Predicting tags", len(order))
        progress.advance(int(run.done.sum()))
        order = order[~run.done[order]]
        urgent = urgent[self._vectors.readable[urgent]]
        unsent, sent = np.zeros(len(run.done), bool), -np.inf
        unsent[urgent] = True
        for rows in timed_batches(order):
            run.scores[rows], run.done[rows], unsent[rows] = self.scores(rows), True, True
            progress.advance(len(rows))
            pause = PARTIAL_SECONDS / (4 if unsent[urgent].any() else 1)
            due = run.done[examples].all() and time.monotonic() > sent + pause
            if first is not None and due and rows[-1] != order[-1]:
                # As the calibration improves, the images that were sent are sent again.
                unsent |= self._calibrate(run, final=False) & run.done
                part = np.flatnonzero(unsent & run.done)
                progress.partial(Patch(part, run.predictions(blank, part)))
                unsent, sent = unsent & ~run.done, time.monotonic()
        self._calibrate(run, final=True)
        self._run = None
        return run.predictions(blank, np.arange(images))

    def _taught(self, rows: np.ndarray) -> Labels:
        """Those images' answers, with the presumed noes."""
        return self._presumed.applied(self._given, rows)

    def _calibrate(self, run: "_Run", final: bool) -> bool:
        """On the training images scored so far, if there are enough more to make it worth while."""
        taught = np.sort(self._training[run.done[self._training]])
        if not final and (len(taught) < 2 * run.taught or run.taught > SETTLED_FROM):
            return False
        run.taught, taught = len(taught), threshold_rows(taught, run.scores.shape[1])
        scores, answers = run.scores[taught], self._tagger.Y_.block(self.positions[taught])
        answers[:, self._presumed.drawing] = UNKNOWN
        some = sampled_rows(few_of_each(self._vectors.groups[taught]), answers.shape[1])
        run.calibration = Calibration.learn(scores[some], answers[some])
        run.thresholds = run.calibration.thresholds(run.probability(scores), answers)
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

    def calibrated(self, progress: Progress) -> tuple[Calibration, np.ndarray]:
        run = self._run = self._run or _Run(*self._given.shape)
        waiting = self._training[~run.done[self._training]]
        progress.stage("Calibrating", len(waiting))
        for rows in timed_batches(waiting):
            run.scores[rows], run.done[rows] = self.scores(rows), True
            progress.advance(len(rows))
        self._calibrate(run, final=True)
        return run.calibration, run.thresholds

    def position_of(self, rows: np.ndarray) -> np.ndarray:
        return self.positions[rows]

    def explain(self, row: int, **options: Any) -> Any:
        position = int(self._held_out_with(np.array([row]))[0])
        x = self._vectors.values[row]
        return self._tagger.explain(x, None if position < 0 else position, **options)

    def _held_out_with(self, rows: np.ndarray) -> np.ndarray:
        """For each image, the position of a training image whose group it must not see, or -1."""
        positions = self.positions[rows]
        return np.where(self._labelled[rows] | (self._training[positions] == rows), positions, -1)
