"""Photo managers' keywords: in XMP sidecars, and inside the images as XMP or IPTC."""

from collections.abc import Iterator
from contextlib import suppress

from PIL import Image, IptcImagePlugin
from PIL.ImageFile import ImageFile

from annotator_gui.dataset.formats.files import MAX_SIDECAR_BYTES, UnreadableFile, decode, read_text
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.sidecars import sidecar_reading, sidecars_in
from annotator_gui.dataset.formats.xmp_packet import keywords_in
from annotator_gui.dataset.images import UnreadableImage, open_image

SAMPLE_IMAGES = 500
IPTC_KEYWORDS = (2, 25)


def read_sidecars(search: Search) -> Iterator[Reading]:
    """A sidecar that has a list of keywords, even an empty one, replaces those in its image."""
    entries = []
    for name, image in sidecars_in(search, ".xmp").items():
        search.progress.advance(0)
        with search.trying(name):
            tags = keywords_in(read_text(search.path(name), MAX_SIDECAR_BYTES))
            if tags is not None:
                entries.append(Entry(image, tags, bool(tags), name))
    if entries:
        reading = sidecar_reading("keywords in XMP sidecars", search, entries)
        spoken_for = set(search.index.match([entry.image for entry in entries]))
        rest = [image for row, image in enumerate(search.index.images) if row not in spoken_for]
        if not (reading.place or search.named) and (embedded := _embedded(search, rest)):
            reading.entries += embedded
            reading.kind += " and in the images"
        yield reading


def read_embedded(search: Search) -> Iterator[Reading]:
    if entries := _embedded(search, list(search.index.images)):
        yield Reading("keywords in the images", "", entries)


def _embedded(search: Search, images: list[str]) -> list[Entry]:
    """Opening every image is slow, so unless the user has asked, a sample decides."""
    sample = images[:: len(images) // SAMPLE_IMAGES + 1]
    if not search.source.format and not any(_keywords(search, image) for image in sample):
        return []
    search.progress.stage("Reading keywords", len(images))
    entries = []
    for image in images:
        if tags := _keywords(search, image):
            entries.append(Entry(image, tags, complete=True))
        search.progress.advance()
    return entries


def _keywords(search: Search, name: str) -> list[str]:
    # A damaged picture is reported when it is decoded.
    with suppress(UnreadableImage), open_image(search.root / name) as image:
        with suppress(UnreadableFile):
            packet = image.info.get("xmp") or b""
            if packet and (
                tags := keywords_in(packet if isinstance(packet, str) else decode(packet))
            ):
                return tags
        return _iptc_keywords(image)
    return []


def _iptc_keywords(image: Image.Image) -> list[str]:
    if not isinstance(image, ImageFile):
        return []
    stored = (IptcImagePlugin.getiptcinfo(image) or {}).get(IPTC_KEYWORDS) or []
    return [decode(word) for word in (stored if isinstance(stored, list) else [stored]) if word]
