"""The costly half of kernel ridge regression, which depends on the images and not on their tags.

Read as a Gaussian process, the regression has a posterior covariance Σ, and the fitted value
at x is the sum over training points j of Σ(x, j) y_j / penalty. A factor gives Σ for one set
of training points.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, get_blas_funcs, get_lapack_funcs

from annotator_gui.arrays import chunks
from annotator_gui.progress import SILENT, Progress
from annotator_gui.taggers.ridge.groups import Groups
from annotator_gui.taggers.ridge.kernel import Kernel

KEPT_FACTORS = 4  # an exact one can take a gigabyte; one that was dropped is rebuilt when needed
REMEMBERED_FLOATS = 35_000_000
SMALL_FLOATS = 30_000_000  # an exact factor of this size is quicker than one on the landmarks
JITTER = 1e-3  # keeps the landmarks' kernel invertible where some are near copies


@dataclass(frozen=True)
class Space:
    """What every regression on one dataset shares."""

    points: np.ndarray  # as placed by the kernel
    kernel: Kernel
    penalty: float
    groups: Groups


class Factor(ABC):
    leverage: np.ndarray  # (points,): a training point's weight in its own fitted value
    within: np.ndarray  # Σ / penalty at each pair of `space.groups` whose column is trained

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
        for index in self._remembered.keys() & wanted:  # the longest unused are the first to go
            self._remembered[index] = self._remembered.pop(index)
        for index in list(self._remembered)[: -max(REMEMBERED_FLOATS // size, len(wanted))]:
            del self._remembered[index]
        if new := [index for index in wanted if index not in self._remembered]:
            self._remembered.update(zip(new, map(np.copy, self._covariance_at(new)), strict=True))
        return np.array([self._remembered[i] for i in wanted], np.float32).reshape(-1, size)

    def _covariance_at(self, indices: list[int]) -> np.ndarray:
        return self.covariance(self.space.points[indices])


class ExactFactor(Factor):
    """Cubic in the number of training points, of which there may be none."""

    def __init__(self, space: Space, trained: np.ndarray) -> None:
        super().__init__(space, trained)
        self._inside = space.points[trained]
        # Where most points are outside, taking them all spares a copy.
        self._rest = ~trained if trained.mean() > 0.2 else slice(None)
        self._outside = space.points[self._rest]
        self._cross = space.kernel(self._inside, self._outside)
        self._root = inverse_root(space.kernel.among(self._inside), space.penalty)
        self.leverage = np.zeros(len(trained))
        self.leverage[trained] = 1 - space.penalty * inverse_diagonal(self._root)
        self.within = self._within_groups()

    def _within_groups(self) -> np.ndarray:
        """With R the root, Σ_ij / penalty is (R k_i) · (R e_j), and R k_i = R⁻ᵀ e_i − penalty R e_i
        for a training point, whose first term gives 1 where i = j and otherwise 0."""
        groups, trained = self.space.groups, self.trained
        places = np.cumsum(groups.shared) - 1
        left, right = np.zeros((2, np.count_nonzero(groups.shared), len(self._root)), np.float32)
        inside, outside = groups.shared & trained, groups.shared & ~trained
        right[places[inside]] = self._root.T[groups.shared[trained]]
        left[places[inside]] = -self.space.penalty * right[places[inside]]
        left[places[outside]] = _apply(self._root, self._cross.T[outside[self._rest]])
        own = (groups.rows == groups.columns) & trained[groups.rows]
        return own + groups.products(left, right)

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
        joined[:, self._rest] = outside
        joined[:, self.trained] = inside
        return joined


class LandmarkFactor(Factor):
    """The Nyström approximation: linear in the number of points. Here Σ = basis basisᵀ."""

    def __init__(
        self, space: Space, trained: np.ndarray, landmarks: np.ndarray, progress: Progress
    ) -> None:
        super().__init__(space, trained)
        self._landmarks = space.points[landmarks]
        whiten = inverse_root(space.kernel.among(self._landmarks), JITTER)
        self.basis = np.empty((len(trained), len(landmarks)), np.float32)
        gram = np.zeros((len(landmarks), len(landmarks)))
        progress.stage("Learning the tags", 2 * len(chunks(len(trained))))
        for rows in chunks(len(trained)):
            self.basis[rows] = _apply(whiten, space.kernel(space.points[rows], self._landmarks))
            seen = self.basis[rows][trained[rows]]
            gram += seen.T @ seen
            progress.advance()
        shrink = (inverse_root(gram, space.penalty) * space.penalty**0.5).astype(np.float32)
        for rows in chunks(len(trained)):
            self.basis[rows] = _apply(shrink, self.basis[rows])
            progress.advance()
        self._whiten, self.shrink = whiten, shrink
        self.leverage = np.einsum("ij,ij->i", self.basis, self.basis) / np.float64(space.penalty)
        shared = self.basis[space.groups.shared]
        self.within = space.groups.products(shared, shared) / space.penalty

    def fitted(self, targets: np.ndarray) -> np.ndarray:
        return (targets @ self.basis / self.space.penalty) @ self.basis.T

    def covariance(self, vectors: np.ndarray) -> np.ndarray:
        return self.place(vectors) @ self.basis.T

    def place(self, vectors: np.ndarray) -> np.ndarray:
        """The rows that any placed vectors would have in the basis."""
        return self.space.kernel(vectors, self._landmarks) @ self._whiten.T @ self.shrink.T

    def _covariance_at(self, indices: list[int]) -> np.ndarray:
        return self.basis[indices] @ self.basis.T


class BorrowingFactor(Factor):
    """For other training points on a `LandmarkFactor`'s basis, which is too large to have twice."""

    def __init__(self, lender: LandmarkFactor, trained: np.ndarray, progress: Progress) -> None:
        super().__init__(lender.space, trained)
        self._lender, basis, penalty = lender, lender.basis, lender.space.penalty
        # Start from the lender's points or from none, whichever is nearer.
        start = lender.trained
        if np.count_nonzero(trained) < np.count_nonzero(trained ^ start):
            start, gram = np.zeros_like(start), (lender.shrink @ lender.shrink.T).astype(float)
        else:
            gram = np.eye(basis.shape[1])
        gram *= penalty
        self.leverage = np.zeros(len(trained))
        progress.stage("Learning the tags", len(chunks(len(trained))))
        for points, join in ((trained & ~start, np.add), (start & ~trained, np.subtract)):
            for some in chunks(int(points.sum()), 1024):
                # In double precision, since taking points away cancels most digits.
                part = basis[np.flatnonzero(points)[some]].astype(float)
                join(gram, part.T @ part, out=gram)
                progress.advance(0)
        self._root = inverse_root(gram, 0).astype(np.float32) * np.float32(penalty**0.5)
        for rows in chunks(len(trained)):
            own = _apply(self._root, basis[rows][trained[rows]])
            self.leverage[rows][trained[rows]] = np.einsum("ij,ij->i", own, own) / penalty
            progress.advance()
        shared = _apply(self._root, basis[self.space.groups.shared])
        self.within = self.space.groups.products(shared, shared) / penalty

    def fitted(self, targets: np.ndarray) -> np.ndarray:
        basis = self._lender.basis
        return solve(self._root, targets @ basis / self.space.penalty) @ basis.T

    def covariance(self, vectors: np.ndarray) -> np.ndarray:
        return solve(self._root, self._lender.place(vectors)) @ self._lender.basis.T


class Factors:
    """The factors of one space, each made when it is first needed."""

    def __init__(self, space: Space, landmarks: np.ndarray | None) -> None:
        self._space, self._landmarks = space, landmarks
        self._lender: LandmarkFactor | None = None
        self._recent: dict[bytes, Factor] = {}

    def on(self, trained: np.ndarray, progress: Progress = SILENT) -> Factor:
        factor = self._recent.pop(key := np.packbits(trained).tobytes(), None)
        if factor is None:
            if len(self._recent) == KEPT_FACTORS:
                del self._recent[next(iter(self._recent))]
            factor = self._make(trained, progress)
        self._recent[key] = factor
        return factor

    def _make(self, trained: np.ndarray, progress: Progress) -> Factor:
        count = np.count_nonzero(trained)
        small = count * len(trained) <= SMALL_FLOATS
        if self._landmarks is None or (small and count <= len(self._landmarks)):
            return ExactFactor(self._space, trained)
        if self._lender is None:
            self._lender = LandmarkFactor(self._space, trained, self._landmarks, progress)
        if np.array_equal(trained, self._lender.trained):
            return self._lender
        return BorrowingFactor(self._lender, trained, progress)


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
