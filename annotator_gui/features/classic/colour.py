"""Descriptors of colour."""

import cv2
import numpy as np

from annotator_gui.features.classic.picture import Picture, count_in_bands, shares

Bins = tuple[int, int, int]


def colour_codes(pixels: np.ndarray, bins: Bins) -> np.ndarray:
    """The cell (height, width) of a three-channel histogram that each pixel falls in."""
    first, second, third = (
        channel.astype(np.uint16) * count >> 8
        for channel, count in zip(cv2.split(pixels), bins, strict=True)
    )
    return (first * bins[1] + second) * bins[2] + third


def colour_histogram(pixels: np.ndarray, bins: Bins, bands: int = 1) -> np.ndarray:
    return shares(count_in_bands(colour_codes(pixels, bins), int(np.prod(bins)), bands))


def colour_by_roughness(picture: Picture) -> np.ndarray:
    """Colours counted apart for four degrees of roughness: blue sky is not blue water."""
    strength = cv2.blur(picture.gradient[0], (5, 5))
    roughness = sum((strength > level).astype(np.uint16) for level in (2, 6, 14))
    codes = colour_codes(picture.lab, (4, 7, 7)) * 4 + roughness
    return shares(count_in_bands(codes, 784, 1))
