"""Small patches of a picture, on a dense grid or at Harris corners, described by hue or by SIFT."""

import cv2
import numpy as np

from annotator_gui.features.classic.picture import Picture, pool_bins

HUES = 36
HUE_CELL = 4
GRID_STEP = 6
MOST_CORNERS = 250


def grid_points(picture: Picture) -> np.ndarray:
    """Evenly spaced points (points, 2), as row and column."""
    height, width = picture.grey.shape
    return np.mgrid[4:height:GRID_STEP, 4:width:GRID_STEP].reshape(2, -1).T


def harris_points(picture: Picture) -> np.ndarray:
    """The strongest corners (points, 2), as row and column. A flat picture has none."""
    corners = cv2.goodFeaturesToTrack(picture.grey, MOST_CORNERS, 1e-3, 3, useHarrisDetector=True)
    return np.empty((0, 2), int) if corners is None else corners.reshape(-1, 2)[:, ::-1].astype(int)


def hue_patches(picture: Picture, points: np.ndarray) -> np.ndarray:
    """Hue histograms (points, 1, 36), weighted by chroma because a grey pixel's hue is noise."""
    hue, saturation, value = cv2.split(picture.hsv)
    chroma = saturation.astype(np.float32) * value / 255
    planes = pool_bins(hue.astype(np.uint16) * HUES >> 8, chroma, HUES, HUE_CELL)
    histograms = np.abs(cv2.blur(planes, (3, 3)))[tuple((points // HUE_CELL).T)]
    return _rooted(histograms, faint=8)[:, None]


def sift_patches(picture: Picture, points: np.ndarray) -> np.ndarray:
    """Upright SIFT (points, 2, 128) at two scales: 8 edge directions in each of 4 x 4 cells."""
    scales = []
    for cell in (4, 8):
        cells = picture.edge_cells(cell + 2)  # neighbouring cells overlap, as SIFT's do
        offsets = (np.arange(4) * cell - 3 * cell // 2) // 2
        rows = np.clip(points[:, :1] // 2 + offsets, 0, cells.shape[0] - 1)
        columns = np.clip(points[:, 1:] // 2 + offsets, 0, cells.shape[1] - 1)
        scales.append(cells[rows[:, :, None], columns[:, None, :]].reshape(-1, 128))
    return _rooted(np.stack(scales, axis=1), faint=16)


def _rooted(histograms: np.ndarray, faint: float) -> np.ndarray:
    """Square roots of shares. A patch with less than `faint` in all stays short, like its noise."""
    return np.sqrt(histograms / (histograms.sum(axis=-1, keepdims=True) + faint))
