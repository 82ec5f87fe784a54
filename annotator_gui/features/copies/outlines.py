"""Which pictures have the same coarse outline. This finds copies too smooth to have keypoints."""

from itertools import product

import cv2
import numpy as np
from scipy.fft import dct

from annotator_gui.arrays import chunks, unit
from annotator_gui.features.copies.sketches import SIDE
from annotator_gui.features.neighbours import nearest_neighbours
from annotator_gui.progress import Progress

FREQUENCIES = 8
MARGIN = SIDE // 16  # pixels that trimming or a frame may have changed
NOMINEES = 4
TURNS = 8  # the ways to mirror and rotate a square; 0 leaves it as it is
LEAST_COSINE = 0.7
LEAST_TURNED_COSINE = 0.85  # with seven more ways to match, chance does better

_COSINES = dct(np.eye(SIDE - 2 * MARGIN, dtype=np.float32), axis=0, norm="ortho")[:FREQUENCIES]
_WEIGHTS = np.hypot(*np.ogrid[:FREQUENCIES, :FREQUENCIES]).astype(np.float32) ** 0.7


def outline_of(brightness: np.ndarray) -> np.ndarray:
    """Low frequencies, of length 1 in all. The lowest, which most pictures share, count less."""
    spectrum = _COSINES @ brightness[MARGIN:-MARGIN, MARGIN:-MARGIN] @ _COSINES.T
    return cv2.normalize(spectrum * _WEIGHTS, spectrum)


def like_outlines(
    outlines: np.ndarray, asking: np.ndarray, groups: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs (pairs, 2) of the `asking` in different groups, and how to turn each one's second."""
    progress.stage("Looking for copies", 2 * len(asking))
    flat = outlines.reshape(len(outlines), -1)
    # Turning a picture only changes its frequencies' signs, and swaps down for across.
    sizes = np.abs(outlines[asking])
    upper = np.triu(np.ones((FREQUENCIES, FREQUENCIES), bool))
    unturned = np.where(upper, sizes + sizes.mT, np.abs(sizes - sizes.mT)).reshape(len(asking), -1)
    candidates = []
    for points in (flat[asking], unit(unturned - unturned.mean(axis=0))):
        nearest, cosines = nearest_neighbours(points, NOMINEES, None, groups[asking], progress)
        nominated = cosines >= LEAST_COSINE
        candidates.append(asking[np.c_[np.nonzero(nominated)[0], nearest[nominated]]])
    pairs = np.unique(np.sort(np.concatenate(candidates)), axis=0)
    cosines = np.zeros((len(pairs), TURNS), np.float32)
    for part, turn in product(chunks(len(pairs)), range(TURNS)):
        first, second = outlines[pairs[part, 0]], _turned(outlines[pairs[part, 1]], turn)
        cosines[part, turn] = np.einsum("pij,pij->p", first, second)
    cosines[:, 1:][cosines[:, 1:] < LEAST_TURNED_COSINE] = 0
    places, turns = np.nonzero(
        (cosines >= LEAST_COSINE)
        & ((np.arange(TURNS) == 0) | (cosines == cosines.max(axis=1, keepdims=True, initial=0)))
    )
    return pairs[places], turns


def turning_warp(turn: int) -> np.ndarray:
    """The affine map (2, 3) from the pixels of a turned sketch to those it had before."""
    signs = np.array([-1.0 if turn & 2 else 1.0, -1.0 if turn & 1 else 1.0])
    linear = np.diag(signs)[:, :: -1 if turn & 4 else 1]
    return np.c_[linear, (signs < 0) * (SIDE - 1)]


def _turned(outlines: np.ndarray, turn: int) -> np.ndarray:
    """The outlines that the pictures would have, once turned."""
    signs = (-1.0) ** np.arange(FREQUENCIES, dtype=np.float32)
    outlines = outlines * np.outer(signs ** (turn & 1), signs ** (turn >> 1 & 1))
    return outlines.mT if turn & 4 else outlines
