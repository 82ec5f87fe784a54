"""Changes to the cells and columns of a `Labels`, each of which returns the way to take it back.

An undo is a partial and never a closure, so that it can follow its dataset to another process.
It names arrays and does not hold them, because others may have taken their place by then.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from annotator_gui.dataset.labels import NO, ORIGIN, UNKNOWN, YES, Labels, Origin
from annotator_gui.dataset.vocabulary import Vocabulary

Undo = Callable[[], object]


def nothing() -> None:
    """The undo of an edit that changed nothing."""


def in_reverse(undos: Sequence[Undo]) -> Undo:
    return partial(_call_each, undos[::-1])


def assign(owner: object, name: str, value: object) -> Undo:
    before = getattr(owner, name)
    setattr(owner, name, value)
    return partial(setattr, owner, name, before)


def overwrite(owner: object, array: str, rows: np.ndarray, values: object) -> Undo:
    before = getattr(owner, array)[rows]
    getattr(owner, array)[rows] = values
    return partial(overwrite, owner, array, rows, before)


def restoring(labels: Labels, rows: np.ndarray) -> Undo:
    """The undo of whatever is about to be done to these rows."""
    return partial(labels.put, rows, labels.take(rows))


def answer(
    labels: Labels,
    rows: np.ndarray,
    column: int,
    states: np.ndarray | int,
    origins: np.ndarray | int,
) -> Undo:
    undo = restoring(labels, rows)
    labels.set_pairs(rows, column, states, origins)
    return undo


def widen(labels: Labels, tags: Sequence[str]) -> Undo:
    return use(labels, labels.vocabulary.added(tags))


def rename(labels: Labels, old: str, new: str | None) -> Undo:
    """Rename a tag, merge it into one that exists, or with `None` delete it."""
    vocabulary = labels.vocabulary
    if old == new or old not in vocabulary:
        return nothing
    if new is None:
        return use(labels, vocabulary.without(old))
    if new not in vocabulary or vocabulary.column(new) == vocabulary.column(old):  # or its alias
        return use(labels, vocabulary.renamed(old, new))
    merged = _merge(labels, vocabulary.column(old), vocabulary.column(new))
    return in_reverse([merged, use(labels, vocabulary.without(old))])


def _call_each(undos: Sequence[Undo]) -> None:
    for undo in undos:
        undo()


def use(labels: Labels, vocabulary: Vocabulary) -> Undo:
    if vocabulary is (before := labels.vocabulary):
        return nothing
    labels.use(vocabulary)
    return partial(labels.use, before)


def _merge(labels: Labels, source: int, target: int) -> Undo:
    theirs, ours = labels.column(source), labels.column(target)
    unconfirmed = labels.column(target, ORIGIN) == Origin.BULK
    taken = (theirs == YES) & ((ours != YES) | unconfirmed)
    # On a partly labelled image, "no kitten" does not say "no cat".
    taken |= (theirs == NO) & (ours == UNKNOWN) & labels.complete
    rows = np.flatnonzero(taken)
    undo = restoring(labels, np.flatnonzero(taken | (theirs == YES)))
    labels.set_pairs(rows, target, theirs[rows], labels.at(rows, source, ORIGIN))
    labels.take_places(np.flatnonzero(theirs == YES), target, source)
    return undo
