"""Changes to the cells and columns of a `Labels`, each of which returns the way to take it back."""

from collections.abc import Callable, Sequence

import numpy as np

from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels, Origin

Undo = Callable[[], None]


def nothing() -> None:
    """The undo of an edit that changed nothing."""


def in_reverse(undos: Sequence[Undo]) -> Undo:
    def undo() -> None:
        for each in reversed(undos):
            each()

    return undo


def overwrite(labels: Labels, array: str, rows: np.ndarray, value: int) -> Undo:
    """By the array's name, because another may have taken its place by the time of the undo."""
    before = getattr(labels, array)[rows]
    getattr(labels, array)[rows] = value
    return lambda: getattr(labels, array).put(rows, before)


def set_cells(
    labels: Labels,
    rows: np.ndarray,
    column: int,
    states: np.ndarray | int,
    origins: np.ndarray | int,
) -> Undo:
    def put(states: np.ndarray | int, origins: np.ndarray | int) -> None:
        labels.states[rows, column], labels.origins[rows, column] = states, origins

    before = labels.states[rows, column], labels.origins[rows, column]
    put(states, origins)
    return lambda: put(*before)


def widen(labels: Labels, tags: Sequence[str]) -> Undo:
    width = len(labels.tags)
    labels.add_tags(tags)

    def narrow() -> None:
        labels.tags = labels.tags[:width]
        labels.states = labels.states[:, :width].copy()
        labels.origins = labels.origins[:, :width].copy()

    return narrow if len(labels.tags) > width else nothing


def rename(labels: Labels, old: str, new: str | None) -> Undo:
    """Rename a tag, merge it into one that exists, or with `None` delete it."""
    if old == new or old not in labels.tags:
        return nothing
    column = labels.tags.index(old)
    if new is None:
        return _delete(labels, column)
    if new in labels.tags:
        return in_reverse([_merge(labels, column, labels.tags.index(new)), _delete(labels, column)])
    before = labels.tags
    labels.tags = [new if tag == old else tag for tag in before]
    return lambda: setattr(labels, "tags", before)


def _merge(labels: Labels, source: int, target: int) -> Undo:
    theirs, ours = labels.states[:, source], labels.states[:, target]
    unconfirmed = labels.origins[:, target] == Origin.BULK
    taken = (theirs == YES) & ((ours != YES) | unconfirmed)
    # On a partly labelled image, "no kitten" does not say "no cat".
    taken |= (theirs == NO) & (ours == UNKNOWN) & labels.complete
    rows = np.flatnonzero(taken)
    return set_cells(labels, rows, target, theirs[rows], labels.origins[rows, source])


def _delete(labels: Labels, column: int) -> Undo:
    tags = labels.tags
    states, origins = labels.states[:, column].copy(), labels.origins[:, column].copy()
    labels.tags = tags[:column] + tags[column + 1 :]
    labels.states = np.delete(labels.states, column, axis=1)
    labels.origins = np.delete(labels.origins, column, axis=1)

    def restore() -> None:
        labels.tags = tags
        labels.states = np.insert(labels.states, column, states, axis=1)
        labels.origins = np.insert(labels.origins, column, origins, axis=1)

    return restore
