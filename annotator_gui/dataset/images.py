"""The one way from a file to pixels, for thumbnails, the viewer and features alike."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import pi_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from annotator_gui.errors import UserError

MAX_PIXELS = 250_000_000
MAX_BYTES = 1_000_000_000
# Pillow knows many more, some of which it hands to outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "HEIF")
BEHIND_TRANSPARENCY = "white"

Image.MAX_IMAGE_PIXELS = None  # `open_image` applies our own limit, with a plainer message
pi_heif.register_heif_opener()


class UnreadableImage(UserError):
    """The message is the cause alone; the caller knows which image it asked for."""


def load_image(path: Path, at_least: int | None = None) -> Image.Image:
    """The upright picture in 8-bit sRGB.

    With `at_least`, it may come back smaller where that is quicker to decode, but no side is
    reduced below that many pixels.
    """
    with open_image(path) as opened:
        if at_least:
            opened.draft("RGB", (at_least, at_least))
        ImageOps.exif_transpose(opened, in_place=True)
        profile = opened.info.get("icc_profile")
        image = _opaque(_eight_bit(opened))
        # Averaging blocks is a coarse filter: twice the size is left for the caller's better one.
        if at_least and (factor := min(image.size) // (2 * at_least)) > 1:
            image = image.reduce(factor)
        if profile and (transform := _to_srgb(profile, image.mode)):
            image = transform.apply(image)
        image = image.convert("RGB")
    image.info.clear()  # a saved copy must not be turned or colour-corrected a second time
    return image


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """The file with its header read. Any failure inside the block is an `UnreadableImage`."""
    try:
        size = path.stat().st_size
        if not size:
            raise UnreadableImage("the file is empty")
        if size > MAX_BYTES:
            raise UnreadableImage(f"the file is over the limit of {MAX_BYTES // 10**6:,} MB")
        with Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                limit = f"{MAX_PIXELS // 10**6} megapixels"
                raise UnreadableImage(f"{image.width}×{image.height} is over the limit of {limit}")
            yield image
    except UnreadableImage:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImage("not a picture in a format that can be read") from error
    except Exception as error:  # decoders raise many kinds, and one bad file must not stop a run
        cause = getattr(error, "strerror", None) or f"the picture is damaged: {error}"
        raise UnreadableImage(cause) from error


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep grey, which Pillow would clip to white. It scales deep colour itself."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.nan_to_num(np.array(image, np.float32), copy=False, posinf=0, neginf=0)
    low, high = min(values.min(), 0), values.max()
    # Instruments put 8, 10, 12 or 14 bits in a 16-bit file, which would look black at full scale.
    whites = (1, 255) if image.mode == "F" else (2**bits - 1 for bits in (8, 10, 12, 14, 16))
    white = next((white for white in whites if white >= high), high)
    values -= low
    values *= 255 / (white - low)
    return Image.fromarray(values.round().astype(np.uint8))


def _opaque(image: Image.Image) -> Image.Image:
    """In grey, RGB or CMYK, whichever the file's colour profile describes."""
    mode = "L" if image.mode in ("1", "L", "LA") else "CMYK" if image.mode == "CMYK" else "RGB"
    if not image.has_transparency_data:
        return image if image.mode == mode else image.convert(mode)
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    flat = Image.new(mode, image.size, BEHIND_TRANSPARENCY)
    flat.paste(layer, mask=layer)
    return flat


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB already, or cannot be used, as viewers then assume sRGB."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" in ImageCms.getProfileDescription(source):
            return None
        # Without its one-pixel cache, a transform can be shared by the decoding threads.
        flags = ImageCms.Flags.NOCACHE | ImageCms.Flags.BLACKPOINTCOMPENSATION
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=flags
        )
    except (OSError, ImageCms.PyCMSError):
        return None
