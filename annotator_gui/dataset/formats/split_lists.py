"""`train.txt` and its like, with which detection datasets list the images of each split."""

from collections.abc import Iterable

from annotator_gui.dataset.formats.files import read_lines
from annotator_gui.dataset.formats.names import stem_of
from annotator_gui.dataset.formats.reading import Entry
from annotator_gui.dataset.formats.search import Search
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.labels import Split
from annotator_gui.dataset.listing import IMAGE_SUFFIXES


def apply_split_lists(search: Search, files: Iterable[str], entries: list[Entry]) -> None:
    """Those of `files` that are named after a split give it to the entries that they list."""
    splits: dict[str, Split] = {}
    for name in files:
        if name.endswith(".txt") and (split := split_named(_id_of(stem_of(name)))):
            with search.trying(name):
                # `trainval.txt` lists the validation images too, so the held-out split wins.
                for image in map(_id_of, read_lines(search.path(name), decoder=search.decoder)):
                    splits[image] = max(split, splits.get(image, split))
                search.take(name)
    ids = [_id_of(entry.image) for entry in entries]
    # One list divides nothing, and where names repeat, their folders tell the splits.
    if len(set(splits.values())) > 1 and len(set(ids)) == len({entry.image for entry in entries}):
        for entry, image in zip(entries, ids, strict=True):
            entry.split = splits.get(image)


def _id_of(name: str) -> str:
    file = name.replace("\\", "/").rpartition("/")[2]
    return stem_of(file) if file.lower().endswith(IMAGE_SUFFIXES) else file
