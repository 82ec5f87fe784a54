"""Photo managers' keywords: in XMP sidecars, and inside the images."""

import random
from collections.abc import Iterator

from annotator_gui.dataset.formats.files import MAX_SIDECAR_BYTES, UnreadableFile, read_text
from annotator_gui.dataset.formats.image_keywords import (
    ImageKeywords,
    keywords_inside,
    keywords_inside_each,
)
from annotator_gui.dataset.formats.keyword_tree import Keyword, fill_tags, merged
from annotator_gui.dataset.formats.names import fold, stem_of
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.sidecars import sidecar_reading, sidecars_in
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.xmp_packet import keywords_in
from annotator_gui.dataset.listing import Listing
from annotator_gui.dataset.picture_files import UNOPENED_SUFFIXES
from annotator_gui.errors import Problem

SAMPLE_IMAGES = 500


def read_sidecars(search: Search) -> Iterator[Reading]:
    """A sidecar that has a list of keywords, even an empty one, replaces those in its image.

    One that belongs to a RAW file of the same name adds to them.
    """
    entries, keywords, silent = [], [], []
    for name, image in sidecars_in(search, ".xmp").items():
        search.progress.advance(0)
        with search.trying(name):
            packet = read_text(search.path(name), MAX_SIDECAR_BYTES, search.decoder)
            if (found := keywords_in(packet)) is None:
                silent.append(name)
            else:
                entries.append(Entry(image, where=name))
                keywords.append(found)
    search.unused += [Problem(name, "it has no keywords") for name in silent]
    if not entries:
        return
    reading = sidecar_reading("keywords in XMP sidecars", search, entries)
    if not (reading.place or search.named):
        _add_embedded(search, reading, keywords)
    fill_tags(reading, keywords)
    yield reading


def read_embedded(search: Search) -> Iterator[Reading]:
    reading = Reading("keywords in the images", "")
    found = _embedded(search, reading, _worth_opening(search, list(search.index.images)))
    reading.entries = [Entry(image, where=image) for image in found]
    fill_tags(reading, list(found.values()))
    if any(entry.yes for entry in reading.entries):
        yield reading
    else:
        search.passed_over += reading.problems


def raw_sidecars(listing: Listing) -> set[str]:
    """The folded names that Adobe's programs give RAW files' sidecars: `a.xmp` for `a.CR2`."""
    groups = listing.others_by_suffix
    raws = (name for suffix in UNOPENED_SUFFIXES for name in groups.get(suffix, ()))
    return {fold(f"{stem_of(name)}.xmp") for name in raws}


def _add_embedded(search: Search, reading: Reading, keywords: list[list[Keyword]]) -> None:
    """Add those of the images that have no sidecar of their own."""
    images, entries, of_raws = search.index.images, reading.entries, raw_sidecars(search.listing)
    rows = search.index.match([entry.image for entry in entries])
    place_of = {images[row]: place for place, row in enumerate(rows) if row >= 0}
    sharing = [name for name, p in place_of.items() if fold(str(entries[p].where)) in of_raws]
    rest = _worth_opening(search, [name for name in images if name not in place_of])
    found = _embedded(search, reading, [*sharing, *rest])
    for image, inside in found.items():
        if image in place_of:
            keywords[place_of[image]] = merged([*keywords[place_of[image]], *inside])
        else:
            entries.append(Entry(image, where=image))
            keywords.append(inside)
    if found:
        reading.kind += " and in the images"
    if sharing:
        reading.assumed.append("a RAW file's sidecar also describes the picture of the same name")


def _worth_opening(search: Search, images: list[str]) -> list[str]:
    """All or none. Opening every image is slow, so unless the user has asked, a sample decides."""
    if search.source.format or len(images) <= SAMPLE_IMAGES:
        return images
    # By chance, since every second or tenth image may be of another kind.
    for image in random.Random(0).sample(images, SAMPLE_IMAGES):
        search.progress.advance(0)
        if keywords_inside(search.root / image):
            return images
    cause = f"a sample of {SAMPLE_IMAGES} has none: --labels-format embedded looks in all"
    search.unused.append(Problem(f"keywords in {len(images):,} images", cause))
    return []


def _embedded(search: Search, reading: Reading, images: list[str]) -> dict[str, list[Keyword]]:
    """The keywords of each image that has any."""
    found = keywords_inside_each(search.root, images, search.progress)
    for image, inside in found.items():
        if inside.fault:
            reading.report(image, f"its XMP cannot be read: {inside.fault}")
    _decode_together(search, reading, found)
    return {image: merged(each.keywords) for image, each in found.items() if each.keywords}


def _decode_together(search: Search, reading: Reading, found: dict[str, ImageKeywords]) -> None:
    """Add the keywords in a legacy code page, of which one image has too few to tell which."""
    having = {image: each for image, each in found.items() if each.legacy}
    if not having:
        return
    words = list(dict.fromkeys(word for each in having.values() for word in each.legacy))
    first, lines = next(iter(having)), (word.replace(b"\n", b" ") for word in words)
    try:
        texts = search.decoder.decode(b"\n".join(lines), search.path(first)).split("\n")
    except UnreadableFile as error:
        reading.report(first, f"its IPTC keywords, and others like them, are left out: {error}")
        return
    decoded = dict(zip(words, map(clean_tag, texts), strict=False))
    for each in having.values():
        each.keywords += filter(None, map(decoded.get, each.legacy))
