"""The images that most likely deserve a tag, among those that nobody has been asked about here."""

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import NO, ORIGIN, UNKNOWN, Origin
from annotator_gui.predictions import Predictions


def candidates(
    dataset: Dataset, predictions: Predictions, tag: str, among: np.ndarray
) -> np.ndarray:
    """Rows, likeliest first. An imported "no" is among them: mostly it is only a tag left out."""
    labels, column = dataset.labels, dataset.labels.tags.index(tag)
    states, origins = labels.column(column), labels.column(column, ORIGIN)
    imported_no = (states == NO) & (origins == Origin.IMPORTED)
    undecided = (states == UNKNOWN) | (origins == Origin.BULK) | imported_no
    undecided[[row for row, kept in dataset.journal.kept_pairs() if kept == tag]] = False
    scores = predictions.scores.column(column)
    undecided &= predictions.ready & ~labels.excluded & (scores > 0)
    rows = among[undecided[among]]
    return rows[np.argsort(-scores[rows], kind="stable")]
