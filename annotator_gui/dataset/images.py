"""The one way from a file to pixels, for thumbnails, the viewer and features alike."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pi_heif
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import TiffImageFile

from annotator_gui.dataset import colour
from annotator_gui.errors import UserError

MAX_PIXELS = 250_000_000
MAX_BYTES = 1_000_000_000
# Pillow knows many more, some of which it hands to outside programs.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "HEIF")
HEADER_BYTES = 65_536
TURNS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

Image.MAX_IMAGE_PIXELS = None  # `open_image` applies our own limit, with a plainer message
# Notes on a camera's broken EXIF are of no use to someone whose picture has opened.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL")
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
        opened.load()
        profile = opened.info.get("icc_profile")
        image = colour.opaque(opened)
        # Averaging blocks is a coarse filter: twice the size is left for the caller's better one.
        if at_least and (factor := min(image.size) // (2 * at_least)) > 1:
            image = image.reduce(factor)
        if profile:
            image = colour.from_profile(image, profile)
        elif opened.format in ("AVIF", "HEIF"):
            image = colour.from_code_points(image, _header(path))
        image = _upright(image.convert("RGB"), opened)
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
        with _open(path) as image:
            _check_pixels(*image.size)
            yield image
    except UnreadableImage:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImage("not a picture in a format that can be read") from error
    except Exception as error:  # decoders raise many kinds, and one bad file must not stop a run
        cause = getattr(error, "strerror", None) or f"the picture is damaged: {error}"
        raise UnreadableImage(cause) from error


def _upright(image: Image.Image, opened: Image.Image) -> Image.Image:
    # Not `exif_transpose`, which also rewrites the EXIF, and fails on a camera's broken block.
    with suppress(SyntaxError, ValueError, TypeError, struct.error):
        if (turn := TURNS.get(opened.getexif().get(Base.Orientation, 1))) is not None:
            return image.transpose(turn)
    return image


def _check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        limit = f"{MAX_PIXELS // 10**6} megapixels"
        raise UnreadableImage(f"{width}×{height} is over the limit of {limit}")


def _open(path: Path) -> Image.Image:
    try:
        image = Image.open(path, formats=FORMATS)
    except UnidentifiedImageError:
        if _header(path).startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
            return _deep_tiff(path)
        raise
    if isinstance(image, TiffImageFile) and _has_raw_deep_planes(image):
        image.close()
        return _deep_tiff(path)
    return image


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEADER_BYTES)


def _has_raw_deep_planes(image: TiffImageFile) -> bool:
    """Pillow reads these as noise, and raises no error."""
    tags = image.tag_v2
    is_planar = tags.get(Base.PlanarConfiguration) == 2 and tags.get(Base.Compression, 1) == 1
    return is_planar and max(tags.get(Base.BitsPerSample, [1])) > 8


def _deep_tiff(path: Path) -> Image.Image:
    """Floats, planes and extra bands, from science and HDR, which Pillow cannot read."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        _check_pixels(page.imagewidth, page.imagelength)
        if page.nbytes > MAX_BYTES:
            raise UnreadableImage(f"its samples are over the limit of {MAX_BYTES // 10**6:,} MB")
        values = np.moveaxis(page.asarray(squeeze=False)[:, 0], 0, -1)
        values = values.reshape(page.imagelength, page.imagewidth, -1)
        mode = "CMYK" if page.photometric == 5 else "RGB" if values.shape[2] >= 3 else "L"
        has_alpha = any(page.extrasamples[:1]) and values.shape[2] == len(mode) + 1 < 5
        mode += "A" * has_alpha
        pixels = colour.eight_bit(values[..., : len(mode)]).tobytes()
        image = Image.frombytes(mode, (page.imagewidth, page.imagelength), pixels)
        image.info["icc_profile"] = page.iccprofile
        image.getexif()[Base.Orientation] = int(page.tags.valueof(Base.Orientation.value, 1))
    return image
