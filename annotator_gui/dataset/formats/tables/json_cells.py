"""Typed values, as JSON and Parquet have them, turned into a table's cells and into tags."""

import ast
import json
import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from annotator_gui.dataset.formats.search import HoldsNoTags
from annotator_gui.dataset.formats.spreadsheet import cell_text
from annotator_gui.dataset.formats.tables.columns import Column
from annotator_gui.dataset.formats.tables.headings import TAGS, is_named, is_plainly
from annotator_gui.dataset.formats.tag_lists import OBJECT

MAX_KEYS = 5000
LONGEST_TEXT = 10_000  # characters; more is a picture in base64, or an outline

Sample = dict[str, Any]


def columns_of_samples(samples: Sequence[Sample], tag_keys: Collection[str] = ()) -> list[Column]:
    """A column for each key. `tag_keys` hold tags, besides those that are called so."""
    cells: dict[str, list[str]] = {}
    wanted = set(map(str.casefold, tag_keys))
    holds_tags: dict[str, bool] = {}
    paths: dict[str, tuple[str, ...]] = {}
    for row, sample in enumerate(samples):
        for key, value in sample.items():
            if key not in holds_tags:
                holds_tags[key] = key.casefold() in wanted or is_named(key, TAGS)
            for heading, cell in _cells(key, value, holds_tags[key]):
                if heading not in cells:
                    if len(cells) == MAX_KEYS:
                        raise HoldsNoTags(f"it is over the limit of {MAX_KEYS:,} different keys")
                    cells[heading] = [""] * len(samples)
                    paths[heading] = _path(key, value, heading)
                cells[heading][row] = cell
    return [Column(heading, column, key=paths[heading]) for heading, column in cells.items()]


def _path(key: str, value: Any, heading: str) -> tuple[str, ...]:
    """The keys that lead to the cell which `_cells` gives under that heading."""
    if not isinstance(value, dict):
        return (key,)
    inner = "path" if "path" in value else heading.removeprefix(f"{key}.")
    return (key, inner) if inner in value and (heading != key or inner == "path") else (key,)


def _cells(key: str, value: Any, holds_tags: bool) -> Iterator[tuple[str, str]]:
    """The headings and cells that one value gives: several for an object of plain values."""
    if _is_plain(value):
        text = cell_text(value)
        yield key, text if holds_tags or len(text) <= LONGEST_TEXT else ""
    elif isinstance(value, dict) and "path" in value:  # Hugging Face's image feature
        yield key, cell_text(value["path"])
    elif isinstance(value, dict) and holds_tags and value and _are_answers(value):
        yield from zip(value, map(cell_text, value.values()), strict=True)
    elif (holds_tags or _is_words(value) or _is_result(value)) and (
        tags := tags_in(value)
    ) is not None:
        yield key, json.dumps(tags, ensure_ascii=False)
    elif isinstance(value, dict):
        yield from ((f"{key}.{k}", cell_text(v)) for k, v in value.items() if _is_plain(v))


def tags_in(value: Any) -> list[str | int | float] | None:
    """The names or class numbers in a list, or in objects that have one. None if it has none."""
    if isinstance(value, list | tuple):
        found = [[item] if isinstance(item, str) else tags_in(item) for item in value]
        if found and all(tags is None for tags in found):
            return None
        return [tag for tags in found for tag in tags or ()]
    if isinstance(value, dict):
        return _tags_of_object(value)
    if value is None:
        return None
    return [value + 0 if isinstance(value, int | float) else cell_text(value)]


def _tags_of_object(members: dict[str, Any]) -> list[str | int | float] | None:
    if isinstance(paths := members.get("taxonomy"), list):  # Label Studio's
        return tags_in([path[-1:] if isinstance(path, list) else path for path in paths])
    keys = [key for key in members if _names_tags(str(key))]
    # Words rather than ids, and an object's `label` rather than the `tags` that it bears itself.
    found = {key: tags for key in keys if (tags := tags_in(members[key])) is not None}

    def doubt(key: str) -> tuple[bool, bool, bool]:
        has_words = any(isinstance(tag, str) for tag in found[key])
        return not has_words, not _is_plain(members[key]), not is_plainly(key, TAGS)

    if found:
        return found[min(found, key=doubt)]
    if all(map(_is_words, members.values())):  # tags in groups: {"species": [], "general": []}
        return tags_in(list(members.values()))
    return None


def tags_in_object(cell: str) -> list[str] | None:
    """The tags in a cell that spells out a JSON or Python object, or a list of them."""
    if "{" not in cell or not OBJECT.match(cell.strip()):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            with warnings.catch_warnings(action="ignore"):
                value = parse(cell.strip())
            if isinstance(value, dict) and _are_answers(value):
                is_yes_or_no = all(answer in (0, 1) for answer in value.values())
                return [str(tag) for tag in value if value[tag]] if is_yes_or_no else None
            return None if (tags := tags_in(value)) is None else list(map(cell_text, tags))
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def _names_tags(key: str) -> bool:
    return key == "name" or key.endswith("labels") or is_named(key, TAGS)


def _is_plain(value: Any) -> bool:
    return not isinstance(value, list | dict | tuple)


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_result(value: Any) -> bool:
    """Whether it is Label Studio's, whose key is whatever the project's author chose."""
    first = value[0] if isinstance(value, list) and value else value
    return isinstance(first, dict) and any(
        key in ("choices", "taxonomy") or str(key).endswith("labels") for key in first
    )


def _are_answers(members: dict[str, Any]) -> bool:
    return all(isinstance(value, int | float | None) for value in members.values())
