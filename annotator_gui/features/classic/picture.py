"""An image at the size that classic descriptors work on, and the views of it that they share."""

from functools import cached_property

import cv2
import numpy as np
from PIL import Image

SHORT_SIDE = 128
LONGEST_SIDE = 256  # a panorama is squeezed to this, so that every image costs about the same
BANDS = 3

cv2.setNumThreads(1)  # the feature store already runs one extraction on each core


class Picture:
    def __init__(self, image: Image.Image) -> None:
        scale = SHORT_SIDE / min(image.size)
        width, height = (min(round(side * scale), LONGEST_SIDE) for side in image.size)
        resized = image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)
        self.rgb = np.asarray(resized)

    @cached_property
    def hsv(self) -> np.ndarray:
        return cv2.cvtColor(self.rgb, cv2.COLOR_RGB2HSV_FULL)

    @cached_property
    def lab(self) -> np.ndarray:
        """Lab in bytes. Photos use only the middle of a and b, so that half is spread over all."""
        lab = cv2.cvtColor(self.rgb, cv2.COLOR_RGB2Lab)
        return cv2.transform(lab, np.array([[1, 0, 0, 0], [0, 2, 0, -128], [0, 0, 2, -128.0]]))

    @cached_property
    def grey(self) -> np.ndarray:
        """Brightness from 0 to 255, as floats."""
        return cv2.cvtColor(self.rgb.astype(np.float32), cv2.COLOR_RGB2GRAY)

    @cached_property
    def gradient(self) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's edge strength, in grey levels a pixel, and its direction, in turns."""
        across = cv2.Sobel(self.grey, cv2.CV_32F, 1, 0, scale=1 / 8)
        down = cv2.Sobel(self.grey, cv2.CV_32F, 0, 1, scale=1 / 8)
        strength, angle = cv2.cartToPolar(across, down)
        return strength, angle / np.float32(2 * np.pi)

    @cached_property
    def _edge_planes(self) -> np.ndarray:
        """Edge strength (height / 2, width / 2, 8), shared between the two nearest directions."""
        strength, turns = self.gradient
        below = (turns * 8).astype(np.uint8)
        upper = strength * (turns * 8 - below)
        return pool_bins(below & 7, strength - upper, 8, 2) + pool_bins(below + 1 & 7, upper, 8, 2)

    def edge_cells(self, cell: int) -> np.ndarray:
        """At every other pixel, the mean strength of 8 directions in a square of side `cell`."""
        return np.abs(cv2.blur(self._edge_planes, (cell // 2, cell // 2)))


def shares(counts: np.ndarray) -> np.ndarray:
    """Counts as one flat histogram that sums to 1, or to 0 where nothing was counted."""
    return (counts.ravel() / (counts.sum() or 1)).astype(np.float32)


def count_in_bands(codes: np.ndarray, size: int, bands: int = BANDS) -> np.ndarray:
    """How often each code of a map (height, width) occurs in each horizontal band."""
    parts = np.array_split(codes, bands)
    return np.stack([np.bincount(part.ravel(), minlength=size) for part in parts])


def pooled(values: np.ndarray, cells: int) -> np.ndarray:
    """The mean of a map over each cell of a square grid."""
    return cv2.resize(values, (cells, cells), interpolation=cv2.INTER_AREA)


def middle(values: np.ndarray) -> np.ndarray:
    """The central quarter of a map, where the subject usually is."""
    top, left = values.shape[0] // 4, values.shape[1] // 4
    return values[top:-top, left:-left]


def pool_bins(bins: np.ndarray, weights: np.ndarray, count: int, cell: int) -> np.ndarray:
    """A weighted histogram of `count` bins for each square of `cell` pixels, per pixel."""
    height, width = (-(-side // cell) for side in bins.shape)
    down, across = np.ogrid[: bins.shape[0], : bins.shape[1]]
    places = down // cell * width * count + across // cell * count + bins
    planes = np.zeros(height * width * count, np.float32)
    np.add.at(planes, places.ravel(), weights.ravel())
    return planes.reshape(height, width, count) / cell**2
