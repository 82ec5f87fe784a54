"""What label files said of some images at one time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from annotator_gui.dataset.labels import Labels
from annotator_gui.dataset.renames import Rename


@dataclass(frozen=True, eq=False)
class Snapshot:
    rows: np.ndarray  # ascending. In the project file they are the images' ids.
    labels: Labels  # a row for each of those, under the files' own names for the tags
    listed: np.ndarray  # bool: the files have an entry for the image, if only an empty one
    rewritten: np.ndarray  # bool: we have written its entry
    renames: tuple[Rename, ...] = ()  # those that the files' names have been through

    @classmethod
    def of(cls, labels: Labels, rows: np.ndarray | None = None) -> Self:
        rows = np.arange(len(labels.complete)) if rows is None else rows
        return cls(rows, labels, np.ones(len(rows), bool), np.zeros(len(rows), bool))

    def at(self, places: np.ndarray) -> Self:
        """Only the images at some places among its own."""
        if np.array_equal(places, np.arange(len(self.rows))):
            return self
        arrays = {name: getattr(self, name)[places] for name in ("rows", "listed", "rewritten")}
        return replace(self, labels=self.labels.take(places), **arrays)

    def without(self, rows: np.ndarray) -> Self:
        return self.at(np.flatnonzero(~np.isin(self.rows, rows)))

    def renumbered(self, numbers: np.ndarray) -> Self:
        """With `numbers[row]` for each row, and without the images for which that is negative."""
        new = numbers[self.rows]
        order = np.argsort(new, stable=True)
        return replace(self, rows=new).at(order[new[order] >= 0])

    def places_of(self, rows: np.ndarray) -> np.ndarray:
        """Where it has each of those images, or -1."""
        if not len(self.rows):
            return np.full(len(rows), -1)
        places = self.rows.searchsorted(rows).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == rows, places, -1)


def overlaid(snapshots: Sequence[Snapshot]) -> list[Snapshot]:
    """Each without the images that a later one has. The last stays, even if it has none."""
    kept: list[Snapshot] = list(snapshots[-1:])
    for snapshot in reversed(snapshots[:-1]):
        if len((rest := snapshot.without(np.concatenate([k.rows for k in kept]))).rows):
            kept.insert(0, rest)
    return kept
