"""Gist (Oliva and Torralba): the energy of 4 scales x 8 orientations on a 4 x 4 grid."""

from functools import cache

import cv2
import numpy as np
from scipy import fft

from annotator_gui.features.classic.picture import Picture, pooled

SIDE = 128
SCALES, ORIENTATIONS, CELLS = 4, 8, 4
# A coarse filter passes only low frequencies, so its response is computed at a smaller size.
RESPONSE_SIDES = (128, 64, 32, 32)


def gist(picture: Picture) -> np.ndarray:
    spectrum = fft.fft2(_even_contrast(pooled(picture.grey, SIDE)))
    energies = []
    for kept, filters in _filter_bank():
        responses = np.abs(fft.ifft2(spectrum[np.ix_(kept, kept)] * filters, norm="forward"))
        energies += [pooled(response, CELLS) for response in responses]
    return np.ravel(energies) / SIDE**2


def _even_contrast(grey: np.ndarray) -> np.ndarray:
    """Remove lighting, so that a shape counts the same in sun and in shade."""
    detail = np.log1p(grey)
    detail -= cv2.blur(detail, (21, 21))
    return detail / (0.2 + np.sqrt(np.abs(cv2.blur(detail**2, (21, 21)))))


@cache
def _filter_bank() -> list[tuple[np.ndarray, np.ndarray]]:
    """For each scale, the frequencies that it uses and its filters (orientations, side, side)."""
    bank = []
    directions = np.arange(ORIENTATIONS)[:, None, None] * np.pi / ORIENTATIONS
    for scale, side in enumerate(RESPONSE_SIDES):
        kept = np.rint(fft.fftfreq(side) * side).astype(int)
        frequency = (kept[None, :] + 1j * kept[:, None]) / SIDE
        radial = np.abs(frequency) / (0.3 / 1.85**scale) - 1
        angular = np.angle(frequency * np.exp(-1j * directions))
        filters = np.exp(-3.5 * radial**2 - 2 * np.pi * angular**2)
        bank.append((kept, filters.astype(np.float32)))
    return bank
