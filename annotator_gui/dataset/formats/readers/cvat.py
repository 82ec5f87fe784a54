"""CVAT's XML: an image has the label of each tag and shape on it, or of each track through it."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_named, split_of_file


def read(search: Search) -> Iterator[Reading]:
    for name in search.files(".xml"):
        with search.trying(name, "CVAT's XML"):
            root = search.xml(name)
            search.take(name)
            if root.tag != "annotations":
                raise HoldsNoTags("it is neither Pascal VOC's XML nor CVAT's")
            # The points of a skeleton are declared as labels with a parent.
            labels = [
                label for label in root.iterfind("meta//label") if label.find("parent") is None
            ]
            vocabulary = [label.findtext("name", "") for label in labels]
            entries = [*map(_entry, root.iterfind("image")), *_frames(root)]
            yield Reading("CVAT annotations", name, entries, vocabulary, split_of_file(name))


def _entry(image: Element) -> Entry:
    tags = [shape.attrib["label"] for shape in image.iterfind("*[@label]")]
    split = split_named(image.get("subset", "")) or None
    return Entry(image.attrib["name"], tags, complete=True, split=split)


def _frames(root: Element) -> list[Entry]:
    """A video's frames, under the names that CVAT gives them when it saves them as images."""
    frames = defaultdict(list)
    for track in root.iterfind("track"):
        for shape in track:
            if shape.get("outside") != "1":
                frames[int(shape.attrib["frame"])].append(track.attrib["label"])
    return [Entry(f"frame_{frame:06}", tags, complete=True) for frame, tags in frames.items()]
