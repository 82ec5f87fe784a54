"""Actions on many images. Each is planned first, so that the user is told what it will change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator_gui.dataset import project
from annotator_gui.dataset.blocks import cells_where, per_row
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels, Origin, Split
from annotator_gui.dataset.vocabulary import checked_tag
from annotator_gui.errors import UserError


@dataclass(frozen=True)
class Plan:
    """One step, ready for `Editor.apply`. Its edits name only images that they will change."""

    action: str  # "Add “tiger” to", which the count of images completes
    edits: list[project.Edit]

    @cached_property
    def rows(self) -> np.ndarray:
        return project.rows_of(self.edits)

    @property
    def name(self) -> str:
        return f"{self.action} {images(len(self.rows))}"


def together(plans: list[Plan]) -> Plan:
    plans = [plan for plan in plans if len(plan.rows)]
    if len(plans) == 1:
        return plans[0]
    action = "; ".join(plan.name for plan in plans) + ": in all"
    return Plan(action, [edit for plan in plans for edit in plan.edits])


def images(count: int) -> str:
    return counted(count, "image")


def quoted(tags: Sequence[str]) -> str:
    return ", ".join(f"“{tag}”" for tag in tags)


def retag(
    labels: Labels,
    rows: np.ndarray,
    add: Sequence[str],
    remove: Sequence[str],
    origin: Origin = Origin.TYPED,
) -> Plan:
    """Add and remove tags. An unlabelled image becomes partly labelled, never complete."""
    add = [tag if tag in labels.tags else checked_tag(tag) for tag in add]
    if both := [tag for tag in add if tag in remove]:
        raise UserError(f"{quoted(both)} cannot be both added and removed.")
    edits: list[project.Edit] = [
        project.Answer(lacking(labels, rows, tag, origin), tag, YES, origin) for tag in add
    ]
    edits += [project.Answer(rows[_has(labels, rows, tag)], tag, NO, origin) for tag in remove]
    if add and remove:
        return Plan(f"Add {quoted(add)} and remove {quoted(remove)} on", edits)
    return Plan(f"Add {quoted(add)} to" if add else f"Remove {quoted(remove)} from", edits)


def lacking(
    labels: Labels, rows: np.ndarray, tag: str, origin: Origin = Origin.TYPED
) -> np.ndarray:
    """The rows that adding a tag would change. A person's word confirms one accepted unseen."""
    if tag not in labels.tags:
        return rows
    unseen = labels.origins[rows, labels.tags.index(tag)] == Origin.BULK
    return rows[~_has(labels, rows, tag) | (unseen & (origin != Origin.BULK))]


def replace_tag(
    labels: Labels, rows: np.ndarray, old: str, new: str, origin: Origin = Origin.TYPED
) -> Plan:
    """On the images that have `old`. A tag that was unconfirmed stays so under its new name."""
    rows = rows[_has(labels, rows, old)]
    unseen = labels.origins[rows, labels.tags.index(old)] == Origin.BULK
    edits = retag(labels, rows[~unseen], [new], [old], origin).edits
    edits += retag(labels, rows[unseen], [new], [old], Origin.BULK).edits
    return Plan(f"Replace {quoted([old])} with {quoted([new.strip()])} on", edits)


def exclude(labels: Labels, rows: np.ndarray, excluded: bool = True) -> Plan:
    edit = project.Exclude(rows[labels.excluded[rows] != excluded], excluded)
    return Plan("Exclude" if excluded else "Bring back", [edit])


def assign_splits(labels: Labels, rows: np.ndarray, splits: np.ndarray | Split) -> Plan:
    """One split for all of `rows`, or one for each."""
    moving = labels.splits[rows] != splits
    edits: list[project.Edit] = [
        project.AssignSplit(rows[moving & (splits == split)], split) for split in Split
    ]
    if not isinstance(splits, Split):
        return Plan("Draw a stratified split, which moves", edits)
    return Plan(f"Assign the {splits.word} split to" if splits else "Clear the split of", edits)


def revert(dataset: Dataset, rows: np.ndarray) -> Plan:
    return Plan("Revert", [project.Revert(rows[project.edited(dataset, rows)])])


def confirm(labels: Labels, rows: np.ndarray) -> Plan:
    """Stand behind the unconfirmed answers, so that they are trained on and scored."""
    shape = len(rows), len(labels.tags)
    places, columns = cells_where(shape, lambda some: labels.origins[rows[some]] == Origin.BULK)
    states = labels.states[rows[places], columns]
    edits = project.answer_pairs(labels.tags, rows[places], columns, states, Origin.ACCEPTED)
    return Plan("Confirm the tags accepted in bulk on", edits)


def finish(labels: Labels, rows: np.ndarray) -> Plan:
    """Say that the images have the tags they show and no others, as Enter does for one image.

    An image that nobody has answered anything about stays unlabelled.
    """

    def is_open(some: slice) -> np.ndarray:
        unknown = labels.states[rows[some]] == UNKNOWN
        return ~unknown.all(axis=1) & (unknown.any(axis=1) | ~labels.complete[rows[some]])

    begun = rows[per_row((len(rows), len(labels.tags)), is_open)]
    return Plan("Finish labelling", [*confirm(labels, rows).edits, project.Complete(begun)])


def _has(labels: Labels, rows: np.ndarray, tag: str) -> np.ndarray:
    if tag not in labels.tags:
        raise UserError(f"There is no tag {quoted([tag])}.")
    return labels.states[rows, labels.tags.index(tag)] == YES
