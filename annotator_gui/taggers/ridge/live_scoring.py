"""Scoring a dataset with the ridge, which takes in each edit at once."""

from contextlib import nullcontext
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import IS_KNOWN, Labels
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.predictions import Predictions, ScoreMatrix
from annotator_gui.predictions.sheet import Sheet
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.base import Tagger
from annotator_gui.taggers.calibration import USUAL_THRESHOLD, Calibration, threshold_rows
from annotator_gui.taggers.regions.stage import MOST_PAIRS, RegionStage
from annotator_gui.taggers.ridge.explanation import RidgeExplanation
from annotator_gui.taggers.ridge.tagger import LARGEST_EDIT, Ridge
from annotator_gui.taggers.scoring import Scoring, Training

FEW_TAGS = 16  # a large edit to so few is followed without a refit
# A tag is stale once its answers have changed by this share, or by this many.
STALE_SHARE, STALE_COUNT = 0.2, 300
# A stale tag is calibrated again. Up to so many pairs, a whole refit is quick enough to be due too.
QUICK_REFIT_PAIRS = 4_000_000


class LiveScoring(Scoring):
    """Fits all images, with or without answers, so that any of them can gain some."""

    _calibration: Calibration  # of the scores that it gives, with any regions
    _thresholds: np.ndarray

    def __init__(self, tagger: Tagger, training: Training, progress: Progress) -> None:
        assert isinstance(tagger, Ridge)
        vectors, answers = training.vectors, training.answers
        self._tagger, self._readable, self._labelled = tagger, vectors.readable, training.labelled
        tagger.fit(
            vectors.values,
            answers,
            may_train=training.may_train,
            coverage=training.coverage,
            groups=np.where(vectors.readable, vectors.groups, -1),
            ids=training.ids,
            layout=vectors.layout,
            progress=progress,
        )
        if tagger.regions and vectors.patches and prod(answers.shape) <= MOST_PAIRS:
            self.regions = RegionStage(tagger, vectors.patches, training.may_train, progress)
        self._calibrate()
        self._fitted_tags = len(answers.tags)
        self._renamed = False  # names compete for an image, so a change in one moves the others
        # For each tag: its answers at the fit, and its changes since the fit and since calibration.
        self._counts = np.zeros((3, len(answers.tags)), int)
        self._counts[0] = answers.count_per_tag(IS_KNOWN)

    @property
    def refit_due(self) -> bool:
        answered, changed, _ = self._counts
        return bool(
            len(answered) > (1 + STALE_SHARE) * self._fitted_tags
            or self.outgrown
            or self._tagger.regressions_.cluttered
            or (self._refits_quickly and (self._renamed or self._any_tag_stale(changed)))
        )

    @property
    def outgrown(self) -> bool:
        answered, changed, _ = self._counts
        return bool(changed.sum() > STALE_SHARE * answered.sum())

    def scores(self, rows: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        scores = self._tagger.held_out_scores(rows, self._labelled[rows])
        return self.regions.blended(scores, rows, progress) if self.regions else scores

    def predict(
        self, blank: Predictions, first: np.ndarray | None, progress: Progress
    ) -> Predictions:
        self.calibrated(progress)
        return self._predictions(blank, np.arange(len(blank.ready)), progress)

    def predict_rows(self, blank: Predictions, rows: np.ndarray) -> Predictions:
        return self._predictions(blank, rows, SILENT)

    def calibrated(self, progress: Progress) -> tuple[Calibration, np.ndarray]:
        if not self._refits_quickly and self._any_tag_stale(self._counts[2]):
            self._tagger.calibrate()
            self._calibrate()
            self._counts[2] = 0
        return self._calibration, self._thresholds

    def explain(self, row: int, **options: Any) -> RidgeExplanation:
        labelled = bool(self._labelled[row])
        if self.regions:
            options["with_regions"] = self._probability(np.array([row]))[0]
        return self._tagger.explain(self._tagger.X_[row], row, labelled=labelled, **options)

    def position_of(self, rows: np.ndarray) -> np.ndarray:
        return rows

    def relabel(self, rows: np.ndarray, answers: Labels, progress: Progress) -> bool:
        changed = answers.differences(self._tagger.answers_.given.take(rows))[1]
        # Without landmarks, so many new examples might be more than the exact form can hold.
        roomy = self._tagger.regressions_.basis.landmarks is not None
        if len(rows) > LARGEST_EDIT and not (roomy and np.count_nonzero(changed) <= FEW_TAGS):
            return False
        self._counts[1:] += changed
        tags = np.flatnonzero(changed)
        with self.regions.following(rows, tags) if self.regions else nullcontext():
            self._tagger.relabel(rows, answers, progress)
        return True

    def use_vocabulary(self, vocabulary: Vocabulary, progress: Progress) -> bool:
        old = self._tagger.answers_.labels.vocabulary
        if (old.columns_of(vocabulary) < 0).all():
            return False
        columns = self._tagger.use_vocabulary(vocabulary, progress)
        self._renamed = self._tagger.names_ is not None
        self._thresholds = np.append(self._thresholds, np.float32(USUAL_THRESHOLD))[columns]
        self._counts = np.pad(self._counts, ((0, 0), (0, 1)))[:, columns]
        # A tag that is back has lost its calibration, and a new name has yet to be weighed.
        stale = old.columns(vocabulary.names) != columns if self._tagger.names_ else columns < 0
        stale |= columns < 0
        self._counts[1:] += self._tagger.answers_.given.count_per_tag(IS_KNOWN) * stale
        self._calibration = self._calibration.for_columns(columns)
        if self.regions:
            self.regions.renumber(np.where(stale, -1, columns), progress)
        return True

    @property
    def _refits_quickly(self) -> bool:
        return prod(self._tagger.answers_.labels.shape) <= QUICK_REFIT_PAIRS

    def _any_tag_stale(self, changed: np.ndarray) -> bool:
        return bool((changed > np.minimum(STALE_SHARE * self._counts[0], STALE_COUNT)).any())

    def _predictions(self, blank: Predictions, rows: np.ndarray, progress: Progress) -> Predictions:
        def scores_of(block: slice) -> np.ndarray:
            progress.advance(len(rows[block]))
            return self._probability(rows[block], progress)

        progress.stage("Predicting tags", len(rows))
        return replace(
            blank,
            scores=ScoreMatrix.of(Sheet.computed(len(rows), len(blank.tags), scores_of)),
            thresholds=self._thresholds,
            ready=self._readable[rows],
            at_chance=self._calibration.at_chance,
        )

    def _calibrate(self) -> None:
        """Once the tagger has calibrated its own scores."""
        tagger, answers = self._tagger, self._tagger.answers_
        self._calibration = self.regions.calibrate() if self.regions else tagger.calibration_
        labels = answers.labels
        points = threshold_rows(np.flatnonzero(labels.has_any(IS_KNOWN)), len(labels.tags))
        self._thresholds = self._calibration.thresholds(
            self._probability(tagger.first_[points]), answers.evidence(points)
        )

    def _probability(self, rows: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
        scores = self.scores(rows, progress)
        probability = np.empty(scores.shape, np.float32)
        for block in row_blocks(len(rows), 8 * scores.shape[1]):
            probability[block] = self._calibration(scores[block])
        probability[~self._readable[rows]] = 0
        return probability
