"""Scoring a dataset with the ridge, which keeps every image's scores in step with each edit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import UNKNOWN
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.calibration import USUAL_THRESHOLD, learn_thresholds
from annotator_gui.taggers.predictions import Predictions
from annotator_gui.taggers.ridge.kernel import some
from annotator_gui.taggers.ridge.tagger import Ridge

THRESHOLD_IMAGES = 20_000
LARGEST_EDIT = 256  # images; for more, a refit is about as quick
# A refit is due once the vocabulary, or any tag's answers, have changed by this share,
STALE_SHARE = 0.2
STALE_COUNT = 300  # or by this many answers, since each of them slows the next update


class LiveScoring:
    """Fits all images, with or without answers, so that any of them can gain some."""

    def __init__(
        self,
        tagger: Ridge,
        vectors: Vectors,
        answers: np.ndarray,
        tags: Sequence[str],
        may_train: np.ndarray,
        progress: Progress,
    ) -> None:
        self._tagger, self._readable = tagger, vectors.readable
        tagger.fit(
            vectors.values,
            answers,
            tags=tags,
            may_train=may_train,
            groups=np.where(vectors.readable, vectors.groups, -1),
            layout=vectors.layout,
            progress=progress,
        )
        self.positions = np.arange(len(answers))
        rows = some(np.flatnonzero((answers != UNKNOWN).any(axis=1)), THRESHOLD_IMAGES)
        self._thresholds = learn_thresholds(self._confidence(rows)[0], answers[rows])
        self._answered = np.count_nonzero(answers != UNKNOWN, axis=0)
        self._changed = np.zeros(len(tags), int)
        self._fitted_tags = len(tags)

    @property
    def refit_due(self) -> bool:
        stale = self._changed > np.minimum(STALE_SHARE * self._answered, STALE_COUNT)
        return bool(stale.any()) or len(stale) > (1 + STALE_SHARE) * self._fitted_tags

    def add_tags(self, tags: Sequence[str]) -> None:
        self._tagger.add_tags(tags)
        self._answered = np.pad(self._answered, (0, len(tags)))
        self._changed = np.pad(self._changed, (0, len(tags)))
        self._thresholds = np.pad(self._thresholds, (0, len(tags)), constant_values=USUAL_THRESHOLD)

    def relabel(self, rows: np.ndarray, answers: np.ndarray) -> bool:
        if len(rows) > LARGEST_EDIT:
            return False
        self._changed += np.count_nonzero(answers != self._tagger.Y_[rows], axis=0)
        self._tagger.relabel(rows, answers)
        return True

    def predict(
        self, blank: Predictions, first: np.ndarray | None, progress: Progress
    ) -> Predictions:
        """Predictions like `blank`, whose rows may stop short of the last training image."""
        return self.predict_rows(blank, np.arange(len(blank.ready)), progress)

    def predict_rows(
        self, blank: Predictions, rows: np.ndarray, progress: Progress = SILENT
    ) -> Predictions:
        def scores_of(block: slice) -> tuple[np.ndarray, np.ndarray]:
            progress.advance(len(rows[block]))
            return self._confidence(rows[block])[::-1]

        progress.stage("Predicting tags", len(rows))
        return replace(
            blank,
            thresholds=self._thresholds,
            ready=self._readable[rows],
            frequency=self._tagger.frequency_,
        ).filled(scores_of)

    def _confidence(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shape = (len(rows), len(self._tagger.frequency_))
        probability, ranking = np.empty(shape, np.float32), np.empty(shape, np.float32)
        for block in row_blocks(*shape) if len(rows) else ():
            scores = self._tagger.held_out_scores(rows[block])
            probability[block], ranking[block] = self._tagger.confidence(scores)
        unreadable = ~self._readable[rows]
        probability[unreadable], ranking[unreadable] = 0, -np.inf
        return probability, ranking
