"""How one image's list of tags is to change, said so that the rest of the list stays as it is."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from annotator_gui.dataset.formats.tag_lists import clean_tag


@dataclass(frozen=True)
class ListChange:
    """A tag that it does not name stays, so it is safe on a list that has changed meanwhile."""

    replaced: dict[str, str | None]  # a tag in the file, and the one that takes its place, if any
    added: dict[str, str | None]  # a new tag, and the file's tag that it goes before, or None

    @classmethod
    def between(
        cls, old: Sequence[str], new: Sequence[str], successors: Mapping[str, str | None]
    ) -> Self:
        """`successors` has the tags of `old` that were renamed, deleted or replaced."""
        waiting, heirs = dict.fromkeys(new), dict[str, str | None]()
        for tag in old:
            heir = successors.get(tag, tag)
            heirs[tag] = heir if heir in waiting else None
            waiting.pop(heir or "", None)
        # A new tag takes the place of one that is dropped there, unless it is merely last.
        added, place, ahead = dict[str, str | None](), 0, list[str]()
        place_of = {heirs[tag]: number for number, tag in enumerate(old)}
        for tag in new:
            if tag in waiting:
                ahead.append(tag)
                continue
            vacant = [other for other in old[place : place_of[tag]] if heirs[other] is None]
            heirs |= zip(vacant, ahead, strict=False)
            added |= dict.fromkeys(ahead[len(vacant) :], old[place_of[tag]])
            place, ahead = place_of[tag] + 1, []
        replaced = {tag: heir for tag, heir in heirs.items() if heir != tag}
        return cls(replaced, added | dict.fromkeys(ahead))

    def __bool__(self) -> bool:
        return bool(self.replaced or self.added)

    def slots(self, tags: Iterable[str]) -> list[tuple[int | None, str]]:
        """The new list: each tag, with the place in the old list that it has, or None if added.

        A tag that stays is as it was written.
        """
        written = list(tags)
        cleaned = list(map(clean_tag, written))
        present = {tag for tag in cleaned if tag not in self.replaced}
        seen = present | {self.replaced[tag] for tag in cleaned if tag in self.replaced}
        before = defaultdict(list)
        for tag, follower in self.added.items():
            if tag not in seen:
                before[follower if follower in cleaned else None].append((None, tag))
        slots: list[tuple[int | None, str]] = []
        for place, (text, tag) in enumerate(zip(written, cleaned, strict=True)):
            slots += before.pop(tag, [])
            if tag not in self.replaced:
                slots.append((place, text))
            elif (heir := self.replaced[tag]) and heir not in present:
                slots.append((place, heir))
                present.add(heir)
        return slots + before[None]

    def applied(self, tags: Iterable[str]) -> list[str]:
        return [tag for _, tag in self.slots(tags)]
