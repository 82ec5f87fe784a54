"""The one way from a file to pixels, for thumbnails, the viewer and features alike."""

from pathlib import Path

from PIL import Image, ImageOps

from annotator_gui.errors import UserError


class UnreadableImage(UserError):
    """The message is the cause alone; the caller knows which image it asked for."""


def load_image(path: Path, at_least: int | None = None) -> Image.Image:
    """The upright picture in 8-bit RGB.

    With `at_least`, it may come back smaller where that is quicker to decode, but no side is
    reduced below that many pixels.
    """
    try:
        with Image.open(path) as image:
            if at_least:
                image.draft("RGB", (at_least, at_least))
            return ImageOps.exif_transpose(image).convert("RGB")
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UnreadableImage(str(error)) from error
