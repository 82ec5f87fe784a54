"""How well scores put a tag's images before the rest."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import UNKNOWN, YES
from annotator_gui.metrics.bits import Bits
from annotator_gui.predictions import ScoreMatrix
from annotator_gui.predictions.sheet import Sheet

TAGS_AT_ONCE = 32


@dataclass(frozen=True)
class Scores:
    """Some rows of a matrix (images, tags) that is too large to copy."""

    matrix: ScoreMatrix
    rows: np.ndarray

    @classmethod
    def of(cls, matrix: np.ndarray) -> "Scores":
        return cls(
            ScoreMatrix.of(Sheet.of(matrix, np.zeros((len(matrix), 0), int))),
            np.arange(len(matrix)),
        )

    def at(self, positions: np.ndarray | slice, columns: np.ndarray | int) -> np.ndarray:
        return self.matrix.at(self.rows[positions], columns)

    def column(self, column: int) -> np.ndarray:
        return self.matrix.column(column, self.rows)

    def transposed(self, columns: slice) -> np.ndarray:
        """(columns, rows). Several times quicker than striding down each column."""
        parts = row_blocks(len(self.rows), 8 * TAGS_AT_ONCE)
        blocks = [self.matrix.block(self.rows[part], columns).T for part in parts]
        transposed = np.empty((len(blocks[0]), len(self.rows)), blocks[0].dtype)
        return np.concatenate(blocks, axis=1, out=transposed)


def answered_columns(
    yes: Bits, no: Bits, scores: Scores, wanted: np.ndarray
) -> Iterator[tuple[int, np.ndarray, np.ndarray, np.ndarray]]:
    """For each tag in the mask `wanted`: its column, which rows are yes and no, their scores."""
    for start in range(0, yes.width, TAGS_AT_ONCE):
        block = slice(start, start + TAGS_AT_ONCE)
        if len(places := np.flatnonzero(wanted[block]).tolist()):
            values, part = scores.transposed(block), [side.columns(block) for side in (yes, no)]
            for place in places:
                yield start + place, part[0].column(place), part[1].column(place), values[place]


def count_at_least(ascending: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(ascending) - ascending.searchsorted(thresholds)


def average_precisions(yes: Bits, no: Bits, scores: Scores, wanted: np.ndarray) -> np.ndarray:
    """Each wanted tag's mean precision at the scores of its examples; NaN for one that has none.

    Tied images are taken together, as scikit-learn takes them.
    """
    result = np.full(yes.width, np.nan)
    for column, has, lacks, values in answered_columns(
        yes, no, scores, wanted & yes.any_per_column()
    ):
        examples = np.sort(values[has])
        rivals = np.sort(values[lacks & (values >= examples[0])])
        hits = count_at_least(examples, examples)
        result[column] = np.mean(hits / (hits + count_at_least(rivals, examples)))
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
