"""A folder for each class."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from annotator_gui.dataset.formats.copies import copies_across
from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search, common_folder
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.wording import counted

# Folders that store pictures and do not describe them: containers, batches, cameras' and dates.
_STORAGE = re.compile(
    r"(jpeg)?(images?|imgs?|photos?|pictures?|pics|data|dataset|files|raw|originals?|thumb(nail)?s"
    r"|unlabell?ed|unsorted|misc|dcim|camera|batch|part|chunk|shard|folder|fold|set)[-_ ]?\d*"
    r"|\d{3}[a-z_]{5}|(19|20)\d\d([-_. ]?\d\d){0,2}([-_ ].*)?",
    re.IGNORECASE,
)


def read(search: Search) -> Iterator[Reading]:
    images = search.index.images
    top = common_folder(images)
    paths = {folder: folder[len(top) :].split("/")[:-1] for folder in map(folder_of, images)}
    # Among `car` and `bus`, `train` is a vehicle.
    splits = {name for path in paths.values() for name in path[:1] if split_named(name)}
    if splits == {"train"} and not any(path[1:] for path in paths.values()):
        splits = set()
    tags = {folder: _classes(path, splits, search) for folder, path in paths.items()}
    if len(set(filter(None, tags.values()))) > 1:
        entries = [
            Entry(image, found, True) for image in images if (found := tags[folder_of(image)])
        ]
        reading = Reading("a folder for each class", "", entries)
        _share_among_copies(reading, search)
        yield reading


def are_plainly_classes(images: Sequence[str]) -> bool:
    """Whether each image is in one folder that is named in words, unlike `site1/visit2/`."""
    top = common_folder(images)
    paths = [folder[len(top) :].split("/")[:-1] for folder in set(map(folder_of, images))]
    names = [[n for n in path if not (split_named(n) or _STORAGE.fullmatch(n))] for path in paths]
    return len(images) >= 2 * len(paths) and all(
        len(path) == 1 and not re.search(r"\d", path[0]) for path in names
    )


def _share_among_copies(reading: Reading, search: Search) -> None:
    """To give a picture several tags, people copy it into several folders."""
    entries, shared = reading.entries, 0
    classes = [entry.yes for entry in entries]
    for group in copies_across(search.root, [e.image for e in entries], classes, search.progress):
        in_folder = Counter(folder_of(entries[place].image) for place in group)
        # What every download that failed has become, such as "image not found", is no picture.
        if len(group) < len(entries) and min(in_folder.values()) == 1:
            tags = list(dict.fromkeys(tag for place in group for tag in classes[place]))
            for place in group:
                entries[place].yes = list(dict.fromkeys([*classes[place], *tags]))
            shared += 1
    if shared:
        pictures = counted(shared, "picture")
        reading.assumed.append(f"copies in several folders have the tags of each ({pictures})")


def _classes(path: list[str], splits: set[str], search: Search) -> tuple[str, ...]:
    if path and path[0] in splits:
        path = path[1:]
    elif len(path) > 1:
        path = [name for name in path if not split_named(name)]
    if search.source.format:
        return tuple(path)
    # The months and days below a year are no classes either.
    dated = any(_STORAGE.fullmatch(name) and name[0].isdigit() for name in path)
    return tuple(n for n in path if not (_STORAGE.fullmatch(n) or (dated and n.isdigit())))
