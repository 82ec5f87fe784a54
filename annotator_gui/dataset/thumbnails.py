"""Reduced pictures. Those of large files are kept on disk, by content."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from PIL import Image

from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.dataset.images import UnreadableImage, load_image
from annotator_gui.locations import cache_folder, replacing, used

SMALL_FILE = 300_000  # bytes: as quick to decode as its thumbnail would be to look up
LARGEST_KEPT = 512  # pixels
VERSION = 1


def load_thumbnail(path: Path, longest: int) -> Image.Image:
    """The picture with no side above `longest`. Raises `UnreadableImage`."""
    kept = _cache_file(path, longest)
    if kept and kept.exists():
        with suppress(UnreadableImage):
            return load_image(used(kept))
    # Most photos are 3:2 or squarer, so this spares decoding at twice the size that is needed.
    image = load_image(path, at_least=longest * 2 // 3)
    image.thumbnail((longest, longest), Image.Resampling.BICUBIC)
    if kept:
        with suppress(OSError), replacing(kept) as draft:  # a full cache must not hide a picture
            image.save(draft, quality=90)
    return image


def _cache_file(path: Path, longest: int) -> Path | None:
    with suppress(OSError, sqlite3.Error):
        worth_keeping = longest <= LARGEST_KEPT and path.stat().st_size > SMALL_FILE
        if worth_keeping and (digest := fingerprints([path])[0]):
            return cache_folder("thumbnails", digest[:2]) / f"{digest}-{longest}-{VERSION}.jpg"
    return None
