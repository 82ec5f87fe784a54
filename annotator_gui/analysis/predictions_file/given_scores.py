"""A file's scores, in no more memory than the file has numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator_gui.predictions.sheet import Best, Sheet


@dataclass
class GivenScores:
    """Either a score for each of some pairs, or a matrix for some images and some tags."""

    rows: np.ndarray  # the dataset's, rising: one for each pair, or for each row of the matrix
    columns: np.ndarray  # one for each pair, or for each column of the matrix
    values: np.ndarray  # (pairs,) or (rows, columns), with NaN for no score
    ranks: np.ndarray | None = None  # (pairs,)

    @classmethod
    def of_pairs(
        cls, rows: np.ndarray, columns: np.ndarray, scores: np.ndarray, ranks: np.ndarray | None
    ) -> Self:
        """A pair that comes twice, as a detector's boxes do, keeps its best score and rank."""
        order = np.lexsort((columns, rows))
        rows, columns = rows[order], columns[order]
        firsts = np.flatnonzero(np.diff(rows, prepend=-1) | np.diff(columns, prepend=-1))
        best = np.maximum.reduceat(_single(scores)[order], firsts)
        ranks = None if ranks is None else np.minimum.reduceat(ranks[order], firsts)
        return cls(rows[firsts], columns[firsts], best, ranks)

    @classmethod
    def of_matrix(cls, rows: np.ndarray, columns: np.ndarray, scores: np.ndarray) -> Self:
        """A row or column that is -1 is left out. One that comes twice keeps the higher scores."""
        matched = rows >= 0
        own_rows, places = np.unique(rows[matched], return_inverse=True)
        own_columns = np.unique(columns[columns >= 0])
        values = np.full((len(own_rows), len(own_columns)), np.nan, np.float32)
        for column in np.flatnonzero(columns >= 0):
            own = values[:, own_columns.searchsorted(columns[column])]
            np.fmax.at(own, places, _single(scores[matched, column]))
        return cls(own_rows, own_columns, values)

    def scored(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows, and the columns, that have any score."""
        if self.values.ndim == 1:
            return self.rows, self.columns
        given = ~np.isnan(self.values)
        return self.rows[given.any(axis=1)], self.columns[given.any(axis=0)]

    def sheet(self, probability: np.ndarray, images: int, tags: int) -> Sheet:
        """`probability` is shaped as `values`, with 0 for no score."""

        def block(rows: slice) -> np.ndarray:
            span = range(images)[rows]
            part = slice(*self.rows.searchsorted([span.start, span.stop]))
            scores, own = (
                np.zeros((len(span), tags), probability.dtype),
                self.rows[part] - span.start,
            )
            places = (
                (own, self.columns[part]) if self.values.ndim == 1 else np.ix_(own, self.columns)
            )
            scores[places] = probability[part]
            return scores

        return Sheet.computed(images, tags, block, probability.dtype, self._listed(probability))

    def _listed(self, probability: np.ndarray) -> Best | None:
        """Each image's tags by the file's ranks, unless its scores give the same order."""
        if self.ranks is None:
            return None
        order = np.lexsort((-probability, self.ranks, self.rows))
        listed = Best(self.rows, self.columns, probability).where(order[probability[order] > 0])
        falling = (np.diff(listed.scores) < 0) | (np.diff(listed.rows) > 0)
        return None if falling.all() else listed


def _single(scores: np.ndarray) -> np.ndarray:
    limit = np.finfo(np.float32).max
    return np.clip(scores.astype(np.float64), -limit, limit).astype(np.float32)
