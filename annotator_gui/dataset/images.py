"""The one way from a file to pixels, for thumbnails, the viewer and features alike."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pi_heif
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile

from annotator_gui.dataset import colour
from annotator_gui.dataset.jpeg_xl import register_jpeg_xl
from annotator_gui.dataset.picture_files import FORMATS
from annotator_gui.errors import UserError

MAX_PIXELS = 250_000_000
MAX_BYTES = 1_000_000_000
# A file is known by its content, whatever it is called. These formats have too little to go by.
KNOWN_BY_NAME = {".tga": "TGA", ".pcx": "PCX", ".dib": "DIB"}
KNOWN_BY_CONTENT = tuple(name for name in FORMATS if name not in KNOWN_BY_NAME.values())
TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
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
register_jpeg_xl()


class UnreadableImage(UserError):
    """The message is the cause alone; the caller knows which image it asked for."""


def load_image(path: Path, at_least: int | None = None) -> Image.Image:
    """The upright picture in 8-bit sRGB.

    With `at_least`, it may come back smaller where that is quicker to decode, but no side is
    reduced below that many pixels.
    """
    with open_image(path) as header:
        opened = _with_deep_samples(header, path)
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
        image = image.convert("RGB")
        if (turn := TURNS.get(orientation_of(opened))) is not None:
            image = image.transpose(turn)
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
        # Given a name, Pillow maps the file, and shows a turned TIFF as stripes.
        with path.open("rb") as file, _open(file, path) as image:
            _check_pixels(*image.size)
            yield image
    except UnreadableImage:
        raise
    except UnidentifiedImageError as error:
        raise UnreadableImage("not a picture in a format that can be read") from error
    except Exception as error:  # decoders raise many kinds, and one bad file must not stop a run
        cause = getattr(error, "strerror", None) or f"the picture is damaged: {error}"
        raise UnreadableImage(cause) from error


def exif_of(opened: Image.Image) -> Image.Exif:
    """The file's EXIF, which is empty where a camera wrote a broken block."""
    with suppress(SyntaxError, ValueError, TypeError, struct.error):
        return opened.getexif()
    return Image.Exif()


def orientation_of(opened: Image.Image) -> int:
    """EXIF's number, 1 to 8, for how the stored picture is turned."""
    # Not `exif_transpose`, which also rewrites the EXIF, and fails on a camera's broken block.
    with suppress(SyntaxError, ValueError, TypeError, struct.error):
        if (orientation := exif_of(opened).get(Base.Orientation)) in TURNS:
            return orientation
    return 1


def upright_size(opened: Image.Image) -> tuple[int, int]:
    """The width and height that `load_image` gives, from the header alone."""
    on_its_side = orientation_of(opened) > 4 and not isinstance(opened, TiffImageFile)
    return (opened.height, opened.width) if on_its_side else opened.size


def _check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        limit = f"{MAX_PIXELS // 10**6} megapixels"
        raise UnreadableImage(f"{width}×{height} is over the limit of {limit}")


def _open(file: BinaryIO, path: Path) -> Image.Image:
    named = KNOWN_BY_NAME.get(path.suffix.lower())
    try:
        return Image.open(file, formats=(*KNOWN_BY_CONTENT, named) if named else KNOWN_BY_CONTENT)
    except UnidentifiedImageError:
        if _header(path).startswith(TIFF_STARTS):
            return _deep_tiff(path)
        raise


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEADER_BYTES)


def _with_deep_samples(opened: Image.Image, path: Path) -> Image.Image:
    """The picture decoded by other means, where Pillow would misread it and raise no error.

    It drops the low byte of 16-bit colour, which is most of an instrument's 12 bits. Of deep
    TIFFs, it also reads planes as noise and takes zero for black whatever the file says.
    """
    if isinstance(opened, TiffImageFile) and max(opened.tag_v2.get(Base.BitsPerSample, [1])) > 8:
        return _deep_tiff(path)
    if isinstance(opened, PngImageFile) and opened.tile[0].args in ("RGB;16B", "RGBA;16B"):
        import imagecodecs

        image = colour.from_samples(imagecodecs.png_decode(path.read_bytes()), "RGB", alpha=True)
        image.info["icc_profile"] = opened.info.get("icc_profile")
        image.getexif()[Base.Orientation] = orientation_of(opened)
        return image
    return opened


def _deep_tiff(path: Path) -> Image.Image:
    """16 bits, floats, planes and extra bands, from science and HDR."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        _check_pixels(page.imagewidth, page.imagelength)
        if page.nbytes > MAX_BYTES:
            raise UnreadableImage(f"its samples are over the limit of {MAX_BYTES // 10**6:,} MB")
        values = np.moveaxis(page.asarray(squeeze=False)[:, 0], 0, -1)
        values = values.reshape(page.imagelength, page.imagewidth, -1)
        kinds = tifffile.PHOTOMETRIC
        if page.photometric == kinds.PALETTE and page.colormap is not None:
            values = page.colormap.T[values[..., 0]]
        mode = "RGB" if values.shape[2] >= 3 else "L"
        image = colour.from_samples(
            values,
            "CMYK" if page.photometric == kinds.SEPARATED else mode,
            alpha=any(page.extrasamples[:1]),
            inverted=page.tags.valueof(Base.PhotometricInterpretation.value) == kinds.MINISWHITE,
        )
        image.info["icc_profile"] = page.iccprofile
        image.getexif()[Base.Orientation] = int(page.tags.valueof(Base.Orientation.value, 1))
    return image
