"""JSON and JSON Lines lists of samples, Hugging Face's among them, which are read as a table."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from annotator_gui.dataset.formats.layout import Storage
from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.tables.class_names import class_names_near
from annotator_gui.dataset.formats.tables.grid import Grid
from annotator_gui.dataset.formats.tables.headings import IMAGE, TAGS, image_headings, is_named
from annotator_gui.dataset.formats.tables.json_cells import Sample, columns_of_samples
from annotator_gui.dataset.formats.tables.readings import readings_of

VOCABULARY_KEYS = ("labels", "tags", "classes", "categories", "vocabulary", "names", "class_names")


class Samples(NamedTuple):
    samples: list[Sample]
    storage: Storage  # with the path to each
    unwritable: str = ""  # or else why they have none


def read(search: Search) -> Iterator[Reading]:
    for name in search.json_files():
        if not search.has(name):  # the card of an earlier file
            continue
        with search.trying(name, "a list of samples"):
            document = search.json(name)
            samples, storage, unwritable = _samples(document, search)
            tag_keys = [*search.source.tag_columns, *class_names_near(search, name)]
            if not (columns := columns_of_samples(samples, tag_keys)):
                raise HoldsNoTags("it holds no list of images with their tags")
            storage.vocabulary_key = key = _vocabulary_key(document, samples)
            storage.vocabulary = vocabulary = document[key] if key else []
            for column in columns if vocabulary else ():
                is_tags = column.is_named(TAGS) or column.heading in tag_keys
                if is_tags and not any(
                    _has_words(sample.get(column.heading)) for sample in samples
                ):
                    column.class_names = vocabulary
            places = [f"{name}, sample {number}" for number in range(1, len(samples) + 1)]
            grid = Grid(columns, places, storage=storage, unwritable=unwritable)
            for reading in readings_of(grid, name, search):
                reading.vocabulary = reading.vocabulary or vocabulary
                yield reading
            search.take(name)


def _samples(document: Any, search: Search, path: tuple[str, ...] = ()) -> Samples:
    """A list of samples, such lists under keys, one sample, or tags under each image's name."""
    if isinstance(document, list):
        items = {(*path, n): s for n, s in enumerate(map(_as_sample, document)) if s}
        return Samples(list(items.values()), Storage(list(items)))
    if not isinstance(document, dict):
        return Samples([], Storage())
    if found := _of_via(document):
        return Samples(found, Storage(), "they are VIA's regions and attributes")
    if found := _by_column(document):
        return Samples(found, Storage(), "the file has a data frame's columns, and not samples")
    if any(map(search.index.knows, document)):
        found = [
            {"image": image, **value}
            if isinstance(value, dict)
            else {"image": image, "tags": value}
            for image, value in document.items()
        ]
        return Samples(found, Storage([(*path, image) for image in document]))
    if found := _by_tag(document, search):
        return Samples(found, Storage(), "the file lists the images under each tag")
    lists = {
        key: _samples(value, search, (*path, key))
        for key, value in document.items()
        if isinstance(value, list)
        or (isinstance(value, dict) and any(map(search.index.knows, value)))
    }
    if splits := [key for key in lists if split_named(key) and lists[key].samples]:
        found = [{"split": key, **sample} for key in splits for sample in lists[key].samples]
        paths = [each for key in splits for each in lists[key].storage.records]
        unwritable = max(lists[key].unwritable for key in splits)
        return Samples(found, Storage(paths, splits_are_keys=True), unwritable)
    best = max(lists.values(), key=lambda each: _merit(each.samples, search), default=None)
    return best if best and best.samples else Samples([document], Storage([path]))


def _of_via(document: dict[str, Any]) -> list[Sample]:
    """From VIA's project or export: under each attribute, what an image and its regions have."""
    files = document.get("_via_img_metadata", document).values()
    if not all(isinstance(f, dict) and f.keys() >= {"filename", "regions"} for f in files):
        return []
    samples: list[Sample] = []
    for file in files:
        regions = file["regions"]
        regions = regions.values() if isinstance(regions, dict) else regions  # in version 1
        samples.append(sample := {"image": file["filename"]})
        for said in (file.get("file_attributes", {}), *(r["region_attributes"] for r in regions)):
            for key, value in said.items():
                ticked = [k for k in value if value[k]] if isinstance(value, dict) else [value]
                # A region's `name` is its class, and not an image's.
                key = "class" if is_named(key, IMAGE) else key
                sample.setdefault(key, []).extend(map(str, filter(None, ticked)))
    return samples


def _by_column(document: dict[str, Any]) -> list[Sample]:
    """As data frames write JSON: under each heading a list, or an object keyed by row."""
    if document.keys() >= {"columns", "data"} and all(
        isinstance(r, list) for r in document["data"]
    ):
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    cells = {k: dict(enumerate(v)) if isinstance(v, list) else v for k, v in document.items()}
    columns = {
        key: column
        for key, column in cells.items()
        # Objects say for themselves which image they are about.
        if isinstance(column, dict) and not any(isinstance(v, dict) for v in column.values())
    }
    rows = next((columns[key].keys() for key in image_headings(columns)), None)
    columns = {key: column for key, column in columns.items() if column.keys() == rows}
    if not rows or len(columns) < 2:
        return []
    return [{key: column[row] for key, column in columns.items()} for row in rows]


def _by_tag(document: dict[str, Any], search: Search) -> list[Sample]:
    """Under each tag, the list of its images."""
    lists = document.values()
    if not all(
        isinstance(names, list) and all(isinstance(n, str) for n in names) for names in lists
    ):
        return []
    if any(split_named(key) or is_named(key, IMAGE, TAGS) for key in document):
        return []
    if not any(search.index.knows(name) for names in lists for name in names[:10]):
        return []
    return [{"image": name, "tags": [tag]} for tag, names in document.items() for name in names]


def _as_sample(item: Any) -> Sample | None:
    """An object as it is. A pair is an image and its tags, as in StyleGAN's `dataset.json`."""
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str):
        return {"image": item[0], "tags": item[1]}
    return item if isinstance(item, dict) else None


def _merit(samples: list[Sample], search: Search) -> tuple[bool, bool, int]:
    """Whether they name images and have tags, unlike a list of licences or authors."""
    members = [member for sample in samples[:100] for member in sample.items()]
    has_tags = any(is_named(key, TAGS) for key, _ in members)
    names = any(isinstance(v, str | int) and search.index.knows(str(v)) for _, v in members)
    return has_tags and names, has_tags or names, len(samples)


def _vocabulary_key(document: Any, samples: list[Sample]) -> str:
    """Of the list of all tags that some files have beside their samples."""
    if isinstance(document, dict) and document not in samples[:1]:
        columns = samples[0].keys() if samples and _by_column(document) else ()
        for key in (key for key in VOCABULARY_KEYS if key not in columns):
            tags = document.get(key)
            if tags and isinstance(tags, list) and all(isinstance(tag, str) for tag in tags):
                return key
    return ""


def _has_words(value: Any) -> bool:
    """The tag "3" is a name, and the tag 3 is the number of one."""
    return any(isinstance(item, str) for item in (value if isinstance(value, list) else [value]))
