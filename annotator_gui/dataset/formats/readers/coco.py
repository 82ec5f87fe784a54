"""COCO, and LVIS with its explicit negatives: an image has the tag of each object in it."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, repeat
from operator import itemgetter
from typing import Any

import numpy as np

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
NO_BOX = [np.nan] * 4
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
    scored = [at for at, each in enumerate(objects) if each.get("score") not in CERTAIN]
    if 2 * len(scored) > len(objects):
        raise HoldsNoTags("it holds a model's scored detections, not labels")
    tags = _tags(document["categories"], objects)
    reading = Reading(
        "COCO objects", name, vocabulary=list(tags.values()), split=split_of_file(name)
    )
    reading.entries = [_entry(image, tags) for image in images]
    sizes = [stated_size(image.get("width"), image.get("height")) for image in images]
    places, kinds = _owners(reading, objects, images, list(tags))
    sides = _sides(objects) / np.tile([*sizes, (1, 1)], 2)[places]
    objects.clear()  # the boxes take their room
    _add_objects(reading.entries, places, kinds, np.array([*tags.values(), ""], object), sides)
    if scored:
        _mark_unconfirmed(reading, scored, places, kinds, list(tags.values()))
    measure_pictures(search, reading, sizes)
    reading.fields = _fields(images, document.get("licenses"))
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


def _owners(
    reading: Reading, objects: list[dict[str, Any]], images: list[dict[str, Any]], ids: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The place of each object's image and category. Its image's is -1 if either is not listed."""

    def looked_up(key: str, listed: list[str]) -> np.ndarray:
        place_of = {id_: place for place, id_ in enumerate(listed)}
        if len(place_of) < len(listed):
            reading.report("", "some images share an id, whose objects go to the last of them")
        asked = map(str, map(itemgetter(key), objects))
        return np.fromiter(map(place_of.get, asked, repeat(-1)), np.intp, len(objects))

    places = looked_up("image_id", [str(image["id"]) for image in images])
    kinds = looked_up("category_id", ids)
    strays = (
        f"it has objects in image {objects[at]['image_id']}, which is not listed"
        if places[at] < 0
        else f"{reading.entries[places[at]].image} has an object of category "
        f"{objects[at]['category_id']}, which is not listed"
        for at in np.flatnonzero((places < 0) | (kinds < 0)).tolist()
    )
    for cause in dict.fromkeys(strays):
        reading.report("", cause)
    return np.where(kinds < 0, -1, places), kinds


def _sides(objects: list[dict[str, Any]]) -> np.ndarray:
    """(objects, 4): left, top, right and bottom in pixels, or NaN where there is no sound box."""
    given = (each.get("bbox") for each in objects)
    boxes = [box if type(box) is list and len(box) == 4 else NO_BOX for box in given]
    try:
        sides = np.fromiter(chain.from_iterable(boxes), float).reshape(-1, 4)
    except (TypeError, ValueError, OverflowError):  # the tags hold without their boxes
        return np.full((len(objects), 4), np.nan)
    sides[~np.isfinite(sides).all(axis=1) | (sides[:, 2:] < 0).any(axis=1)] = np.nan
    sides[:, 2:] += sides[:, :2]
    return sides


def _add_objects(
    entries: list[Entry], places: np.ndarray, kinds: np.ndarray, tags: np.ndarray, sides: np.ndarray
) -> None:
    """A file may have a million, so they are sorted by image in arrays, and then cut into runs."""

    def runs(order: np.ndarray, values: list[Any]) -> Iterator[list[Any]]:
        ends = places[order].searchsorted(np.arange(len(entries) + 1)).tolist()
        return (values[start:end] for start, end in pairwise(ends))

    order = np.argsort(places, stable=True)
    boxed = order[~np.isnan(sides[order, 0])]
    boxes = list(map(Box, tags[kinds[boxed]].tolist(), *sides[boxed].T.tolist()))
    tag_runs, box_runs = runs(order, tags[kinds[order]].tolist()), runs(boxed, boxes)
    for entry, own_tags, own_boxes in zip(entries, tag_runs, box_runs, strict=True):
        entry.yes, entry.boxes = list(dict.fromkeys(own_tags)), own_boxes


def _mark_unconfirmed(
    reading: Reading, scored: list[int], places: np.ndarray, kinds: np.ndarray, tags: list[str]
) -> None:
    """The tags for which only a model's detections speak."""
    pairs = places * len(tags) + kinds
    pairs[places < 0] = -1
    for pair in np.setdiff1d(pairs[scored], np.r_[-1, np.delete(pairs, scored)]).tolist():
        entry = reading.entries[pair // len(tags)]
        entry.origins = {**(entry.origins or {}), tags[pair % len(tags)]: Origin.BULK}
    count = counted(len(scored), "object")
    reading.assumed.append(f"an object with a score is a model's, and unconfirmed ({count})")


def _fields(images: list[dict[str, Any]], licences: Any) -> dict[str, Sequence[str]]:
    fields = facts_as_fields(images, without=NOT_FIELDS)
    if "license" in fields and isinstance(licences, list):
        names = {str(x.get("id")): str(x.get("name", "")) for x in licences if isinstance(x, dict)}
        fields["license"] = [names.get(id_, id_) for id_ in fields["license"]]
    return fields
