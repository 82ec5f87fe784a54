"""YOLO, from Ultralytics or Darknet: a text file of numbered boxes for each image."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.formats.files import MAX_SIDECAR_BYTES, UnreadableFile, read_lines
from annotator_gui.dataset.formats.names import folder_of, stem_of
from annotator_gui.dataset.formats.readers import yolo_choice
from annotator_gui.dataset.formats.readers.yolo_settings import (
    YAML,
    YoloSettings,
)
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search, common_folder
from annotator_gui.dataset.formats.split_lists import apply_split_lists
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import Split

SAMPLE_FILES = 20
FEW_FILES = 3  # of numbers; unless one is named after an image, so few are tables
LARGEST_SHARE = 1.5  # a box may overhang its picture; a number beyond this is in pixels
# A class, then a box or an outline, in which something is a fraction.
_OBJECT = re.compile(r"(\d+)(?:\.0*)?(?=.*\.)((?:\s++[-+.\deE]++){4,})")


def holds_boxes(lines: list[str]) -> bool:
    return bool(lines and _OBJECT.fullmatch(lines[0]))


def read(search: Search) -> Iterator[Reading]:
    # To give the settings file is to give the folder that it describes.
    for name in list(search.named):
        if name.endswith((*YAML, ".names", ".data", "classes.txt")):
            search.add_path((search.root / name).parent)
            search.take(name)
    folders = defaultdict(list)
    for name in search.files(".txt"):
        folders[folder_of(name)].append(name)
    settings_in = cache(partial(yolo_choice.settings_beside, search))
    samples = {folder: _sampled_classes(search, names) for folder, names in folders.items()}
    described: dict[tuple, list[str]] = defaultdict(list)
    for folder in filter(samples.get, folders):
        described[yolo_choice.folders_with_settings(search, folder, settings_in)].append(folder)
    # Every folder of one dataset may have its own copy of the classes.
    datasets: dict[tuple, tuple[list[YoloSettings], YoloSettings | None, list[str]]] = {}
    for levels, alike in described.items():
        found = [settings_in(level) for level in levels]
        used = {number for folder in alike for number in samples[folder]}
        rivals, splitter = (
            yolo_choice.likeliest_classes(search, found, used),
            yolo_choice.likeliest_splits(search, found),
        )
        key = *(tuple(rival.classes.items()) for rival in rivals), splitter and splitter.name
        names = datasets.setdefault(key, (rivals, splitter, []))[2]
        names += (name for folder in alike for name in folders[folder])
        yolo_choice.account_for(search, found, rivals, splitter)
    for rivals, splitter, names in datasets.values():
        for settings in rivals:
            reading = _reading(search, names, settings, splitter, alone=len(datasets) == 1)
            if rivals[1:]:  # so that the question names the file which chooses it
                reading.place = settings.name
            yield reading
        search.take(*names)


def _sampled_classes(search: Search, names: list[str]) -> set[int]:
    """Those in the first few files that are not empty. None, if most are lists or notes."""
    boxed, votes, numbers = [], [], set()
    for name in names:
        with suppress(UnreadableFile):  # whichever reader takes it will say so
            if lines := read_lines(search.path(name), MAX_SIDECAR_BYTES, search.decoder):
                votes.append(holds_boxes(lines))
                boxed += [name] * votes[-1]
                numbers |= {int(m[1]) for m in map(_OBJECT.fullmatch, lines * votes[-1]) if m}
        if len(votes) == SAMPLE_FILES:
            break
    if len(boxed) <= FEW_FILES and not any(search.index.knows(stem_of(n)) for n in boxed):
        return set()
    return numbers if sum(votes) > (len(votes) - 3) / 2 else set()


def _image_of(name: str) -> str:
    return re.sub(r"(^|/)labels/(?!.*labels/)", r"\1images/", stem_of(name))


def _reading(
    search: Search,
    names: list[str],
    settings: YoloSettings,
    splitter: YoloSettings | None,
    alone: bool,
) -> Reading:
    classes = settings.classes
    reading = Reading("YOLO objects", common_folder(names), vocabulary=list(classes.values()))
    has_keypoints = settings.has_keypoints or bool(splitter and splitter.has_keypoints)
    for name in names:
        search.progress.advance(0)
        image = _image_of(search.inner(name) if Path(name).is_absolute() else name)
        entry, lines = Entry(image, where=name), []  # as it stays if its file cannot be read
        with search.trying(name):
            lines = read_lines(search.path(name), MAX_SIDECAR_BYTES, search.decoder)
            if search.index.knows(image) or holds_boxes(lines):
                _fill(entry, lines, classes, has_keypoints, reading)
        if entry.yes or search.index.knows(image):
            reading.entries.append(entry)
    if not classes:
        reading.report("", "found no data.yaml, obj.names or classes.txt, so the tags are numbers")
    _add_images_without_files(search, reading, splitter if alone else None)
    if splitter and splitter.splits is not None:
        for entry in reading.entries:
            if (row := search.index.exactly(entry.image)) >= 0:
                entry.split = Split(splitter.splits[row]) or None
    elif settings.name:
        around = [name for name in search.beside(settings.name) if not search.is_sidecar(name)]
        apply_split_lists(search, around, reading.entries)
        search.take(*(name for name in around if name.endswith(".data")))
    return reading


def _fill(
    entry: Entry, lines: list[str], classes: dict[int, str], has_keypoints: bool, reading: Reading
) -> None:
    objects = [(int(match[1]), match[2]) for match in map(_OBJECT.fullmatch, lines) if match]
    entry.complete = len(objects) == len(lines)
    if not entry.complete:
        reading.report(entry.where, "it has a line that is not a class and a box")
    tags = {number: classes.get(number, str(number)) for number, _ in objects}
    for stray in sorted(tags.keys() - classes.keys()) if classes else ():
        reading.report(entry.where, f"class {stray} has no name")
    entry.yes = list(tags.values())
    entry.boxes = [box for n, text in objects if (box := _box(tags[n], text, has_keypoints))]


def _box(tag: str, text: str, has_keypoints: bool) -> Box | None:
    """From a centre and a size, which keypoints may follow, or from the corners of an outline."""
    try:
        numbers = list(map(float, text.split()))
    except ValueError:
        return None
    is_outline = len(numbers) > 4 and len(numbers) % 2 == 0 and not has_keypoints
    if is_outline and max(numbers) <= LARGEST_SHARE:  # a keypoint that is in sight is marked 2
        xs, ys = numbers[::2], numbers[1::2]
        return Box(tag, min(xs), min(ys), max(xs), max(ys))
    x, y, width, height = numbers[:4]
    if min(width, height) < 0 or max(abs(x), abs(y), width, height) > LARGEST_SHARE:
        return None
    return Box(tag, x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def _has_unread_file(search: Search, image: str) -> bool:
    """As where only some label files were asked for, or one's name fits two images."""
    name = re.sub(r"(^|/)images/(?!.*images/)", r"\1labels/", stem_of(image))
    with suppress(OSError):
        return (search.root / f"{name}.txt").stat().st_size > 0
    return False


