"""Label Studio's full JSON export: the choices and region labels of each image task."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.formats.names import is_file_name
from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.tables.columns import Column
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.json_cells import Sample, columns_of_samples, tags_in
from annotator_gui.dataset.formats.tables.label_studio_rows import precedence, several_annotations
from annotator_gui.dataset.formats.tables.readings import readings_of


def read(search: Search) -> Iterator[Reading]:
    for name in search.json_files():
        with search.trying(name, "a Label Studio export"):
            tasks = search.json(name)
            if not (isinstance(tasks, list) and tasks and _is_task(tasks[0])):
                continue
            search.take(name)
            for reading in readings_of(_grid(tasks, name, search), name, search):
                reading.kind = "Label Studio annotations"
                yield reading


def _is_task(task: Any) -> bool:
    return (
        isinstance(task, dict)
        and isinstance(task.get("data"), dict)
        and ("annotations" in task or "completions" in task)
    )


def _grid(tasks: list[Sample], name: str, search: Search) -> Grid:
    """A column for the image, for each other key of the data, and for each control."""
    tasks = [task for task in tasks if search.source.image_column or _image_key(task["data"])]
    if not tasks:
        raise HoldsNoTags("its Label Studio tasks are not about images")
    data = [dict(task["data"]) for task in tasks]
    images = []
    if not search.source.image_column:
        images.append(Column("image", [each.pop(_image_key(each)) for each in data]))
    made = list(map(_annotations_of, tasks))
    counting = [annotations[-1] if annotations else None for annotations in made]
    if not (controls := _controls(counting)):
        raise HoldsNoTags("its Label Studio tasks have no choices or labels yet")
    return Grid(
        [*images, *controls, *columns_of_samples(data)],
        [f"{name}, task {task.get('id', '')}" for task in tasks],
        images=images,
        tag_choices=[controls],
        assumed=several_annotations(sum(len(annotations) > 1 for annotations in made)),
    )


def _image_key(data: Sample) -> str:
    texts = {key: value for key, value in data.items() if isinstance(value, str)}
    for key, value in texts.items():
        if key in ("image", "img") or any(map(is_file_name, [value, value.partition("?")[0]])):
            return key
    return ""


def _annotations_of(task: Sample) -> list[Sample]:
    """The one that counts comes last. Skipped ones never count, nor do drafts or predictions."""
    made = task.get("annotations") or task.get("completions") or []
    kept = (each for each in made if not (each.get("was_cancelled") or each.get("skipped")))
    return sorted(kept, key=precedence)


def _controls(annotations: list[Sample | None]) -> list[Column]:
    """An annotation that leaves a control alone says "none of these"."""
    tags: dict[str, list[list]] = defaultdict(lambda: [[] for _ in annotations])
    boxes: dict[str, list[list[Box]]] = defaultdict(lambda: [[] for _ in annotations])
    for row, annotation in enumerate(annotations):
        for result in annotation["result"] if annotation else ():
            value, control = result.get("value", {}), result.get("from_name", "label")
            said = {k: v for k, v in value.items() if k in ("choices", "taxonomy") or "labels" in k}
            if said and (found := tags_in(said)):
                tags[control][row] += found
                if sides := _sides_of(result):
                    boxes[control][row] += [Box(str(tag), *sides) for tag in found]
    return [
        Column(
            control,
            [
                json.dumps(said) if made else ""
                for said, made in zip(lists, annotations, strict=True)
            ],
            boxes=boxes.get(control, ()),
        )
        for control, lists in tags.items()
    ]


def _sides_of(result: Sample) -> tuple[float, float, float, float] | None:
    """Around a rectangle or a polygon, whose places are percentages of the picture's sides."""
    value = result["value"]
    points = value.get("points")
    if value.keys() >= {"x", "y", "width", "height"}:
        # A rectangle turns about its first corner, in pixels.
        aspect = (result.get("original_width") or 1) / (result.get("original_height") or 1)
        angle = math.radians(value.get("rotation") or 0)
        cos, sin = math.cos(angle), math.sin(angle)
        points = [
            (value["x"] + dx * cos - dy * sin / aspect, value["y"] + dx * sin * aspect + dy * cos)
            for dx in (0, value["width"])
            for dy in (0, value["height"])
        ]
    if not points:
        return None
    xs, ys = [point[0] / 100 for point in points], [point[1] / 100 for point in points]
    return min(xs), min(ys), max(xs), max(ys)
