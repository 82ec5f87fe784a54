"""JPEG XL as one of Pillow's formats.

imagecodecs decodes it, but cannot tell a picture's size first, as the limit on pixels needs. So
the start of the codestream is read here, as ISO/IEC 18181-1 lays it out.
"""

import struct
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile

from annotator_gui.dataset import colour

CODESTREAM, CONTAINER = b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n"
RATIOS = [(1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1)]
MOST_BOXES = 100  # before the codestream


def register_jpeg_xl() -> None:
    Image.register_open("JXL", JpegXlFile, lambda start: start.startswith((CODESTREAM, CONTAINER)))


class JpegXlFile(ImageFile.ImageFile):
    """Its size and its pixels are both upright."""

    format = "JXL"
    _decoded = False

    def _open(self) -> None:
        assert self.fp
        self._mode, self._size = "RGB", _upright_size(_start_of_codestream(self.fp))

    def load(self) -> Any:
        if self.fp and not self._decoded:
            import imagecodecs

            self.fp.seek(0)
            values = np.atleast_3d(imagecodecs.jpegxl_decode(self.fp.read(), index=0))
            image = colour.from_samples(values, "RGB" if values.shape[2] >= 3 else "L", alpha=True)
            self.im, self._mode, self._size = image.im, image.mode, image.size
            self._decoded = True
        return Image.Image.load(self)


def _start_of_codestream(file: IO[bytes]) -> bytes:
    """The bytes that follow its signature."""
    if file.read(2) == CODESTREAM:
        return file.read(16)
    start = 0
    for _ in range(MOST_BOXES):
        file.seek(start)
        size, kind = struct.unpack(">I4s", file.read(8))
        if size == 1:
            (size,) = struct.unpack(">Q", file.read(8))
        if kind in (b"jxlc", b"jxlp"):  # the whole, or a part that starts with its number
            return file.read(22)[2 if kind == b"jxlc" else 6 :]
        start += size
    raise SyntaxError("there is no codestream")


def _upright_size(header: bytes) -> tuple[int, int]:
    bits = int.from_bytes(header, "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, taken = divmod(bits, 1 << count)
        return taken

    def side() -> int:
        return 8 * (take(5) + 1) if is_small else take((9, 13, 18, 30)[take(2)]) + 1

    is_small = take(1)
    height = side()
    width = height * RATIOS[ratio - 1][0] // RATIOS[ratio - 1][1] if (ratio := take(3)) else side()
    has_orientation = not take(1) and take(1)
    return (height, width) if has_orientation and take(3) >= 4 else (width, height)
