"""Learning from another dataset: its images are put after this one's, which only get scored."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import YES, Labels, Split
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.errors import UserError
from annotator_gui.features.catalog import is_vector_file
from annotator_gui.progress import SILENT, Progress


def open_teacher(path: str | Path, progress: Progress = SILENT) -> Dataset:
    """A dataset with its corrections. One that has nothing to teach is refused."""
    teacher = open_dataset(path, progress=progress)
    if not (teacher.labels.answers()[teacher.labels.may_train()] == YES).any():
        raise UserError(f"{path} has no tagged training images to learn from.")
    return teacher


def joined(dataset: Dataset, teacher: Dataset, features: str) -> Dataset:
    """Both as one, so that they share a codebook and copies between them are known."""
    if is_vector_file(features):
        raise UserError("A file of vectors covers one folder. Choose other features to learn from.")
    names = dataset.names + [str(teacher.path(row)) for row in range(len(teacher))]
    return replace(dataset, names=names, labels=joined_labels(dataset.labels, teacher.labels))


def joined_labels(own: Labels, teacher: Labels) -> Labels:
    """In `own` vocabulary: its images as an unlabelled test split, and then the teacher's."""
    count = len(own.states)
    labels = Labels.unlabelled(count + len(teacher.states), own.tags)
    labels.splits[:count] = Split.TEST
    labels.splits[count:], labels.excluded[count:] = teacher.splits, teacher.excluded
    _, ours, theirs = np.intersect1d(own.tags, teacher.tags, return_indices=True)
    labels.states[count:, ours] = teacher.answers()[:, theirs]
    return labels
