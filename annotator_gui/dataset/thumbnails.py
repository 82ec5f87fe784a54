"""Reduced pictures. Those of large files are kept on disk, by content."""

import io
from contextlib import suppress
from pathlib import Path

from PIL import Image

from annotator_gui.cache import CachedFile
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.dataset.images import load_image

SMALL_FILE = 300_000  # bytes: as quick to decode as its thumbnail would be to look up
LARGEST_KEPT = 512  # pixels
VERSION = 2


def load_thumbnail(path: Path, longest: int) -> Image.Image:
    """The picture with no side above `longest`. Raises `UnreadableImage`."""
    kept = _cache_file(path, longest)
    if kept and (jpeg := kept.read()):
        return Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("RGB")
    # Most photos are 3:2 or squarer, so this spares decoding at twice the size that is needed.
    image = load_image(path, at_least=longest * 2 // 3)
    image.thumbnail((longest, longest), Image.Resampling.BICUBIC)
    if kept:
        image.save(encoded := io.BytesIO(), "JPEG", quality=90)
        kept.write(encoded.getvalue())
    return image


def _cache_file(path: Path, longest: int) -> CachedFile | None:
    with suppress(OSError):  # `load_image` says why the picture cannot be read
        worth_keeping = longest <= LARGEST_KEPT and path.stat().st_size > SMALL_FILE
        if worth_keeping and (digest := fingerprints([path])[0]):
            return CachedFile(f"thumbnails/{digest[:2]}", f"{digest}-{longest}-{VERSION}.jpg")
    return None
