"""What can be measured about a tag on an image, given the other tags that the image has.

The image's tags are an argument, so that they can be ones with a planted error. Everything else
is counted over the teaching images, always without the image itself.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from annotator_gui.analysis.neighbours import nearest_neighbours
from annotator_gui.progress import Progress
from annotator_gui.taggers.ridge.kernel import chunks

NEIGHBOURS = 48
# Neighbours vote several times over. Each pair says how steeply a vote falls with looking less
# alike, and with each tag on which the two images differ.
VOTES = ((2.4, 0), (7.5, 0), (2.4, 1), (2.4, 2.5), (0.6, 2))

Pairs = tuple[np.ndarray, np.ndarray]  # positions among the rows in hand, and columns


class Evidence:
    def __init__(
        self,
        yes: np.ndarray,
        probability: np.ndarray,
        points: np.ndarray,
        groups: np.ndarray,
        teaching: np.ndarray,
        progress: Progress,
    ) -> None:
        """`yes` and `probability` are (images, tags), `points` unit vectors, `teaching` a mask."""
        self.probability = probability
        self._taught = csr_array(yes & teaching[:, None], dtype=np.float32)
        self._teachers = np.count_nonzero(teaching)
        self.frequency = self._taught.sum(axis=0)
        self._together = (self._taught.T @ self._taught).toarray()
        self._sizes = self._taught.sum(axis=1)
        sizes = self._sizes[teaching].astype(int)
        self._size_counts = np.bincount(sizes, minlength=yes.shape[1] + 2) + 0.5
        on_own_images = (self._taught * probability).sum(axis=0)
        self._recognised = (on_own_images + 0.3) / (self.frequency + 1)
        self.looks = self._taught.T @ points  # (tags, columns): each tag's images, summed

        among = np.flatnonzero(teaching)
        self.neighbours, cosines = nearest_neighbours(points, NEIGHBOURS, among, groups, progress)
        self.found = cosines > -np.inf
        cosines[~self.found] = -1
        self._nearest = cosines[:, 0]
        # In units of the usual spread, so that the votes suit any kind of vector.
        gaps = self._nearest[:, None] - cosines
        self._gaps = np.where(self.found, gaps / (gaps[:, -1].mean() + 1e-6), np.inf)

    def measure(self, rows: np.ndarray, has: np.ndarray, pairs: Pairs) -> np.ndarray:
        """(pairs, measures), supposing that `rows` have the tags in `has` (rows, tags)."""
        measures = [
            *self._by_model(rows, has, pairs),
            *self._by_neighbours(rows, has, pairs),
            *self._by_other_tags(rows, has, pairs),
            *self._by_number_of_tags(has, pairs),
        ]
        return np.column_stack(measures).astype(np.float32)

    def _by_model(self, rows: np.ndarray, has: np.ndarray, pairs: Pairs) -> list[np.ndarray]:
        images, columns = pairs
        probability = self.probability[rows]
        own = probability[pairs]
        best_absent = np.where(has, 0, probability).max(axis=1)
        worst_present = np.where(has, probability, 1).min(axis=1)
        ranks = [(probability[images[p]] > own[p, None]).sum(axis=1) for p in chunks(len(own))]
        return [
            own,
            *map(_log_odds, (own, best_absent[images], worst_present[images])),
            np.log1p(np.concatenate([np.zeros(0, int), *ranks])),
            (probability.sum(axis=1) - has.sum(axis=1))[images],
            self._recognised[columns],
            np.log1p(self.frequency)[columns],
        ]

    def _by_neighbours(self, rows: np.ndarray, has: np.ndarray, pairs: Pairs) -> list[np.ndarray]:
        images, neighbours, gaps = pairs[0], self.neighbours[rows], self._gaps[rows]
        theirs = self._taught[neighbours.ravel()].tocoo()
        shared = np.bincount(theirs.row, has[theirs.row // NEIGHBOURS, theirs.col], gaps.size)
        surplus = self._sizes[neighbours] - has.sum(axis=1)[:, None]
        differing = 2 * (self._sizes[neighbours] - shared.reshape(gaps.shape)) - surplus

        shares = np.exp(-VOTES[0][0] * gaps)
        shares /= shares.sum(axis=1, keepdims=True) + 1e-9
        per_image = [(shares * surplus).sum(1), (shares * differing).sum(1), self._nearest[rows]]
        measures = [each[images] for each in (*per_image, np.log1p(differing.min(axis=1)))]
        starts = np.arange(len(rows) + 1) * NEIGHBOURS
        for by_looks, by_tags in VOTES:
            weights = np.exp(-by_looks * gaps - by_tags * differing).astype(np.float32)
            shape = len(rows), len(self._sizes)
            ballots = csr_array((weights.ravel(), neighbours.ravel(), starts), shape)
            having = (ballots @ self._taught).toarray()[pairs]
            lacking = np.maximum(weights.sum(axis=1)[images] - having, 0)
            agree, disagree = np.where(has[pairs], [having, lacking], [lacking, having])
            # Differing on the very tag in question must not count against a neighbour.
            floor = 0.02 * np.exp(-by_tags)
            measures += [np.log(agree + floor), np.log(disagree * np.exp(by_tags) + floor)]
        return measures

    def _by_other_tags(self, rows: np.ndarray, has: np.ndarray, pairs: Pairs) -> list[np.ndarray]:
        company = csr_array(has)[pairs[0]].tocoo()
        distinct = company.col != pairs[1][company.row]
        pair, other = company.row[distinct], company.col[distinct]
        image, tag = pairs[0][pair], pairs[1][pair]
        counted = self._taught[rows].toarray()
        both = self._together[tag, other] - counted[image, tag] * counted[image, other]
        with_tag = self.frequency[tag] - counted[image, tag]
        with_other = self.frequency[other] - counted[image, other]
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
            over_others(np.minimum, _log_odds(self.probability[rows[image], other]), 3),
        ]

    def _by_number_of_tags(self, has: np.ndarray, pairs: Pairs) -> list[np.ndarray]:
        size = has.sum(axis=1)[pairs[0]]
        if_changed = size + np.where(has[pairs], -1, 1)
        return [np.log1p(size), *np.log(self._size_counts[[size, if_changed]])]


def _log_odds(probability: np.ndarray) -> np.ndarray:
    return logit(np.clip(probability, 1e-5, 1 - 1e-4))
