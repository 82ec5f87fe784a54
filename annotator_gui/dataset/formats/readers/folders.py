"""A folder for each class."""

import re
from collections.abc import Iterator

from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search, common_folder
from annotator_gui.dataset.formats.splits import split_named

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
        yield Reading("a folder for each class", "", entries)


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
