"""The `builtin` features: colour and texture that need no download and no codebook."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from annotator_gui.features.classic import colour, texture
from annotator_gui.features.classic.gist import gist
from annotator_gui.features.classic.picture import BANDS, SHORT_SIDE, Picture, middle
from annotator_gui.features.extractor import Block, Extractor


class CompactFeatures(Extractor):
    key = "builtin-1"
    title = "Measuring colour and texture"
    decode_size = SHORT_SIDE
    dtype = np.float16
    layout = (
        Block("Colours, 3 bands", 768, "histogram"),
        Block("Colours of the middle", 400, "histogram"),
        Block("Colours by roughness", 784, "histogram"),
        Block("Gist", 512),
        Block("Binary patterns", 768, "histogram"),
        Block("Edge directions", 240, "histogram"),
        Block("Edge pairs", 1056),
        Block("Covariance", 496),
        Block("Covariance of the middle", 496),
    )

    def extract(self, images: Sequence[Image.Image]) -> np.ndarray:
        return np.array([np.concatenate(_describe(Picture(image))) for image in images])


def _describe(picture: Picture) -> list[np.ndarray]:
    return [
        colour.colour_histogram(picture.hsv, (16, 4, 4), BANDS),
        colour.colour_histogram(middle(picture.hsv), (16, 5, 5)),
        colour.colour_by_roughness(picture),
        gist(picture),
        texture.binary_patterns(picture),
        texture.edge_directions(picture),
        texture.edge_pairs(picture),
        *texture.covariances(picture),
    ]
