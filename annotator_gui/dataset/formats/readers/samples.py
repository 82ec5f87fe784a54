"""JSON and JSON Lines lists of samples, Hugging Face's among them, which are read as a table."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from annotator_gui.dataset.formats.columns import TAGS, Column, key_of, table_of
from annotator_gui.dataset.formats.readers.table import readings_of
from annotator_gui.dataset.formats.reading import Reading
from annotator_gui.dataset.formats.search import HoldsNoTags, Search
from annotator_gui.dataset.formats.splits import split_named
from annotator_gui.dataset.formats.spreadsheet import cell_text

MAX_FIELDS = 5000
VOCABULARY_KEYS = ("labels", "tags", "classes", "categories", "vocabulary", "names", "class_names")

Sample = dict[str, Any]


def read(search: Search) -> Iterator[Reading]:
    for name in search.json_files():
        with search.trying(name, "a list of samples"):
            document = search.json(name)
            found = _samples(document, search)
            vocabulary = _vocabulary(document, found)
            samples = [_cells(sample, vocabulary) for sample in found]
            fields = dict.fromkeys(field for sample in samples for field in sample)
            if not 0 < len(fields) <= MAX_FIELDS:
                raise HoldsNoTags("it holds no list of images with their tags")
            columns = [Column(field, [s.get(field, "") for s in samples]) for field in fields]
            places = [f"{name}, sample {number}" for number in range(1, len(samples) + 1)]
            table = table_of(columns, places, search.index, search.source.image_column)
            for reading in readings_of(table, name, search.source):
                reading.vocabulary = reading.vocabulary or vocabulary
                yield reading
            search.take(name)


def _samples(document: Any, search: Search) -> list[Sample]:
    """A list of samples, such lists under keys, one sample, or tags under each image's name."""
    if isinstance(document, list):
        return [sample for sample in document if isinstance(sample, dict)]
    if not isinstance(document, dict):
        return []
    if any(map(search.index.knows, document)):
        return [
            {"image": image, **value}
            if isinstance(value, dict)
            else {"image": image, "tags": value}
            for image, value in document.items()
        ]
    lists = {
        key: _samples(value, search)
        for key, value in document.items()
        if isinstance(value, list)
        or (isinstance(value, dict) and any(map(search.index.knows, value)))
    }
    if splits := [key for key in lists if split_named(key) and lists[key]]:
        return [{"split": key, **sample} for key in splits for sample in lists[key]]
    return max(lists.values(), key=lambda found: _merit(found, search), default=[]) or [document]


def _merit(samples: list[Sample], search: Search) -> tuple[bool, bool, int]:
    """Whether they have tags and name images, unlike a list of licences or authors."""
    fields = [field for sample in samples[:100] for field in sample.items()]
    return (
        any(TAGS.fullmatch(key_of(key)) for key, _ in fields),
        any(isinstance(value, str) and search.index.knows(value) for _, value in fields),
        len(samples),
    )


def _vocabulary(document: Any, samples: list[Sample]) -> list[str]:
    """The list of all tags that some files have beside their samples."""
    if isinstance(document, dict) and document not in samples[:1]:
        for tags in map(document.get, VOCABULARY_KEYS):
            if tags and isinstance(tags, list) and all(isinstance(tag, str) for tag in tags):
                return tags
    return _numbered_tags(samples)


def _numbered_tags(samples: list[Sample]) -> list[str]:
    """Where every sample has a row of 0s and 1s of one length, each place is a tag."""
    rows = [v for sample in samples[:100] for k, v in sample.items() if TAGS.fullmatch(key_of(k))]
    tags = [str(n) for n in range(len(rows[0]))] if rows and isinstance(rows[0], list) else []
    return tags if all(_is_multi_hot(row, tags) for row in rows) else []


def _is_multi_hot(value: Any, tags: list[str]) -> bool:
    return (
        isinstance(value, list) and len(value) == len(tags) > 2 and all(v in (0, 1) for v in value)
    )


def _cells(sample: Sample, vocabulary: list[str]) -> dict[str, str]:
    cells: dict[str, str] = {}
    for field, value in sample.items():
        is_tags = bool(TAGS.fullmatch(key_of(field)))
        if is_tags and isinstance(value, dict) and _are_numbers(value.values()):
            cells |= {tag: cell_text(answer) for tag, answer in value.items()}
        elif is_tags and _is_multi_hot(value, vocabulary):
            cells |= dict(zip(vocabulary, map(cell_text, value), strict=True))
        elif is_tags and (vocabulary or not _is_scalar(value)):
            cells[field] = json.dumps(_tags(value, vocabulary), ensure_ascii=False)
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            cells[field] = json.dumps(value, ensure_ascii=False)
        elif isinstance(value, dict) and "path" in value:  # Hugging Face's image feature
            cells[field] = cell_text(value["path"])
        elif _is_scalar(value):
            cells[field] = cell_text(value)
    return cells


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, list | dict)


def _are_numbers(values: Iterable[Any]) -> bool:
    return all(isinstance(value, int | float | None) for value in values)


def _tags(value: Any, vocabulary: list[str]) -> list[str]:
    """From names, from numbers in the vocabulary, or from objects that have a name."""
    if isinstance(value, dict):
        inner = [
            v
            for k, v in value.items()
            if k == "name" or TAGS.fullmatch(key_of(k)) or k.endswith("labels")
        ]
        inner.sort(key=lambda item: isinstance(item, int))
        return _tags(inner[0], vocabulary) if inner else []
    if not isinstance(value, list):
        if vocabulary and isinstance(value, int):
            return [vocabulary[value]] if value >= 0 else []
        return [] if value is None else [cell_text(value)]
    return [tag for item in value for tag in _tags(item, vocabulary)]
