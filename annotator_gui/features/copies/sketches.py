"""Each picture as a few pixels and keypoints: enough to tell a copy from a look-alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from annotator_gui.features.batches import Runner, on_this_machine
from annotator_gui.features.copies.keypoints import KEYPOINTS, describe_keypoints
from annotator_gui.features.extractor import Block, Extractor
from annotator_gui.features.store import each_vector
from annotator_gui.progress import SILENT, Progress

SIDE, COLOUR_SIDE = 64, 24
SKETCH = np.dtype(
    [
        ("codes", "<u8", KEYPOINTS),
        ("places", np.uint8, (KEYPOINTS, 2)),
        ("brightness", np.uint8, (SIDE, SIDE)),
        ("colour", np.uint8, (COLOUR_SIDE, COLOUR_SIDE, 2)),
    ]
)
WORKING_SIDE = 160
MOST_BAR_RIPPLE = 6  # in brightness, of 255: the mean that compression leaves in a plain line
MOST_BAR_SHARE = 0.4


class Sketches(Extractor):
    """Its vectors are the bytes of a `SKETCH`, of no use to a tagger."""

    key = "sketches-1"
    title = "Sketching pictures, to find copies"
    layout = (Block("sketch", SKETCH.itemsize),)
    decode_size = 96
    dtype = np.uint8
    batch_size = 64

    def extract(self, images: Sequence[Image.Image]) -> np.ndarray:
        sketches = np.array([_sketch(image) for image in images], SKETCH)
        return sketches.view(np.uint8).reshape(len(images), -1)


@dataclass(frozen=True)
class Pictures:
    """Distinct image files. Their sketches are too many to hold, so are read when needed."""

    digests: Sequence[str]
    paths: Sequence[str]

    def __len__(self) -> int:
        return len(self.digests)

    def sketches(
        self, positions: np.ndarray, progress: Progress = SILENT, run: Runner = on_this_machine
    ) -> Iterator[tuple[int, np.void]]:
        """The position and `SKETCH` of each that can be read, in any order."""
        position_of = {self.digests[position]: position for position in positions.tolist()}
        sources = {digest: self.paths[position] for digest, position in position_of.items()}
        for digest, vector in each_vector(Sketches(), Sketches.key, sources, progress, None, run):
            if isinstance(vector, np.ndarray):
                yield position_of[digest], vector.view(SKETCH)[0]


def _sketch(image: Image.Image) -> tuple[np.ndarray, ...]:
    """The fields of a `SKETCH`."""
    square = image.resize((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BILINEAR)
    pixels = np.asarray(square.convert("YCbCr"))
    pixels = pixels[_between_bars(pixels[..., 0]), _between_bars(pixels[..., 0].T)]
    aspect = image.width * pixels.shape[1] / (image.height * pixels.shape[0])
    return (
        *describe_keypoints(pixels[..., 0], aspect),
        cv2.resize(pixels[..., 0], (SIDE, SIDE), interpolation=cv2.INTER_AREA),
        cv2.resize(pixels, (COLOUR_SIDE, COLOUR_SIDE), interpolation=cv2.INTER_AREA)[..., 1:],
    )


def _between_bars(brightness: np.ndarray) -> slice:
    """The rows that are left without a letterbox: equal bars of one shade, above and below."""
    ripples = np.abs(brightness - np.float32(brightness[0].mean())).mean(axis=1)
    plain = np.maximum(ripples, ripples[::-1]) <= MOST_BAR_RIPPLE
    bar = int(plain.argmin())
    if not 0 < bar <= MOST_BAR_SHARE * len(brightness):
        return slice(None)
    return slice(bar + 1, -bar - 1)  # the next row is part bar, part picture
