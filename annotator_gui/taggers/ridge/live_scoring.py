"""Scoring a dataset with the ridge, which keeps every image's scores in step with each edit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annotator_gui.arrays import subsample
from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import UNKNOWN
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.calibration import USUAL_THRESHOLD
from annotator_gui.taggers.predictions import MANY_PAIRS, Predictions
from annotator_gui.taggers.presumption import Coverage
from annotator_gui.taggers.ridge.explanation import RidgeExplanation
from annotator_gui.taggers.ridge.tagger import LARGEST_EDIT, Ridge

THRESHOLD_IMAGES = 20_000
FEW_TAGS = 16  # a large edit to so few is followed without a refit
# A refit is due once the vocabulary, or any tag's answers, have changed by this share,
STALE_SHARE = 0.2
STALE_COUNT = 300  # or by this many answers, since each of them slows the next update


class LiveScoring:
    """Fits all images, with or without answers, so that any of them can gain some."""

    _thresholds: np.ndarray

    def __init__(
        self,
        tagger: Ridge,
        tags: Sequence[str],
        vectors: Vectors,
        answers: np.ndarray,
        may_train: np.ndarray,
        labelled: np.ndarray,
        coverage: Coverage,
        progress: Progress,
    ) -> None:
        self._tagger, self._readable = tagger, vectors.readable
        self._labelled = labelled
        tagger.fit(
            vectors.values,
            answers,
            tags=tags,
            may_train=may_train,
            coverage=coverage,
            groups=np.where(vectors.readable, vectors.groups, -1),
            layout=vectors.layout,
            progress=progress,
        )
        self._learn_thresholds()
        self._answered = (answers != UNKNOWN).sum(axis=0, dtype=np.int32)
        self._changed = np.zeros(len(tags), int)
        self._calibrated_at = self._changed.copy()
        self._fitted_tags = len(tags)

    @property
    def refit_due(self) -> bool:
        grown = len(self._changed) > (1 + STALE_SHARE) * self._fitted_tags
        if self._large:  # a refit is slow, and no one tag would change what it chooses
            return grown or self._changed.sum() > STALE_SHARE * self._answered.sum()
        return grown or self._any_tag_stale(self._changed)

    def _any_tag_stale(self, changed: np.ndarray) -> bool:
        return bool((changed > np.minimum(STALE_SHARE * self._answered, STALE_COUNT)).any())

    @property
    def _large(self) -> bool:
        return self._tagger.Y_.size > MANY_PAIRS

    def rename_tag(self, tag: int, name: str) -> None:
        self._tagger.rename_tag(tag, name)
        if self._tagger.names_:  # a refit weighs the new name
            self._changed[tag] += self._answered[tag]

    def add_tags(self, tags: Sequence[str]) -> None:
        self._tagger.add_tags(tags)
        self._answered, self._changed, self._calibrated_at = (
            np.pad(counts, (0, len(tags))) for counts in self._counts
        )
        self._thresholds = np.pad(self._thresholds, (0, len(tags)), constant_values=USUAL_THRESHOLD)

    def keep_tags(self, tags: np.ndarray) -> None:
        self._tagger.keep_tags(tags)
        self._answered, self._changed, self._calibrated_at = (each[tags] for each in self._counts)
        self._thresholds = self._thresholds[tags]

    @property
    def _counts(self) -> tuple[np.ndarray, ...]:
        return self._answered, self._changed, self._calibrated_at

    def relabel(self, rows: np.ndarray, answers: np.ndarray, progress: Progress) -> bool:
        changed = (answers != self._tagger.Y_[rows]).sum(axis=0, dtype=np.int32)
        few_tags = np.count_nonzero(changed) <= FEW_TAGS
        # Without landmarks, so many new examples might be more than the exact form can hold.
        if len(rows) > LARGEST_EDIT and not (few_tags and self._tagger.landmarks_ is not None):
            return False
        self._changed += changed
        self._tagger.relabel(rows, answers, progress)
        return True

    def predict(
        self, blank: Predictions, first: np.ndarray | None, progress: Progress
    ) -> Predictions:
        """Predictions like `blank`, whose rows may stop short of the last training image."""
        if self._large and self._any_tag_stale(self._changed - self._calibrated_at):
            self._tagger.calibrate()  # which a refit would do, were one not so slow
            self._learn_thresholds()
            self._calibrated_at = self._changed.copy()
        return self.predict_rows(blank, np.arange(len(blank.ready)), progress)

    def predict_rows(
        self, blank: Predictions, rows: np.ndarray, progress: Progress = SILENT
    ) -> Predictions:
        def scores_of(block: slice) -> np.ndarray:
            progress.advance(len(rows[block]))
            return self._probability(rows[block])

        progress.stage("Predicting tags", len(rows))
        at_chance, ready = self._tagger.calibration_.at_chance, self._readable[rows]
        shaped = replace(blank, thresholds=self._thresholds, ready=ready, at_chance=at_chance)
        return shaped.filled(scores_of)

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return self._tagger.held_out_scores(rows, self._labelled[rows])

    def explain(self, row: int, **options: Any) -> RidgeExplanation:
        labelled = bool(self._labelled[row])
        return self._tagger.explain(self._tagger.X_[row], row, labelled=labelled, **options)

    def _learn_thresholds(self) -> None:
        tagger = self._tagger
        rows = subsample(np.flatnonzero(tagger.Y_.max(axis=1) != UNKNOWN), THRESHOLD_IMAGES)
        points, places = np.unique(tagger.point_of_[rows], return_inverse=True)
        evidence = tagger.evidence(points)[places]
        self._thresholds = tagger.calibration_.thresholds(self._probability(rows), evidence)

    def _probability(self, rows: np.ndarray) -> np.ndarray:
        probability = np.empty((len(rows), len(self._tagger.tags_)), np.float32)
        for block in row_blocks(*probability.shape) if len(rows) else ():
            probability[block] = self._tagger.calibration_(self.scores(rows[block]))
        probability[~self._readable[rows]] = 0
        return probability
