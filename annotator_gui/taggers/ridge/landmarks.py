"""The Nyström approximation: some images stand in for the rest, so that the cost is linear.

A function's coordinates are the weights of the landmarks' kernels. The kernel between the images
and the landmarks is worked out a block at a time whenever it is needed, and never kept.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import qr
from scipy.linalg.blas import ssyrk

from annotator_gui.arrays import chunks, subsample
from annotator_gui.progress import Progress
from annotator_gui.taggers.ridge.factors import Basis, Factor, KernelSpace, Probe, Targets
from annotator_gui.taggers.ridge.penalty_trial import PenaltyTrial
from annotator_gui.taggers.ridge.triangular import inverse_root, solve, times_root

MOST_LANDMARKS, USUAL_LANDMARKS, FEWEST_LANDMARKS = 4096, 2048, 512
KERNEL_FLOATS = 250_000_000  # images × landmarks: fewer landmarks keep a large fit quick,
WEIGHT_FLOATS = 42_000_000  # and so they do with many tags
SPARE_LANDMARKS = 512  # among unlabelled images, so that a first answer there is learnt from
JITTER = 1e-3  # keeps the landmarks' kernel invertible where some are near copies
# Where many tags are each answered on other images, their factors share this much work and memory,
# and so use only the landmarks' main directions.
SHARED_WORK, SHARED_FLOATS = 1e12, 130_000_000
FEWEST_DIRECTIONS = 32
PROBED_POINTS = 256


def affordable_landmarks(images: int, tags: int, trained: int) -> int:
    count = min(MOST_LANDMARKS, max(KERNEL_FLOATS // images, USUAL_LANDMARKS))
    count = min(count, max(WEIGHT_FLOATS // max(tags, 1), FEWEST_LANDMARKS))
    return min(count, trained + SPARE_LANDMARKS)


def choose_landmarks(
    yeses: tuple[np.ndarray, np.ndarray], trained: np.ndarray, others: np.ndarray, count: int
) -> np.ndarray:
    """Points that cover every tag, from the point and tag of each yes and two masks of points.

    Each tag offers its examples in a random order, and all first offers are taken before any
    second one. A random sample would miss the rare tags, which only their own examples describe.
    The `others` fill any places that the `trained` leave.
    """
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(trained))
    place_of = np.zeros(len(trained), np.int64)
    place_of[shuffled] = np.arange(len(shuffled))
    tags, places = np.divmod(np.sort(yeses[1] * len(trained) + place_of[yeses[0]]), len(trained))
    turn = np.full(len(shuffled), np.inf)
    np.minimum.at(turn, places, np.arange(len(tags), dtype=float) - tags.searchsorted(tags))
    # Images without any tag take turns like one more tag: they say where the others end.
    turn[np.isinf(turn)] = np.arange(np.isinf(turn).sum())
    chosen = shuffled[np.argsort(turn, kind="stable")[:count]]
    return np.sort(np.r_[chosen, subsample(np.flatnonzero(others & ~trained), count - len(chosen))])


class LandmarkBasis(Basis):
    def __init__(
        self,
        space: KernelSpace,
        landmarks: np.ndarray,
        trained: np.ndarray,
        trial: PenaltyTrial | None = None,
    ) -> None:
        """The `trial` chooses the penalty of the first factor that is made."""
        self._trial = trial
        self.landmarks, self._vectors = landmarks, space.place(landmarks)
        self._kernel = space.kernel
        self._whiten = inverse_root(space.kernel.among(self._vectors), JITTER)
        self._probed = space.place(
            subsample(np.setdiff1d(np.flatnonzero(trained), landmarks), PROBED_POINTS)
        )
        # What the landmarks miss of a typical point is, to their regression, noise.
        captured = times_root(self._whiten, space.kernel(self._probed, self._vectors))
        missed = space.kernel.among(self._probed).trace() - np.square(captured).sum()
        self.space = replace(
            space, penalty=space.penalty + max(float(missed), 0) / max(len(captured), 1)
        )
        self._has_main = False

    def untrained(self) -> Factor:
        root = self._whiten / np.float32(self.space.penalty**0.5)
        return LandmarkFactor(self, np.zeros(self.space.size, bool), root, None)

    def factors(self, trained: Sequence[np.ndarray], progress: Progress) -> list[Factor]:
        whole = len(trained) if self._all_affordable(trained) else int(not self._has_main)
        self._has_main |= bool(trained)
        trial, self._trial = self._trial, None
        axes = self._main_directions(trained[whole:]) if trained[whole:] else None
        widths = [
            len(self._vectors if at < whole or axes is None else axes) for at in range(len(trained))
        ]
        grams = [np.zeros((width, width), np.float32, order="F") for width in widths]
        points = np.flatnonzero(np.any(trained, axis=0)) if trained else np.zeros(0, int)
        progress.stage("Learning the tags", len(points))
        for some in chunks(len(points)):
            probe = self.probe(points[some])
            for at, (mask, gram) in enumerate(zip(trained, grams, strict=True)):
                if (own := mask[points[some]]).any():
                    features = self.coordinates(probe, None if at < whole else axes)
                    features = features if own.all() else features[own]
                    features = times_root(self._whiten, features) if at < whole else features
                    ssyrk(1, features.T, 1, gram, lower=True, overwrite_c=True)
                    if trial and not at:
                        trial.take_in(points[some][own], features)
            progress.advance(len(probe.vectors))
        factors: list[Factor] = []
        noise = 0 if axes is None else self._missed_by(axes)
        for at, (mask, gram) in enumerate(zip(trained, grams, strict=True)):
            penalty = self.space.penalty + noise * (at >= whole)
            root = inverse_root(
                gram.T, trial.best(gram.T, penalty) if trial and not at else penalty
            )
            if at < whole:
                root = times_root(self._whiten, root, transposed=True)
            factors.append(
                LandmarkFactor(self, mask, np.asfortranarray(root), None if at < whole else axes)
            )
            progress.advance(0)
        return factors

    def fit(
        self,
        shares: Sequence[tuple[Factor, np.ndarray]],
        points: np.ndarray,
        targets: Targets,
        progress: Progress,
    ) -> list[np.ndarray]:
        sums = np.zeros((sum(len(rows) for _, rows in shares), len(self._vectors)), np.float32)
        progress.stage("Learning the tags", len(points))
        for some in chunks(len(points), min(4096, 40_000_000 // len(sums) + 1)):
            if (given := targets(points[some])).size:
                sums += given @ self.coordinates(self.probe(points[some]), None)
            progress.advance(len(points[some]))
        fitted = []
        for factor, rows in shares:
            assert isinstance(factor, LandmarkFactor)
            fitted.append(
                solve(
                    factor.root, sums[rows] if factor.axes is None else sums[rows] @ factor.axes.T
                )
            )
        return fitted

    def portable(
        self, fitted: Sequence[tuple[Factor, np.ndarray]], misfit: Callable[[], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        weights = []
        for factor, functions in fitted:
            assert isinstance(factor, LandmarkFactor)
            weights.append(functions if factor.axes is None else functions @ factor.axes)
        return self._vectors, np.concatenate(weights)

    def coordinates(self, probe: Probe, axes: np.ndarray | None) -> np.ndarray:
        """The probe's kernel with each landmark, or with each of some mixtures of them."""
        if id(axes) not in probe.views:
            probe.views[id(axes)] = (
                self._kernel(probe.vectors, self._vectors)
                if axes is None
                else self.coordinates(probe, None) @ axes.T
            )
        return probe.views[id(axes)]

    def _all_affordable(self, trained: Sequence[np.ndarray]) -> bool:
        return len(trained) <= 1 or self._width_for(trained) >= len(self._vectors)

    def _width_for(self, trained: Sequence[np.ndarray]) -> int:
        by_work = SHARED_WORK / max(sum(map(np.count_nonzero, trained)), 1)
        return max(int(min(by_work, SHARED_FLOATS / len(trained)) ** 0.5), FEWEST_DIRECTIONS)

    def _main_directions(self, trained: Sequence[np.ndarray]) -> np.ndarray:
        """Orthonormal mixtures (directions, landmarks), near the kernel's first eigenvectors."""
        width = min(self._width_for(trained), len(self._vectors))
        kernel = self._kernel(self._vectors, self._vectors)
        axes = np.random.default_rng(0).standard_normal((len(kernel), width), np.float32)
        for _ in range(4):
            axes = qr(kernel @ axes, mode="economic", check_finite=False)[0]
        return inverse_root(axes.T @ kernel @ axes, JITTER) @ axes.T

    def _missed_by(self, axes: np.ndarray) -> float:
        """How much more of a typical point those directions miss than all the landmarks do."""
        kernel = self._kernel(self._probed if len(self._probed) else self._vectors, self._vectors)
        missed = (
            np.square(times_root(self._whiten, kernel)).sum() - np.square(kernel @ axes.T).sum()
        )
        return max(float(missed) / len(kernel), 0)


