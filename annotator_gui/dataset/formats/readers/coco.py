"""COCO, and LVIS with its explicit negatives: an image has the tag of each object in it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from annotator_gui.dataset.formats.reading import Entry, Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_of_file
from annotator_gui.dataset.formats.spreadsheet import cell_text


def read(search: Search) -> Iterator[Reading]:
    for name in search.json_files():
        with search.trying(name, "COCO"):
            document = search.json(name)
            if isinstance(document, dict) and _is_coco(document):
                search.take(name)
                yield _reading(name, document)


def _is_coco(document: dict[str, Any]) -> bool:
    images = document.get("images")
    return (
        isinstance(images, list)
        and all(isinstance(image, dict) and "id" in image for image in images[:1])
        and ("annotations" in document or "info" in document)
    )


def _reading(name: str, document: dict[str, Any]) -> Reading:
    if not document.get("annotations"):
        raise HoldsNoTags("it lists COCO images, but no annotations")
    if not document.get("categories"):
        raise HoldsNoTags("it has no categories, as with COCO's captions")
    # Ids are compared as text, since hand-made files mix 7 with "7".
    tags = {str(category["id"]): cell_text(category["name"]) for category in document["categories"]}
    reading = Reading(
        "COCO objects", name, vocabulary=list(tags.values()), split=split_of_file(name)
    )
    present = defaultdict(set)
    for annotation in document["annotations"]:
        for segment in annotation.get("segments_info", [annotation]):
            if "score" in segment:
                raise HoldsNoTags("it holds a model's scored detections, not labels")
            present[str(annotation["image_id"])].add(str(segment["category_id"]))
    for image in document["images"]:
        file = str(image.get("file_name") or image["coco_url"])
        ids = present.pop(str(image["id"]), set())
        for stray in sorted(ids - tags.keys()):
            reading.report("", f"{file} has an object of category {stray}, which is not listed")
        entry = Entry(file, [tags[id_] for id_ in ids & tags.keys()], complete=True)
        if "neg_category_ids" in image:
            entry.complete, entry.no = False, [tags[str(id_)] for id_ in image["neg_category_ids"]]
        reading.entries.append(entry)
    for stray in present:
        reading.report("", f"it has objects in image {stray}, which is not listed")
    return reading
