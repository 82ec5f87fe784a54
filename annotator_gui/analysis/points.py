"""Image vectors of any kind as short unit vectors, whose dot products say how alike they look."""

import numpy as np
from sklearn.utils.extmath import randomized_svd

from annotator_gui.arrays import chunks, one_thread, unit
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.sphere import Sphere
from annotator_gui.progress import SILENT, Progress

AXES_SAMPLE = 2000


def principal_points(
    vectors: Vectors, progress: Progress = SILENT, dimensions: int = 128
) -> np.ndarray:
    """Unit vectors (images, dimensions) along the principal axes. No tag has a say in them."""
    progress.stage("Comparing images", len(vectors.values))
    points = np.zeros((len(vectors.values), dimensions), np.float32)
    rows = np.random.default_rng(0).permutation(np.flatnonzero(vectors.readable))[:AXES_SAMPLE]
    if len(rows):
        sample = vectors.values[np.sort(rows)]
        sphere, count = Sphere(sample, vectors.layout), min(dimensions, *sample.shape)
        with one_thread():
            axes = randomized_svd(sphere(sample), count, n_iter=2, random_state=0)[2].T
        for part in chunks(len(points), 1024):
            points[part, :count] = unit(sphere(vectors.values[part]) @ axes)
            progress.advance(len(points[part]))
    return points
