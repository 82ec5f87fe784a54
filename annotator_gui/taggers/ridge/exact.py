"""The regression on every training point: cubic in their number.

A function's coordinates are simply its values at all the points.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import issparse

from annotator_gui.arrays import chunks
from annotator_gui.progress import Progress
from annotator_gui.taggers.ridge.factors import Basis, Factor, KernelSpace, Probe, Targets
from annotator_gui.taggers.ridge.triangular import inverse_diagonal, inverse_root, solve, times_root

LARGEST_EXACT = 10_000  # training points
MOST_POINTS, MOST_PAIRS = 30_000, 40_000_000  # in all; and times the tags
MOST_FLOATS = 300_000_000  # each factor keeps a number for each point and training point


def affordable(points: int, tags: int, trained: Sequence[int]) -> bool:
    """Whether exact factors, each on so many training points, are quick and small enough."""
    small = points <= MOST_POINTS and points * tags <= MOST_PAIRS
    quick = sum(count**3 for count in trained) <= LARGEST_EXACT**3
    return small and quick and points * sum(trained) <= MOST_FLOATS


class ExactBasis(Basis):
    def __init__(self, space: KernelSpace) -> None:
        self._vectors = np.concatenate(
            [space.place(np.arange(space.size)[s]) for s in chunks(space.size)]
        )
        self.space = replace(space, place=self._vectors.__getitem__)

    def untrained(self) -> Factor:
        return ExactFactor(self.space, self._vectors, np.zeros(self.space.size, bool))

    def factors(self, trained: Sequence[np.ndarray], progress: Progress) -> list[Factor]:
        factors: list[Factor] = []
        for mask in trained:
            factors.append(ExactFactor(self.space, self._vectors, mask))
            progress.advance(0)
        return factors

    def fit(
        self,
        shares: Sequence[tuple[Factor, np.ndarray]],
        points: np.ndarray,
        targets: Targets,
        progress: Progress,
    ) -> list[np.ndarray]:
        given, fitted = targets(np.arange(self.space.size)), []
        given = given.toarray() if issparse(given) else given
        for factor, rows in shares:
            assert isinstance(factor, ExactFactor)
            fitted.append(factor.fit(given[rows]))
            progress.advance(0)
        return fitted

    def portable(
        self, fitted: Sequence[tuple[Factor, np.ndarray]], misfit: Callable[[], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        weights = misfit() / np.float32(self.space.penalty)
        used = weights.any(axis=0)
        return self._vectors[used], weights[:, used]


class ExactFactor(Factor):
    """There may be no training point at all."""

    def __init__(self, space: KernelSpace, vectors: np.ndarray, trained: np.ndarray) -> None:
        self.rank, self.trained, self._space, self._vectors = space.size, trained, space, vectors
        self._inside = vectors[trained]
        # Where most points are outside, taking them all spares a copy.
        self._rest = ~trained if trained.mean() > 0.2 else slice(None)
        self._outside = vectors[self._rest]
        self._cross = space.kernel(self._inside, self._outside)
        self._root = inverse_root(space.kernel.among(self._inside), space.penalty)
        self._leverage = np.zeros(space.size)
        self._leverage[trained] = 1 - space.penalty * inverse_diagonal(self._root)
        self._within = {
            size: np.concatenate(
                [self._among(members[s]) for s in chunks(len(members), 1024 // size + 1)]
            )
            for size, members in space.groups.members.items()
        }

    def fit(self, targets: np.ndarray) -> np.ndarray:
        """Σ_j H(·, j) targets_j, for targets (functions, points) that are few where untrained."""
        inside = targets[:, self.trained]
        dual = solve(self._root, inside)
        fitted = self._joined(inside - self._space.penalty * dual, dual @ self._cross)
        if len(others := np.flatnonzero(targets.any(axis=0) & ~self.trained)):
            fitted += targets[:, others] @ self.weights(Probe(self._vectors[others]))
        return fitted

    def weights(self, probe: Probe, places: np.ndarray | slice = slice(None)) -> np.ndarray:
        if (known := probe.views.get(id(self))) is None:  # each cohort of an edit asks in turn
            kernel, vectors = self._space.kernel, probe.vectors
            dual = solve(self._root, kernel(vectors, self._inside))
            outside = (kernel(vectors, self._outside) - dual @ self._cross) / self._space.penalty
            known = probe.views[id(self)] = self._joined(dual, outside)
        return known[places]

    def read(self, functions: np.ndarray, probe: Probe) -> np.ndarray:
        assert probe.points is not None
        return functions.take(probe.points, axis=1)

    def leverage(self, probe: Probe) -> np.ndarray:
        return self._leverage[probe.points]

    def within(self, groups: np.ndarray, probe: Probe, places: np.ndarray) -> np.ndarray:
        return self._within[places.shape[1]][groups]

    def _among(self, members: np.ndarray) -> np.ndarray:
        """With R the root, H(i, j) is (R k_i) · (R e_j). For a training point, R k_i is
        R⁻ᵀ e_i − penalty R e_i, whose first term gives 1 where i is j, and otherwise 0."""
        inside = self.trained[members]
        left, right = np.zeros((2, *members.shape, len(self._root)))
        right[inside] = self._root.T[(np.cumsum(self.trained) - 1)[members[inside]]]
        left[inside] = -self._space.penalty * right[inside]
        to_inside = self._space.kernel(self._vectors[members[~inside]], self._inside)
        left[~inside] = times_root(self._root, to_inside)
        return left @ right.mT + np.eye(members.shape[1]) * inside[:, None]

    def _joined(self, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        joined = np.empty((len(inside), len(self.trained)), np.float32)
        joined[:, self._rest] = outside
        joined[:, self.trained] = inside
        return joined
