"""A dataset's tags, each with an id that outlasts its name and its column."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import chain
from typing import Any, Self

import numpy as np

from annotator_gui.errors import UserError

LEVEL_MARK = "|"  # in the name of a tag whose last part alone would not tell it from another


@dataclass(frozen=True)
class Relations:
    """How one tag stands to the others."""

    parent: int | None = None  # an id
    aliases: tuple[str, ...] = ()
    group: str = ""  # an image may have only one tag of a group


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """It never changes: each method gives a new one. Ids hold while a dataset is open."""

    names: list[str]  # by column
    ids: np.ndarray  # by column
    next_id: int  # no tag has ever had this id, or a higher one
    relations: dict[int, Relations] = field(default_factory=dict)  # by id

    @classmethod
    def of(cls, names: Sequence[str], parents: Iterable[int] = ()) -> Self:
        """`parents` is as `parent_columns`."""
        relations = {tag: Relations(int(up)) for tag, up in enumerate(parents) if up >= 0}
        return cls(list(names), np.arange(len(names)), len(names), relations)

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def column(self, name: str) -> int:
        """The column of the tag with this name or alias."""
        if name not in self:
            raise UserError(f"There is no tag “{name}”.")
        return self._columns[name]

    def columns(self, names: Iterable[str]) -> np.ndarray:
        """The column of each name, or -1."""
        return np.array([self._columns.get(name, -1) for name in names], np.intp)

    def columns_of(self, other: "Vocabulary") -> np.ndarray:
        """The column here, or -1, of each tag of an earlier or later vocabulary, by its id."""
        return np.append(self.column_of_id, -1)[np.minimum(other.ids, self.next_id)]

    @cached_property
    def column_of_id(self) -> np.ndarray:
        """(next_id,): each id's column, or -1 where its tag has been deleted."""
        columns = np.full(self.next_id, -1, np.intp)
        columns[self.ids] = np.arange(len(self))
        return columns

    def relations_of(self, name: str) -> Relations:
        return self.relations.get(self._id(name), Relations())

    def ancestors(self, name: str) -> list[str]:
        """The tag's parent, that one's parent, and so on. A deleted tag is passed over."""
        found, parent = [], self.relations_of(name).parent
        while parent is not None:
            if (column := self.column_of_id[parent]) >= 0:
                found.append(self.names[column])
            parent = self.relations.get(parent, Relations()).parent
        return found

    @cached_property
    def parent_columns(self) -> np.ndarray:
        """(tags,): the column of each tag's nearest ancestor, or -1."""
        if not self.relations:
            return np.full(len(self), -1, np.intp)
        lines = map(self.ancestors, self.names)
        return np.array([self._columns[line[0]] if line else -1 for line in lines], np.intp)

    def with_descendants(self, columns: np.ndarray) -> np.ndarray:
        """Those columns and the columns of all tags beneath them, ascending."""
        chosen = np.zeros(len(self) + 1, bool)  # the last stands for "no parent"
        chosen[columns] = True
        while (children := chosen[self.parent_columns] & ~chosen[:-1]).any():
            chosen[:-1] |= children
        return np.flatnonzero(chosen)

    def last_part(self, name: str) -> str:
        """`Paris`, for a tag that is named by its path `Places|France|Paris`."""
        is_nested = self.relations_of(name).parent is not None
        return (is_nested and name.rpartition(LEVEL_MARK)[2]) or name

    def path(self, name: str) -> tuple[str, ...]:
        """The levels from the top of the tag's tree down to the tag."""
        return tuple(map(self.last_part, [*reversed(self.ancestors(name)), name]))

    @cached_property
    def paths(self) -> list[str]:
        """By column: each tag's whole path, as in `Places|France|Lyon`."""
        if not self.relations:
            return self.names
        return [LEVEL_MARK.join(self.path(name)) for name in self.names]

    def meant_by(self, text: str) -> str:
        """The name of the tag at a path, or the whole path that a new tag there would have.

        The path may start at any branch. Other text stays as it is.
        """
        if text in self:
            return self.names[self.column(text)]
        if not (levels := self._levels(text)):
            return text
        if levels[0] in self:
            levels[0] = self.paths[self.column(levels[0])]
        path = LEVEL_MARK.join(levels)
        return self._named_at.get(path, path)

    def ending_in(self, part: str) -> np.ndarray:
        """The columns of the tags that are named by a path with this last part."""
        if not self.relations:
            return np.empty(0, np.intp)
        named = (name for name in self.names if name.endswith(LEVEL_MARK + part))
        return self.columns(name for name in named if self.last_part(name) == part)

    def added(self, names: Iterable[str]) -> Self:
        """With those names that are new at its end. It is itself if none is.

        In a tree, a name that is a path goes beneath its branch, which is added too if need be.
        Where a tag has that path already, the name becomes its alias.
        """
        new = [name for name in dict.fromkeys(names) if name not in self]
        paths = [name for name in new if self._levels(name)[1:]]
        plain = self._appended([name for name in new if not self._levels(name)[1:]])
        return reduce(type(self)._planted, paths, plain)

    def grafted(self, names: Iterable[str], tree: "Vocabulary") -> Self:
        """With those of another vocabulary's tags that are new, each beneath its branch there."""
        lines = ([*reversed(tree.ancestors(name)), name] for name in names if name not in self)
        new = [name for name in dict.fromkeys(chain.from_iterable(lines)) if name not in self]
        grown = self._appended(new)
        above = {grown._id(name): tree.ancestors(name)[:1] for name in new}
        relations = {tag: Relations(grown._id(up[0])) for tag, up in above.items() if up}
        return replace(grown, relations=grown.relations | relations) if relations else grown

    def renamed(self, old: str, new: str) -> Self:
        names = list(self.names)
        names[self.column(old)] = new
        return replace(self, names=names)

    def without(self, name: str) -> Self:
        column = self.column(name)
        names = self.names[:column] + self.names[column + 1 :]
        return replace(self, names=names, ids=np.delete(self.ids, column))

    def related(
        self, name: str, parent: str | None = None, aliases: Sequence[str] = (), group: str = ""
    ) -> Self:
        """With these in place of a tag's relations."""
        if parent is not None and name in (parent, *self.ancestors(parent)):
            raise UserError(f"“{name}” cannot be under “{parent}”, which is under it.")
        if taken := [a for a in aliases if a in self and self.column(a) != self.column(name)]:
            raise UserError(f"“{taken[0]}” already means another tag.")
        new = Relations(None if parent is None else self._id(parent), tuple(aliases), group)
        return replace(self, relations=self.relations | {self._id(name): new})

    def _levels(self, text: str) -> list[str]:
        """None, unless there is a tree and the text is a path."""
        if not (self.relations and LEVEL_MARK in text):
            return []
        return list(filter(None, map(str.strip, text.split(LEVEL_MARK))))

    def _appended(self, new: list[str]) -> Self:
        if not new:
            return self
        ids = np.r_[self.ids, self.next_id : self.next_id + len(new)]
        return replace(self, names=self.names + new, ids=ids, next_id=self.next_id + len(new))

    def _planted(self, path: str) -> Self:
        if (tag := self.meant_by(path)) in self:
            if path in self:
                return self
            old = self.relations_of(tag)
            aliased = replace(old, aliases=(*old.aliases, path))
            return replace(self, relations=self.relations | {self._id(tag): aliased})
        branch = self.meant_by(tag.rpartition(LEVEL_MARK)[0])
        return self.added([branch])._appended([path]).related(path, branch)

    @cached_property
    def _named_at(self) -> dict[str, str]:
        return dict(zip(self.paths, self.names, strict=True))

    def _id(self, name: str) -> int:
        return int(self.ids[self.column(name)])

    @cached_property
    def _columns(self) -> dict[str, int]:
        aliases = {
            alias: int(self.column_of_id[tag])
            for tag, relations in self.relations.items()
            for alias in relations.aliases
            if self.column_of_id[tag] >= 0
        }
        return aliases | {name: column for column, name in enumerate(self.names)}
