"""Every kind of edit. A step of the journal is a list of these.

An edit says what is to be true, not what to flip. These fields are the stored format: add a class,
never alter one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np

from annotator_gui.dataset.arguments import Rows, row_numbers, rows_array
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.splits import split_typed
from annotator_gui.dataset.journal_state import DISPUTED, DISPUTED_SPLIT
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
from annotator_gui.dataset.project.differences import spoken_for, translated
from annotator_gui.dataset.project.reversible import Undo, in_reverse, nothing
from annotator_gui.dataset.renames import Rename
from annotator_gui.dataset.snapshot import Snapshot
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

    @property
    def is_the_users(self) -> bool:
        """Or else it only takes in what the label files say."""
        return True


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
class TakePlace(ImageEdit):
    """On images that have both tags, one takes the place in their order of one that is to go."""

    op = "take_place"
    tag: str
    of: str

    def apply(self, dataset: Dataset) -> Undo:
        labels = dataset.labels
        undo = reversible.restoring(labels, self.index)
        if (columns := labels.vocabulary.columns([self.tag, self.of])).min() >= 0:
            labels.take_places(self.index, *columns)
        return undo


@dataclass
class Complete(ImageEdit):
    """The images are labelled as a whole: what was unknown is now "no".

    The editor fills in `vocabulary`, so that a tag which turns up later stays unknown.
    """

    op = "complete"
    origin: int = Origin.TYPED
    vocabulary: list[str] | None = None

    @property
    def is_the_users(self) -> bool:
        return self.origin != Origin.IMPORTED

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

    def apply(self, dataset: Dataset) -> Undo:
        vouched = reversible.overwrite(dataset.journal, "vouched", self.index, True)
        return in_reverse([vouched, super().apply(dataset)])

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
    """Back to what the label files say. Renamed, merged and deleted tags stay so.

    As it is stored, it goes back to the project's start, and a `Restate` follows if need be.
    """

    op = "revert"

    def apply(self, dataset: Dataset) -> Undo:
        journal, labels = dataset.journal, dataset.labels
        starts = [journal.start] if journal.start else []
        undos = [reversible.overwrite(journal, "vouched", self.index, False)]
        undos.append(reversible.restoring(labels, self.index))
        labels.put(self.index, spoken_for(starts, self.index, journal.renames, labels.vocabulary))
        return in_reverse(undos)


@dataclass
class Restate(ImageEdit):
    """The images' labels are these, in every part. `rows` ascend."""

    op = "restate"
    labels: Labels
    renames: tuple[Rename, ...] = ()

    @property
    def is_the_users(self) -> bool:
        return False

    def apply(self, dataset: Dataset) -> Undo:
        labels, part = dataset.labels, self._named(dataset)
        tags = [part.tags[column] for column in np.flatnonzero(part.count_per_tag(IS_YES))]
        undos = [reversible.use(labels, labels.vocabulary.grafted(tags, part.vocabulary))]
        undos.append(reversible.restoring(labels, self.index))
        labels.put(self.index, part.in_vocabulary(labels.vocabulary))
        return in_reverse(undos)

    def _named(self, dataset: Dataset) -> Labels:
        return self.labels


@dataclass
class Arrive(Restate):
    """New images, as their files name the tags. It outlasts the undoing of any earlier rename."""

    op = "arrive"

    def _named(self, dataset: Dataset) -> Labels:
        said = replace(Snapshot.of(self.labels), renames=self.renames)
        return translated(said, dataset.journal.renames)


@dataclass
class Mark(ImageEdit):
    """A decision that changes no label, about `rows` as one group: see `JournalState`."""

    op = "mark"
    kind: str
    tag: str = ""

    @property
    def is_the_users(self) -> bool:
        return self.kind not in (DISPUTED, DISPUTED_SPLIT)

    def apply(self, dataset: Dataset) -> Undo:
        journal, mark = dataset.journal, (self.kind, frozenset(self.index.tolist()), self.tag)
        if mark in journal.marks:
            return nothing
        journal.marks = journal.marks | {mark}
        return partial(journal.unmark, mark)


@dataclass
class Settle(ImageEdit):
    """The images are no longer in dispute with their label files."""

    op = "settle"

    def apply(self, dataset: Dataset) -> Undo:
        settled, marks = set(self.index.tolist()), set()
        for kind, rows, tag in dataset.journal.marks:
            rest = rows - settled if kind in (DISPUTED, DISPUTED_SPLIT) else rows
            if rest or not rows:
                marks.add((kind, rest, tag))
        return reversible.assign(dataset.journal, "marks", marks)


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


@dataclass
class ForgetTag(Edit):
    """A tag that no image has is dropped. Unlike a deleted one, the files may bring it back."""

    op = "forget_tag"
    tag: str

    def apply(self, dataset: Dataset) -> Undo:
        labels = dataset.labels
        columns = labels.vocabulary.columns([self.tag])
        if columns[0] < 0 or len(labels.yeses(columns).rows):
            return nothing
        return reversible.rename(labels, self.tag, None)


@dataclass
class SetParent(Edit):
    op = "set_parent"
    tag: str
    parent: str | None

    def apply(self, dataset: Dataset) -> Undo:
        labels = dataset.labels
        tags = labels.vocabulary.added(filter(None, [self.tag, self.parent]))
        if self.parent and self.tag in (self.parent, *tags.ancestors(self.parent)):
            return nothing
        old = tags.relations_of(self.tag)
        return reversible.use(labels, tags.related(self.tag, self.parent, old.aliases, old.group))


_OF_LABELS = (Answer, TakePlace, Complete, SetTags, Revert, Restate, Arrive)
_OF_IMAGES = (Exclude, AssignSplit, Mark, Settle)
_OF_TAGS = (AddTag, RenameTag, DeleteTag, ForgetTag, SetParent)
KINDS: dict[str, type[Edit]] = {kind.op: kind for kind in _OF_LABELS + _OF_IMAGES + _OF_TAGS}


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
    journal, tags = dataset.journal, dataset.labels.tags
    rename = Rename(old, new, is_reversible=old in tags and new is not None and new not in tags)
    followed = ((kind, rows, new if tag == old else tag) for kind, rows, tag in journal.marks)
    marks = {(kind, rows, tag) for kind, rows, tag in followed if tag is not None}
    return in_reverse(
        [
            reversible.rename(dataset.labels, old, new),
            reversible.assign(journal, "renames", [*journal.renames, rename]),
            reversible.assign(journal, "marks", marks),
        ]
    )
