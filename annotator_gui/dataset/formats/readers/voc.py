"""Pascal VOC: an XML file of objects for each image, or ImageSets' list for each class."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from annotator_gui.dataset.formats.files import read_lines
from annotator_gui.dataset.formats.names import folder_of, stem_of
from annotator_gui.dataset.formats.object_boxes import (
    Size,
    box_around,
    facts_as_fields,
    measure_pictures,
    stated_size,
)
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import Search, common_folder
from annotator_gui.dataset.formats.split_lists import apply_split_lists

_CLASS_LIST = re.compile(r"(?:.*/)?([^/]+)_(?:train|val|trainval|test)\.txt")
_ANSWER = re.compile(r"(.*\S)\s+(-1|0|1)")


def read_objects(search: Search) -> Iterator[Reading]:
    entries, sizes, facts = [], [], []
    for name in search.files(".xml"):
        search.progress.advance(0)
        with search.trying(name):
            if (root := search.xml(name)).tag == "annotation":
                search.take(name)
                size = stated_size(root.findtext("size/width"), root.findtext("size/height"))
                entries.append(_entry(name, root, size, search))
                sizes.append(size)
                facts.append(_facts(root))
    if entries:
        place = common_folder(str(entry.where) for entry in entries)
        lists = search.beside(search.folder(search.root / place / "../ImageSets/Main"))
        apply_split_lists(search, lists, entries)
        reading = Reading("Pascal VOC objects", place, entries, fields=facts_as_fields(facts))
        measure_pictures(search, reading, sizes)
        yield reading


def _entry(name: str, root: Element, size: Size, search: Search) -> Entry:
    tags, boxes = [], []
    for thing in root.findall("object"):
        tags.append(tag := thing.findtext("name", ""))
        if (box := thing.find("bndbox")) is not None:
            sides = [box.findtext(side) for side in ("xmin", "xmax", "ymin", "ymax")]
            boxes += box_around(tag, sides[:2], sides[2:], size)
    return Entry(_image_of(name, root, search), tags, True, where=name, boxes=boxes)


def _facts(root: Element) -> dict[str, str | int | None]:
    def marked(flag: str) -> int:
        return sum(thing.findtext(flag, "").strip() == "1" for thing in root.findall("object"))

    sides = {side: root.findtext(f"size/{side}", "").strip() for side in ("width", "height")}
    database = root.findtext("source/database")
    return {
        **{side: text for side, text in sides.items() if text != "0"},
        "database": None if database == "Unknown" else database,
        "verified": root.get("verified"),
        "difficult objects": marked("difficult"),
        "truncated objects": marked("truncated"),
    }


def _image_of(name: str, root: Element, search: Search) -> str:
    """By the XML file's own name, as `filename` often outlives a renaming."""
    own = _in_image_folder(stem_of(search.inner(name)))
    stated = root.findtext("filename", "").strip().replace("\\", "/").rpartition("/")[2]
    if stem_of(stated) == own.rpartition("/")[2] or (stated and not search.index.knows(own)):
        return folder_of(own) + stated
    return own


def _in_image_folder(name: str) -> str:
    """Which tells a photo from the segmentation masks of the same name."""
    return re.sub(r"(^|/)(Annotations|ImageSets/Main)/", r"\1JPEGImages/", name)


def read_image_sets(search: Search) -> Iterator[Reading]:
    """1 is yes and -1 is no. 0, for an object that is hard to make out, is left unknown."""
    folders = defaultdict(list)
    for name in search.files(".txt"):
        if name.endswith(("train.txt", "val.txt", "test.txt")) and not search.is_sidecar(name):
            folders[folder_of(name)].append(name)
    for folder, names in folders.items():
        if "ImageSets/" in search.path(folder) and not folder.endswith("Main/"):
            search.take(*names)  # the lists of other tasks: actions, layout, segmentation
        elif search.path(folder).endswith("Main/") or search.source.format:
            yield from _class_lists(search, folder, names)


def _class_lists(search: Search, folder: str, names: list[str]) -> Iterator[Reading]:
    reading = Reading("Pascal VOC class lists", folder)
    answers: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    tags: dict[str, None] = {}
    for name in sorted(names):
        if class_list := _CLASS_LIST.fullmatch(name):
            with search.trying(name):
                tag = class_list[1]
                for line in read_lines(search.path(name), decoder=search.decoder):
                    if answer := _ANSWER.fullmatch(line):
                        tags[tag] = None
                        answers[answer[1]][answer[2]].append(tag)
                    else:
                        reading.report(name, f"“{line}” is not an image with 1, 0 or -1")
                search.take(name)
    reading.vocabulary = list(tags)
    home = _in_image_folder(folder) if folder.endswith("ImageSets/Main/") else ""
    for image, said in answers.items():
        complete = len({tag for tags in said.values() for tag in tags}) == len(tags)
        entry = Entry(home + image, said["1"], complete, no=said["-1"], unknown=said["0"])
        reading.entries.append(entry)
    apply_split_lists(search, search.beside(folder), reading.entries)
    if reading.entries:
        yield reading
