"""What the image towers share: pictures in as rows of patches, unit vectors out."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from annotator_gui.arrays import unit
from annotator_gui.errors import UserError
from annotator_gui.features.encoders.catalog import ENCODING
from annotator_gui.features.encoders.network import Feed, Network, Precision
from annotator_gui.features.extractor import Extracted, Extractor, Layout
from annotator_gui.features.patch_format import PatchFormat


class ImageTower(Network):
    """Its graph gives (1, blocks, width) for one image, and then any (1, patches, width)."""

    decode_size: int

    @property
    def patch_format(self) -> PatchFormat | None:
        return None

    @property
    @abstractmethod
    def layout(self) -> Layout: ...

    @abstractmethod
    def feed(self, image: Image.Image) -> Feed: ...

    def probes(self) -> list[Feed]:
        return [self.feed(_clouds(seed)) for seed in range(4)]


class ImageEncoder(Extractor):
    batch_size = 8

    def __init__(self, tower: ImageTower, precision: Precision) -> None:
        self._tower, self._precision = tower, precision
        self.key = tower.key(precision)
        self.title = f"{ENCODING} {tower.title}"
        self.layout, self.patch_format = tower.layout, tower.patch_format
        self.decode_size = tower.decode_size

    def __reduce__(self) -> tuple[Callable[..., "ImageEncoder"], tuple[ImageTower, Precision]]:
        return _on_another_machine, (self._tower, self._precision)

    def extract(self, images: Sequence[Image.Image]) -> np.ndarray:
        return np.array([each.vector for each in self.extract_with_patches(images)])

    def extract_with_patches(self, images: Sequence[Image.Image]) -> list[Extracted]:
        # One image's activations fit in a core's cache, so larger runs are no quicker.
        return [self._encoded(image) for image in images]

    def _encoded(self, image: Image.Image) -> Extracted:
        feed = self._tower.feed(image)
        blocks, *grid = self._tower.outputs(feed, self._precision)
        if not self.patch_format:
            return Extracted(unit(blocks).ravel())
        detail = feed["patches"][0, :, 1::3].std(axis=1, dtype=np.float32)  # of the green
        return Extracted(unit(blocks).ravel(), self.patch_format.packed(grid[0][0], detail))


def _on_another_machine(tower: ImageTower, precision: Precision) -> ImageEncoder:
    """A cluster's worker may have a processor on which the sender's 8-bit kernels overflow."""
    if precision is not Precision.FLOAT and (own := tower.best_precision()) is Precision.FLOAT:
        raise UserError(f"A worker's processor cannot run {tower.title} accurately in 8 bits.")
    if precision.weight_bits == 8:
        precision = Precision.QUICK if own is Precision.QUICK else Precision.WIDE
    return ImageEncoder(tower, precision)


def patches(image: Image.Image, rows: int, columns: int, side: int) -> np.ndarray:
    """The whole picture, stretched to the grid: (1, rows × columns, side × side × 3) bytes."""
    size = (columns * side, rows * side)
    pixels = np.asarray(image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3))
    return pixels.reshape(rows, side, columns, -1).swapaxes(1, 2).reshape(1, rows * columns, -1)


def _clouds(seed: int) -> Image.Image:
    """Noise with detail at every scale, as a photograph has."""
    random = np.random.default_rng(seed)
    octaves = [
        Image.fromarray(random.integers(0, 256, (cells, cells, 3), np.uint8)).resize((224, 224))
        for cells in (3, 7, 19, 61)
    ]
    return Image.fromarray(np.average(np.array(octaves), 0, (8, 4, 2, 1)).astype(np.uint8))
