"""Where and how a table has its tags: what its reader found, and Save needs to write them back."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Self

Key = int | tuple[str, ...]  # a column: its place from 0, or its name within any outer objects
Record = Hashable  # a row: its line, its number, its path within JSON, or a file of its own
_MAPPINGS = ("headings", "class_names", "split_words", "extra_lists")


class Shape(StrEnum):
    LISTS = auto()  # a cell has any number of tags
    CELLS = auto()  # a cell for each of an image's tags: `tag1`, `tag2`
    ROWS = auto()  # a row for each of an image's tags
    ANSWERS = auto()  # a row for each image and tag, which says yes or no
    COLUMNS = auto()  # a column for each tag


@dataclass
class Storage:
    """How the rows stand in their file."""

    records: Sequence[Record] = ()  # for each row of a grid, or each entry of a reading
    heading_line: int = 0  # 0 if there is none
    missing_headings: int = 0  # at the left, as above R's names of rows
    delimiter: str = ""
    sheet: str = ""
    vocabulary: Sequence[str] = ()  # JSON's list of all tags
    vocabulary_key: str = ""
    splits_are_keys: bool = False  # JSON has a list of samples under `train`, and so on
    spells_names: bool = True  # a row has one image's name, and not an id or a group's


@dataclass
class Layout:
    shape: Shape
    storage: Storage
    headings: dict[Key, str]  # of every column
    image: Key
    tags: list[Key]
    separator: str = ""
    separator_is_guessed: bool = False  # from the cells, so that a new tag may change the guess
    runs_on: bool = False  # cells past the last column are tags too
    class_names: dict[Key, Sequence[str]] = field(default_factory=dict)
    answer: Key | None = None  # such as `present`
    no_is: str = "0"  # or "-1", or "" beside ticks
    split: Key | None = None
    split_words: dict[int, str] = field(default_factory=dict)  # by `Split`
    # Of our own exports:
    labelled: Key | None = None
    extra_lists: dict[str, Key] = field(default_factory=dict)  # by heading

    def as_plain(self) -> dict[str, Any]:
        """As JSON can hold it, for files with an image each. It lacks their names."""
        plain = vars(self) | {name: list(vars(self)[name].items()) for name in _MAPPINGS}
        return json.loads(json.dumps(plain | {"storage": self.storage.spells_names}))

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        values = {name: _frozen(value) for name, value in plain.items()}
        values |= {name: dict(values[name]) for name in _MAPPINGS}
        values |= {"shape": Shape(plain["shape"]), "tags": list(values["tags"])}
        values["storage"] = Storage(spells_names=plain["storage"])
        return cls(**values)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
