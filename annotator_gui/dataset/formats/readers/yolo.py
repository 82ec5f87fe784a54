"""YOLO, from Ultralytics or Darknet: a text file of numbered boxes for each image."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from annotator_gui.dataset.formats.files import (
    MAX_SIDECAR_BYTES,
    UnreadableFile,
    read_lines,
    read_text,
)
from annotator_gui.dataset.formats.names import folder_of, stem_of
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search, common_folder
from annotator_gui.dataset.formats.split_lists import apply_split_lists

SAMPLE_FILES = 20
MAX_SETTINGS_BYTES = 1_000_000
LEVELS_UP = 3  # how far above the boxes their classes may be: `labels/train/` is two
CLASS_FILES = (".yaml", ".yml", ".names", "classes.txt", "darknet.labels", "labels.txt")
# A class, then a box or an outline, in which something is a fraction.
_OBJECT = re.compile(r"(\d+)(?:\.0*)?(?=.*\.)(?:\s++[-+.\deE]++){4,}")


def holds_boxes(lines: list[str]) -> bool:
    return bool(lines and _OBJECT.fullmatch(lines[0]))


def read(search: Search) -> Iterator[Reading]:
    # To give the settings file is to give the folder that it describes.
    for name in search.named:
        if name.endswith((".yaml", ".yml", ".names", ".data")):
            search.take(name)
            search.add_path((search.root / name).parent)
    folders = defaultdict(list)
    for name in search.files(".txt"):
        folders[folder_of(name)].append(name)
    by_classes: dict[tuple, list[str]] = defaultdict(list)
    for folder, names in folders.items():
        if _is_yolo(search, names):
            classes, around = _classes(search, folder)
            by_classes[tuple(classes.items()), tuple(around)] += names
    for (numbered, lists), names in by_classes.items():
        yield _reading(search, names, dict(numbered), list(lists))


def _is_yolo(search: Search, names: list[str]) -> bool:
    """By the first few files that are not empty, of which some may be lists or notes."""
    votes = []
    for name in names:
        try:
            if lines := read_lines(search.path(name), MAX_SIDECAR_BYTES):
                votes.append(holds_boxes(lines))
        except UnreadableFile:
            continue  # whichever reader takes it will say so
        if len(votes) == SAMPLE_FILES:
            break
    return sum(votes) > (len(votes) - 3) / 2 and any(votes)


def _image_of(name: str) -> str:
    return re.sub(r"(^|/)labels/(?!.*labels/)", r"\1images/", stem_of(name))


def _reading(
    search: Search, names: list[str], classes: dict[int, str], around: list[str]
) -> Reading:
    reading = Reading("YOLO objects", common_folder(names), vocabulary=list(classes.values()))
    for name in names:
        search.progress.advance(0)
        with search.trying(name):
            image = _image_of(search.inner(name) if Path(name).is_absolute() else name)
            lines = read_lines(search.path(name), MAX_SIDECAR_BYTES)
            if not (search.index.knows(image) or holds_boxes(lines)):
                continue
            objects = [_OBJECT.fullmatch(line) for line in lines]
            numbers = {int(match[1]) for match in objects if match}
            if not all(objects):
                reading.report(name, "it has a line that is not a class and a box")
            for stray in sorted(numbers - classes.keys()) if classes else ():
                reading.report(name, f"class {stray} has no name")
            tags = [classes.get(number, str(number)) for number in numbers]
            reading.entries.append(Entry(image, tags, complete=all(objects), where=name))
    if not classes:
        reading.report("", "found no data.yaml, obj.names or classes.txt, so the tags are numbers")
    apply_split_lists(search, [n for n in around if not search.is_sidecar(n)], reading.entries)
    search.take(*names, *(name for name in around if name.endswith(CLASS_FILES)))
    return reading


def _classes(search: Search, folder: str) -> tuple[dict[int, str], list[str]]:
    """The nearest list of classes, and the files that lie beside it."""
    for level in range(LEVELS_UP + 1):
        around = search.beside(search.folder(search.root / folder / ("../" * level)))
        for name in (name for kind in CLASS_FILES for name in around if name.endswith(kind)):
            with search.trying(name, "YOLO's settings"):
                if classes := _read_classes(search.path(name)):
                    return classes, around
    return {}, []


def _read_classes(path: str) -> dict[int, str]:
    if not path.endswith((".yaml", ".yml")):
        return dict(enumerate(read_lines(path, MAX_SETTINGS_BYTES)))
    import yaml

    try:
        # This loader builds only text, lists and mappings, so a class called "no" stays a word.
        settings = yaml.load(read_text(path, MAX_SETTINGS_BYTES), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise UnreadableFile("it is not valid YAML") from error
    names = settings.get("names", []) if isinstance(settings, dict) else []
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return {int(number): name.strip() for number, name in numbered}
