"""Counts over all the labels, which many views ask for between one edit and the next."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from annotator_gui.dataset.labels import IS_UNCONFIRMED, IS_YES, Labels
from annotator_gui.dataset.project.edits import union


@dataclass(frozen=True)
class Tally:
    """Excluded images do not count."""

    tags: np.ndarray  # (tags,): how many images have each
    branches: np.ndarray  # (tags,): how many have each or any beneath it, as `tag:` matches
    unconfirmed: int  # how many answers were accepted in bulk, unseen
    counted: Labels  # a copy, from which the next edit can be told

    @classmethod
    def of(cls, labels: Labels) -> Self:
        unconfirmed = labels.count_per_image(IS_UNCONFIRMED)[~labels.excluded].sum()
        counts = labels.counts()
        return cls(counts, _with_those_beneath(labels, counts), int(unconfirmed), labels.copy())

    def after(self, labels: Labels, rows: np.ndarray) -> Self:
        """The counts after an edit of those rows, which left the vocabulary as it was."""
        if len(rows) > len(labels.complete) / 4:
            return self.of(labels)
        old, new = (self.of(each.take(rows)) for each in (self.counted, labels))
        unconfirmed = self.unconfirmed + new.unconfirmed - old.unconfirmed
        branches = self.branches + new.branches - old.branches
        return type(self)(self.tags + new.tags - old.tags, branches, unconfirmed, labels.copy())

    def bare_branches(self) -> set[str]:
        """The tags that only hold others: no image has them directly."""
        parents = np.unique(self.counted.vocabulary.parent_columns)
        return {self.counted.tags[c] for c in parents[parents >= 0] if not self.tags[c]}


def _with_those_beneath(labels: Labels, counts: np.ndarray) -> np.ndarray:
    if not labels.vocabulary.relations:
        return counts
    parents, width = labels.vocabulary.parent_columns, len(counts)
    rows, columns = labels.pairs(IS_YES, ~labels.excluded)
    reached = [rows * width + columns]
    while (has_parent := parents[columns] >= 0).any():
        rows, columns = rows[has_parent], parents[columns[has_parent]]
        reached.append(rows * width + columns)
    return np.bincount(union(reached) % max(width, 1), minlength=width)