def _add_images_without_files(
    search: Search, reading: Reading, splitter: YoloSettings | None
) -> None:
    """To YOLO, they are backgrounds. That is not believed of a split that has no files at all,
    nor, where no settings list the images, of a folder that has mostly yet to be labelled."""
    images = search.index.images
    has_file = np.zeros(len(images), bool)
    rows = search.index.match([entry.image for entry in reading.entries])
    for entry, row in zip(reading.entries, rows, strict=True):
        if row >= 0:
            entry.image, has_file[row] = images[row], True
    homes = {folder_of(images[row]) for row in np.flatnonzero(has_file).tolist()}
    nearby = np.array([folder_of(image) in homes for image in images], bool)
    covered = nearby & (2 * has_file.sum() >= nearby.sum())
    listed = np.zeros(len(images), bool)
    for members in splitter.members.values() if splitter else ():
        listed |= members
        covered |= members & has_file[members].any()
    lacking = np.flatnonzero(covered & ~has_file).tolist()
    backgrounds = [row for row in lacking if not _has_unread_file(search, images[row])]
    unlabelled = listed & ~covered & ~has_file
    reading.entries += [Entry(images[row], complete=True) for row in backgrounds]
    reading.entries += [Entry(images[row]) for row in np.flatnonzero(unlabelled).tolist()]
    if backgrounds:
        count = counted(len(backgrounds), "image")
        reading.assumed.append(f"no label file means no objects, as in YOLO ({count})")
    if unlabelled.any():
        count = counted(int(unlabelled.sum()), "image")
        reading.report("", f"a split that has no label files is left unlabelled ({count})")
