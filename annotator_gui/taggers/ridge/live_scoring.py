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
from annotator_gui.taggers.calibration import USUAL_THRESHOLD, learn_thresholds
from annotator_gui.taggers.predictions import MANY_PAIRS, Predictions
from annotator_gui.taggers.presumption import Listing
from annotator_gui.taggers.ridge.explanation import RidgeExplanation
from annotator_gui.taggers.ridge.tagger import LARGEST_EDIT, Ridge

THRESHOLD_IMAGES = 20_000
FEW_TAGS = 16  # a large edit to so few is followed without a refit
# A refit is due once the vocabulary, or any tag's answers, have changed by this share,
STALE_SHARE = 0.2
STALE_COUNT = 300  # or by this many answers, since each of them slows the next update


class LiveScoring:
    """Fits all images, with or without answers, so that any of them can gain some."""

    def __init__(
        self,
        tagger: Ridge,
        tags: Sequence[str],
        vectors: Vectors,
        answers: np.ndarray,
        may_train: np.ndarray,
        labelled: np.ndarray,
        listing: Listing,
        progress: Progress,
    ) -> None:
        self._tagger, self._readable = tagger, vectors.readable
        self._labelled = labelled
        tagger.fit(
            vectors.values,
            answers,
            tags=tags,
            may_train=may_train,
            listing=listing,
            groups=np.where(vectors.readable, vectors.groups, -1),
            layout=vectors.layout,
            progress=progress,
        )
        rows = subsample(np.flatnonzero(answers.max(axis=1) != UNKNOWN), THRESHOLD_IMAGES)
        points, places = np.unique(tagger.point_of_[rows], return_inverse=True)
        evidence = tagger.evidence(points)[places]
        self._thresholds = learn_thresholds(self._probability(rows), evidence)
        self._answered = (answers != UNKNOWN).sum(axis=0, dtype=np.int32)
        self._changed = np.zeros(len(tags), int)
        self._fitted_tags = len(tags)

    @property
    def refit_due(self) -> bool:
        grown = len(self._changed) > (1 + STALE_SHARE) * self._fitted_tags
        if self._large:  # a refit is slow, and no one tag would change what it chooses
            return grown or self._changed.sum() > STALE_SHARE * self._answered.sum()
        stale = self._changed > np.minimum(STALE_SHARE * self._answered, STALE_COUNT)
        return grown or bool(stale.any())

    @property
    def _large(self) -> bool:
        return self._tagger.Y_.size > MANY_PAIRS

    def add_tags(self, tags: Sequence[str]) -> None:
        self._tagger.add_tags(tags)
        self._answered = np.pad(self._answered, (0, len(tags)))
        self._changed = np.pad(self._changed, (0, len(tags)))
        self._thresholds = np.pad(self._thresholds, (0, len(tags)), constant_values=USUAL_THRESHOLD)

    def keep_tags(self, tags: np.ndarray) -> None:
        self._tagger.keep_tags(tags)
        self._answered, self._changed = self._answered[tags], self._changed[tags]
        self._thresholds = self._thresholds[tags]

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
        return self.predict_rows(blank, np.arange(len(blank.ready)), progress)

    def predict_rows(
        self, blank: Predictions, rows: np.ndarray, progress: Progress = SILENT
    ) -> Predictions:
        def scores_of(block: slice) -> np.ndarray:
            progress.advance(len(rows[block]))
            return self._probability(rows[block])

        progress.stage("Predicting tags", len(rows))
        return replace(blank, thresholds=self._thresholds, ready=self._readable[rows]).filled(
            scores_of
        )

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return self._tagger.held_out_scores(rows, self._labelled[rows])

    def explain(self, row: int, **options: Any) -> RidgeExplanation:
        labelled = bool(self._labelled[row])
        return self._tagger.explain(self._tagger.X_[row], row, labelled=labelled, **options)

    def _probability(self, rows: np.ndarray) -> np.ndarray:
        probability = np.empty((len(rows), len(self._tagger.tags_)), np.float32)
        for block in row_blocks(*probability.shape) if len(rows) else ():
            probability[block] = self._tagger.curve_(self.scores(rows[block]))
        probability[~self._readable[rows]] = 0
        return probability
