"""What one picture's header, its XMP and its pixels say of it, as text by the name of a field."""

import re
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import ParseError

import numpy as np
from defusedxml import ElementTree
from PIL import Image
from PIL.ExifTags import IFD, Base

from annotator_gui.dataset.field_types import iso_date
from annotator_gui.dataset.formats.files import MAX_SIDECAR_BYTES, read_bytes
from annotator_gui.dataset.images import exif_of, load_image, open_image, upright_size

SQUARE = 1.05  # the longer side is at most so many times the shorter
MEASURED_AT = 512  # pixels on the longer side, so that large and small photos can be compared
XMP_RATING = "{http://ns.adobe.com/xap/1.0/}Rating"
XMP_DATES = (
    "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal",
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated",
    "{http://ns.adobe.com/xap/1.0/}CreateDate",
)


def header_facts(path: Path) -> dict[str, str]:
    """Raises `UnreadableImage`."""
    with open_image(path) as opened:
        width, height = upright_size(opened)
        exif, xmp = _exif_texts(opened), _xmp_facts(opened.info.get("xmp") or b"")
    is_square = max(width, height) <= SQUARE * min(width, height)
    taken = iso_date(exif[Base.DateTimeOriginal]) or iso_date(exif[Base.DateTimeDigitized])
    return {
        "width": str(width),
        "height": str(height),
        "shape": "square" if is_square else "landscape" if width > height else "portrait",
        "date": taken or xmp["date"] or iso_date(exif[Base.DateTime]),
        "camera": _camera(exif[Base.Make], exif[Base.Model]),
        "rating": xmp["rating"] or _rating(exif[Base.Rating]),
    }


def sidecar_facts(path: Path) -> dict[str, str]:
    """Raises `UnreadableFile`."""
    return _xmp_facts(read_bytes(path, MAX_SIDECAR_BYTES))


def pixel_facts(path: Path) -> dict[str, str]:
    """Raises `UnreadableImage`."""
    image = load_image(path, at_least=MEASURED_AT * 2 // 3).convert("L")
    image.thumbnail((MEASURED_AT, MEASURED_AT), Image.Resampling.BICUBIC)
    grey = np.asarray(image, np.float32)
    around = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:]
    laplacian = around - 4 * grey[1:-1, 1:-1]
    return {
        "sharpness": f"{laplacian.var():.0f}" if laplacian.size else "",
        "brightness": f"{grey.mean() / 2.55:.0f}",
    }


def _exif_texts(opened: Image.Image) -> dict[int, str]:
    tags = (Base.DateTimeOriginal, Base.DateTimeDigitized, Base.DateTime)
    texts: dict[int, str] = dict.fromkeys((*tags, Base.Make, Base.Model, Base.Rating), "")
    exif = exif_of(opened)
    with suppress(Exception):  # a broken block raises many kinds, and costs only what follows it
        for read in (lambda: exif, lambda: exif.get_ifd(IFD.Exif)):
            for tag in texts.keys() & (block := read()).keys():
                texts[tag] = " ".join(_exif_text(block[tag]).partition("\0")[0].split())
    return texts


def _exif_text(value: object) -> str:
    """Pillow takes text for Latin-1, though whatever is not ASCII is nearly always UTF-8."""
    data = value if isinstance(value, bytes) else str(value).encode("latin-1", "replace")
    return data.decode(errors="replace")


def _xmp_facts(packet: bytes | str) -> dict[str, str]:
    found: dict[str, str] = {}
    with suppress(ParseError, ValueError, LookupError):
        data = packet.encode() if isinstance(packet, str) else packet
        # A packet is padded after its end, and a property is an attribute or an element.
        root = ElementTree.fromstring(re.sub(rb"(?s)<\?xpacket end.*", b"", data).lstrip())
        for element in root.iter():
            found |= element.attrib | {element.tag: (element.text or "").strip()}
    dates = (iso_date(found.get(key, "")) for key in XMP_DATES)
    return {"date": next(filter(None, dates), ""), "rating": _rating(found.get(XMP_RATING, ""))}


def _rating(text: str) -> str:
    """From 0 to 5 stars, or -1 for a rejected photo."""
    return text if re.fullmatch(r"(-1|[0-5])(\.[0-9]+)?", text) else ""


def _camera(make: str, model: str) -> str:
    """Many models repeat their maker: NIKON CORPORATION makes the NIKON D750."""
    repeats = model.casefold().startswith(make.casefold().partition(" ")[0])
    return model if repeats else f"{make} {model}".strip()
