"""CVAT's XML: an image has the label of each tag and shape on it, or of each track through it."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from xml.etree.ElementTree import Element

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.formats.object_boxes import (
    Size,
    box_around,
    facts_as_fields,
    measure_pictures,
    stated_size,
)
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_named, split_of_file

MOST_FRAMES = 2_000_000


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
            reading = Reading("CVAT annotations", name, [], vocabulary, split_of_file(name))
            is_video = root.find("image") is None
            sizes = _add_frames(reading, root, search) if is_video else _add_images(reading, root)
            measure_pictures(search, reading, sizes)
            yield reading


def _add_images(reading: Reading, root: Element) -> list[Size]:
    """The size of each. An image's tags may have attributes, which become its fields."""
    tasks = {task.findtext("id"): task.findtext("name") for task in root.iterfind("meta//task")}
    sizes, facts = [], []
    for image in root.iterfind("image"):
        size, shapes = (
            stated_size(image.get("width"), image.get("height")),
            image.findall("*[@label]"),
        )
        entry = Entry(image.attrib["name"], [shape.attrib["label"] for shape in shapes], True)
        entry.split = split_named(image.get("subset", "")) or None
        entry.boxes = [box for shape in shapes for box in _box(shape.attrib["label"], shape, size)]
        reading.entries.append(entry)
        sizes.append(size)
        own = {side: image.get(side) for side in ("width", "height")}
        own["task"] = tasks.get(image.get("task_id", ""))
        facts.append({a.get("name", ""): a.text for a in image.iterfind("tag/attribute")} | own)
    reading.fields = facts_as_fields(facts)
    return sizes


def _add_frames(reading: Reading, root: Element, search: Search) -> list[Size]:
    """The size of each of a video's frames, which go by the names that CVAT saves them under."""
    size = stated_size(*(root.findtext(f"meta//original_size/{s}") for s in ("width", "height")))
    tags: dict[int, list[str]] = defaultdict(list)
    boxes: dict[int, list[Box]] = defaultdict(list)
    # A frame that no track passes through has no objects, if its picture is here at all.
    present = [frame for frame in _annotated(root) if search.index.knows(_frame_name(frame))]
    for track in root.iterfind("track"):
        for frame, box in _in_sight(track, size, present):
            tags[frame].append(track.attrib["label"])
            boxes[frame] += box
    for frame in sorted({*present, *tags}):
        reading.entries.append(Entry(_frame_name(frame), tags[frame], True, boxes=boxes[frame]))
    return [size] * len(reading.entries)


def _frame_name(frame: int) -> str:
    return f"frame_{frame:06}"


def _annotated(root: Element) -> range:
    """The frames of the file's job or task. A project's tasks share one run of numbers."""
    spans = root.findall("meta/job") or root.findall("meta/task")
    if len(spans := spans or root.findall("meta/project/tasks/task")) != 1:
        return range(0)
    said = re.search(r"step\s*=\s*([1-9]\d*)", spans[0].findtext("frame_filter", ""))
    step, start = int(said[1]) if said else 1, int(spans[0].findtext("start_frame") or 0)
    last = start + step * (int(spans[0].findtext("size") or 0) - 1)
    return range(start, int(spans[0].findtext("stop_frame") or last) + 1, step)[:MOST_FRAMES]


def _in_sight(track: Element, size: Size, present: list[int]) -> Iterator[tuple[int, list[Box]]]:
    """Each frame on which a track is seen, with its box. It runs on between its key frames."""
    shapes, tag = sorted(track, key=lambda shape: int(shape.attrib["frame"])), track.attrib["label"]
    for shape, following in pairwise([*shapes, *shapes[-1:]]):
        if all(part.get("outside") == "1" for part in shape.findall("points") or [shape]):
            continue
        start, end = int(shape.attrib["frame"]), int(following.attrib["frame"])
        yield start, (first := _box(tag, shape, size))
        between = present[bisect_right(present, start) : bisect_left(present, end)]
        last = _box(tag, following, size) or first if between else []
        for frame in between:
            share = (frame - start) / (end - start)
            yield frame, [_part_way(a, b, share) for a, b in zip(first, last, strict=False)]


def _part_way(one: Box, other: Box, share: float) -> Box:
    sides = [a + share * (b - a) for a, b in zip(one[1:], other[1:], strict=True)]
    return Box(one.tag, *sides)


def _box(tag: str, shape: Element, size: Size) -> list[Box]:
    """The upright box around a shape of any kind, or none."""
    with suppress(KeyError, ValueError, OverflowError):
        corners = _outline(shape)
        return box_around(tag, corners[::2], corners[1::2], size)
    return []


def _outline(shape: Element) -> list[float]:
    """The x and y, in turn, of points that reach as far as the shape does."""

    def numbers(*names: str) -> list[float]:
        return [float(shape.attrib[name]) for name in names]

    turn = math.radians(float(shape.get("rotation", 0)))
    cos, sin = abs(math.cos(turn)), abs(math.sin(turn))
    if shape.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
        x, y, rx, ry = (
            (left + right) / 2,
            (top + bottom) / 2,
            (right - left) / 2,
            (bottom - top) / 2,
        )
        rx, ry = rx * cos + ry * sin, rx * sin + ry * cos
    elif shape.tag == "ellipse":
        x, y, rx, ry = numbers("cx", "cy", "rx", "ry")
        rx, ry = math.hypot(rx * cos, ry * sin), math.hypot(rx * sin, ry * cos)
    elif shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        return [left, top, left + width, top + height]
    elif shape.tag == "cuboid":
        corners = ("tl1", "bl1", "tr1", "br1", "tl2", "bl2", "tr2", "br2")
        return [value for corner in corners for value in numbers(f"x{corner}", f"y{corner}")]
    else:
        parts = [part for part in shape.findall("points") or [shape] if part.get("outside") != "1"]
        return [float(value) for p in parts for value in re.split("[,;]", p.attrib["points"])]
    return [x - rx, y - ry, x + rx, y + ry]
