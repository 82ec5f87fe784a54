"""The fifteen descriptors of Bahrami and Saniee Abadeh, 37,152 columns in all.

They come as two extractors, so that new codebooks leave the other seven descriptors cached.
"""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from annotator_gui.features.classic.codebooks import WORDS, Codebooks, all_patches
from annotator_gui.features.classic.colour import colour_histogram
from annotator_gui.features.classic.gist import gist
from annotator_gui.features.classic.picture import BANDS, SHORT_SIDE, Picture, shares
from annotator_gui.features.extractor import Block, Extractor, Layout
from annotator_gui.features.kmeans import nearest

BANDED = ", 3 bands"


def _whole_and_banded(name: str, whole: int, band: int) -> Layout:
    return Block(name, whole, "histogram"), Block(name + BANDED, BANDS * band, "histogram")


class VisualWords(Extractor):
    title = "Counting visual words"
    decode_size = SHORT_SIDE
    dtype = np.float16
    layout = tuple(b for name, size in WORDS.items() for b in _whole_and_banded(name, size, size))

    def __init__(self, codebooks: Codebooks) -> None:
        self.codebooks = codebooks
        self.key = f"words-1-{codebooks.digest}"

    def extract(self, images: Sequence[Image.Image]) -> np.ndarray:
        return np.array([self._describe(Picture(image)) for image in images])

    def words_in(self, picture: Picture) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each codebook, its points (points, 2) and the words (points, scales) found there."""
        found = []
        for book, (points, patches) in zip(self.codebooks.words, all_patches(picture), strict=True):
            words = nearest(patches.reshape(-1, book.shape[1]), book)
            found.append((points, words.reshape(patches.shape[:2])))
        return found

    def _describe(self, picture: Picture) -> np.ndarray:
        histograms = []
        for size, (points, words) in zip(WORDS.values(), self.words_in(picture), strict=True):
            bands = points[:, :1] * BANDS // len(picture.rgb)
            counts = np.bincount((bands * size + words).ravel(), minlength=BANDS * size)
            histograms += [shares(counts.reshape(BANDS, size).sum(axis=0)), shares(counts)]
        return np.concatenate(histograms)


class GistAndColours(Extractor):
    key = "gist-colours-1"
    title = "Measuring Gist and colours"
    decode_size = SHORT_SIDE
    dtype = np.float16
    layout = (
        Block("Gist", 512),
        *(b for space in ("RGB", "HSV", "Lab") for b in _whole_and_banded(space, 16**3, 12**3)),
    )

    def extract(self, images: Sequence[Image.Image]) -> np.ndarray:
        return np.array([self._describe(Picture(image)) for image in images])

    def _describe(self, picture: Picture) -> np.ndarray:
        parts = [gist(picture)]
        for pixels in (picture.rgb, picture.hsv, picture.lab):
            parts.append(colour_histogram(pixels, (16, 16, 16)))
            parts.append(colour_histogram(pixels, (12, 12, 12), BANDS))
        return np.concatenate(parts)
