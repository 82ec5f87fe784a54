"""Ground truth: for each image and tag, yes, no or unknown, and how that answer came."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.dataset.blocks import cells_where, row_blocks
from annotator_gui.dataset.cells import Cells, Entries
from annotator_gui.dataset.vocabulary import Vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

YES, NO, UNKNOWN = 1, 0, -1


class Origin(IntEnum):
    IMPORTED = 0
    TYPED = 1
    ACCEPTED = 2  # a suggestion that the user saw and took
    BULK = 3  # a suggestion taken unseen: neither trained on nor scored until confirmed


class Split(IntEnum):
    NONE = 0
    TRAIN = 1
    VALIDATION = 2
    TEST = 3

    @property
    def word(self) -> str:
        return "" if self is Split.NONE else self.name.lower()


Index = np.ndarray | slice
ALL = slice(None)
ROWS_COUNTED = 1 << 13  # at a time, so that their cells stay in the processor's cache
PER_IMAGE = ("complete", "splits", "excluded")

# A pair's state and origin make one code, which is 0 for unknown. These tables are by code.
CODE_BITS = 4
CODE = np.arange(1 << CODE_BITS, dtype=np.int8)
STATE = np.minimum(CODE % 4 - 1, YES).astype(np.int8)
ORIGIN = (CODE // 4).astype(np.uint8)
IS_YES, IS_NO, IS_KNOWN = STATE == YES, STATE == NO, STATE != UNKNOWN
IS_UNCONFIRMED = ORIGIN == Origin.BULK
IS_ANSWERED = IS_KNOWN & ~IS_UNCONFIRMED  # by a person, here or in a label file
ANSWER = np.where(IS_ANSWERED, STATE, UNKNOWN).astype(np.int8)


def code_of(states: Any, origins: Any = Origin.IMPORTED) -> np.ndarray:
    states = np.asarray(states, np.int64)
    return np.where(states == UNKNOWN, 0, states + 1 + 4 * np.asarray(origins, np.int64))


@dataclass(eq=False)
class Labels:
    """A row is an image and a column is a tag. Rows never move while a dataset is open.

    Each row has a default, such as "no for every tag that there was when I was imported", and
    cells for the pairs that differ from it. Both go by the tags' ids, so renaming or deleting a
    tag touches neither.

    A method that takes a `kind` or a `view` is given one of the tables above, or any made from
    them: `count_per_tag(IS_YES & IS_ANSWERED)`, `block(rows, view=ORIGIN)`.
    """

    vocabulary: Vocabulary
    complete: np.ndarray  # (images,) bool: labelled as a whole, for the vocabulary of that time
    splits: np.ndarray  # (images,) uint8: Split
    excluded: np.ndarray  # (images,) bool: left out of the dataset by the user
    defaults: list[bytes]  # a code for each id, up to the last that is known
    default_of: np.ndarray  # (images,) int32: a place in `defaults`
    cells: Cells  # a value is a code and, above it, the turn at which the answer was given
    turns: int = 0  # the next one
    _matrices: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def unlabelled(cls, images: int, tags: Sequence[str] = ()) -> Self:
        return cls(
            Vocabulary.of(tags),
            complete=np.zeros(images, bool),
            splits=np.zeros(images, np.uint8),
            excluded=np.zeros(images, bool),
            defaults=[b""],
            default_of=np.zeros(images, np.int32),
            cells=Cells.empty(images),
        )

    @classmethod
    def from_states(cls, states: np.ndarray, tags: Sequence[str]) -> Self:
        """From a matrix (images, tags). A row without an unknown is complete."""
        labels = cls.unlabelled(len(states), tags)
        labels.complete[:] = states.min(axis=1, initial=NO) != UNKNOWN
        labels.fill(np.flatnonzero(labels.complete), ALL, ~IS_KNOWN, NO)
        usual = np.where(labels.complete, NO, UNKNOWN)[:, None]
        pairs = cells_where(states.shape, lambda rows: states[rows] != usual[rows])
        labels.set_pairs(*pairs, states[pairs])
        return labels

    @classmethod
    def from_arrays(cls, tags: Sequence[str], arrays: dict[str, np.ndarray]) -> Self:
        """The reverse of `as_arrays`."""
        return cls(
            Vocabulary.of(tags, arrays["parents"]),
            **{name: arrays[name] for name in (*PER_IMAGE, "default_of")},
            defaults=[codes.tobytes().rstrip(b"\0") for codes in arrays["defaults"]],
            cells=Cells(np.split(arrays["cells"], arrays["page_ends"][:-1])),
            turns=int(arrays["turns"]),
        )

    def as_arrays(self) -> dict[str, Any]:
        """All but the tags' names, for a file. No tag may have been deleted."""
        return {name: getattr(self, name) for name in (*PER_IMAGE, "default_of", "turns")} | {
            "defaults": self._default_codes(np.arange(len(self.defaults)), self.vocabulary.ids),
            "parents": self.vocabulary.parent_columns,
            "cells": np.concatenate(self.cells.pages),
            "page_ends": np.cumsum(list(map(len, self.cells.pages))),
        }

    def compacted(self) -> "Labels":
        """The same labels with no trace of deleted tags, as `as_arrays` needs them."""
        vocabulary = self.vocabulary
        if np.array_equal(vocabulary.ids, np.arange(vocabulary.next_id)):
            return self
        return self.in_vocabulary(Vocabulary.of(self.tags, vocabulary.parent_columns))

    def is_identical(self, other: "Labels") -> bool:
        """Whether two readings are the same in every part. Far quicker than `differs_from`."""
        if self is other or (self.shape, self.tags) != (other.shape, other.tags):
            return self is other
        ours, theirs = self.as_arrays(), other.as_arrays()
        return all(np.array_equal(ours[name], theirs[name]) for name in ours)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_matrices": {}}

    @property
    def tags(self) -> list[str]:
        return self.vocabulary.names

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.complete), len(self.vocabulary)

    @property
    def states(self) -> np.ndarray:
        """The whole matrix, read-only. It takes a byte for each pair: prefer `block`."""
        return self._dense("states", STATE)

    @property
    def origins(self) -> np.ndarray:
        return self._dense("origins", ORIGIN)

    def may_train(self) -> np.ndarray:
        """Which images may shape a model or a codebook, labelled or not."""
        return (self.splits <= Split.TRAIN) & ~self.excluded

    def row(self, row: int, view: np.ndarray = STATE) -> np.ndarray:
        return self.block(np.array([row]), ALL, view)[0]

    def column(self, column: int, view: np.ndarray = STATE) -> np.ndarray:
        return self.block(ALL, np.array([column]), view)[:, 0]

    def block(
        self, rows: Index = ALL, columns: Index = ALL, view: np.ndarray = STATE
    ) -> np.ndarray:
        """A new matrix (rows, columns) of states, or of another view. No column may repeat."""
        rows, ids = self._numbers(rows), self.vocabulary.ids[columns]
        used, default_of = self._defaults_of(rows)
        block = view[self._default_codes(used, ids)][default_of]
        place_of = np.full(self.vocabulary.next_id, -1)
        place_of[ids] = np.arange(len(ids))
        if len(rows) == len(self.complete) and np.array_equal(rows, np.arange(len(rows))):
            cells = self.cells.of_columns(place_of >= 0)
        else:
            cells = self.cells.of_rows(rows)
            cells = cells.where(place_of[cells.columns] >= 0)
        block[cells.rows, place_of[cells.columns]] = view[_codes(cells.values)]
        return block

    def answers(self, rows: Index = ALL, columns: Index = ALL) -> np.ndarray:
        """The states that may be trained on and scored: those that a person stands behind."""
        answers = self.block(rows, columns, ANSWER)
        answers[self.excluded[rows]] = UNKNOWN
        return answers

    def at(self, rows: Any, columns: Any, view: np.ndarray = STATE) -> np.ndarray:
        """The state of each pair (`rows[i]`, `columns[i]`). Either may be a single number."""
        rows, ids = np.broadcast_arrays(np.asarray(rows, np.int64), self.vocabulary.ids[columns])
        flat = rows.ravel(), ids.ravel()
        values = self.cells.at(*flat)
        return view[np.where(values < 0, self._default_at(*flat), _codes(values))].reshape(
            rows.shape
        )

    def of_tag(self, rows: np.ndarray, tag: str, kind: np.ndarray) -> np.ndarray:
        """(rows,) bool: whether each image's answer for a tag is of a kind. It may be a new tag."""
        if tag not in self.vocabulary:
            return np.full(len(rows), kind[0])
        return self.at(rows, self.vocabulary.column(tag), kind)

    def each_row(self, view: np.ndarray = STATE) -> Iterator[np.ndarray]:
        for rows in row_blocks(*self.shape):
            yield from self.block(rows, ALL, view)

    def tags_of(self, row: int) -> list[str]:
        """An image's tags, in the vocabulary's order."""
        return [self.tags[column] for column in np.flatnonzero(self.row(row, IS_YES))]

    def ordered_tags_of(self, row: int) -> list[str]:
        """An image's tags in the order of its label file, and then in that of their adding."""
        return [self.tags[column] for column in self.ordered_yeses(np.array([row]))[1].tolist()]

    def ordered_yeses(self, rows: Index = ALL) -> tuple[np.ndarray, np.ndarray]:
        """As `pairs`, with each image's tags in its own order."""
        cells = self._living(self.cells.of_rows(self._numbers(rows)))
        cells = cells.where(IS_YES[_codes(cells.values)])
        order = np.lexsort((cells.values, cells.rows))
        return cells.rows[order], cells.columns[order]

    def replacements_in(self, row: int) -> dict[str, str]:
        """The tags that an image has lost to others, which took their places in its order."""
        _, columns, values = self._living(self.cells.of_rows(np.array([row])))
        cells = list(
            zip(
                columns.tolist(), (values >> CODE_BITS).tolist(), STATE[_codes(values)], strict=True
            )
        )
        heirs = {turn: self.tags[column] for column, turn, state in cells if state == YES}
        return {
            self.tags[c]: heirs[turn] for c, turn, state in cells if state == NO and turn in heirs
        }

    def take_places(self, rows: np.ndarray, heir: int, column: int) -> None:
        """Where an image has both tags, put `heir` no later in its order than the other."""
        ids = [np.full(len(rows), self.vocabulary.ids[each]) for each in (heir, column)]
        own, other = (self.cells.at(rows, each) for each in ids)
        moves = (own > other) & (other >= 0) & IS_YES[_codes(own)] & IS_YES[_codes(other)]
        values = other >> CODE_BITS << CODE_BITS | _codes(own)
        self.cells.update(Entries(rows, ids[0], values).where(moves))

    def order_like(self, rows: np.ndarray, other: "Labels") -> None:
        """Give some images the order of labels with the same ids. Tags that those lack go last.

        A tag that has taken another's place keeps it.
        """
        positions, ids, values = self.cells.of_rows(rows)
        theirs, turns = other.cells.at(rows[positions], ids), values >> CODE_BITS
        theirs = np.where((theirs >= 0) & IS_YES[_codes(theirs)], theirs >> CODE_BITS, -1)
        _, place_of = np.unique(positions * (self.turns + 1) + turns, return_inverse=True)
        np.maximum.at(shared := np.full(len(ids), -1), place_of, theirs)
        turns = np.where(shared[place_of] >= 0, shared[place_of], other.turns + turns)
        self.cells.update(Entries(rows[positions], ids, turns << CODE_BITS | _codes(values)))
        self.turns += other.turns

    def pairs(self, kind: np.ndarray = IS_YES, rows: Index = ALL) -> tuple[np.ndarray, np.ndarray]:
        """The position among `rows` and the column of each pair of a kind, by position."""
        rows = self._numbers(rows)
        used, default_of = self._defaults_of(rows)
        if kind[self._default_codes(used, self.vocabulary.ids)].any():
            shape = len(default_of), len(self.tags)
            return cells_where(shape, lambda some: self.block(rows[some], ALL, kind))
        cells = self._living(self.cells.of_rows(rows))
        cells = cells.where(kind[_codes(cells.values)])
        order = np.argsort(cells.rows * len(self.tags) + cells.columns, stable=True)
        return cells.rows[order], cells.columns[order]

    def yeses(self, columns: np.ndarray, kind: np.ndarray = IS_YES) -> Entries:
        """The yeses of a kind for some tags, in order of row. A yes is never a default."""
        wanted = np.zeros(self.vocabulary.next_id, bool)
        wanted[self.vocabulary.ids[columns]] = True
        cells = self._living(self.cells.of_columns(wanted))
        return cells.where((kind & IS_YES)[_codes(cells.values)])

    def matrix(self, kind: np.ndarray = IS_YES, rows: Index = ALL) -> "csr_array":
        """A sparse matrix (rows, tags) with a float32 1 for each pair of a kind."""
        from scipy.sparse import csr_array  # which the window does without

        positions, columns = self.pairs(kind, rows := self._numbers(rows))
        starts = positions.searchsorted(np.arange(len(rows) + 1))
        ones, shape = np.ones(len(columns), np.float32), (len(rows), len(self.tags))
        return csr_array((ones, columns.astype(np.int32), starts.astype(np.int32)), shape)

    def packed(self, kind: np.ndarray) -> np.ndarray:
        """As `np.packbits` along the rows of the mask of a kind: one bit for each pair."""
        by_default, default_of, cells, surplus = self._counting(kind, ALL)
        packed, cells = np.packbits(by_default, axis=1)[default_of], cells.where(surplus != 0)
        places, bits = (
            cells.rows * packed.shape[1] + (cells.columns >> 3),
            128 >> (cells.columns & 7),
        )
        np.bitwise_xor.at(packed.reshape(-1), places, bits.astype(np.uint8))
        return packed

    def counts(self) -> np.ndarray:
        """(tags,): how many of the images that are not excluded have each tag."""
        return self.count_per_tag(IS_YES) - self.count_per_tag(IS_YES, self.excluded)

    def has_any(self, kind: np.ndarray, rows: Index = ALL) -> np.ndarray:
        """(rows,) bool: whether each image has a pair of a kind."""
        return self.count_per_image(kind, rows) > 0

    def differs_from(self, other: "Labels", view: np.ndarray = STATE) -> np.ndarray:
        """(images,) bool: whether any pair is not as in labels of the same images and tags."""
        return self.differences(other, view)[0] > 0

    def differences(
        self, other: "Labels", view: np.ndarray = STATE
    ) -> tuple[np.ndarray, np.ndarray]:
        """How many pairs differ, for each image and for each tag."""
        both = self.default_of.astype(np.int64) * len(other.defaults) + other.default_of
        used, kind_of = np.unique(both, return_inverse=True)
        ours, theirs = (
            view[side._default_codes(places, side.vocabulary.ids)]
            for side, places in zip(
                (self, other), np.divmod(used, len(other.defaults)), strict=True
            )
        )
        by_default, width = ours != theirs, max(len(self.tags), 1)
        # Only a cell that is not stored alike on both sides can differ, unless the defaults do.
        cells = [side._living(side.cells.all()) for side in (self, other)]
        keys = np.concatenate(
            [(c.rows * np.int64(width) + c.columns) << CODE_BITS | _codes(c.values) for c in cells]
        )
        keys.sort(kind="stable")
        shared = np.r_[keys[1:] == keys[:-1], False][: len(keys)]
        alone = ~(shared | np.roll(shared, 1))
        places = keys[alone | by_default.any()] >> CODE_BITS
        rows, columns = np.divmod(places[np.diff(places, prepend=-1) > 0], width)
        differing = self.at(rows, columns, view) != other.at(rows, columns, view)
        surplus = differing.astype(np.int8) - by_default[kind_of[rows], columns]
        return (
            by_default.sum(axis=1)[kind_of] + np.bincount(rows, surplus, len(both)).astype(int),
            np.bincount(kind_of) @ by_default
            + np.bincount(columns, surplus, len(self.tags)).astype(int),
        )

    def count_per_tag(self, kind: np.ndarray, rows: Index = ALL) -> np.ndarray:
        """(tags,): how many of those images' pairs are of a kind."""
        rows, counts = self._numbers(rows), np.zeros(len(self.tags), int)
        for part in chunks(len(rows), ROWS_COUNTED):
            by_default, default_of, cells, surplus = self._counting(kind, rows[part])
            counts += np.bincount(default_of, minlength=len(by_default)) @ by_default
            counts += np.bincount(cells.columns, surplus, len(counts)).astype(int)
        return counts

    def count_per_image(self, kind: np.ndarray, rows: Index = ALL) -> np.ndarray:
        """(rows,): how many of each image's pairs are of a kind."""
        counts = np.zeros(len(rows := self._numbers(rows)), int)
        for part in chunks(len(rows), ROWS_COUNTED):
            by_default, default_of, cells, surplus = self._counting(kind, rows[part])
            counts[part] = by_default.sum(axis=1)[default_of]
            counts[part] += np.bincount(cells.rows, surplus, len(default_of)).astype(int)
        return counts

    def use(self, vocabulary: Vocabulary) -> None:
        """Take a vocabulary that came of this one, or an earlier one. No id is used twice."""
        if vocabulary.next_id < self.vocabulary.next_id:
            vocabulary = replace(vocabulary, next_id=self.vocabulary.next_id)
        self.vocabulary, self._matrices = vocabulary, {}

    def add_tags(self, tags: Sequence[str]) -> None:
        """Widen the vocabulary. Nobody has been asked about a new tag, so it starts unknown."""
        self.use(self.vocabulary.added(tags))

    def set_pairs(
        self, rows: Any, columns: Any, states: Any, origins: Any = Origin.IMPORTED
    ) -> None:
        """Answer each pair, as in `at`. A new yes comes last in its image's order."""
        ids, codes = self.vocabulary.ids[columns], code_of(states, origins)
        rows, ids, codes = map(
            np.ravel, np.broadcast_arrays(np.asarray(rows, np.int64), ids, codes)
        )
        order = np.argsort(rows, stable=True)
        turns = np.empty(len(rows), np.int64)
        turns[order] = self.turns + np.arange(len(rows)) - rows[order].searchsorted(rows[order])
        self.turns = int(turns.max(initial=self.turns)) + 1
        old = self.cells.at(rows, ids)
        turns = np.where((old >= 0) & IS_YES[_codes(old)], old >> CODE_BITS, turns)
        self._store(Entries(rows, ids, codes | turns << CODE_BITS))

    def fill(
        self, rows: np.ndarray, columns: Index, kind: np.ndarray, state: int, origin: int = 0
    ) -> None:
        """Give no or unknown to every pair of those images and tags that is now of a kind."""
        asked = np.zeros(self.vocabulary.next_id, bool)
        asked[self.vocabulary.ids[columns]], code = True, code_of(state, origin)
        used, default_of = self._defaults_of(rows)
        old = self._default_codes(used, np.arange(len(asked)))
        new = np.where(asked & kind[old], code, old).astype(np.uint8)
        self.default_of[rows] = self._intern([codes.tobytes() for codes in new])[default_of]
        positions, ids, values = self.cells.of_rows(rows)
        values = np.where(asked[ids] & kind[_codes(values)], code, values)
        self._store(Entries(rows[positions], ids, values))

    def take(self, rows: np.ndarray) -> "Labels":
        """A copy of some rows."""
        rows = self._numbers(rows)
        if len(rows) == len(self.complete) and (rows == np.arange(len(rows))).all():
            return self.copy()
        used, default_of = self._defaults_of(rows)
        return replace(
            self,
            **{name: getattr(self, name)[rows] for name in PER_IMAGE},
            defaults=[self.defaults[place] for place in used],
            default_of=default_of.astype(np.int32),
            cells=self.cells.take(rows),
        )

    def put(self, rows: np.ndarray, part: "Labels") -> None:
        """The reverse of `take`, for a part whose tags have the same ids."""
        for name in PER_IMAGE:
            getattr(self, name)[rows] = getattr(part, name)
        self.default_of[rows] = self._intern(part.defaults)[part.default_of]
        self.cells.put(self._numbers(rows), part.cells)
        self.turns, self._matrices = max(self.turns, part.turns), {}

    def copy(self) -> "Labels":
        """It shares the cells until either is edited, so it costs a few bytes for each image."""
        arrays = {name: getattr(self, name).copy() for name in (*PER_IMAGE, "default_of")}
        return replace(self, defaults=list(self.defaults), cells=self.cells.copy(), **arrays)

    def in_vocabulary(self, vocabulary: Vocabulary) -> "Labels":
        """A copy with the answers for another vocabulary's tags, which are matched by name."""
        if vocabulary is self.vocabulary:
            return self.copy()
        columns, moved = self.vocabulary.columns(vocabulary.names), self.copy()
        ours, theirs = self.vocabulary.ids[columns[columns >= 0]], vocabulary.ids[columns >= 0]
        codes = np.zeros((len(self.defaults), vocabulary.next_id), np.uint8)
        codes[:, theirs] = self._default_codes(np.arange(len(codes)), ours)
        new_id = np.full(self.vocabulary.next_id, -1)
        new_id[ours] = theirs
        cells = self.cells.of_columns(new_id >= 0)
        moved.vocabulary, moved.cells = vocabulary, Cells.empty(len(self.complete))
        moved.defaults = [default.tobytes().rstrip(b"\0") for default in codes]
        moved.cells.update(cells._replace(columns=new_id[cells.columns]))
        return moved

    def _numbers(self, rows: Index) -> np.ndarray:
        if isinstance(rows, slice):
            return np.arange(*rows.indices(len(self.complete)))
        rows = np.asarray(rows)
        return np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.int64, copy=False)

    def _dense(self, name: str, view: np.ndarray) -> np.ndarray:
        """Kept until the next change, since a program may ask for it once for each row."""
        if (matrix := self._matrices.get(name)) is None:
            matrix = self._matrices[name] = np.empty(self.shape, view.dtype)
            for rows in row_blocks(*self.shape):
                matrix[rows] = self.block(rows, ALL, view)
            matrix.flags.writeable = False
        return matrix

    def _default_codes(self, places: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """(places, ids)"""
        width = self.vocabulary.next_id
        joined = b"".join(self.defaults[place].ljust(width, b"\0") for place in places)
        return np.frombuffer(joined, np.uint8).reshape(len(places), width)[:, ids]

    def _defaults_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places in `defaults` that some rows use, and which of those each row's is."""
        default_of = self.default_of[rows]
        is_used = np.bincount(default_of, minlength=1) > 0
        return np.flatnonzero(is_used), (is_used.cumsum() - 1)[default_of]

    def _default_at(self, rows: np.ndarray, ids: np.ndarray) -> np.ndarray:
        used, default_of = self._defaults_of(rows)
        return self._default_codes(used, np.arange(self.vocabulary.next_id))[default_of, ids]

    def _intern(self, defaults: Sequence[bytes]) -> np.ndarray:
        """The place of each among `self.defaults`, where it is added if need be."""
        defaults = [default.rstrip(b"\0") for default in defaults]
        self.defaults += [new for new in dict.fromkeys(defaults) if new not in self.defaults]
        return np.array(list(map(self.defaults.index, defaults)), np.int32)

    def _store(self, cells: Entries) -> None:
        """A pair that is as its row's default needs no cell."""
        usual = _codes(cells.values) == self._default_at(cells.rows, cells.columns)
        self.cells.update(cells._replace(values=np.where(usual, -1, cells.values)))
        self._matrices = {}

    def _living(self, cells: Entries) -> Entries:
        """With columns in place of ids, and without the cells of deleted tags."""
        if np.array_equal(self.vocabulary.ids, np.arange(self.vocabulary.next_id)):
            return cells
        cells = cells._replace(columns=self.vocabulary.column_of_id[cells.columns])
        return cells.where(cells.columns >= 0)

    def _counting(
        self, kind: np.ndarray, rows: Index
    ) -> tuple[np.ndarray, np.ndarray, Entries, np.ndarray]:
        """Which pairs of each default count, each row's default, the cells, and what each adds."""
        rows = self._numbers(rows)
        used, default_of = self._defaults_of(rows)
        by_default = kind[self._default_codes(used, self.vocabulary.ids)].astype(np.int8)
        cells = self._living(self.cells.of_rows(rows))
        surplus = kind[_codes(cells.values)].astype(np.int8)
        if by_default.any():
            surplus -= by_default[default_of[cells.rows], cells.columns]
        return by_default, default_of, cells, surplus


def _codes(values: np.ndarray) -> np.ndarray:
    return values & (1 << CODE_BITS) - 1
