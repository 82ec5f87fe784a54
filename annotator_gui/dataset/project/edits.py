"""Every kind of edit. A step of the journal is a list of these.

An edit says what is to be true, not what to flip, so that it means the same when it is replayed
on a label file that has changed. These fields are the stored format: add a class, never alter one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np

from annotator_gui.dataset.arguments import Rows, row_numbers, rows_array
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.splits import split_typed
from annotator_gui.dataset.labels import (
    IS_ANSWERED,
    IS_KNOWN,
    IS_NO,
    IS_YES,
    NO,
    UNKNOWN,
    YES,
    Labels,
    Origin,
    Split,
)
from annotator_gui.dataset.project import reversible
from annotator_gui.dataset.project.differences import imported_labels
from annotator_gui.dataset.project.reversible import Undo, in_reverse, nothing
from annotator_gui.errors import UserError


@dataclass
class Edit:
    op: ClassVar[str]

    def apply(self, dataset: Dataset) -> Undo:
        raise NotImplementedError


@dataclass
class ImageEdit(Edit):
    rows: Rows

    def __post_init__(self) -> None:
        self.rows = rows_array(self.rows)

    def checked(self, images: int) -> Self:
        """The edit as it is stored, with numbers for a mask. Raises `UserError` for nonsense."""
        return replace(self, rows=row_numbers(self.rows, images))

    @property
    def index(self) -> np.ndarray:
        return np.asarray(self.rows)


@dataclass
class Answer(ImageEdit):
    """One tag's answer on some images, which says nothing of their other tags.

    If its origin is `BULK`, the editor leaves out the images on which a person has answered.
    """

    op = "answer"
    tag: str
    state: int = YES
    origin: int = Origin.TYPED

    def checked(self, images: int) -> Self:
        if self.state not in (YES, NO, UNKNOWN):
            raise UserError(f"An answer is 1 (yes), 0 (no) or -1 (unknown), not {self.state!r}.")
        return super().checked(images)

    def apply(self, dataset: Dataset) -> Undo:
        labels = dataset.labels
        widened = reversible.widen(labels, [self.tag])
        column = labels.vocabulary.column(self.tag)
        answered = reversible.answer(labels, self.index, column, self.state, self.origin)
        return in_reverse([widened, answered])


@dataclass
class Complete(ImageEdit):
    """The images are labelled as a whole: what was unknown is now "no".

    The editor fills in `vocabulary`, so that a tag which turns up later stays unknown.
    """

    op = "complete"
    origin: int = Origin.TYPED
    vocabulary: list[str] | None = None

    def apply(self, dataset: Dataset) -> Undo:
        labels, vocabulary = dataset.labels, self.vocabulary or []
        undos = [reversible.widen(labels, vocabulary), reversible.restoring(labels, self.index)]
        labels.complete[self.index] = True
        self._answer(labels, _columns(labels, vocabulary))
        return in_reverse(undos)

    def _answer(self, labels: Labels, asked: np.ndarray) -> None:
        labels.fill(self.index, asked, ~IS_KNOWN, NO, self.origin)


@dataclass
class SetTags(Complete):
    """The images have exactly `tags`. An answer that a person already gave keeps its origin."""

    op = "set_tags"
    tags: Sequence[str] = ()

    def checked(self, images: int) -> Self:
        if self.origin == Origin.BULK:
            raise UserError("Only a person sets all of an image's tags: use Answer for a model's.")
        tags = [self.tags] if isinstance(self.tags, str) else list(self.tags)
        return replace(super().checked(images), tags=tags)

    def _answer(self, labels: Labels, asked: np.ndarray) -> None:
        wanted = labels.vocabulary.columns(dict.fromkeys(self.tags))
        wanted = wanted[(wanted >= 0) & asked[wanted]] if len(asked) else wanted[:0]
        places, columns = np.nonzero(~labels.block(self.index, wanted, IS_YES & IS_ANSWERED))
        others = asked & ~_columns(labels, self.tags)
        labels.fill(self.index, others, ~(IS_NO & IS_ANSWERED), NO, self.origin)
        labels.set_pairs(self.index[places], wanted[columns], YES, self.origin)


@dataclass
class Exclude(ImageEdit):
    op = "exclude"
    excluded: bool = True

    def apply(self, dataset: Dataset) -> Undo:
        return reversible.overwrite(dataset.labels, "excluded", self.index, self.excluded)


@dataclass
class AssignSplit(ImageEdit):
    op = "split"
    split: int | str = Split.NONE

    def checked(self, images: int) -> Self:
        return replace(super().checked(images), split=split_typed(self.split))

    def apply(self, dataset: Dataset) -> Undo:
        return reversible.overwrite(dataset.labels, "splits", self.index, self.split)


@dataclass
class Revert(ImageEdit):
    """Back to what the label files say. Renamed, merged and deleted tags stay so."""

    op = "revert"

    def apply(self, dataset: Dataset) -> Undo:
        undo = reversible.restoring(dataset.labels, self.index)
        dataset.labels.put(self.index, imported_labels(dataset, self.index))
        return undo


@dataclass
class Mark(ImageEdit):
    """A decision that changes no label, about `rows` as one group: see `JournalState`."""

    op = "mark"
    kind: str
    tag: str = ""

    def apply(self, dataset: Dataset) -> Undo:
        journal, mark = dataset.journal, (self.kind, frozenset(self.index.tolist()), self.tag)
        if mark in journal.marks:
            return nothing
        journal.marks.add(mark)
        return partial(journal.unmark, mark)


@dataclass
class AddTag(Edit):
    op = "add_tag"
    tag: str

    def apply(self, dataset: Dataset) -> Undo:
        return reversible.widen(dataset.labels, [self.tag])


@dataclass
class RenameTag(Edit):
    """Where the new name is taken, the two tags merge."""

    op = "rename_tag"
    tag: str
    to: str

    def apply(self, dataset: Dataset) -> Undo:
        return _rename(dataset, self.tag, self.to)


@dataclass
class DeleteTag(Edit):
    op = "delete_tag"
    tag: str

    def apply(self, dataset: Dataset) -> Undo:
        return _rename(dataset, self.tag, None)


_OF_IMAGES = (Answer, Complete, SetTags, Exclude, AssignSplit, Revert, Mark)
_OF_TAGS = (AddTag, RenameTag, DeleteTag)
KINDS: dict[str, type[Edit]] = {kind.op: kind for kind in _OF_IMAGES + _OF_TAGS}


def answer_pairs(
    tags: Sequence[str],
    rows: Rows,
    columns: Rows,
    states: np.ndarray | int = YES,
    origins: np.ndarray | int = Origin.TYPED,
) -> list[Edit]:
    """The edits that answer each pair (`rows[i]`, `tags[columns[i]]`)."""
    if not len(rows):
        return []
    keys = np.stack(np.broadcast_arrays(columns, states, origins))
    order = np.lexsort(keys[::-1])
    starts = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
    edits: list[Edit] = []
    for group in np.split(order, starts):
        column, state, origin = keys[:, group[0]].tolist()
        edits.append(Answer(np.asarray(rows)[group], tags[column], state, origin))
    return edits


def rows_of(edits: Sequence[Edit]) -> np.ndarray:
    return union([edit.index for edit in edits if isinstance(edit, ImageEdit)])


def union(rows: list[np.ndarray]) -> np.ndarray:
    ordered = np.sort(np.concatenate([np.zeros(0, np.int64), *rows]))
    return ordered[np.diff(ordered, prepend=-1) > 0]  # many times quicker than `np.unique`


def _columns(labels: Labels, tags: Sequence[str]) -> np.ndarray:
    if tags == labels.tags:
        return np.ones(len(tags), bool)
    return np.fromiter(map(set(tags).__contains__, labels.tags), bool, len(labels.tags))


def _rename(dataset: Dataset, old: str, new: str | None) -> Undo:
    journal = dataset.journal
    followed = ((kind, rows, new if tag == old else tag) for kind, rows, tag in journal.marks)
    marks = {(kind, rows, tag) for kind, rows, tag in followed if tag is not None}
    return in_reverse(
        [
            reversible.rename(dataset.labels, old, new),
            reversible.assign(journal, "renames", [*journal.renames, (old, new)]),
            reversible.assign(journal, "marks", marks),
        ]
    )
