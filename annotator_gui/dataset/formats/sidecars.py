"""Files that belong to one image by their name: `photo.txt`, or `photo.jpg.txt`."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from annotator_gui.dataset.formats.names import MISSING, fold, folder_of, stem_of
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search, common_folder

# Notes, and tables and lists that are about many images.
_OTHERS = re.compile(
    r"(^|/)(readme|licen[cs]e|notes?|credits|sources?|classes)[^/]*$"
    r"|(^|[/_-])(labels?|tags|annotations?|list|train|val|test|split)s?\.\w+$",
    re.IGNORECASE,
)


def sidecars_in(search: Search, suffix: str, with_strays: bool = True) -> dict[str, str]:
    """Each sidecar, with the name by which it means its image.

    `with_strays`, other files among sidecars count too, so that their missing images are reported.
    """
    names = search.files(suffix)
    exactly, cut = search.index.exactly, -len(suffix)
    found = {name: image for name in names if exactly(image := name[:cut]) != MISSING}
    if len(found) < len(names):
        rest = {name: search.inner(name)[:cut] for name in names if name not in found}
        known = {name for name, image in rest.items() if search.index.knows(image)}
        rest = {n: image for n, image in rest.items() if n in known or not _OTHERS.search(n)}
        homes = set(map(folder_of, [*found, *known.intersection(search.named)]))
        if not found:  # they may have a folder of their own
            total, counts = Counter(map(folder_of, rest)), Counter(map(folder_of, known))
            homes |= {folder for folder, count in counts.items() if 2 * count >= total[folder]}
        found |= {
            name: image
            for name, image in rest.items()
            if folder_of(name) in homes and (with_strays or name in known)
        }
    search.take(*found)
    return _without_outranked(found, search.index.images)


def _without_outranked(found: dict[str, str], images: Sequence[str]) -> dict[str, str]:
    """`a.txt` is not read once every image that it might mean has a file such as `a.jpg.txt`."""
    served = set(found.values()).intersection(images)
    if not served:
        return found
    waiting = {stem_of(image) for image in images if image not in served}
    outranked = set(map(stem_of, served)) - waiting - served
    return {name: image for name, image in found.items() if image not in outranked}


def sidecar_reading(kind: str, search: Search, entries: list[Entry]) -> Reading:
    return Reading(kind, sidecar_place(search, [str(entry.where) for entry in entries]), entries)


def sidecar_place(search: Search, names: Collection[str]) -> str:
    """Their folder, or nothing if they lie beside their images."""
    return "" if any(map(search.is_sidecar, names)) else common_folder(names)


def sidecar_names(images: Sequence[str], suffix: str) -> list[list[str]]:
    """For each image, the names that are its alone, the one that readers prefer first."""
    uses = Counter(fold(name) for image in images for name in (image, stem_of(image)))
    return [
        [image + suffix, *([stem_of(image) + suffix] if uses[fold(stem_of(image))] == 1 else [])]
        for image in images
    ]
