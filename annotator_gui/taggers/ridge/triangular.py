"""Inverses of symmetric matrices, kept as triangular roots."""

import numpy as np
from scipy.linalg import cholesky, get_blas_funcs, get_lapack_funcs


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
    return times_root(root, times_root(root, rows), transposed=True)


def inverse_diagonal(root: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", root, root)


def times_root(root: np.ndarray, rows: np.ndarray, transposed: bool = False) -> np.ndarray:
    """rows @ root.T, or rows @ root if `transposed`. Being triangular halves the cost."""
    if len(rows) < 2 or not len(root):  # for one row, the general product is the quicker
        return rows @ (root if transposed else root.T)
    return get_blas_funcs("trmm", [rows])(1.0, root, rows.T, lower=True, trans_a=transposed).T
