"""The costly half of kernel ridge regression, which depends on the images and not on their tags.

A fitted value is a weighted sum of the answers: f(x) = Σ_j H(x, j) y_j. A factor gives those H
for one set of training points. It keeps a function such as H(·, j) or f as a row of coordinates,
which can be added and scaled, and then read at any points. So no matrix of all the scores is kept.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annotator_gui.progress import Progress
from annotator_gui.taggers.ridge.groups import Groups
from annotator_gui.taggers.ridge.kernel import Kernel

Matrix = Any  # an array, or a sparse one
Targets = Callable[
    [np.ndarray], Matrix
]  # (tags, points) at some points; 0 where there is no answer


@dataclass(frozen=True)
class KernelSpace:
    """What every regression on one dataset shares."""

    size: int  # how many points there are
    place: Callable[[np.ndarray], np.ndarray]  # some points' vectors, as the kernel takes them
    kernel: Kernel
    penalty: float
    groups: Groups


@dataclass(frozen=True)
class Probe:
    """Some vectors at which functions are to be read, with what factors work out about them."""

    vectors: np.ndarray
    points: np.ndarray | None = None  # if they are the space's own
    views: dict[int, np.ndarray] = field(default_factory=dict)


class Factor(ABC):
    rank: int  # how many coordinates a function has
    trained: np.ndarray  # (points,) bool

    @abstractmethod
    def weights(self, probe: Probe, places: np.ndarray | slice = slice(None)) -> np.ndarray:
        """H(·, x) for some of the probe's vectors, as (vectors, rank)."""

    @abstractmethod
    def read(self, functions: np.ndarray, probe: Probe) -> np.ndarray:
        """The values (functions, points) at a probe of the space's own points."""

    @abstractmethod
    def leverage(self, probe: Probe) -> np.ndarray:
        """H(i, i) at each of the probe's points, or anything where it is not trained."""

    @abstractmethod
    def within(self, groups: np.ndarray, probe: Probe, places: np.ndarray) -> np.ndarray:
        """H (groups, size, size) in some groups of one size, wherever the column is trained.

        `groups` are places in `Groups.members`, and `places` (groups, size) are in the probe.
        """


class Basis(ABC):
    """A way to make factors."""

    space: KernelSpace
    landmarks: np.ndarray | None = None

    @abstractmethod
    def untrained(self) -> Factor:
        """The factor for no training point."""

    @abstractmethod
    def factors(self, trained: Sequence[np.ndarray], progress: Progress) -> list[Factor]:
        """One for each mask of training points, the most important first."""

    @abstractmethod
    def fit(
        self,
        shares: Sequence[tuple[Factor, np.ndarray]],
        points: np.ndarray,
        targets: Targets,
        progress: Progress,
    ) -> list[np.ndarray]:
        """Σ_j H(·, j) targets_j over some points, for each factor and its rows of the targets."""

    @abstractmethod
    def portable(
        self, fitted: Sequence[tuple[Factor, np.ndarray]], misfit: Callable[[], np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray]:
        """Fitted functions as placed vectors, and weights (functions, vectors) for their kernels.

        `misfit` gives each answer less its fitted value, as (functions, points).
        """

    def probe(self, points: np.ndarray) -> Probe:
        return Probe(self.space.place(points), points)
