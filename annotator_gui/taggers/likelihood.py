"""P(I|J): how likely training image J is to generate image I. Always in logarithms."""

import numpy as np

from annotator_gui.features.extractor import Block, Layout, columns_of

SAMPLE = 2000  # images that are enough to standardise by
CHUNK = 128  # images whose region-by-region table fits the processor's cache
UNDERFLOW = -80.0  # float32 still holds the exponential of this
WHITENING_FLOOR = 0.02  # keeps directions of almost no variance from being blown up
# A whole-image vector is scaled to the total variance of 24 regions of 30 standardised numbers,
# so that blocks of either kind weigh the same where they are joined.
VECTOR_VARIANCE = 720.0


class RegionDensity:
    """The product, over I's regions, of a Gaussian kernel density placed on J's regions."""

    def __init__(self, X: np.ndarray, block: Block, bandwidth: float, whitening: float) -> None:
        self.shape = (block.regions, block.size // block.regions)
        sample = _sample(X).reshape(-1, self.shape[1])
        self.mean = sample.mean(axis=0)
        scale = 1 / np.maximum(sample.std(axis=0), 1e-3)
        standard = (sample - self.mean) * scale
        variances, axes = np.linalg.eigh(standard.T @ standard / len(standard))
        stretch = (variances + WHITENING_FLOOR) ** (-whitening / 2)
        stretch /= np.sqrt(bandwidth * max(np.mean(variances * stretch**2), 1e-6))
        self.projection = (scale[:, None] * axes * stretch).astype(np.float32)
        self.chunks: list[np.ndarray] = []
        self.extend(X)

    def extend(self, X: np.ndarray) -> None:
        self.chunks += [self._as_kernels(X[at : at + CHUNK]) for at in range(0, len(X), CHUNK)]

    def of(self, X: np.ndarray) -> np.ndarray:
        rows = self._as_queries(X)
        return np.stack([np.concatenate([_log_p(row, c) for c in self.chunks]) for row in rows])

    def among(self, X: np.ndarray) -> np.ndarray:
        kernels = self._as_kernels(X)
        return np.stack([_log_p(row, kernels) for row in self._as_queries(X)])

    def region_table(self, x: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The log-kernel (x's regions, other's regions) of each pair of regions."""
        return self._as_queries(x[None])[0] @ self._as_kernels(other[None])

    def _as_queries(self, X: np.ndarray) -> np.ndarray:
        """Regions as [z, −|z|²/2, 1], so that a product with `_as_kernels` is −|z − z′|²/2."""
        z = (X.reshape(len(X), *self.shape) - self.mean).astype(np.float32) @ self.projection
        half_square = np.einsum("ird,ird->ir", z, z)[..., None] / 2
        return np.concatenate([z, -half_square, np.ones_like(half_square)], axis=2)

    def _as_kernels(self, X: np.ndarray) -> np.ndarray:
        """Columns [z, 1, −|z|²/2], region by region, which makes the sum over regions fast."""
        size = self.shape[1]
        swapped = self._as_queries(X).T[[*range(size), size + 1, size]]
        return swapped.reshape(size + 2, -1)


def _log_p(query: np.ndarray, kernels: np.ndarray) -> np.ndarray:
    regions = len(query)
    table = query @ kernels
    # Rounding can leave it far above 0, for a picture that is nothing like a tiny training set.
    np.exp(table.clip(UNDERFLOW, 0, out=table), out=table)
    return np.log(table.reshape(regions, regions, -1).sum(axis=1) / regions).sum(axis=0)


class VectorDensity:
    """One Gaussian kernel on J's whole vector: an RBF similarity."""

    def __init__(self, X: np.ndarray, block: Block, bandwidth: float) -> None:
        self.kind = block.kind
        sample = self._rooted(_sample(X))
        self.mean = sample.mean(axis=0)
        self.spread = max(float(np.sqrt(sample.var(axis=0).sum())), 1e-6)
        self.scale = (VECTOR_VARIANCE / bandwidth) ** 0.5
        self.chunks: list[tuple[np.ndarray, np.ndarray]] = []  # points, and their squared lengths
        self.extend(X)

    def extend(self, X: np.ndarray) -> None:
        points = self._placed(X)
        self.chunks.append((points, np.einsum("id,id->i", points, points)))

    def of(self, X: np.ndarray) -> np.ndarray:
        z = self._placed(X)
        own = np.einsum("id,id->i", z, z)[:, None]
        return np.hstack([z @ points.T - (own + squares) / 2 for points, squares in self.chunks])

    def among(self, X: np.ndarray) -> np.ndarray:
        z = self._placed(X)
        products = z @ z.T
        return products - (products.diagonal()[:, None] + products.diagonal()) / 2

    def _rooted(self, X: np.ndarray) -> np.ndarray:
        """Histograms are compared by their square roots, or one full bin would decide alone."""
        X = X.astype(np.float32, copy=False)
        return np.sqrt(np.abs(X)) if self.kind == "histogram" else X

    def _placed(self, X: np.ndarray) -> np.ndarray:
        z = self._rooted(X) - self.mean
        if self.kind == "embedding":  # only an embedding's direction has meaning
            z *= self.scale / np.maximum(np.linalg.norm(z, axis=1, keepdims=True), 1e-6)
        else:
            z *= self.scale / self.spread
        return z


def _sample(X: np.ndarray) -> np.ndarray:
    return X[:: len(X) // SAMPLE + 1].astype(np.float32)


class Likelihood:
    """log P(I|J), up to a constant, summed over the blocks of a layout. It never sees a tag."""

    def __init__(self, X: np.ndarray, layout: Layout, bandwidth: float, whitening: float) -> None:
        self.parts: list[tuple[slice, RegionDensity | VectorDensity]] = [
            (
                columns,
                RegionDensity(X[:, columns], block, bandwidth, whitening)
                if block.kind == "regions"
                else VectorDensity(X[:, columns], block, bandwidth),
            )
            for block, columns in zip(layout, columns_of(layout), strict=True)
        ]

    def extend(self, X: np.ndarray) -> None:
        """More training images, on the scale that the first ones set."""
        for columns, part in self.parts:
            part.extend(X[:, columns])

    def of(self, X: np.ndarray) -> np.ndarray:
        """(images, training images): each row of X as I, against every training image as J."""
        return np.sum([part.of(X[:, columns]) for columns, part in self.parts], axis=0)

    def among(self, X: np.ndarray) -> np.ndarray:
        """(images, images): the rows of X against each other, I by row and J by column."""
        return np.sum([part.among(X[:, columns]) for columns, part in self.parts], axis=0)
