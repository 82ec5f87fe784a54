"""The costly half of kernel ridge regression, which depends on the images and not on their tags.

Read as a Gaussian process, the regression has a posterior covariance Σ, and the fitted value
at x is the sum over training points j of Σ(x, j) y_j / penalty. A factor gives Σ for one set
of training points.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, get_blas_funcs, get_lapack_funcs

from annotator_gui.progress import Progress
from annotator_gui.taggers.ridge.kernel import Kernel, chunks

REMEMBERED_FLOATS = 50_000_000
JITTER = 1e-3  # keeps the landmarks' kernel invertible where some are near copies


@dataclass(frozen=True)
class Space:
    """What every regression on one dataset shares."""

    points: np.ndarray  # as placed by the kernel
    kernel: Kernel
    penalty: float


class Factor(ABC):
    leverage: np.ndarray  # (points,): a training point's weight in its own fitted value

    def __init__(self, space: Space, trained: np.ndarray) -> None:
        self.space = space
        self.trained = trained  # (points,) bool
        self._remembered: dict[int, np.ndarray] = {}

    @abstractmethod
    def fitted(self, targets: np.ndarray) -> np.ndarray:
        """Fitted values (tags, points), for targets of that shape that are 0 where untrained."""

    @abstractmethod
    def covariance(self, vectors: np.ndarray) -> np.ndarray:
        """Σ between any placed vectors and all the points, as (vectors, points)."""

    def covariance_of(self, indices: np.ndarray) -> np.ndarray:
        """Σ for some of the points themselves. Edits keep coming back to the same few."""
        wanted, size = indices.tolist(), len(self.trained)
        if len(self._remembered) * size > REMEMBERED_FLOATS:
            self._remembered = {i: self._remembered[i] for i in wanted if i in self._remembered}
        if new := [index for index in wanted if index not in self._remembered]:
            self._remembered.update(zip(new, self.covariance(self.space.points[new]), strict=True))
        return np.array([self._remembered[i] for i in wanted], np.float32).reshape(-1, size)


class ExactFactor(Factor):
    """Cubic in the number of training points, of which there may be none."""

    def __init__(self, space: Space, trained: np.ndarray) -> None:
        super().__init__(space, trained)
        self._inside = space.points[trained]
        self._outside = space.points[~trained]
        self._cross = space.kernel(self._inside, self._outside)
        self._root = inverse_root(space.kernel.among(self._inside), space.penalty)
        self.leverage = np.zeros(len(trained))
        self.leverage[trained] = 1 - space.penalty * inverse_diagonal(self._root)

    def fitted(self, targets: np.ndarray) -> np.ndarray:
        inside = targets[:, self.trained]
        dual = solve(self._root, inside)
        return self._joined(inside - self.space.penalty * dual, dual @ self._cross)

    def covariance(self, vectors: np.ndarray) -> np.ndarray:
        dual = solve(self._root, self.space.kernel(vectors, self._inside))
        outside = self.space.kernel(vectors, self._outside) - dual @ self._cross
        return self._joined(self.space.penalty * dual, outside)

    def _joined(self, inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
        joined = np.empty((len(inside), len(self.trained)), np.float32)
        joined[:, self.trained] = inside
        joined[:, ~self.trained] = outside
        return joined


class LandmarkFactor(Factor):
    """The Nyström approximation: linear in the number of points. Here Σ = basis basisᵀ."""

    def __init__(
        self, space: Space, trained: np.ndarray, landmarks: np.ndarray, progress: Progress
    ) -> None:
        super().__init__(space, trained)
        self._landmarks = space.points[landmarks]
        whiten = inverse_root(space.kernel.among(self._landmarks), JITTER)
        self._basis = np.empty((len(trained), len(landmarks)), np.float32)
        gram = np.zeros((len(landmarks), len(landmarks)))
        progress.stage("Learning the tags", 2 * len(chunks(len(trained))))
        for rows in chunks(len(trained)):
            self._basis[rows] = _apply(whiten, space.kernel(space.points[rows], self._landmarks))
            seen = self._basis[rows][trained[rows]]
            gram += seen.T @ seen
            progress.advance()
        shrink = (inverse_root(gram, space.penalty) * space.penalty**0.5).astype(np.float32)
        for rows in chunks(len(trained)):
            self._basis[rows] = _apply(shrink, self._basis[rows])
            progress.advance()
        self._roots = whiten, shrink
        self.leverage = np.einsum("ij,ij->i", self._basis, self._basis) / np.float64(space.penalty)

    def fitted(self, targets: np.ndarray) -> np.ndarray:
        return (targets @ self._basis / self.space.penalty) @ self._basis.T

    def covariance(self, vectors: np.ndarray) -> np.ndarray:
        whiten, shrink = self._roots
        return self.space.kernel(vectors, self._landmarks) @ whiten.T @ shrink.T @ self._basis.T


def make_factor(
    space: Space, trained: np.ndarray, landmarks: np.ndarray | None, progress: Progress
) -> Factor:
    if landmarks is None or np.count_nonzero(trained) <= len(landmarks):
        return ExactFactor(space, trained)
    return LandmarkFactor(space, trained, landmarks, progress)


def inverse_root(matrix: np.ndarray, ridge: float) -> np.ndarray:
    """The lower triangular R with RᵀR = (matrix + ridge I)⁻¹.

    Only the upper triangle of the symmetric matrix is read, and it is overwritten.
    """
    if not len(matrix):
        return matrix
    matrix[np.diag_indices_from(matrix)] += ridge
    # The transpose is in LAPACK's own order, which spares a copy.
    lower = cholesky(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    return get_lapack_funcs("trtri", [lower])(lower, lower=True, overwrite_c=True)[0]


def solve(root: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rows times the inverse whose root is given."""
    return _apply(root, _apply(root, rows), transposed=True)


def inverse_diagonal(root: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", root, root)


def unexplained_variance(kernel: Kernel, landmarks: np.ndarray, others: np.ndarray) -> float:
    """How much of another point the landmarks typically miss. To their regression, it is noise."""
    captured = _apply(inverse_root(kernel.among(landmarks), JITTER), kernel(others, landmarks))
    return max(float(kernel.among(others).trace() - np.square(captured).sum()) / len(others), 0)


def _apply(root: np.ndarray, rows: np.ndarray, transposed: bool = False) -> np.ndarray:
    """rows @ root.T, or rows @ root if `transposed`. Being triangular halves the cost."""
    if len(rows) < 2 or not len(root):  # for one row, the general product is the quicker
        return rows @ (root if transposed else root.T)
    return get_blas_funcs("trmm", [rows])(1.0, root, rows.T, lower=True, trans_a=transposed).T
