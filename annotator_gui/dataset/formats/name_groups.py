"""Names that stand for several images: in two formats, in a folder, or one for each view."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from annotator_gui.dataset.formats.names import ImageIndex, folder_of, is_file_name, parts_of
from annotator_gui.dataset.formats.splits import split_of_folder
from annotator_gui.dataset.labels import Split

SAMPLE = 500  # images
_BREAK = re.compile(r"[-_. ]")


class NameGroups(NamedTuple):
    images: dict[str, list[str]]  # by name
    assumed: str = ""
    is_loose: bool = False  # the names are not the images' own


def groups_among(names: Sequence[str], index: ImageIndex, base: str, split: Split) -> NameGroups:
    """The images of those names in one label file that stand for several.

    `base` is the file's folder and `split` the one that its name suggests.
    """
    some = {name for name in names[:: len(names) // SAMPLE + 1] if name.strip()}
    if 2 * sum(map(index.knows, some)) >= len(some) or any(map(is_file_name, some)):
        return _in_two_formats(names, index, base, split)
    unknown = [name for name in dict.fromkeys(names) if not index.knows(name)]
    images = _likeliest(index.images, base, split)
    folders, beginnings = _in_folders(unknown, images), _by_beginning(unknown, images)
    if len(folders) >= len(beginnings):
        return NameGroups(folders, "a row's tags are for every image in its folder", bool(folders))
    name, (first, *_) = next(iter(beginnings.items()))
    example = f"as {name} is of {first.rpartition('/')[2]}"
    assumed = f"a row's tags are for every image of whose name it is the beginning, {example}"
    return NameGroups(beginnings, assumed, is_loose=True)


def share_in_groups(names: Iterable[str], index: ImageIndex) -> float:
    """About what share of the images are in a folder, or have a beginning, that is named."""
    stems = {parts_of(name).stem for name in names}
    some = list(map(parts_of, index.images[:: len(index.images) // SAMPLE + 1]))
    found = (not stems.isdisjoint([*image.folders, *_beginnings(image.stem)]) for image in some)
    return sum(found) / max(len(some), 1)


def _likeliest(images: Sequence[str], base: str, split: Split) -> Sequence[str]:
    """Those in the label file's own folder and split, as far as there are any."""
    images = [image for image in images if image.startswith(base)] or images
    own = [image for image in images if split_of_folder(folder_of(image)) in (split, Split.NONE)]
    return own if own and split else images


def _in_two_formats(names: Sequence[str], index: ImageIndex, base: str, split: Split) -> NameGroups:
    bare = [name for name in names if index.exactly(name) < 0 and not is_file_name(name)]
    if not bare or not index.has_namesakes:
        return NameGroups({})
    groups = {}
    for name in dict.fromkeys(bare):
        images = _likeliest([index.images[row] for row in index.fitting(name)], base, split)
        if len(images) > 1 and len({parts_of(image).extension for image in images}) == len(images):
            splits = {split_of_folder(folder_of(image)) for image in images}
            groups[name] = list(images) if len(splits) == 1 else []
    # `jpg/1.jpg` and `tif/1.tif` are one picture only if that is the rule and not a chance.
    is_rule = len(groups) > max(1, len(set(names)) / 2)
    spoken_for = set(names)
    groups = {
        name: images
        for name, images in groups.items()
        if images
        and (is_rule or len(set(map(folder_of, images))) == 1)
        and spoken_for.isdisjoint(images)
    }
    return NameGroups(groups, "a name without an extension means its image in every format")


def _in_folders(names: Collection[str], images: Sequence[str]) -> dict[str, list[str]]:
    """A name and a folder match if the path of one ends with that of the other."""
    paths = {name: (*(parts := parts_of(name)).folders, parts.stem) for name in names}
    whole = {path: name for name, path in paths.items()}
    by_ending = defaultdict(set)
    for name, path in paths.items():
        for start in range(len(path)):
            by_ending[path[start:]].add(name)
    inside = defaultdict(list)
    for image in images:
        inside[folder_of(image)].append(image)
    found: dict[str, dict[tuple[str, ...], list[str]]] = defaultdict(lambda: defaultdict(list))
    for members in inside.values():
        own = parts_of(members[0]).folders
        for path in (own[:depth] for depth in range(len(own), 0, -1)):
            endings = (whole[path[n:]] for n in range(len(path)) if path[n:] in whole)
            if len(meant := set(endings) or by_ending.get(path, set())) == 1:
                found[min(meant)][path] += members
                break
    return {name: next(iter(paths.values())) for name, paths in found.items() if len(paths) == 1}


def _by_beginning(names: Collection[str], images: Sequence[str]) -> dict[str, list[str]]:
    """An image goes to the longest name with which it begins: `s0_red.png` to `s0`."""
    by_stem = {parts_of(name).stem: name for name in names}
    found = defaultdict(list)
    for image in images:
        if stem := next(filter(by_stem.__contains__, _beginnings(parts_of(image).stem)), None):
            found[by_stem[stem]].append(image)
    # The same number in two splits is two things.
    return {
        name: members
        for name, members in found.items()
        if len({split_of_folder(folder_of(image)) for image in members}) == 1
    }


def _beginnings(stem: str) -> list[str]:
    """The longest first."""
    return [stem[: end.start()] for end in _BREAK.finditer(stem, 1)][::-1]
