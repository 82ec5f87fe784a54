"""The keywords inside an image file: in XMP, in IPTC, and in Windows' field of EXIF."""

import re
import struct
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from PIL import Image, IptcImagePlugin
from PIL.ExifTags import Base
from PIL.ImageFile import ImageFile

from annotator_gui.cache import stamps_of
from annotator_gui.dataset import findings
from annotator_gui.dataset.formats.files import UnreadableFile, as_unicode, decode
from annotator_gui.dataset.formats.keyword_tree import Keyword, levels_of, merged
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.xmp_packet import keywords_in
from annotator_gui.dataset.images import UnreadableImage, open_image
from annotator_gui.progress import Progress

IPTC_KEYWORDS = (2, 25)
IPTC_BYTES = 64  # a longer keyword is cut short
GIF_XMP_START, GIF_XMP_END = b"\x21\xff\x0bXMP DataXMP", b"\x01\xff\xfe"
_KEYWORD_FIELD = re.compile("subject|tagslist|keyword", re.IGNORECASE)
_NOT_ASCII = re.compile(rb"[\x80-\xff?]")


@dataclass
class ImageKeywords:
    keywords: list[Keyword] = field(default_factory=list)
    legacy: list[bytes] = field(default_factory=list)  # more, in a code page that is not named
    fault: str = ""  # why its XMP cannot be read

    def __bool__(self) -> bool:
        return bool(self.keywords or self.legacy or self.fault)

    def as_json(self) -> list[Any]:
        return [self.keywords, [word.hex() for word in self.legacy], self.fault]

    @classmethod
    def from_json(cls, keywords: list[Any], legacy: list[str], fault: str) -> Self:
        paths = [each if isinstance(each, str) else tuple(each) for each in keywords]
        return cls(list(paths), list(map(bytes.fromhex, legacy)), fault)


def keywords_inside_each(
    root: Path, names: list[str], progress: Progress
) -> dict[str, ImageKeywords]:
    """Those of the images that have any. Many are cached, for as long as none of them changes."""
    finding = None
    if len(names) >= findings.LARGE:
        stamps = stamps_of(f"{root}/{name}" for name in names)
        finding = findings.Finding("keywords", root, stamps, findings.joined(names))
        if kept := finding.recall():
            return {name: ImageKeywords.from_json(*facts) for name, facts in kept[0].items()}
    progress.stage("Reading keywords", len(names))
    found = {}
    for name in names:
        if inside := keywords_inside(root / name):
            found[name] = inside
        progress.advance()
    if finding:
        finding.keep({name: inside.as_json() for name, inside in found.items()}, {})
    return found


def keywords_inside(path: Path) -> ImageKeywords:
    found = ImageKeywords()
    # A damaged picture is reported when it is decoded.
    with suppress(UnreadableImage), open_image(path) as image:
        packet = _packet(image, path)
        try:
            found.keywords = (keywords_in(packet) if packet else None) or []
        except UnreadableFile as error:
            found.fault = str(error) if _KEYWORD_FIELD.search(packet) else ""
        known = [level for keyword in found.keywords for level in levels_of(keyword)]
        found.keywords += [word for word in _windows_keywords(image) if not _is_list(word, known)]
        for word in _iptc_keywords(image):
            text = as_unicode(word)
            if any(_is_poor_copy(word, text, level) for level in known):
                continue
            if text is None:
                found.legacy.append(word)
            elif clean_tag(text) and not _is_list(text, known):
                found.keywords.append(clean_tag(text))
    found.keywords = merged(found.keywords)
    return found


def _packet(image: Image.Image, path: Path) -> str:
    packet = image.info.get("xmp") or b""
    if image.format == "GIF":  # Pillow takes the text for blocks, and drops their lengths
        packet = path.read_bytes().partition(GIF_XMP_START)[2].partition(GIF_XMP_END)[0]
    if isinstance(packet, str):
        return packet
    with suppress(UnreadableFile):
        return decode(packet)
    return packet.decode(errors="replace")


def _windows_keywords(image: Image.Image) -> list[str]:
    # For a PNG without EXIF at its start, `getexif` would decode the whole picture.
    if "exif" in image.info or image.format == "TIFF":
        with suppress(SyntaxError, ValueError, TypeError, struct.error):  # a camera's broken block
            stored = bytes(image.getexif().get(Base.XPKeywords, b""))
            return list(
                filter(None, map(clean_tag, stored.decode("utf-16-le", "ignore").split(";")))
            )
    return []


def _iptc_keywords(image: Image.Image) -> list[bytes]:
    fields = IptcImagePlugin.getiptcinfo(image) if isinstance(image, ImageFile) else None
    stored = (fields or {}).get(IPTC_KEYWORDS) or []
    return [
        word.rstrip(b"\0") for word in (stored if isinstance(stored, list) else [stored]) if word
    ]


def _is_list(text: str, known: list[str]) -> bool:
    """Whether it is just XMP's keywords, which some programs join into one for the older fields."""
    return all(clean_tag(piece) in known for piece in re.split("[,;]", text))


def _is_poor_copy(word: bytes, text: str | None, original: str) -> bool:
    """Whether IPTC only repeats a keyword of XMP: cut short, or with its accents in a code page."""
    whole = original.encode(errors="replace")
    if len(word) >= IPTC_BYTES - 3 and whole.startswith(word):
        return True
    is_lossy = (text is None or "?" in text) and not original.isascii()
    return is_lossy and _NOT_ASCII.sub(b"", word) == _NOT_ASCII.sub(b"", whole)
