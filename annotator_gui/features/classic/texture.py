"""Descriptors of texture and edges that need no codebook."""

import cv2
import numpy as np

from annotator_gui.features.classic.picture import Picture, count_in_bands, middle, shares

RING = ((0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0), (1, 0))


def _halvings(values: np.ndarray, count: int) -> list[np.ndarray]:
    levels = [values]
    while len(levels) < count:
        levels.append(cv2.pyrDown(levels[-1]))
    return levels


def _patterns(values: np.ndarray, margin: float) -> np.ndarray:
    """Counts (256,) of which of a pixel's 8 neighbours exceed it by more than `margin`."""
    height, width = values.shape
    level = values[1:-1, 1:-1] + np.float32(margin)
    codes = np.zeros(level.shape, np.uint8)
    for top, left in RING:
        codes += codes + (values[top : top + height - 2, left : left + width - 2] > level)
    return np.bincount(codes.ravel(), minlength=256)


def binary_patterns(picture: Picture) -> np.ndarray:
    """Local binary patterns of brightness at three scales."""
    return shares(np.array([shares(_patterns(grey, 2)) for grey in _halvings(picture.grey, 3)]))


def edge_directions(picture: Picture) -> np.ndarray:
    """Pixels counted by edge direction and strength, in three bands."""
    strength, turns = picture.gradient
    direction = (turns * 16 + 0.5).astype(np.uint8) % 16
    level = sum((strength > level).astype(np.uint8) for level in (1, 3, 8, 20))
    return shares(count_in_bands(direction * 5 + level, 80))


def covariances(picture: Picture) -> tuple[np.ndarray, np.ndarray]:
    """How colour, place and local contrast vary together, in the whole image and in its middle."""
    lab = cv2.pyrDown(picture.lab).astype(np.float32) / 64 - 2
    height, width = lab.shape[:2]
    down, across = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j].astype(np.float32)
    maps = [*cv2.split(lab), down, np.abs(across), np.ones_like(down)]
    for grey in _halvings(picture.grey, 3):
        dx, dy, dxx, dyy, dxy = (
            cv2.Sobel(grey, -1, *order, scale=1 / 64)
            for order in ((1, 0), (0, 1), (2, 0), (0, 2), (1, 1))
        )
        for response in (dx, dy, (dx + dy) * 0.7, (dx - dy) * 0.7, dxx, dyy, dxy):
            maps.append(cv2.resize(np.sqrt(np.abs(response)), (width, height)))
    for chroma in cv2.split(lab)[1:]:
        maps += [np.sqrt(np.abs(cv2.Sobel(chroma, -1, *order))) for order in ((1, 0), (0, 1))]
    stack = np.array(maps)
    return _log_moments(stack, 1e-3), _log_moments(np.array([middle(m) for m in stack]), 1e-3)


def edge_pairs(picture: Picture) -> np.ndarray:
    """Which edge directions lie side by side, in blocks of 2 x 2 cells of two sizes."""
    moments = []
    for cell in (4, 8):
        cells = picture.edge_cells(cell)[:: cell // 4, :: cell // 4]
        corners = cells[:-2, :-2], cells[2:, :-2], cells[:-2, 2:], cells[2:, 2:]
        blocks = np.concatenate([corner.transpose(2, 0, 1) for corner in corners])
        moments.append(_log_moments(np.sqrt(blocks / (blocks.sum(axis=0) + 8)), 1e-4))
    return np.concatenate(moments)


def _log_moments(maps: np.ndarray, floor: float) -> np.ndarray:
    """The logarithm of the maps' matrix of second moments, in which distances are Euclidean."""
    samples = maps.reshape(len(maps), -1)
    values, vectors = np.linalg.eigh((samples @ samples.T).astype(float) / samples.shape[1])
    logarithm = (vectors * np.log(np.maximum(values, 0) + floor)) @ vectors.T
    return logarithm[np.triu_indices(len(maps))]
