"""Tags' names before and after renames, for label files that have had only some of those."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Rename(NamedTuple):
    old: str
    new: str | None  # None: deleted
    is_reversible: bool = False  # the new name was free, so no tags were merged


def translation(then: Sequence[Rename], now: Sequence[Rename]) -> list[Rename]:
    """What turns the names that one history of renames gave into those that another gives."""
    shared = 0
    while shared < min(len(then), len(now)) and then[shared][:2] == now[shared][:2]:
        shared += 1
    undone = (each for each in reversed(then[shared:]) if each.is_reversible)
    return [*(Rename(new or "", old, True) for old, new, _ in undone), *now[shared:]]


def followed(tag: str | None, renames: Iterable[Rename]) -> str | None:
    for old, new, _ in renames:
        tag = new if tag == old else tag
    return tag
