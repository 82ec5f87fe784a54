"""Photo managers' keywords: in XMP sidecars, and inside the images."""

import random
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from annotator_gui.dataset.formats.files import MAX_SIDECAR_BYTES, UnreadableFile, read_text
from annotator_gui.dataset.formats.image_keywords import (
    ImageKeywords,
    keywords_inside,
    keywords_inside_each,
)
from annotator_gui.dataset.formats.keyword_tree import (
    Keyword,
    fill_tags,
    following_the_image,
    merged,
)
from annotator_gui.dataset.formats.names import fold, stem_of
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.sidecars import sidecar_reading, sidecars_in
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.xmp_packet import keywords_in, noted_in
from annotator_gui.dataset.picture_files import UNOPENED_SUFFIXES
from annotator_gui.errors import Problem

SAMPLE_IMAGES = 500


class Sidecar(NamedTuple):
    entry: Entry
    keywords: list[Keyword]
    noted: list[str] | None  # what its image held when we wrote it


def read_sidecars(search: Search) -> Iterator[Reading]:
    """A sidecar that has a list of keywords, even an empty one, replaces those in its image.

    One that belongs to a RAW file of the same name adds to them. One that has our note of the
    image's keywords follows what has become of those since.
    """
    sidecars, silent = [], []
    for name, image in sidecars_in(search, ".xmp").items():
        search.progress.advance(0)
        with search.trying(name):
            packet = read_text(search.path(name), MAX_SIDECAR_BYTES, search.decoder)
            if (found := keywords_in(packet)) is None:
                silent.append(name)
            else:
                sidecars.append(Sidecar(Entry(image, where=name), found, noted_in(packet)))
    search.unused += [Problem(name, "it has no keywords") for name in silent]
    if not sidecars:
        return
    reading = sidecar_reading("keywords in XMP sidecars", search, [s.entry for s in sidecars])
    keywords = [sidecar.keywords for sidecar in sidecars]
    if not (reading.place or search.named) and _add_embedded(search, reading, sidecars, keywords):
        reading.kind += " and in the images"
    fill_tags(reading, keywords)
    yield reading


def read_embedded(search: Search) -> Iterator[Reading]:
    """With the corrections that Save has put beside the images, but with no other sidecar."""
    sidecars = list(_our_sidecars(search))
    reading = Reading("keywords in the images", "", [sidecar.entry for sidecar in sidecars])
    keywords = [sidecar.keywords for sidecar in sidecars]
    _add_embedded(search, reading, sidecars, keywords)
    fill_tags(reading, keywords)
    if sidecars or any(entry.yes for entry in reading.entries):
        yield reading
    else:
        search.passed_over += reading.problems


def raw_sidecars(names: Iterable[str]) -> set[str]:
    """The folded names that Adobe's programs give RAW files' sidecars: `a.xmp` for `a.CR2`."""
    raws = (name for name in names if name[name.rfind(".") :].lower() in UNOPENED_SUFFIXES)
    return {fold(f"{stem_of(name)}.xmp") for name in raws}


def _our_sidecars(search: Search) -> Iterator[Sidecar]:
    for name in filter(search.is_sidecar, search.files(".xmp")):
        search.progress.advance(0)
        with suppress(UnreadableFile):  # it is then listed as not used
            packet = read_text(search.path(name), MAX_SIDECAR_BYTES)
            if (noted := noted_in(packet)) is not None:
                search.take(name)
                yield Sidecar(Entry(stem_of(name), where=name), keywords_in(packet) or [], noted)


def _add_embedded(
    search: Search, reading: Reading, sidecars: list[Sidecar], keywords: list[list[Keyword]]
) -> bool:
    """Add the images' own keywords where no sidecar hides them. Returns whether there were any."""
    images, entries = search.index.images, reading.entries
    of_raws = raw_sidecars(search.listing.others) if sidecars else ()
    rows = search.index.match([entry.image for entry in entries])
    place_of = {images[row]: place for place, row in enumerate(rows) if row >= 0}
    file_of = {image: str(entries[place].where) for image, place in place_of.items()}
    sharing = [image for image, file in file_of.items() if fold(file) in of_raws]
    followed = [image for image, place in place_of.items() if sidecars[place].noted is not None]
    rest = _worth_opening(search, [name for name in images if name not in place_of])
    inside = keywords_inside_each(search.root, [*sharing, *followed, *rest], search.progress)
    for image, each in inside.items():
        if each.fault:
            reading.report(image, f"its XMP cannot be read: {each.fault}")
    _decode_together(search, reading, inside, file_of)
    found = {image: merged(each.keywords) for image, each in inside.items() if each.keywords}
    for image in sharing:
        keywords[place_of[image]] = merged([*keywords[place_of[image]], *found.get(image, ())])
    for image in followed:
        # What cannot be read is not known to be gone.
        if image not in inside or not (inside[image].fault or inside[image].legacy):
            _, own, noted = sidecars[place := place_of[image]]
            keywords[place] = following_the_image(own, noted or (), found.get(image, ()))
    entries += [Entry(image, where=image) for image in rest if image in found]
    keywords += [found[image] for image in rest if image in found]
    if sharing:
        reading.assumed.append("a RAW file's sidecar also describes the picture of the same name")
    return bool(found)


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


def _decode_together(
    search: Search, reading: Reading, found: dict[str, ImageKeywords], file_of: dict[str, str]
) -> None:
    """Decode the keywords in a legacy code page, of which one image has too few to tell which.

    The code page is noted under a file that the reading names: `file_of` an image, or the image.
    """
    having = {image: each for image, each in found.items() if each.legacy}
    if not having:
        return
    words = list(dict.fromkeys(word for each in having.values() for word in each.legacy))
    first, lines = next(iter(having)), (word.replace(b"\n", b" ") for word in words)
    try:
        texts = search.decoder.decode(
            b"\n".join(lines), search.path(file_of.get(first, first))
        ).split("\n")
    except UnreadableFile as error:
        reading.report(first, f"its IPTC keywords, and others like them, are left out: {error}")
        return
    decoded = dict(zip(words, map(clean_tag, texts), strict=False))
    for each in having.values():
        each.keywords += filter(None, map(decoded.get, each.legacy))
        each.legacy = []
