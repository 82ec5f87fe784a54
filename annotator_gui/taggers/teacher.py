"""Learning from another dataset: a model is fitted there, and its `Predictor` tags this one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import IS_KNOWN, Labels, Split
from annotator_gui.dataset.project.differences import teachers_labels
from annotator_gui.dataset.user_groups import group_field_with_teacher
from annotator_gui.errors import UserError
from annotator_gui.features.catalog import is_vector_file
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.grouping import check_group_sizes, grouped_vectors, joined_by
from annotator_gui.predictions import Predictions, ScoreMatrix
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.fitted import Fitted
from annotator_gui.taggers.predictor import Predictor
from annotator_gui.taggers.settings import Recipe

if TYPE_CHECKING:
    from annotator_gui.taggers.regions.stage import RegionStage


class Taught:
    """What a `Model` asks of its fit, for a dataset that has a teacher.

    Explanations number the teacher's images after this dataset's own.
    """

    refit_due = outgrown = False

    def __init__(self, recipe: Recipe, dataset: Dataset, features: str, progress: Progress) -> None:
        teacher, labels = dataset.teacher, teachers_labels(dataset)
        assert teacher is not None and labels is not None
        self._vectors, theirs = _vectors_of_both(dataset, teacher, features, progress)
        self._labels = dataset.labels.copy()
        self._fitted = Fitted(
            recipe, replace(teacher, labels=labels), theirs, progress, len(dataset)
        )
        self.tagger, self.advice = self._fitted.tagger, self._fitted.advice
        self.source = f"{self._fitted.source}, learnt from {teacher.root.name}"
        twin_in = np.full(len(dataset) + len(teacher), -1)
        twin_in[theirs.groups] = np.arange(len(teacher))
        self._twins = twin_in[self._vectors.groups]  # for each image, a copy among the teacher's
        self._predictions: Predictions | None = None

    @property
    def regions(self) -> "RegionStage | None":
        return self._fitted.regions

    def predictor(self, progress: Progress = SILENT) -> Predictor:
        return replace(self._fitted.predictor(progress), source=self.source)

    def predict(self, progress: Progress, first: np.ndarray | None) -> Predictions:
        if self._predictions is None:
            self._predictions = replace(
                self.predictor(progress).predict(self._vectors, progress), held_out=True
            )
        if not len(rows := np.flatnonzero(self._hidden(np.arange(len(self._twins))) >= 0)):
            return self._predictions
        held_out = ScoreMatrix.of(self._fitted.scoring.calibrated(progress)[0](self.scores(rows)))
        return replace(self._predictions, scores=self._predictions.scores.patched(rows, held_out))

    def predict_rows(self, rows: np.ndarray) -> None:
        """Edits here teach it nothing, so the whole is at hand."""

    def scores(self, rows: np.ndarray) -> np.ndarray:
        values, hidden = self._vectors.values[rows], self._hidden(rows)
        scores = self.tagger.decision_function(values)
        if (copies := hidden >= 0).any():
            scores[copies] = self.tagger.scores_without(values[copies], hidden[copies])
        if self.regions and self._vectors.patches:
            return self.regions.blended_others(scores, hidden, self._vectors.patches.take(rows))
        return scores

    def explain(self, row: int, **options: Any) -> Any:
        hidden = int(self._hidden(np.array([row]))[0])
        if self.regions:
            calibration, _ = self._fitted.scoring.calibrated(SILENT)
            options["with_regions"] = calibration(self.scores(np.array([row])))[0]
        return self.tagger.explain(
            self._vectors.values[row], None if hidden < 0 else hidden, **options
        )

    def maps(self, rows: np.ndarray, tags: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        assert self.regions and self._vectors.patches
        return self.regions.maps(self._hidden(rows), tags, self._vectors.patches.take(rows))

    def follow(self, labels: Labels, rows: np.ndarray | None, progress: Progress) -> bool:
        same_tags, self._labels = labels.tags == self._labels.tags, labels.copy()
        return same_tags

    def _hidden(self, rows: np.ndarray) -> np.ndarray:
        """For each image, the position of a training image whose group it must not see, or -1."""
        twins, hidden = self._twins[rows], np.full(len(rows), -1)
        copies = np.flatnonzero((twins >= 0) & self._vectors.readable[rows])
        copies = copies[self._labels.has_any(IS_KNOWN, rows[copies])]
        hidden[copies] = self._fitted.scoring.position_of(twins[copies])
        return hidden


class _Scattered(Dataset):
    """Images with no folder in common, whose names are therefore their whole paths."""

    def file(self, row: int) -> str:
        return self.names[row]

    def files(self) -> list[str]:
        return self.names


def _vectors_of_both(
    dataset: Dataset, teacher: Dataset, features: str, progress: Progress
) -> tuple[Vectors, Vectors]:
    """Computed as for one dataset, so that they share a codebook and copies are known."""
    if is_vector_file(features):
        raise UserError("A file of vectors covers one folder. Choose other features to learn from.")
    labels, count = Labels.unlabelled(len(dataset) + len(teacher)), len(dataset)
    labels.splits[:count] = Split.TEST
    labels.splits[count:], labels.excluded[count:] = teacher.labels.splits, teacher.labels.excluded
    files = dataset.files() + teacher.files()
    scattered = _Scattered(dataset.root, files, dataset.imported, labels, dataset.project_file)
    if field := group_field_with_teacher(dataset, progress):
        check_group_sizes(field, dataset.group)
    both = grouped_vectors(scattered, features, progress)
    both = replace(both, groups=joined_by(both.groups, field))
    return both.take(slice(count)), both.take(slice(count, None))
