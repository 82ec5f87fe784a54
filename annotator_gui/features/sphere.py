"""Vectors of any layout as points on a unit sphere, where a dot product says how alike they are."""

import numpy as np

from annotator_gui.arrays import TINY, chunks, unit
from annotator_gui.features.extractor import Layout, columns_of

PRIOR_IMAGES = 5  # a mean over about this many is only half believed


class Sphere:
    """Centres each block of a layout and gives all blocks an equal say. It sees no tags."""

    def __init__(self, sample: np.ndarray, layout: Layout) -> None:
        self._layout = layout
        # Shrunk, so that a tiny dataset does not collapse onto its own centre.
        count = len(sample) + PRIOR_IMAGES
        self.centres = [unit(block).sum(axis=0) / count for block in self.blocks(sample)]

    def __call__(self, vectors: np.ndarray) -> np.ndarray:
        """Unit vectors (images, columns) in float32."""
        points = np.empty(vectors.shape, np.float32)
        for rows in chunks(len(vectors)):
            blocks = zip(map(unit, self.blocks(vectors[rows])), self.centres, strict=True)
            points[rows] = unit(np.hstack([unit(block - centre) for block, centre in blocks]))
        return points

    def closeness(self, vectors: np.ndarray, point: np.ndarray) -> np.ndarray:
        """For each vector, a number that roughly rises with its cosine to a point. It is quick."""
        parts = zip(self.blocks(vectors), columns_of(self._layout), strict=True)
        return np.sum(
            [block @ point[at] / np.sqrt(np.vecdot(block, block) + TINY) for block, at in parts],
            axis=0,
        )

    def blocks(self, vectors: np.ndarray) -> list[np.ndarray]:
        """In float32, and views where possible."""
        blocks = []
        for block, columns in zip(self._layout, columns_of(self._layout), strict=True):
            values = vectors[:, columns].astype(np.float32, copy=False)
            if block.kind == "histogram":  # Hellinger: a few full bins must not decide everything
                values = np.sqrt(np.abs(values))
            blocks.append(values)
        return blocks
