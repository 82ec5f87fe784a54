"""Changes to JSON text that keep its indentation, its order of keys and its escapes."""

import json
import re
from collections import defaultdict
from typing import Any, NamedTuple

from annotator_gui.dataset.formats.savers.tables.series import Series

_DECODER = json.JSONDecoder()
_FILLER = re.compile(r"[\s,:\0]*+")
# Some programs end a line at the first three. The rest are halves of pairs, which have no bytes.
_ALWAYS_ESCAPED = re.compile("[\x85\u2028\u2029\ud800-\udc7f\udd00-\udfff]")
_SHORT = 1000  # characters that show how a file is spaced


class Member(NamedTuple):
    """Of an object or an array."""

    key: str | int
    start: int  # of its key, if it is written with one
    value_start: int
    end: int


def value_at(text: str, start: int) -> tuple[Any, int]:
    """With where it ends. Raises `ValueError`."""
    return _DECODER.raw_decode(text, start)


def after_filler(text: str, start: int) -> int:
    return filler.end() if (filler := _FILLER.match(text, start)) else start


def members_of(text: str, start: int) -> list[Member]:
    """Of the object or array that opens at `start`."""
    members: list[Member] = []
    at = after_filler(text, start + 1)
    while text[at] not in "]}":
        key, value_start = len(members), at
        if text[start] == "{":
            key, end = value_at(text, at)
            value_start = after_filler(text, end)
        members.append(Member(key, at, value_start, end := value_at(text, value_start)[1]))
        at = after_filler(text, end)
    return members


class JsonStyle(NamedTuple):
    comma: str
    colon: str
    escapes: bool  # of all that is not ASCII

    @classmethod
    def of(cls, text: str, is_unicode: bool = True) -> "JsonStyle":
        is_compact = bool(re.search(r'":[^ ]', text[:_SHORT])) and '": ' not in text[:_SHORT]
        escapes = not is_unicode or (text.isascii() and "\\u" in text)
        return cls(",", ":", escapes) if is_compact else cls(", ", ": ", escapes)

    def dumped(self, value: Any) -> str:
        text = json.dumps(value, ensure_ascii=self.escapes, separators=(self.comma, self.colon))
        return _ALWAYS_ESCAPED.sub(lambda mark: f"\\u{ord(mark[0]):04x}", text)

    def patched(self, text: str, new: Any) -> str:
        """The text of one value, changed as little as will make it `new`."""
        old = value_at(text, 0)[0]
        if old is new or (type(old) is type(new) and old == new):
            return text
        if not (type(old) is type(new) and isinstance(old, list | dict) and old and new):
            return self.dumped(new)
        members = members_of(text, 0)
        series = Series.of(text, [(member.start, member.end) for member in members])
        slots: list[tuple[int | None, str]] = []
        if isinstance(old, dict):
            place_of = {member.key: place for place, member in enumerate(members)}
            for key, value in new.items():
                if (place := place_of.get(key)) is None:
                    slots.append((None, self.dumped(key) + self.colon + self.dumped(value)))
                else:
                    _, start, middle, end = members[place]
                    slots.append(
                        (place, text[start:middle] + self.patched(text[middle:end], value))
                    )
        else:
            places = defaultdict(list)
            for place, item in reversed(list(enumerate(old))):
                places[repr(item)].append(place)
            for number, item in enumerate(new):
                if same := places[repr(item)]:
                    slots.append((place := same.pop(), series.items[place]))
                elif len(old) == len(new):
                    slots.append((number, self.patched(series.items[number], item)))
                else:
                    slots.append((None, self.dumped(item)))
        return series.joined(slots, self.gap(series.gaps, series.opening))

    def gap(self, gaps: list[str], opening: str) -> str:
        """What goes before a new member."""
        return gaps[0] if gaps else "," + opening[1:] if "\n" in opening else self.comma
