"""How alike two images are: their vectors on a unit sphere, and a Gaussian kernel there."""

import numpy as np

from annotator_gui.features.extractor import Layout, columns_of

CHUNK = 4096  # rows at a time, so that no temporary grows with the dataset
TINY = 1e-12
FEW_IMAGES = 5  # a mean over about this many is only half believed
REFERENCE_IMAGES = 256
SHARED_VARIANCE = 0.04  # how freely a tag's score may rise on all images at once


def chunks(count: int, size: int = CHUNK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def some(rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of the rows, drawn at random but always the same, in their order."""
    if len(rows) <= count:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), count, replace=False))]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + TINY)


class Sphere:
    """Centres each block of a layout and gives all blocks an equal say. It sees no tags."""

    def __init__(self, sample: np.ndarray, layout: Layout) -> None:
        self._layout = layout
        # Shrunk, so that a tiny dataset does not collapse onto its own centre.
        count = len(sample) + FEW_IMAGES
        self.centres = [unit(block).sum(axis=0) / count for block in self.blocks(sample)]

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors (images, columns) in float32."""
        points = np.empty(vectors.shape, np.float32)
        for rows in chunks(len(vectors)):
            blocks = zip(map(unit, self.blocks(vectors[rows])), self.centres, strict=True)
            points[rows] = unit(np.hstack([unit(block - centre) for block, centre in blocks]))
        return points

    def blocks(self, vectors: np.ndarray) -> list[np.ndarray]:
        """In float32, and views where possible."""
        blocks = []
        for block, columns in zip(self._layout, columns_of(self._layout), strict=True):
            values = vectors[:, columns].astype(np.float32, copy=False)
            if block.kind == "histogram":  # Hellinger: a few full bins must not decide everything
                values = np.sqrt(np.abs(values))
            blocks.append(values)
        return blocks


def similarity(left: np.ndarray, right: np.ndarray, sharpness: float) -> np.ndarray:
    """exp(sharpness × (cosine − 1)) of unit vectors, as (left, right)."""
    kernel = left @ right.T
    kernel -= 1
    kernel *= sharpness
    return np.exp(kernel, out=kernel)


class Kernel:
    """`similarity`, less what an image has in common with every other.

    Without that, a tag that has been given to a few images and denied to none would rise on all
    images alike. With it, it rises on those that resemble the few.
    """

    def __init__(self, sharpness: float, sample: np.ndarray) -> None:
        self._sharpness = sharpness
        self._reference = some(sample, REFERENCE_IMAGES)
        self._level = float(self._typicality(self._reference).mean()) + SHARED_VARIANCE

    def place(self, vectors: np.ndarray) -> np.ndarray:
        """The points that the kernel compares: unit vectors, and a last column of offsets."""
        points = np.pad(vectors, ((0, 0), (0, 1)))
        for rows in chunks(len(vectors)):
            points[rows, -1] = self._typicality(vectors[rows]) - self._level / 2
        return points

    def __call__(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        kernel = similarity(left[:, :-1], right[:, :-1], self._sharpness)
        kernel -= left[:, -1:]
        kernel -= right[:, -1].copy()  # a strided row would be read anew for each of `left`
        return kernel

    def among(self, points: np.ndarray) -> np.ndarray:
        """The upper triangle of the kernel between all the points, for half the work."""
        kernel = np.zeros((len(points), len(points)), np.float32)
        for rows in chunks(len(points), 384):
            kernel[rows, rows.start :] = self(points[rows], points[rows.start :])
        return kernel

    def _typicality(self, vectors: np.ndarray) -> np.ndarray:
        return similarity(vectors, self._reference, self._sharpness).mean(axis=1)
