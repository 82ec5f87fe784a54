"""COCO, and LVIS with its explicit negatives: an image has the tag of each object in it."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

from annotator_gui.dataset.boxes import Box
from annotator_gui.dataset.formats.object_boxes import (
    facts_as_fields,
    measure_pictures,
    stated_size,
)
from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_of_file
from annotator_gui.dataset.formats.spreadsheet import cell_text
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import Origin

NOT_FIELDS = ("id", "file_name", "coco_url", "flickr_url")
CERTAIN = (None, "", 0, 1, 100, "1", "1.0")  # scores that tools give to what a person drew


def read(search: Search) -> Iterator[Reading]:
    for name in search.json_files():
        with search.trying(name, "COCO"):
            document = search.json(name)
            if isinstance(document, dict) and _is_coco(document):
                search.take(name)
                yield _reading(search, name, document)


def _is_coco(document: dict[str, Any]) -> bool:
    images = document.get("images")
    return (
        isinstance(images, list)
        and all(isinstance(image, dict) and "id" in image for image in images[:1])
        and ("annotations" in document or "info" in document)
    )


def _reading(search: Search, name: str, document: dict[str, Any]) -> Reading:
    if not document.get("annotations"):
        raise HoldsNoTags("it lists COCO images, but no annotations")
    if not document.get("categories"):
        raise HoldsNoTags("it has no categories, as with COCO's captions")
    objects, images = document["annotations"], document["images"]
    if "segments_info" in objects[0]:
        objects = [
            segment | {"image_id": each["image_id"]}
            for each in objects
            for segment in each["segments_info"]
        ]
    scored = sum(each.get("score") not in CERTAIN for each in objects)
    if 2 * scored > len(objects):
        raise HoldsNoTags("it holds a model's scored detections, not labels")
    tags = _tags(document["categories"], objects)
    reading = Reading(
        "COCO objects", name, vocabulary=list(tags.values()), split=split_of_file(name)
    )
    reading.entries = [_entry(image, tags) for image in images]
    sizes = [stated_size(image.get("width"), image.get("height")) for image in images]
    places = {str(image["id"]): place for place, image in enumerate(images)}
    if len(places) < len(images):
        reading.report("", "some images share an id, whose objects are given to the last of them")
    _add_objects(reading, objects, tags, places, sizes)
    measure_pictures(search, reading, sizes)
    reading.fields = _fields(images, document.get("licenses"))
    if scored:
        count = counted(scored, "object")
        reading.assumed.append(
            f"tags that only a model's score vouches for are unconfirmed ({count})"
        )
    return reading


def _tags(categories: list[dict[str, Any]], objects: list[dict[str, Any]]) -> dict[str, str]:
    """By id, which is compared as text, since hand-made files mix 7 with "7"."""
    first, *others = categories
    # Roboflow's first category names the project: it stands over the others, and has no objects.
    over_all = {each.get("supercategory") for each in others} == {first["name"]}
    if over_all and first.get("supercategory") == "none":
        used = {str(id_) for id_ in {each["category_id"] for each in objects}}
        categories = categories if str(first["id"]) in used else others
    return {str(category["id"]): cell_text(category["name"]) for category in categories}


def _entry(image: dict[str, Any], tags: dict[str, str]) -> Entry:
    entry = Entry(str(image.get("file_name") or image["coco_url"]), complete=True)
    if "neg_category_ids" in image:
        entry.complete, entry.no = False, [tags[str(id_)] for id_ in image["neg_category_ids"]]
    return entry


def _add_objects(
    reading: Reading,
    objects: list[dict[str, Any]],
    tags: dict[str, str],
    places: dict[str, int],
    sizes: list[tuple[float, float]],
) -> None:
    """It empties `objects` as it goes, so that the boxes take no more memory than they did."""
    certain: list[dict[str, bool]] = [{} for _ in sizes]  # by tag: whether a person drew one
    boxes: list[list[Box]] = [[] for _ in sizes]
    strays: dict[str, None] = {}
    objects.reverse()
    while objects:
        each = objects.pop()
        place, tag = places.get(str(each["image_id"])), tags.get(str(each["category_id"]))
        if place is None:
            strays[f"it has objects in image {each['image_id']}, which is not listed"] = None
        elif tag is None:
            file, category = reading.entries[place].image, each["category_id"]
            strays[f"{file} has an object of category {category}, which is not listed"] = None
        else:
            certain[place][tag] = each.get("score") in CERTAIN or certain[place].get(tag, False)
            try:
                (x, y, across, down), (width, height) = each["bbox"], sizes[place]
                if across >= 0 and down >= 0 and x + y < inf:
                    right, bottom = (x + across) / width, (y + down) / height
                    boxes[place].append(Box(tag, x / width, y / height, right, bottom))
            except (KeyError, TypeError, ValueError):
                continue  # the tag holds without a box
    for entry, own_tags, own_boxes in zip(reading.entries, certain, boxes, strict=True):
        entry.yes, entry.boxes = list(own_tags), own_boxes
        if not all(own_tags.values()):
            entry.origins = {tag: Origin.BULK for tag, drawn in own_tags.items() if not drawn}
    for cause in strays:
        reading.report("", cause)


def _fields(images: list[dict[str, Any]], licences: Any) -> dict[str, Sequence[str]]:
    fields = facts_as_fields(images, without=NOT_FIELDS)
    if "license" in fields and isinstance(licences, list):
        names = {str(x.get("id")): str(x.get("name", "")) for x in licences if isinstance(x, dict)}
        fields["license"] = [names.get(id_, id_) for id_ in fields["license"]]
    return fields
