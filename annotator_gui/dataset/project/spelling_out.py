"""From the edits that a caller asks for to those that are stored.

A stored edit must replay as it first did, in every release. So whatever depends on the labels of
the moment is decided here, once, and stored as plain edits.
"""

from dataclasses import replace

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import (
    ALL,
    IS_ANSWERED,
    IS_UNCONFIRMED,
    NO,
    UNKNOWN,
    YES,
    Labels,
    Origin,
)
from annotator_gui.dataset.project.differences import imported_labels
from annotator_gui.dataset.project.edits import (
    AddTag,
    Answer,
    Complete,
    Edit,
    RenameTag,
    Restate,
    Revert,
    SetTags,
)


def spelt_out(edit: Edit, dataset: Dataset) -> list[Edit]:
    """The edits to store for `edit`. In none does a model's answer replace a person's.

    A tag that is new, or that has namesakes in a tree, is added in so many words, so that no
    replay takes it for a name that the label files once gave to other tags.
    """
    labels, vocabulary, journal = dataset.labels, dataset.labels.vocabulary, dataset.journal
    if isinstance(edit, Revert) and journal.start:
        is_at_start = all(each.labels is journal.start.labels for each in journal.baseline)
        rows = np.unique(edit.index)
        return [edit] if is_at_start else [edit, Restate(rows, imported_labels(dataset, rows))]
    given = edit.tags if isinstance(edit, SetTags) else ()
    if isinstance(edit, Answer):
        given = [edit.tag]
    added = [tag for tag in dict.fromkeys(given) if tag not in vocabulary]
    if (tag := getattr(edit, "tag", "")) and tag in vocabulary and len(vocabulary.ending_in(tag)):
        added.append(tag)
    return [*map(AddTag, added), *_plain(edit, labels)]


def _plain(edit: Edit, labels: Labels) -> list[Edit]:
    if isinstance(edit, Complete):
        asked = labels.tags if edit.vocabulary is None else edit.vocabulary
        named = edit.tags if isinstance(edit, SetTags) else ()
        return [replace(edit, vocabulary=list(dict.fromkeys([*asked, *named])))]
    if isinstance(edit, Answer) and edit.origin == Origin.BULK:
        return [replace(edit, rows=edit.index[~labels.of_tag(edit.index, edit.tag, IS_ANSWERED)])]
    if isinstance(edit, RenameTag):
        return [*withdrawn_by_merge(labels, edit.tag, edit.to), edit]
    return [edit]


def withdrawn_by_merge(labels: Labels, old: str, new: str) -> list[Answer]:
    """The edits that drop the unconfirmed answers which would outweigh a person's in a merge."""
    if old == new or old not in labels.tags or new not in labels.tags:
        return []
    columns = labels.vocabulary.columns([old, new])
    old_states, new_states = labels.block(ALL, columns).T
    old_unseen, new_unseen = labels.block(ALL, columns, IS_UNCONFIRMED).T
    yes_over_no = old_unseen & (old_states == YES) & ~new_unseen & (new_states == NO)
    # A no carries over only on an image that is labelled as a whole.
    in_the_way = new_unseen & ~old_unseen & (old_states == NO) & labels.complete
    return [
        Answer(np.flatnonzero(rows), tag, UNKNOWN)
        for rows, tag in ((yes_over_no, old), (in_the_way, new))
        if rows.any()
    ]
