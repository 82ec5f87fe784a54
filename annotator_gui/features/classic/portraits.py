"""Pictures of what each of the fifteen descriptors takes from an image, for the Lab."""

import cv2
import numpy as np
from PIL import Image

from annotator_gui.features.classic.codebooks import WORDS
from annotator_gui.features.classic.colour import colour_codes
from annotator_gui.features.classic.fifteen import BANDED
from annotator_gui.features.classic.gist import CELLS, ORIENTATIONS, SCALES, gist
from annotator_gui.features.classic.patches import grid_points, harris_points
from annotator_gui.features.classic.picture import BANDS, Picture

WIDTH, HEIGHT = 192, 128
WHITE, AMBER = (255, 255, 255), (255, 190, 60)


def portraits(image: Image.Image) -> dict[str, np.ndarray]:
    """RGB pictures (height, width, 3), by the descriptors' names."""
    picture = Picture(image)
    grid, corners = grid_points(picture), harris_points(picture)
    edges = cv2.cvtColor(cv2.convertScaleAbs(picture.gradient[0], alpha=7), cv2.COLOR_GRAY2RGB)
    words = (_hues(picture, grid), _hues(picture, corners), _dotted(edges, grid, 0))
    drawn = dict(zip(WORDS, (*words, _dotted(edges, corners, 2)), strict=True))
    drawn |= {name + BANDED: _ruled(whole) for name, whole in drawn.items()}
    for name, pixels in (("RGB", picture.rgb), ("HSV", picture.hsv), ("Lab", picture.lab)):
        drawn[name] = _palettes(picture.rgb, colour_codes(pixels, (16, 16, 16)), 1)
        banded = _palettes(picture.rgb, colour_codes(pixels, (12, 12, 12)), BANDS)
        drawn[name + BANDED] = _ruled(banded)
    return drawn | {"Gist": _strokes(gist(picture))}


def _hues(picture: Picture, points: np.ndarray) -> np.ndarray:
    """Each point as a dot of its hue, however light or dark it is."""
    hue, saturation, _ = cv2.split(picture.hsv)
    vivid = cv2.merge([hue, cv2.convertScaleAbs(saturation, alpha=2), np.full_like(hue, 240)])
    colours, canvas = cv2.cvtColor(vivid, cv2.COLOR_HSV2RGB_FULL), picture.rgb // 4
    for row, column in points.tolist():
        cv2.circle(canvas, (column, row), 2, colours[row, column].tolist(), -1, cv2.LINE_AA)
    return canvas


def _dotted(background: np.ndarray, points: np.ndarray, radius: int) -> np.ndarray:
    canvas = background.copy()
    for row, column in points.tolist():
        cv2.circle(canvas, (column, row), radius, AMBER)
    return canvas


def _ruled(whole: np.ndarray) -> np.ndarray:
    canvas = whole.copy()
    for band in range(1, BANDS):
        canvas[band * len(canvas) // BANDS + np.arange(-1, 1)] = WHITE
    return canvas


def _palettes(rgb: np.ndarray, codes: np.ndarray, bands: int) -> np.ndarray:
    """Each band's pixels in the order of their bins, so that a bin is as wide as it is full."""
    strips = []
    for colours, bins in zip(np.array_split(rgb, bands), np.array_split(codes, bands), strict=True):
        ordered = colours.reshape(1, -1, 3)[:, np.argsort(bins, axis=None)]
        strips.append(cv2.resize(ordered, (WIDTH, 1), interpolation=cv2.INTER_AREA))
    return cv2.resize(np.vstack(strips), (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST)


def _strokes(values: np.ndarray) -> np.ndarray:
    """In each cell, a stroke along each direction of edge, as long as that direction is strong."""
    energies = values.reshape(SCALES, ORIENTATIONS, CELLS, CELLS).sum(axis=0)
    energies /= energies.max() + 1e-9
    canvas = np.full((HEIGHT, WIDTH, 3), 24, np.uint8)
    for (direction, row, column), energy in np.ndenumerate(energies):
        centre = complex((column + 0.5) * WIDTH, (row + 0.5) * HEIGHT) / CELLS
        arm = 1j * np.exp(1j * np.pi * direction / ORIENTATIONS) * energy * HEIGHT / CELLS / 2
        ends = [(round(end.real), round(end.imag)) for end in (centre - arm, centre + arm)]
        cv2.line(canvas, ends[0], ends[1], WHITE, 1, cv2.LINE_AA)
    return canvas
