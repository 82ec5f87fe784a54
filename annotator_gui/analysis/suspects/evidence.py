"""What can be measured about a tag on an image, given the other tags that the image has.

The image's tags are an argument, so that they can be ones with a planted error. Everything else
is counted over the teaching images, always without the image itself.
"""

from math import exp

import numpy as np
from scipy.sparse import csr_array

from annotator_gui.arrays import chunks
from annotator_gui.dataset.blocks import count_per_row
from annotator_gui.features.neighbours import nearest_neighbours
from annotator_gui.metrics.bits import Bits
from annotator_gui.progress import Progress

NEIGHBOURS = 48
RANKS = 256  # in a large vocabulary, a tag further down than this counts as here
# Neighbours vote several times over. Each pair says how steeply a vote falls with looking less
# alike, and with each tag on which the two images differ.
VOTES = ((2.4, 0), (7.5, 0), (2.4, 1), (2.4, 2.5), (0.6, 2))

Pairs = tuple[np.ndarray, np.ndarray]  # positions among the rows in hand, and columns


class Evidence:
    def __init__(
        self,
        yes: csr_array,
        on_yeses: np.ndarray,
        points: np.ndarray,
        groups: np.ndarray,
        teaching: np.ndarray,
        progress: Progress,
    ) -> None:
        """`yes` is (images, tags), `points` are unit vectors, and `teaching` is a mask.

        `on_yeses` is the score of each yes.
        """
        rows, columns = yes.tocoo().coords
        rows, columns, on_yeses = (each[teaching[rows]] for each in (rows, columns, on_yeses))
        self._taught = Bits.at_pairs(yes.shape, rows, columns)
        sparse = csr_array((np.ones(len(rows), np.float32), (rows, columns)), yes.shape)
        self._teachers = int(np.count_nonzero(teaching))
        self.frequency = sparse.sum(axis=0)
        self._together = csr_array(sparse.T @ sparse).sorted_indices()
        self._sizes = sparse.sum(axis=1)
        sizes = self._sizes[teaching].astype(int)
        self._size_counts = np.bincount(sizes, minlength=yes.shape[1] + 2) + 0.5
        on_own_images = np.bincount(columns, on_yeses, yes.shape[1])
        self._recognised = (on_own_images + 0.3) / (self.frequency + 1)
        self.looks = sparse.T @ points  # (tags, columns): each tag's images, summed

        among = np.flatnonzero(teaching)
        self.neighbours, cosines = nearest_neighbours(points, NEIGHBOURS, among, groups, progress)
        self.found = cosines > -np.inf
        cosines[~self.found] = -1
        self._nearest = cosines[:, 0]
        # In units of the usual spread, so that the votes suit any kind of vector.
        gaps = self._nearest[:, None] - cosines
        self._gaps = np.where(self.found, gaps / (gaps[:, -1].mean() + 1e-6), np.inf)

    def measure(
        self, rows: np.ndarray, has: np.ndarray, probability: np.ndarray, pairs: Pairs
    ) -> np.ndarray:
        """(measures, pairs), supposing that `rows` have the tags in `has` (rows, tags)."""
        tags = _sparse(has)
        measures = [
            *self._by_model(probability, tags, pairs),
            *self._by_neighbours(rows, tags, pairs, has[pairs]),
            *self._by_other_tags(rows, probability, tags, pairs),
            *self._by_number_of_tags(tags, pairs, has[pairs]),
        ]
        return np.array(measures, np.float32)

    def _by_model(self, probability: np.ndarray, tags: csr_array, pairs: Pairs) -> list[np.ndarray]:
        images, columns = pairs
        probability, present = probability.copy(), tags.tocoo().coords
        own, expected = probability[pairs], probability.sum(axis=1)
        best = probability
        if best.shape[1] > 2 * RANKS:
            best = np.partition(best, -RANKS)[:, -RANKS:]
        ranks = [count_per_row(best[images[p]] > own[p, None]) for p in chunks(len(own), 512)]
        worst_present = np.ones(len(probability), probability.dtype)
        np.minimum.at(worst_present, present[0], probability[present])
        probability[present] = 0
        best_absent = probability.max(axis=1)
        return [
            own,
            *map(_log_odds, (own, best_absent[images], worst_present[images])),
            np.log1p(np.concatenate([np.zeros(0, np.float32), *ranks])),
            (expected - np.diff(tags.indptr))[images],
            self._recognised[columns],
            np.log1p(self.frequency)[columns],
        ]

    def _by_neighbours(
        self, rows: np.ndarray, tags: csr_array, pairs: Pairs, given: np.ndarray
    ) -> list[np.ndarray]:
        images, neighbours, gaps = pairs[0], self.neighbours[rows], self._gaps[rows]

        def on_neighbours(images: np.ndarray, columns: np.ndarray) -> np.ndarray:
            """(pairs, neighbours) bool"""
            return self._taught.at(neighbours[images], columns[:, None])

        each_image = csr_array((tags.data, np.arange(tags.nnz), tags.indptr), (len(rows), tags.nnz))
        shared = each_image @ on_neighbours(*tags.tocoo().coords).astype(np.float32)
        sizes = self._sizes[neighbours]
        surplus = sizes - np.diff(tags.indptr).astype(np.float32)[:, None]
        differing = 2 * (sizes - shared) - surplus

        weights = np.exp([-by_looks * gaps - by_tags * differing for by_looks, by_tags in VOTES])
        totals = weights.sum(axis=2)
        means = [np.einsum("in,in->i", weights[0], each) for each in (surplus, differing)]
        means = [each / (totals[0] + 1e-9) for each in means]
        per_image = (*means, self._nearest[rows], np.log1p(differing.min(axis=1)))
        measures = [each[images] for each in per_image]
        voted, voter = nonzero(on_neighbours(*pairs))
        voter += images[voted] * NEIGHBOURS
        for (_, by_tags), ballots, total in zip(VOTES, weights, totals, strict=True):
            having = np.bincount(voted, ballots.take(voter), len(images)).astype(np.float32)
            lacking = np.maximum(total[images] - having, 0)
            agree, disagree = np.where(given, having, lacking), np.where(given, lacking, having)
            # Differing on the very tag in question must not count against a neighbour.
            floor = 0.02 * exp(-by_tags)
            measures += [np.log(agree + floor), np.log(disagree * exp(by_tags) + floor)]
        return measures

    def _by_other_tags(
        self, rows: np.ndarray, probability: np.ndarray, tags: csr_array, pairs: Pairs
    ) -> list[np.ndarray]:
        company = tags[pairs[0]].tocoo()
        distinct = company.col != pairs[1][company.row]
        pair, other = company.row[distinct], company.col[distinct]
        row, tag = rows[pairs[0]][pair], pairs[1][pair]
        has_tag, has_other = self._taught.at(row, tag), self._taught.at(row, other)
        both = (self._together[tag, other] if len(tag) else np.zeros(0)) - (has_tag & has_other)
        with_tag, with_other = self.frequency[tag] - has_tag, self.frequency[other] - has_other
        affinity = np.log((both + 0.3) / (with_tag * with_other / self._teachers + 0.3))

        def over_others(combine: np.ufunc, values: np.ndarray, start: float) -> np.ndarray:
            combined = np.full(len(pairs[0]), start, values.dtype)
            combine.at(combined, pair, values)
            return combined

        others = np.maximum(np.bincount(pair, minlength=len(pairs[0])), 1)
        return [
            over_others(np.add, affinity, 0) / others,
            over_others(np.minimum, affinity, 3),
            over_others(np.maximum, both / (with_other + 2), 0),
            over_others(np.maximum, both / (with_tag + 2), 0),
            over_others(np.minimum, _log_odds(probability[pairs[0][pair], other]), 3),
        ]

    def _by_number_of_tags(
        self, tags: csr_array, pairs: Pairs, given: np.ndarray
    ) -> list[np.ndarray]:
        size = np.diff(tags.indptr)[pairs[0]]
        if_changed = size + np.where(given, -1, 1)
        return [np.log1p(size), *np.log(self._size_counts[[size, if_changed]])]


def nonzero(mask: np.ndarray) -> Pairs:
    """Many times quicker than `np.nonzero` on a matrix."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])


def _sparse(mask: np.ndarray) -> csr_array:
    rows, columns = nonzero(mask)
    starts = np.searchsorted(rows, np.arange(len(mask) + 1))
    return csr_array((np.ones(len(rows), np.float32), columns, starts), mask.shape)


def _log_odds(probability: np.ndarray) -> np.ndarray:
    probability = np.clip(probability, 1e-5, 1 - 1e-4)
    return np.log(probability / (1 - probability))
