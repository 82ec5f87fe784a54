"""How well scores put a tag's images before the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.labels import UNKNOWN, YES

TAGS_AT_ONCE = 64


def answered_columns(
    truth: np.ndarray, scores: np.ndarray
) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """For each tag with an example: its column, its answered rows, which are yes, their scores."""
    for start in range(0, truth.shape[1], TAGS_AT_ONCE):
        # Transposing a block at a time is several times quicker than striding down each column.
        block = slice(start, start + TAGS_AT_ONCE)
        columns = zip(truth[:, block].T.copy(), scores[:, block].T.copy(), strict=True)
        for column, (answers, values) in enumerate(columns, start):
            yes = answers == YES
            if yes.any():
                rows = np.flatnonzero(answers != UNKNOWN)
                yield column, rows, yes[rows], values[rows]


def count_at_least(ascending: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(ascending) - ascending.searchsorted(thresholds)


def average_precisions(truth: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Each tag's mean precision at the scores of its examples; NaN for a tag that has none.

    Tied images are taken together, as scikit-learn takes them.
    """
    result = np.full(truth.shape[1], np.nan)
    for column, _, yes, values in answered_columns(truth, scores):
        examples = np.sort(values[yes])
        precisions = count_at_least(examples, examples) / count_at_least(np.sort(values), examples)
        result[column] = precisions.mean()
    return result


@dataclass(frozen=True)
class Curve:
    """One tag's precision and recall when it is given from each threshold up."""

    thresholds: np.ndarray  # every distinct score, highest first
    precision: np.ndarray
    recall: np.ndarray


def precision_recall_curve(answers: np.ndarray, scores: np.ndarray) -> Curve:
    """From one tag's answers (images,) and scores (images,)."""
    answered = np.sort(scores[answers != UNKNOWN])
    examples = np.sort(scores[answers == YES])
    thresholds = np.unique(answered)[::-1]
    hits = count_at_least(examples, thresholds)
    precision = hits / count_at_least(answered, thresholds)
    return Curve(thresholds, precision, hits / max(len(examples), 1))
