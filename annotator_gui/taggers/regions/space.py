"""What is usual in a dataset's patches, against which a match with one is judged. It sees no tags.

A *direction* is a vector in coordinates in which the patches vary equally every way. The match of
a patch with a direction of length 1 is therefore in standard deviations.
"""

import numpy as np

from annotator_gui.arrays import TINY, subsample, unit
from annotator_gui.features.patch_grids import PatchGrids

SAMPLE = 128  # pictures
# Variances are raised by so many times the mean one before they are divided by.
NAME_DAMPING, EXAMPLE_DAMPING = 2.0, 0.25


class PatchSpace:
    def __init__(self, grids: PatchGrids, rows: np.ndarray) -> None:
        """It is learnt from a sample of the rows."""
        sample = grids.read(rows := subsample(rows, SAMPLE)).reshape(-1, grids.format.width)
        self._centre = sample.mean(axis=0)
        sample -= self._centre
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        usual = variances.mean() + TINY
        # As if one more picture had varied every way, so that a single plain one does no harm.
        variances = (len(rows) * variances.clip(0) + usual) / (len(rows) + 1)
        spreads = np.sqrt(variances)
        self._of_texts = grids.format.basis @ (
            axes * (spreads / np.sqrt(variances + NAME_DAMPING * usual))
        )
        self._of_examples = axes * (spreads / (variances + EXAMPLE_DAMPING * usual))
        self._to_weights = np.ascontiguousarray(axes.T / spreads[:, None])

    def centred(self, grids: PatchGrids, rows: np.ndarray) -> np.ndarray:
        """The patches (rows, patches, width), less the usual one."""
        patches = grids.read(rows)
        patches -= self._centre
        return patches

    def of_texts(self, vectors: np.ndarray) -> np.ndarray:
        """The unit directions of texts' vectors."""
        return unit(vectors @ self._of_texts)

    def of_examples(self, patches: np.ndarray) -> np.ndarray:
        """The unit directions that best tell centred patches, or sums of them, from the usual."""
        return unit(patches.astype(np.float32) @ self._of_examples)

    def weights(self, directions: np.ndarray) -> np.ndarray:
        """Vectors whose products with centred patches are their matches with the directions."""
        return directions @ self._to_weights


def matches(weights: np.ndarray, patches: np.ndarray) -> np.ndarray:
    """(weights, pictures, patches), for patches (pictures, patches, width)."""
    flat = weights @ patches.reshape(-1, patches.shape[-1]).T
    return flat.reshape(len(weights), *patches.shape[:2])
