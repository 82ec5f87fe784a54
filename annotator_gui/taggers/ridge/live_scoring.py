"""Scoring a dataset with the ridge, which keeps every image's scores in step with each edit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator_gui.dataset.labels import UNKNOWN
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import Progress
from annotator_gui.taggers.calibration import USUAL_THRESHOLD, learn_thresholds
from annotator_gui.taggers.predictions import Predictions
from annotator_gui.taggers.ridge.tagger import Ridge

LARGEST_EDIT = 256  # images; for more, a refit is about as quick
# A refit is due once a tag's answers have changed by this share of what it had at the last one,
STALE_SHARE = 0.2
STALE_COUNT = 300  # or by this many, since each of them slows the next update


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
        self._thresholds: np.ndarray | None = None
        self._answered = np.count_nonzero(answers != UNKNOWN, axis=0)
        self._changed = np.zeros(len(tags), int)

    @property
    def refit_due(self) -> bool:
        return bool((self._changed > np.minimum(STALE_SHARE * self._answered, STALE_COUNT)).any())

    def add_tags(self, tags: Sequence[str]) -> None:
        self._tagger.add_tags(tags)
        self._answered = np.pad(self._answered, (0, len(tags)))
        self._changed = np.pad(self._changed, (0, len(tags)))
        if self._thresholds is not None:
            self._thresholds = np.pad(
                self._thresholds, (0, len(tags)), constant_values=USUAL_THRESHOLD
            )

    def relabel(self, rows: np.ndarray, answers: np.ndarray) -> bool:
        if len(rows) > LARGEST_EDIT:
            return False
        self._changed += np.count_nonzero(answers != self._tagger.Y_[rows], axis=0)
        self._tagger.relabel(rows, answers)
        return True

    def predict(self, blank: Predictions, first: np.ndarray, progress: Progress) -> Predictions:
        """Predictions like `blank`, whose rows may stop short of the last training image."""
        probability, ranking = self._tagger.confidence(self._tagger.held_out_scores())
        probability[~self._readable], ranking[~self._readable] = 0, -np.inf
        if self._thresholds is None:
            self._thresholds = learn_thresholds(probability, self._tagger.Y_)
        shown = slice(len(blank.ready))
        return replace(
            blank,
            ranking=ranking[shown],
            probability=probability[shown],
            thresholds=self._thresholds,
            ready=self._readable[shown].copy(),
            frequency=self._tagger.frequency_,
        )
