"""A picture's most distinct spots, each with a code that survives cropping, turning and mirroring.

A code is the signs of the 64 lowest frequencies of the patch around a SIFT keypoint.
"""

import cv2
import numpy as np
from scipy.fft import dct

KEYPOINTS = 64
NO_CODE = 0  # fills the places of a picture that has fewer
PLACES = 256  # a place is counted in this many parts of the width and of the height
DETECTION_SIDE = 88
# All far laxer than SIFT's usual settings, under which a sunset has no keypoints.
LEAST_CONTRAST, MOST_ELONGATION, FIRST_BLUR = 0.002, 30, 1.3
MOST_ASPECT = 4
PATCH_SIDE, PATCH_SIZES = 20, 5.5  # in samples, and in the keypoint's own size

_COSINES = dct(np.eye(PATCH_SIDE, dtype=np.float32), axis=0, norm="ortho")
_LOWEST_FIRST = np.argsort(np.hypot(*np.ogrid[:PATCH_SIDE, :PATCH_SIDE]), None, kind="stable")
# The first two say nothing: they are the mean, and the slope that a keypoint is turned to face.
_ACROSS, _ALONG = np.divmod(_LOWEST_FIRST[2:66], PATCH_SIDE)


def describe_keypoints(brightness: np.ndarray, aspect: float) -> tuple[np.ndarray, np.ndarray]:
    """Codes (KEYPOINTS,) and places (KEYPOINTS, 2), where `aspect` is width over height."""
    # Halfway to a square: neither a square crop nor a squashed copy is then stretched by much.
    stretch = np.clip(aspect, 1 / MOST_ASPECT, MOST_ASPECT) ** 0.25
    size = round(DETECTION_SIDE * stretch), round(DETECTION_SIDE / stretch)
    picture = cv2.resize(brightness, size, interpolation=cv2.INTER_AREA)
    found = cv2.SIFT.create(
        contrastThreshold=LEAST_CONTRAST, edgeThreshold=MOST_ELONGATION, sigma=FIRST_BLUR
    ).detect(picture)
    # The smallest are lost in a copy that shows more of the scene.
    best = sorted(found, key=lambda point: -point.response * point.size)[:KEYPOINTS]
    codes, places = np.full(KEYPOINTS, NO_CODE, np.uint64), np.zeros((KEYPOINTS, 2), np.uint8)
    if best:
        # SIFT doubles the picture first, which moves its keypoints by a quarter of a pixel.
        centres = np.array([point.pt for point in best]) - 0.25
        axes = np.array([point.size * np.exp(1j * np.radians(point.angle)) for point in best])
        codes[: len(best)] = _codes(_patches(picture, centres, axes))
        places[: len(best)] = np.minimum((centres + 0.5) / size * PLACES, PLACES - 1)
    return codes, places


def _patches(picture: np.ndarray, centres: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """(keypoints, PATCH_SIDE, PATCH_SIDE). An axis is a size and a direction, as a complex."""
    steps = np.linspace(-PATCH_SIZES / 2, PATCH_SIZES / 2, PATCH_SIDE)
    offsets = axes[:, None] * (steps + 1j * steps[:, None]).ravel()
    across, down = (offsets.real + centres[:, :1]), (offsets.imag + centres[:, 1:])
    patches = cv2.remap(
        picture.astype(np.float32),
        across.astype(np.float32),
        down.astype(np.float32),
        cv2.INTER_LINEAR,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return patches.reshape(-1, PATCH_SIDE, PATCH_SIDE)


def _codes(patches: np.ndarray) -> np.ndarray:
    """(patches,) uint64, whose lowest bits are the lowest frequencies, and so the steadiest."""
    spectra = (_COSINES @ patches @ _COSINES.T)[:, _ACROSS, _ALONG]
    # Mirroring flips the odd frequencies, so make the strongest of them positive.
    odd = spectra[:, _ACROSS % 2 == 1]
    strongest = np.take_along_axis(odd, np.abs(odd).argmax(axis=1, keepdims=True), axis=1)
    spectra[:, _ACROSS % 2 == 1] *= np.sign(strongest)
    bits = np.packbits(spectra > 0, axis=1, bitorder="little")
    return np.ascontiguousarray(bits).view("<u8")[:, 0]
