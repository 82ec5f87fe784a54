"""How alike two images are: a Gaussian kernel on their unit vectors."""

import numpy as np

from annotator_gui.arrays import chunks, subsample

REFERENCE_IMAGES = 256
SHARED_VARIANCE = 0.04  # how freely a tag's score may rise on all images at once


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

    def __init__(self, sharpness: float, sample: np.ndarray, pictures: int | None = None) -> None:
        """`pictures` is how many the sample has if near copies count once."""
        self._sharpness = sharpness
        self._reference = subsample(sample, REFERENCE_IMAGES)
        usual = float(self._typicality(self._reference).mean())
        # A few pictures, less what they share, would seem opposites. A tag would then score highest
        # where the others have it least, which gives away a held-out picture's own answer.
        opposition = (1 - usual) / max((pictures or len(sample)) - 1, 1)
        self._level = usual + max(SHARED_VARIANCE, opposition)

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
