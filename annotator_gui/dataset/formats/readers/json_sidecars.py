"""A JSON file for each image, as downloaders and labelme write. Together they make a table."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.formats.layout import Storage
from annotator_gui.dataset.formats.names import folder_of
from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.sidecars import sidecar_place, sidecars_in
from annotator_gui.dataset.formats.splits import split_of_file
from annotator_gui.dataset.formats.tables.columns import Column
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.headings import TAGS, is_plainly
from annotator_gui.dataset.formats.tables.json_cells import Sample, columns_of_samples
from annotator_gui.dataset.formats.tables.readings import offer_fields, readings_of
from annotator_gui.dataset.formats.tables.table import Table

_LABELME_OWN = {"version", "flags", "shapes", "imagePath", "imageData", "imageHeight", "imageWidth"}


def read(search: Search) -> Iterator[Reading]:
    if len(search.named) == 1:  # one file that the user gives is a list, whatever its name
        return
    images = sidecars_in(search, ".json", with_strays=False) or _folder_files(search)
    samples: dict[str, Sample] = {}
    boxes: dict[str, list[Box]] = {}
    unticked: dict[str, list[str]] = {}
    for name in images:
        search.progress.advance(0)
        with search.trying(name, "an image's JSON file"):
            document = search.json(name)
            search.take(name)
            if _is_labelme(document):
                boxes[name] = _boxes_in(document)
                unticked[name] = [flag for flag, on in _flags_in(document).items() if not on]
                document = _labelme_sample(document)
            samples[name] = document if isinstance(document, dict) else {"tags": document}
    if not samples:
        return
    try:
        image = Column("", [images[name] for name in samples])
        columns = columns_of_samples(list(samples.values()), search.source.tag_columns)
        for column in columns:
            if column.heading == "tags" and boxes:
                column.boxes = [boxes.get(name, ()) for name in samples]
        grid = Grid([image, *columns], list(samples), images=[image])
        grid.storage = Storage(grid.lines)
        if boxes:
            grid.unwritable = "they are labelme's shapes and flags"
        found = list(readings_of(grid, place := sidecar_place(search, samples), search))
        is_asked = bool(search.source.format or search.source.tag_columns)
        if not (readings := [r for r in found if is_asked or _is_meant(r, samples.values())]):
            if not found[0].guessed:  # or else they have been offered
                offer_fields(Table(**vars(grid)), place, search)
            raise HoldsNoTags("it has no key called tags: give one with --tag-column")
    except HoldsNoTags as error:
        search.pass_over(samples, str(error).replace("no column", "no key"))
        return
    for reading in readings:
        reading.kind += " in .json files"
        for entry in reading.entries if unticked and not search.source.tag_columns else ():
            entry.no = [tag for tag in unticked.get(str(entry.where), ()) if tag not in entry.yes]
        yield reading


def _folder_files(search: Search) -> dict[str, str]:
    """Each file that tags every image in its folder, such as a scene's bands, with the folder."""
    names = search.files(".json")
    uses = Counter(map(folder_of, names))
    lone = [name for name in names if uses[folder_of(name)] == 1 and "/" in name]
    homes = set(map(folder_of, search.index.images)) if lone[1:] else ()
    found = {
        name: folder_of(name)[:-1]
        for name in lone
        if folder_of(name) in homes and not split_of_file(name) and _is_one_sample(name, search)
    }
    return found if len(found) > 1 else {}


def _is_one_sample(name: str, search: Search) -> bool:
    """Whether it has tags, and neither names an image nor lists anything but words."""
    try:
        document = search.json(name)
    except UnreadableFile:  # the next reader will say so
        return False
    if not isinstance(document, dict):
        return False
    listed = [item for value in document.values() if isinstance(value, list) for item in value]
    texts = [text for text in (*document, *document.values(), *listed) if isinstance(text, str)]
    return (
        any(is_plainly(key, TAGS) and not isinstance(document[key], dict) for key in document)
        and not any(isinstance(item, list | dict) for item in listed)
        and not any(map(search.index.knows, texts))
    )


def _is_meant(reading: Reading, samples: Iterable[Sample]) -> bool:
    """Every camera and download leaves such files, so a guess, or a flag or two, is no reading."""
    keys = {key for sample in samples for key in sample}
    flags = len(keys.intersection(reading.vocabulary))
    return not (reading.guessed or 0 < flags < len(keys) / 2)


def _is_labelme(document: Any) -> bool:
    return isinstance(document, dict) and "shapes" in document and "imagePath" in document


def _flags_in(document: Sample) -> dict[str, bool]:
    return document.get("flags") or {}


def _labelme_sample(document: Sample) -> Sample:
    """Its tags are the flags that are ticked and the labels of its shapes."""
    tags = [flag for flag, on in _flags_in(document).items() if on]
    tags += [shape["label"] for shape in document["shapes"]]
    rest = {key: value for key, value in document.items() if key not in _LABELME_OWN}
    return rest | {"tags": [tag for tag in tags if tag not in ("__ignore__", "_background_")]}


def _boxes_in(document: Sample) -> list[Box]:
    """Around each shape that has an area."""
    width, height = document.get("imageWidth"), document.get("imageHeight")
    boxes = []
    for shape in document["shapes"] if width and height else ():
        points = shape.get("points") or []
        if shape.get("shape_type") == "circle" and len(points) == 2:  # its centre and its rim
            (x, y), radius = points[0], math.dist(*points)
            points = [(x - radius, y - radius), (x + radius, y + radius)]
        if len(points) > 1:
            xs, ys = [p[0] / width for p in points], [p[1] / height for p in points]
            boxes.append(Box(str(shape["label"]), min(xs), min(ys), max(xs), max(ys)))
    return boxes
