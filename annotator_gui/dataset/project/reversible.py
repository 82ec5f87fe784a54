"""Changes to the cells and columns of a `Labels`, each of which returns the way to take it back.

An undo is a partial and never a closure, so that it can follow its dataset to another process.
It names arrays and does not hold them, because others may have taken their place by then.
"""

import pickle
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels, Origin

Undo = Callable[[], object]
FEW_ROWS = 16


def nothing() -> None:
    """The undo of an edit that changed nothing."""


def in_reverse(undos: Sequence[Undo]) -> Undo:
    return partial(_call_each, undos[::-1])


def assign(owner: object, name: str, value: object) -> Undo:
    before = getattr(owner, name)
    setattr(owner, name, value)
    return partial(setattr, owner, name, before)


def overwrite(labels: Labels, array: str, index: np.ndarray | tuple, values: object) -> Undo:
    before = getattr(labels, array)[index]
    getattr(labels, array)[index] = values
    return partial(overwrite, labels, array, index, before)


def rewrite(labels: Labels, rows: np.ndarray, new: Callable[[np.ndarray], Labels]) -> Undo:
    """Replace whole rows with what `new` gives for them, a block at a time."""
    undos: list[Undo] = []
    for block in row_blocks(len(rows), len(labels.tags)):
        some, before = rows[block], labels.take(rows[block])
        labels.put(some, new(some))
        if len(some) <= FEW_ROWS:
            undos.append(partial(labels.put, some, before))
        else:  # pickled, labels take a few bytes for each image, and not two for each tag
            undos.append(partial(_put_pickled, labels, some, pickle.dumps(before)))
    return in_reverse(undos)


def set_cells(
    labels: Labels,
    rows: np.ndarray,
    column: int,
    states: np.ndarray | int,
    origins: np.ndarray | int,
) -> Undo:
    cells = rows, column
    return in_reverse(
        [overwrite(labels, "states", cells, states), overwrite(labels, "origins", cells, origins)]
    )


def widen(labels: Labels, tags: Sequence[str]) -> Undo:
    width = len(labels.tags)
    labels.add_tags(tags)
    return partial(_narrow, labels, width) if len(labels.tags) > width else nothing


def rename(labels: Labels, old: str, new: str | None) -> Undo:
    """Rename a tag, merge it into one that exists, or with `None` delete it."""
    if old == new or old not in labels.tags:
        return nothing
    column = labels.tags.index(old)
    if new is None:
        return _delete(labels, column)
    if new in labels.tags:
        return in_reverse([_merge(labels, column, labels.tags.index(new)), _delete(labels, column)])
    return assign(labels, "tags", [new if tag == old else tag for tag in labels.tags])


def _call_each(undos: Sequence[Undo]) -> None:
    for undo in undos:
        undo()


def _put_pickled(labels: Labels, rows: np.ndarray, part: bytes) -> None:
    labels.put(rows, pickle.loads(part))


def _narrow(labels: Labels, width: int) -> None:
    """Copies nothing. The columns that it gives up are blank again, and spare for `add_tags`."""
    labels.tags = labels.tags[:width]
    labels.states, labels.origins = labels.states[:, :width], labels.origins[:, :width]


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
    _slide(labels.states[:, column:], np.full_like(states, UNKNOWN), right=False)
    _slide(labels.origins[:, column:], np.zeros_like(origins), right=False)
    _narrow(labels, len(tags) - 1)
    labels.tags = tags[:column] + tags[column + 1 :]
    return partial(_restore, labels, tags, column, states, origins)


def _restore(
    labels: Labels, tags: list[str], column: int, states: np.ndarray, origins: np.ndarray
) -> None:
    labels.add_tags([tags[column]])
    labels.tags = tags
    _slide(labels.states[:, column:], states, right=True)
    _slide(labels.origins[:, column:], origins, right=True)


def _slide(matrix: np.ndarray, entering: np.ndarray, right: bool) -> None:
    """Move the columns by one, in place. A block of zeros is not written, and so stays free."""
    for rows in row_blocks(*matrix.shape):
        block, new = matrix[rows], entering[rows, None]
        if new.any() or block.max(initial=0) or block.min(initial=0):
            block[:] = np.hstack([new, block[:, :-1]] if right else [block[:, 1:], new])
