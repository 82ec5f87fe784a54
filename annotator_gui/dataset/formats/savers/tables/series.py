"""Items in a text, which can come and go while the rest keep their spelling and spacing."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, Self


class Series(NamedTuple):
    opening: str
    items: list[str]
    gaps: list[str]  # between the items
    closing: str

    @classmethod
    def of(cls, text: str, spans: Sequence[tuple[int, int]]) -> Self:
        """There must be at least one span."""
        items = [text[start:end] for start, end in spans]
        gaps = [text[before[1] : after[0]] for before, after in pairwise(spans)]
        return cls(text[: spans[0][0]], items, gaps, text[spans[-1][1] :])

    def joined(self, slots: Iterable[tuple[int | None, str]], gap: str) -> str:
        """With these items, each in an old one's place or else after `gap`."""
        pieces = [p for at, item in slots for p in (self.gaps[at - 1] if at else gap, item)]
        return "".join([self.opening, *pieces[1:], self.closing])


def spliced(text: str, splices: Iterable[tuple[int, int, str]]) -> str:
    """With new text between each start and end. No two may overlap."""
    pieces: list[str] = []
    done = 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += text[done:start], new
        done = end
    return "".join([*pieces, text[done:]])
