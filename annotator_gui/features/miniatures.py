"""Each picture shrunk to a few pixels: the quickest features, and the weakest."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from annotator_gui.features.extractor import Block, Extractor, TrainingImages
from annotator_gui.progress import Progress

SIDE = 32
COLOUR_SIDE = 4


class Miniatures(Extractor):
    key = "miniatures-1"
    title = "Shrinking pictures"
    layout = (Block("brightness", SIDE**2), Block("colour", 2 * COLOUR_SIDE**2))
    decode_size = 2 * SIDE
    dtype = np.float16
    batch_size = 64

    def extract(self, images: Sequence[Image.Image]) -> np.ndarray:
        vectors = []
        for image in images:
            small = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR).convert("YCbCr")
            colour = np.asarray(small.reduce(SIDE // COLOUR_SIDE))[..., 1:]
            vectors.append(np.r_[np.asarray(small)[..., 0].ravel(), colour.ravel()])
        return np.array(vectors)


def extractors(training: TrainingImages, progress: Progress) -> list[Extractor]:
    return [Miniatures()]