class LandmarkFactor(Factor):
    """H(x, y) is the dot product of the root times each one's coordinates."""

    def __init__(
        self, basis: LandmarkBasis, trained: np.ndarray, root: np.ndarray, axes: np.ndarray | None
    ) -> None:
        self.rank, self.trained, self.root, self.axes = len(root), trained, root, axes
        self._basis = basis
        # Both are worked out when a point is first scored, since its kernel is then at hand.
        self._leverage = np.where(trained, np.float32(np.nan), np.float32(0))
        members = basis.space.groups.members
        self._within = {
            size: np.full((len(of), size, size), np.nan) for size, of in members.items()
        }

    def weights(self, probe: Probe, places: np.ndarray | slice = slice(None)) -> np.ndarray:
        return solve(self.root, self._basis.coordinates(probe, self.axes)[places])

    def read(self, functions: np.ndarray, probe: Probe) -> np.ndarray:
        return (self._basis.coordinates(probe, self.axes) @ functions.T).T

    def leverage(self, probe: Probe) -> np.ndarray:
        assert probe.points is not None
        if len(new := np.flatnonzero(np.isnan(self._leverage[probe.points]))):
            features = self._features(probe, new)
            self._leverage[probe.points[new]] = np.einsum("ij,ij->i", features, features)
        return self._leverage[probe.points].astype(float)

    def within(self, groups: np.ndarray, probe: Probe, places: np.ndarray) -> np.ndarray:
        known = self._within[places.shape[1]]
        if (new := np.isnan(known[groups, 0, 0])).any():
            features = self._features(probe, places[new].ravel()).astype(float)
            features = features.reshape(*places[new].shape, -1)
            known[groups[new]] = features @ features.mT
        return known[groups]

    def _features(self, probe: Probe, places: np.ndarray) -> np.ndarray:
        return times_root(self.root, self._basis.coordinates(probe, self.axes)[places])
