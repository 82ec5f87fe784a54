"""What is known of each image besides its tags: a typed column for each fact."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Self

import numpy as np

from annotator_gui.dataset.field_types import typed

NO_VALUE = -1
_PLAIN_INTEGERS = re.compile("(?:\0(?:-?[1-9][0-9]*+|0)?+)*+")


class FieldType(Enum):
    """The value is numpy's `dtype.kind`."""

    TEXT = "O"
    NUMBER = "f"
    DATE = "M"


@dataclass(frozen=True, eq=False)
class Field:
    """Each value is held once, so a test or a count goes over the values and not the images."""

    values: np.ndarray  # distinct and rising: `str` objects, float64 or datetime64[s]
    codes: np.ndarray  # (images,) int32: a place in `values`, or `NO_VALUE`
    # The cells that numbers or dates came from, for an export: `1.10` and `n/a` are not as `text`
    # gives them. The distinct ones are joined by NUL, and each image has a place among them.
    spellings: str = ""
    spelling_of: np.ndarray | None = None

    @classmethod
    def of_values(cls, images: int, rows: np.ndarray, values: np.ndarray) -> Self:
        """With a value for each of `rows`, of a type as above. Of repeats, the last counts."""
        distinct, places = np.unique(values, return_inverse=True)
        codes = np.full(images, NO_VALUE, np.int32)
        codes[rows] = places
        return cls(distinct, codes)

    @classmethod
    def of_cells(cls, images: int, rows: np.ndarray, cells: Sequence[str]) -> Self:
        """From text, which gives numbers or dates if all of it does. A blank is no value."""
        spellings = list(dict.fromkeys(cells))
        texts = list(map(str.strip, spellings))
        if (values := typed(texts)) is None:
            spelt = cls.of_texts(texts)
        else:
            known = np.flatnonzero(~np.isnan(values))
            spelt = cls.of_values(len(values), known, values[known])
        places = _places(cells, spellings) if len(texts) < len(cells) else np.arange(len(cells))
        given = spelt.codes[places]
        codes = np.full(images, NO_VALUE, np.int32)
        codes[rows[given != NO_VALUE]] = given[given != NO_VALUE]
        if values is None or _PLAIN_INTEGERS.fullmatch(joined := "\0".join(["", *texts])):
            return cls(spelt.values, codes)
        spelling_of = np.zeros(images, np.min_scalar_type(len(texts)))
        for some in (given == NO_VALUE, given != NO_VALUE):  # a value outranks a blank
            spelling_of[rows[some]] = places[some] + 1
        return cls(spelt.values, codes, joined, spelling_of)

    @classmethod
    def of_texts(cls, texts: Sequence[str]) -> Self:
        """From each image's text, which stays text. An empty one is no value."""
        distinct = sorted(filter(None, dict.fromkeys(texts)))
        return cls(np.array(distinct, object), _places(texts, ["", *distinct]) - 1)

    @property
    def type(self) -> FieldType:
        return FieldType(self.values.dtype.kind)

    def where(self, fitting: np.ndarray) -> np.ndarray:
        """(images,) bool: whether each image's value is among those in a mask over `values`."""
        return np.append(fitting, False)[self.codes]

    def counts(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(values,): how many of those images have each."""
        return np.bincount(self.codes[rows] + 1, minlength=len(self.values) + 1)[1:]

    def text(self, code: int) -> str:
        """A value as people write it, or "" for none."""
        if code == NO_VALUE:
            return ""
        if self.type is FieldType.NUMBER:
            return np.format_float_positional(self.values[code], trim="-")
        if self.type is FieldType.DATE:
            return str(self.values[code]).removesuffix("T00:00:00").replace("T", " ")
        return self.values[code]

    def cells(self, rows: np.ndarray) -> list[str]:
        """Those images' values as they were spelt, with "" for none."""
        if self.spelling_of is not None:
            return np.array(self.spellings.split("\0"), object)[self.spelling_of[rows]].tolist()
        used, places = np.unique(self.codes[rows], return_inverse=True)
        return np.array(list(map(self.text, used.tolist())), object)[places].tolist()


@dataclass(frozen=True, eq=False)
class Fields(Mapping[str, Field]):
    """Fields by name, in the order in which they are shown. It never changes."""

    by_name: dict[str, Field] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Field:
        return self.by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_name)

    def __len__(self) -> int:
        return len(self.by_name)

    def followed_by(self, others: Mapping[str, Field]) -> "Fields":
        """With those of `others` whose names, in any case, are not taken."""
        taken = {name.casefold() for name in self}
        return Fields(self.by_name | {n: f for n, f in others.items() if n.casefold() not in taken})

    def of_image(self, row: int) -> dict[str, str]:
        """The text of each value that one image has."""
        return {name: text for name, each in self.items() if (text := each.text(each.codes[row]))}

    @classmethod
    def from_arrays(cls, texts: dict[str, list[str]], arrays: dict[str, np.ndarray]) -> Self:
        """The reverse of `as_arrays`."""
        return cls(
            {
                name: Field(
                    arrays.get(f"field {number} values", np.array(values, object)),
                    arrays[f"field {number} codes"],
                    bytes(arrays.get(f"field {number} spellings", b"")).decode(),
                    arrays.get(f"field {number} spelling_of"),
                )
                for number, (name, values) in enumerate(texts.items())
            }
        )

    def as_arrays(self) -> tuple[dict[str, list[str]], dict[str, Any]]:
        """For a file: each name with its values if they are text, and all else as arrays."""
        texts, arrays = {}, {}
        for number, (name, each) in enumerate(self.items()):
            arrays[f"field {number} codes"] = each.codes
            texts[name] = each.values.tolist() if each.type is FieldType.TEXT else []
            if each.type is not FieldType.TEXT:
                arrays[f"field {number} values"] = each.values
            if each.spelling_of is not None:
                arrays[f"field {number} spellings"] = np.frombuffer(
                    each.spellings.encode(), np.uint8
                )
                arrays[f"field {number} spelling_of"] = each.spelling_of
        return texts, arrays


def _places(texts: Sequence[str], distinct: list[str]) -> np.ndarray:
    place_of = dict(zip(distinct, range(len(distinct)), strict=True))
    return np.fromiter(map(place_of.__getitem__, texts), np.int32, len(texts))
