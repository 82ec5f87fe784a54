"""Every image's score for every tag, read a block at a time and changed without being copied."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any, Self

import numpy as np

from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.predictions.best import best_columns
from annotator_gui.predictions.sheet import NOTABLE, PLACES, Best, Sheet

Index = np.ndarray | slice
ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Layer:
    sheet: Sheet
    columns: np.ndarray  # (tags,): each tag's column in the sheet, or -1

    @property
    def in_order(self) -> bool:
        return np.array_equal(self.columns, np.arange(self.sheet.values.shape[1]))


@dataclass(frozen=True, eq=False)
class ScoreMatrix:
    """It never changes. Each row is one of some sheet's, so new scores for a few are a new layer.

    A score is exactly 0 where there is none.
    """

    layers: tuple[Layer, ...]
    layer_of: np.ndarray  # (images,) int16: -1 for an image without scores
    row_of: np.ndarray  # (images,) int32: its row in that layer's sheet
    width: int

    @classmethod
    def of(cls, sheet: Sheet | np.ndarray) -> Self:
        sheet = sheet if isinstance(sheet, Sheet) else Sheet.of(np.asarray(sheet))
        images, tags = sheet.values.shape
        rows = np.zeros(images, np.int16), np.arange(images, dtype=np.int32)
        return cls((Layer(sheet, np.arange(tags)),), *rows, tags)

    @classmethod
    def empty(cls, images: int, tags: int) -> Self:
        return cls((), np.full(images, -1, np.int16), np.zeros(images, np.int32), tags)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.layer_of), self.width

    @property
    def sheet(self) -> Sheet | None:
        """The one sheet that it is, row for row and column for column, if it is."""
        if len(self.layers) != 1 or not self.layers[0].in_order or self.layer_of.any():
            return None
        sheet = self.layers[0].sheet
        return sheet if np.array_equal(self.row_of, np.arange(len(sheet.values))) else None

    def row(self, row: int) -> np.ndarray:
        return self.block(np.array([row]))[0]

    def column(self, column: int, rows: Index = ALL) -> np.ndarray:
        return self.block(rows, np.array([column]))[:, 0]

    def block(self, rows: Index = ALL, columns: Index = ALL) -> np.ndarray:
        """A new matrix (rows, columns)."""
        block = np.zeros(
            (len(self.layer_of[rows]), len(np.empty(self.width, bool)[columns])), self._dtype
        )
        for layer, places, own_rows in self._by_layer(rows):
            own, values = layer.columns[columns], layer.sheet.values
            if len(own) and own[0] >= 0 and (np.diff(own) == 1).all():
                block[places] = values[own_rows, own[0] : own[-1] + 1]
            elif len(own) > self.width // 8 and values.shape[1]:
                block[places] = values[own_rows].take(own, axis=1) * (own >= 0)
            elif values.shape[1]:
                block[places] = values[own_rows[:, None], own] * (own >= 0)
        return block

    def at(self, rows: Any, columns: Any) -> np.ndarray:
        """The score of each pair (`rows[i]`, `columns[i]`). Either may be a single number."""
        rows, columns = np.broadcast_arrays(rows, columns)
        scores = np.zeros(rows.size, self._dtype)
        for layer, places, own_rows in self._by_layer(rows.ravel()):
            if (scored := (own := layer.columns[columns.ravel()[places]]) >= 0).any():
                scores[places] = layer.sheet.values[own_rows, own] * scored
        return scores.reshape(rows.shape)

    def top(self, count: int, rows: Index = ALL) -> Best:
        """Each image's `count` likeliest tags, or all that have a score if those are fewer."""

        def of_layer(layer: Layer, own_rows: np.ndarray) -> Best:
            best, starts = _best_in(layer, own_rows), layer.sheet.starts
            found = np.bincount(best.rows, minlength=len(own_rows))
            kept = np.minimum(found, count)
            skipped = (found - kept).cumsum() - (found - kept)
            best = best.where(np.arange(kept.sum()) + skipped.repeat(kept))
            cut_short = starts[own_rows + 1] - starts[own_rows] >= PLACES
            short = np.flatnonzero((found < count) & cut_short & (not layer.sheet.listed))
            if not len(short):
                return best
            parts = [best.where(~np.isin(best.rows, short))]
            for some in row_blocks(len(short), self.width):
                block = layer.sheet.values[own_rows[short[some]]][:, layer.columns] * (
                    layer.columns >= 0
                )
                columns = best_columns(block, count)
                scores = np.take_along_axis(block, columns, axis=1).ravel()
                part = Best(short[some].repeat(columns.shape[1]), columns.ravel(), scores)
                parts.append(part.where(scores > 0))
            return _merged(parts)

        return self._gathered(rows, of_layer)

    def at_least(self, thresholds: np.ndarray | float, rows: Index = ALL) -> Best:
        """The tags whose score reaches their threshold, of which there is one or one for each."""
        least = np.broadcast_to(thresholds, self.width).astype(self._dtype)
        if least.min(initial=1) >= self._dtype.type(NOTABLE):
            best = self._gathered(rows, _best_in)
            return best.where(best.scores >= least[best.columns])
        numbers, parts = np.arange(len(self.layer_of))[rows], []
        for some in row_blocks(len(numbers), self.width):
            block = self.block(numbers[some])
            places, columns = np.nonzero((block >= least) & (block > 0))
            part = Best(places + some.start, columns, block[places, columns])
            parts.append(part.where(np.lexsort((-part.scores, places))))
        return _merged(parts)

    def take(self, rows: np.ndarray) -> "ScoreMatrix":
        """A matrix of some rows. Row -1 has no scores."""
        layer_of = np.where(rows >= 0, self.layer_of[rows], -1)
        return _without_unused(self.layers, layer_of, self.row_of[rows], self.width)

    def patched(self, rows: np.ndarray, part: "ScoreMatrix") -> "ScoreMatrix":
        """With those rows taken from a matrix of the same tags."""
        layer_of, row_of = self.layer_of.copy(), self.row_of.copy()
        layer_of[rows] = np.where(part.layer_of < 0, -1, part.layer_of + len(self.layers))
        row_of[rows] = part.row_of
        return _without_unused(self.layers + part.layers, layer_of, row_of, self.width)

    def with_columns(self, columns: np.ndarray) -> "ScoreMatrix":
        """For other tags, each with the scores in its column here. One in -1 has none."""
        layers = (Layer(each.sheet, np.append(each.columns, -1)[columns]) for each in self.layers)
        return ScoreMatrix(tuple(layers), self.layer_of, self.row_of, len(columns))

    @property
    def _dtype(self) -> np.dtype:
        return np.result_type(np.float32, *(layer.sheet.values for layer in self.layers))

    def _by_layer(self, rows: Index) -> Iterator[tuple[Layer, Index, np.ndarray]]:
        """Each layer that has any of the rows, their positions, and their rows in its sheet."""
        layer_of, row_of = self.layer_of[rows], self.row_of[rows]
        for number in np.flatnonzero(np.bincount(layer_of + 1)[1:]).tolist():
            among = layer_of == number
            places = ALL if among.all() else np.flatnonzero(among)
            yield self.layers[number], places, row_of[places]

    def _gathered(self, rows: Index, of_layer: Callable[[Layer, np.ndarray], Best]) -> Best:
        parts = []
        for layer, places, own_rows in self._by_layer(rows):
            best = of_layer(layer, own_rows)
            parts.append(
                best if isinstance(places, slice) else best._replace(rows=places[best.rows])
            )
        return _merged(parts)


def _best_in(layer: Layer, own_rows: np.ndarray) -> Best:
    best = layer.sheet.best(own_rows)
    if layer.in_order:
        return best
    tag_of = np.full(layer.sheet.values.shape[1] + 1, -1, np.int32)
    tag_of[layer.columns] = np.arange(len(layer.columns))
    best = best._replace(columns=tag_of[best.columns])
    return best.where(best.columns >= 0)


def _merged(parts: list[Best]) -> Best:
    """Parts that are about different images."""
    if len(parts) == 1:
        return parts[0]
    nothing = np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32)
    best = Best(*map(np.concatenate, zip(nothing, *parts, strict=True)))
    return best.where(np.argsort(best.rows, stable=True))


def _without_unused(
    layers: tuple[Layer, ...], layer_of: np.ndarray, row_of: np.ndarray, width: int
) -> ScoreMatrix:
    used = np.bincount(layer_of + 1, minlength=len(layers) + 1)[1:] > 0
    numbers = np.append(used.cumsum() - 1, -1).astype(np.int16)
    return ScoreMatrix(tuple(compress(layers, used)), numbers[layer_of], row_of, width)
