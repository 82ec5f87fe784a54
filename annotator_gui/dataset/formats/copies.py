"""Files with the same content, found without reading more of each than a few bytes."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

from annotator_gui.cache import stamps_of
from annotator_gui.dataset import findings
from annotator_gui.dataset.fingerprints import UNREADABLE, fingerprints
from annotator_gui.progress import Progress

GLIMPSE_BYTES = 256


def copies_across(
    root: Path, names: Sequence[str], classes: Sequence[Hashable], progress: Progress
) -> list[list[int]]:
    """Each group of identical files that are not all of one class, as places among `names`."""

    def mixed(places: Iterable[int], keys: Iterable[Hashable]) -> list[list[int]]:
        groups = defaultdict(list)
        for place, key in zip(places, keys, strict=True):
            groups[key].append(place)
        return [g for key, g in groups.items() if key and len({classes[p] for p in g}) > 1]

    def glimpse(place: int) -> Hashable:
        progress.advance()
        return (middle := _middle(paths[place], sizes[place])) and (sizes[place], middle)

    paths = [f"{root}{os.sep}{name}" for name in names]
    stamps = stamps_of(paths)
    finding = None
    if len(names) >= findings.LARGE:
        inputs = findings.joined(names), ascii(classes).encode()
        finding = findings.Finding("class-copies", root, stamps, *inputs)
        if found := finding.recall():
            return found[0]
    sizes = stamps[:, 0].astype(int).tolist()
    alike = [place for group in mixed(range(len(names)), sizes) for place in group]
    progress.stage("Comparing files", len(alike))
    alike = [place for group in mixed(alike, map(glimpse, alike)) for place in group]
    digests = fingerprints([paths[place] for place in alike], progress) if alike else []
    groups = mixed(alike, (digest != UNREADABLE and digest for digest in digests))
    if finding:
        finding.keep(groups, {})
    return groups


def _middle(path: str, size: int) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (paths are slow in bulk)
            file.seek(size // 2)
            return file.read(GLIMPSE_BYTES)
    except OSError:
        return b""  # it is reported when it is decoded
