"""Actions on many images. Each is planned first, so that the user is told what it will change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from annotator_gui.dataset import project
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.journal_state import CHECKED
from annotator_gui.dataset.labels import (
    IS_ANSWERED,
    IS_KNOWN,
    IS_UNCONFIRMED,
    IS_YES,
    NO,
    YES,
    Labels,
    Origin,
    Split,
)
from annotator_gui.dataset.spelling import checked_tag
from annotator_gui.errors import UserError


@dataclass(frozen=True)
class Plan:
    """One step, ready for `Editor.apply`. Its edits name only images that they will change."""

    action: str  # "Add “tiger” to", which the count of images completes
    edits: list[project.Edit]
    spared: int = 0  # people's answers that it leaves alone, since a model chose the images
    confirmed: int = 0  # unconfirmed answers that it makes a person's

    @cached_property
    def rows(self) -> np.ndarray:
        return project.rows_of(self.edits)

    @property
    def name(self) -> str:
        return f"{self.action} {images(len(self.rows))}"

    def remarks(self, to_overrule: str) -> list[str]:
        """Sentences on what the name does not say. `to_overrule` is how to vouch for the change."""
        remarks = []
        if self.spared:
            remarks.append(
                f"This leaves {counted(self.spared, 'answer')} that a person gave unchanged. "
                f"To overrule people's answers, {to_overrule}."
            )
        if self.confirmed:
            remarks.append(f"This makes {counted(self.confirmed, 'unconfirmed answer')} your own.")
        return remarks


def together(plans: list[Plan]) -> Plan:
    doing = [plan for plan in plans if len(plan.rows)]
    names = "; ".join(plan.name for plan in doing)
    return Plan(
        doing[0].action if len(doing) == 1 else f"{names}: in all",
        [edit for plan in doing for edit in plan.edits],
        sum(plan.spared for plan in plans),
        # A plan to confirm covers whatever the others confirm on the same images.
        max((plan.confirmed for plan in plans), default=0),
    )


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
    """Add and remove tags. An unlabelled image becomes partly labelled, never complete.

    With the origin `BULK`, only the answers that no person has given are changed.
    """
    meant = labels.vocabulary.meant_by
    add = [tag if tag in labels.tags else meant(checked_tag(tag)) for tag in add]
    remove = list(map(meant, remove))
    if both := [tag for tag in add if tag in remove]:
        raise UserError(f"{quoted(both)} cannot be both added and removed.")
    wanted = [(lacking(labels, rows, tag, origin), tag, YES) for tag in add]
    wanted += [(rows[_has(labels, rows, tag)], tag, NO) for tag in remove]
    edits: list[project.Edit] = []
    spared = confirmed = 0
    for changing, tag, state in wanted:
        if origin == Origin.BULK:
            answered = labels.of_tag(changing, tag, IS_ANSWERED)
            changing, spared = changing[~answered], spared + int(answered.sum())
        elif state == YES and tag in labels.tags:
            confirmed += int(_has(labels, changing, tag).sum())
        edits.append(project.Answer(changing, tag, state, origin))
    if len(add) == len(remove) == 1:  # a trigger word that is replaced must stay first
        added, removed = (cast(project.Answer, edit).index for edit in edits)
        edits.insert(1, project.TakePlace(np.intersect1d(added, removed), add[0], remove[0]))
    action = f"Add {quoted(add)} to" if add else f"Remove {quoted(remove)} from"
    if add and remove:
        action = f"Add {quoted(add)} and remove {quoted(remove)} on"
    return Plan(action, edits, spared, confirmed)


def lacking(
    labels: Labels, rows: np.ndarray, tag: str, origin: Origin = Origin.TYPED
) -> np.ndarray:
    """The rows that adding a tag would change. A person's word confirms one accepted unseen."""
    return rows[
        ~labels.of_tag(rows, tag, IS_YES if origin == Origin.BULK else IS_YES & IS_ANSWERED)
    ]


def replace_tag(
    labels: Labels, rows: np.ndarray, old: str, new: str, origin: Origin = Origin.TYPED
) -> Plan:
    """On the images that have `old`. A tag that was unconfirmed stays so under its new name."""
    rows = rows[_has(labels, rows, old)]
    answered = labels.of_tag(rows, old, IS_ANSWERED)
    if origin == Origin.BULK:  # where the old tag has to stay, nothing takes its place
        of_people = Plan("", [], spared=int(answered.sum()))
    else:
        of_people = retag(labels, rows[answered], [new], [old], origin)
    plan = together([of_people, retag(labels, rows[~answered], [new], [old], Origin.BULK)])
    return replace(plan, action=f"Replace {quoted([old])} with {quoted([new.strip()])} on")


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


def settle(conflicts: Sequence[project.Conflict], take_theirs: bool) -> Plan:
    """End conflicts with the label files: by taking their answers, or by keeping one's own."""
    edits: list[project.Edit] = []
    for each in conflicts if take_theirs else ():
        edits += [project.Answer([each.row], tag, state) for tag, state in each.tags.items()]
        if each.file_split is not None:
            edits.append(project.AssignSplit([each.row], each.file_split))
    action = "Use the file's answers on" if take_theirs else "Keep my answers on"
    return Plan(action, [*edits, project.Settle([each.row for each in conflicts])])


def keep_edits(dataset: Dataset, rows: np.ndarray) -> Plan:
    """Say that edits which may have been meant for another picture are right where they are."""
    unverified = rows[np.isin(rows, dataset.journal.unverified)]
    return Plan("Keep the edits of", [project.Mark(unverified, CHECKED)])


def confirm(labels: Labels, rows: np.ndarray) -> Plan:
    """Stand behind the unconfirmed answers, so that they are trained on and scored."""
    places, columns = labels.pairs(IS_UNCONFIRMED, rows)
    states = labels.at(rows[places], columns)
    edits = project.answer_pairs(labels.tags, rows[places], columns, states, Origin.ACCEPTED)
    return Plan("Confirm the tags accepted in bulk on", edits, confirmed=len(places))


def finish(labels: Labels, rows: np.ndarray) -> Plan:
    """Say that the images have the tags they show and no others, as Enter does for one image.

    An image that nobody has answered anything about stays unlabelled.
    """
    known = labels.count_per_image(IS_KNOWN, rows)
    begun = rows[(known > 0) & ((known < len(labels.tags)) | ~labels.complete[rows])]
    confirming = confirm(labels, rows)
    edits = [*confirming.edits, project.Complete(begun)]
    return Plan("Finish labelling", edits, confirmed=confirming.confirmed)


def _has(labels: Labels, rows: np.ndarray, tag: str) -> np.ndarray:
    return labels.at(rows, labels.vocabulary.column(tag), IS_YES)
