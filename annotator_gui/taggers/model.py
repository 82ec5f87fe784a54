"""A tagger bound to a dataset: the one place that decides what may be learnt from.

- Only training images teach, and only with answers that a person stands behind.
- A labelled image is scored without its own tags, and without those of its exact and near copies.
"""

from typing import Any

import numpy as np

from annotator_gui.dataset.arguments import row_number
from annotator_gui.dataset.blocks import per_row
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import IS_KNOWN, UNKNOWN, YES, Labels, Split
from annotator_gui.errors import UserError
from annotator_gui.features.extractor import Vectors
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.batch_scoring import BatchScoring
from annotator_gui.taggers.catalog import make_tagger
from annotator_gui.taggers.growing import extended, selected, with_room
from annotator_gui.taggers.predictions import Predictions
from annotator_gui.taggers.presumption import Coverage
from annotator_gui.taggers.ridge.live_scoring import LiveScoring
from annotator_gui.taggers.ridge.names import text_columns
from annotator_gui.taggers.ridge.tagger import Ridge
from annotator_gui.taggers.settings import Recipe
from annotator_gui.taggers.teacher import joined_labels, joined_vectors


class Model:
    """If the dataset has a teacher, only that teaches. Its images are numbered after our own."""

    def __init__(
        self, recipe: Recipe, dataset: Dataset, vectors: Vectors, progress: Progress = SILENT
    ) -> None:
        self.recipe, self.vectors = recipe, vectors
        self.tagger = make_tagger(recipe)
        self.tags = list(dataset.labels.tags)
        self._images, self._teacher = len(dataset), dataset.teacher
        if self._teacher:
            vectors = joined_vectors(dataset, self._teacher, vectors.features, progress)
        self._all = vectors
        labels = dataset.labels
        if self._teacher:
            labels = joined_labels(labels, self._teacher.labels)
        self._may_train = labels.may_train() & vectors.readable
        self._answers = with_room(self._teaching(labels, slice(None)), 1)
        # The scoring reads this mask as it changes. An unlabelled image may learn from its copies.
        self._labelled = np.ones(len(self._answers), bool)
        self._note_labelled(dataset.labels, None)
        self._yeses = int(np.count_nonzero(self._answers == YES))
        self._scoring: LiveScoring | BatchScoring | None = None
        # What the user should do, if there is nothing to learn from. The tagger is then unfitted.
        self.advice = self._advice()
        if self.advice:
            return
        self.tagger.recall(self._teacher or dataset, vectors, progress)
        source = self._teacher or dataset
        coverage = Coverage.of(source.labels, source.imported.labels, self.tags, len(self._answers))
        lessons = vectors, self._answers, self._may_train, self._labelled, coverage
        if isinstance(self.tagger, Ridge):
            self._scoring = LiveScoring(self.tagger, self.tags, *lessons, progress)
        else:
            self._scoring = BatchScoring(self.tagger, *lessons, progress)

    @property
    def refit_due(self) -> bool:
        """Whether so much has changed that settings and calibration should be chosen anew."""
        return isinstance(self._scoring, LiveScoring) and self._scoring.refit_due

    def predict(self, progress: Progress = SILENT, first: np.ndarray | None = None) -> Predictions:
        """Held-out predictions for all images. Given `first`, a slow method streams patches."""
        blank = self._blank(self._images)
        if self._scoring is None:
            return blank
        return self._scoring.predict(blank, first, progress)

    def predict_rows(self, rows: np.ndarray) -> Predictions | None:
        """Predictions for some images only, if the method has them at hand."""
        if isinstance(self._scoring, LiveScoring):
            return self._scoring.predict_rows(self._blank(len(rows)), rows)
        return None

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """The tagger's own scores (rows, tags), held out like predictions but not calibrated."""
        if self._scoring is None:
            raise UserError(self.advice)
        return self._scoring.scores(rows)

    def follow(
        self, labels: Labels, rows: np.ndarray | None = None, progress: Progress = SILENT
    ) -> bool:
        """Take in changed labels without scoring anything. False: this model is now of no use.

        `rows`, where known, are all the images that may have changed, which spares a search.
        """
        if self._scoring is None or not self._follow_tags(labels):
            return False
        self._note_labelled(labels, rows)
        if self._teacher:
            return True
        # An image that has joined a test split must not stay in what was learnt from its looks.
        if (self._may_train & (labels.splits > Split.TRAIN)).any():
            return False
        rows = self._differing(labels, rows)
        if not len(rows):
            return not self._advice()
        answers = self._teaching(labels, rows)
        self._yeses += int((answers == YES).sum() - (self._answers[rows] == YES).sum())
        self._answers[rows] = answers
        return not self._advice() and self._scoring.relabel(rows, answers, progress)

    def update(self, labels: Labels) -> Predictions | None:
        """Fresh predictions after an edit, or None if that takes a new model."""
        return self.predict() if self.follow(labels) else None

    def explain(self, row: int, **options: Any) -> Any:
        """The tagger's account of one image, held out like its prediction."""
        row = row_number(row, len(self.vectors.readable))
        if self._scoring is None:
            raise UserError(self.advice)
        if not self.vectors.readable[row]:
            raise UserError("This image cannot be read, so it has no prediction to explain.")
        return self._scoring.explain(row, **options)

    def _note_labelled(self, labels: Labels, rows: np.ndarray | None) -> None:
        rows = np.arange(self._images) if rows is None else rows
        self._labelled[rows] = labels.has_any(IS_KNOWN, rows)

    def _teaching(self, labels: Labels, rows: np.ndarray | slice) -> np.ndarray:
        """Those images' answers, as far as they may be learnt from."""
        answers = labels.answers(rows)
        answers[(labels.splits[rows] > Split.TRAIN) | ~self._all.readable[rows]] = UNKNOWN
        return answers

    def _differing(self, labels: Labels, rows: np.ndarray | None) -> np.ndarray:
        """Those of the rows whose answers are not the ones that were learnt."""

        def differ(some: np.ndarray | slice) -> np.ndarray:
            return (self._teaching(labels, some) != self._answers[some]).any(axis=1)

        if rows is None or len(rows) > self._images / 2:
            return np.flatnonzero(per_row(self._answers.shape, differ))
        rows = np.unique(rows)
        return rows[differ(rows)]

    def _follow_tags(self, labels: Labels) -> bool:
        if (tags := labels.tags) == self.tags:
            return True
        if self._teacher or not isinstance(self._scoring, LiveScoring):
            return False
        for column in self._renamed(labels):
            self.tags = [*self.tags[:column], tags[column], *self.tags[column + 1 :]]
            self._scoring.rename_tag(column, tags[column])
        if (known := set(self.tags)).isdisjoint(tags):
            return False
        if new := [tag for tag in tags if tag not in known]:
            self._scoring.add_tags(new)
            unknown = np.full((self._images, len(new)), UNKNOWN, np.int8)
            self._answers = extended(self._answers, unknown, 1)
        if tags != self.tags + new:
            column_of = {tag: column for column, tag in enumerate(self.tags + new)}
            kept = np.array([column_of[tag] for tag in tags])
            gone = np.setdiff1d(np.arange(len(column_of)), kept)
            self._yeses -= int(np.count_nonzero(self._answers[:, gone] == YES))
            self._scoring.keep_tags(kept)
            self._answers = selected(self._answers, kept, 1)
        self.tags = list(tags)
        return True

    def _renamed(self, labels: Labels) -> list[int]:
        """The columns in which a new name has taken over the answers of one that has gone."""
        old, new = set(self.tags), set(labels.tags)
        pairs = enumerate(zip(self.tags, labels.tags, strict=False))
        columns = np.array(
            [at for at, (was, now) in pairs if was not in new and now not in old], int
        )
        same = labels.answers(columns=columns) == self._answers[:, columns]
        return columns[same[self._may_train].all(axis=0)].tolist()

    def _blank(self, images: int) -> Predictions:
        source = f"{self.recipe.method} on {self.vectors.features}"
        if self._teacher:
            source += f", learnt from {self._teacher.root.name}"
        return Predictions.none(source, list(self.tags), images, self.advice)

    def _advice(self) -> str:
        if self._yeses:
            return ""
        takes_names = isinstance(self.tagger, Ridge) and self.tagger.names
        if not self._may_train.any():
            return "No readable image is in the training split, so there is nothing to learn from."
        if takes_names and text_columns(self.vectors.layout):
            return "" if self.tags else "There are no tags yet. Add one: its name alone is enough."
        lack = "There is nothing to learn from yet. Tag a few images"
        return f"{lack}, or use the siglip features, which can start from tag names alone."
