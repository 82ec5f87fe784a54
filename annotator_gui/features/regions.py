"""An image as a bag of regions: a grid of 24 cells, each described by colour and texture."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np
from PIL import Image
from scipy import fft

from annotator_gui.features.extractor import Block, Extractor, TrainingImages
from annotator_gui.features.region_grid import (
    ORIENTATIONS,
    PER_REGION,
    REGIONS,
    WAVELENGTHS,
    grid_of,
)
from annotator_gui.progress import SILENT, Progress

CELL = 32  # pixels on a side
# Deviations and energies are compared by ratio, so they are kept as logarithms. These floors,
# in grey levels, stop compression noise in a flat cell from counting as a difference.
DEVIATION_FLOOR = 2.0
ENERGY_FLOOR = 0.3


def describe_regions(image: Image.Image) -> np.ndarray:
    """The cells' vectors (24, 30), row by row: 18 colour moments, then 12 Gabor energies."""
    rows, columns = grid_of(*image.size)
    resized = image.resize((columns * CELL, rows * CELL), Image.Resampling.BILINEAR)
    rgb = np.asarray(resized)
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)
    channels = np.concatenate([rgb, lab], axis=2).transpose(2, 0, 1)
    return np.concatenate([_colour_moments(channels), _gabor_energies(lab[..., 0])]).T


def _by_cell(planes: np.ndarray) -> np.ndarray:
    """Planes (n, height, width) regrouped as (n, cells, pixels)."""
    count, height, width = planes.shape
    cells = planes.reshape(count, height // CELL, CELL, width // CELL, CELL).swapaxes(2, 3)
    return cells.reshape(count, REGIONS, CELL * CELL)


def _colour_moments(channels: np.ndarray) -> np.ndarray:
    pixels = _by_cell(channels).astype(np.float32)
    mean = pixels.mean(axis=2)
    pixels -= mean[..., None]
    squares = pixels * pixels
    skew = np.cbrt((squares * pixels).mean(axis=2))
    return np.concatenate([mean, np.log(np.sqrt(squares.mean(axis=2)) + DEVIATION_FLOOR), skew])


def _gabor_energies(lightness: np.ndarray) -> np.ndarray:
    spectrum = fft.fft2(lightness.astype(np.float32))
    responses = fft.ifft2(spectrum * _gabor_bank(*lightness.shape), overwrite_x=True)
    return np.log(_by_cell(np.abs(responses)).mean(axis=2) + ENERGY_FLOOR)


@cache
def _gabor_bank(height: int, width: int) -> np.ndarray:
    """The filters (12, height, width) in the frequency domain, where each is one Gaussian."""
    down, across = np.meshgrid(fft.fftfreq(height), fft.fftfreq(width), indexing="ij")
    filters = []
    for wavelength in WAVELENGTHS:
        for angle in np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS:
            along = (across * np.cos(angle) + down * np.sin(angle)) * wavelength - 1
            aside = (down * np.cos(angle) - across * np.sin(angle)) * wavelength
            filters.append(np.exp(-(along**2 + aside**2) / (2 * 0.33**2)))
    bank = np.array(filters, np.float32)
    bank[:, 0, 0] = 0  # a flat cell has no texture, however bright
    return bank


class Regions(Extractor):
    key = "regions-2"
    title = "Describing regions"
    layout = (Block("regions", REGIONS * PER_REGION, "regions", REGIONS),)
    decode_size = 4 * CELL

    def extract(self, images: Sequence[Image.Image]) -> np.ndarray:
        return np.stack([describe_regions(image).ravel() for image in images])


def extractors(training: TrainingImages, progress: Progress = SILENT) -> list[Extractor]:
    return [Regions()]
