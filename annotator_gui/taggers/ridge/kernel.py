"""How alike two images are: their vectors on a unit sphere, and a Gaussian kernel there."""

import numpy as np

from annotator_gui.features.extractor import Layout, columns_of

CHUNK = 4096  # rows at a time, so that no temporary grows with the dataset
TINY = 1e-12


def chunks(count: int, size: int = CHUNK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, count, size)]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + TINY)


class Sphere:
    """Centres each block of a layout and gives all blocks an equal say. It sees no tags."""

    def __init__(self, sample: np.ndarray, layout: Layout) -> None:
        self._layout = layout
        # Shrunk, so that a dataset of one image does not collapse onto the centre.
        self._centres = [block.sum(0) / (len(block) + 1) for block in self._blocks(sample)]

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors (images, columns) in float32."""
        points = np.empty(vectors.shape, np.float32)
        for rows in chunks(len(vectors)):
            blocks = zip(self._blocks(vectors[rows]), self._centres, strict=True)
            points[rows] = unit(np.hstack([unit(block - centre) for block, centre in blocks]))
        return points

    def _blocks(self, vectors: np.ndarray) -> list[np.ndarray]:
        blocks = []
        for block, columns in zip(self._layout, columns_of(self._layout), strict=True):
            values = vectors[:, columns].astype(np.float32)
            if block.kind == "histogram":  # Hellinger: a few full bins must not decide everything
                values = np.sqrt(np.abs(values))
            blocks.append(unit(values))
        return blocks


def similarity(left: np.ndarray, right: np.ndarray, sharpness: float) -> np.ndarray:
    """exp(sharpness × (cosine − 1)) of unit vectors, as (left, right)."""
    kernel = left @ right.T
    kernel -= 1
    kernel *= sharpness
    return np.exp(kernel, out=kernel)
