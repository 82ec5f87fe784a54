"""Drawing a split that gives every tag its share and never parts a group of images."""

from collections.abc import Mapping

import numpy as np

from annotator_gui.dataset.labels import Labels, Split
from annotator_gui.errors import UserError

TOLERANCE = 0.02  # of the images: how far a split's size may be from its share


def stratified_split(
    labels: Labels, rows: np.ndarray, groups: np.ndarray, shares: Mapping[Split, float], seed: int
) -> np.ndarray:
    """A split for each of `rows`, by iterative stratification.

    `groups` (images,) is equal for images that stay together. Tags are dealt out from the rarest,
    which has the least room for error, each to the splits that are short of it. A group joins any
    of its images that is outside `rows` and has a split.
    """
    if min(shares.values()) < 0 or sum(shares.values()) <= 0:
        raise UserError("The shares of a split must be positive.")
    wanted = np.array([shares.get(split, 0) for split in Split]) / sum(shares.values())
    _, groups = np.unique(groups, return_inverse=True)
    split_of = np.zeros(groups.max() + 1, np.uint8)
    outside = (labels.splits != Split.NONE) & ~labels.excluded
    outside[rows] = False
    split_of[groups[outside]] = labels.splits[outside]

    random = np.random.default_rng(seed)
    tagged, columns = labels.pairs()
    asked = np.isin(tagged, rows, kind="table")
    tagged, columns = tagged[asked], columns[asked]
    ends = np.cumsum(np.bincount(columns))
    strata = sorted(np.split(tagged[np.argsort(columns, kind="stable")], ends[:-1]), key=len)
    in_turn = [np.zeros(0, np.intp)]
    for stratum in [*strata, rows]:
        members = groups[stratum]
        waiting, sizes = np.unique(members[split_of[members] == Split.NONE], return_counts=True)
        if not len(waiting):
            continue
        dealt = np.bincount(split_of[members], minlength=len(Split))
        short = np.maximum(wanted * len(members) - dealt, 0)
        # Lay the groups end to end in random order, and cut the line in proportion to need.
        order = random.permutation(len(waiting))
        middles = (np.cumsum(sizes[order]) - sizes[order] / 2) / sizes.sum()
        split_of[waiting[order]] = np.searchsorted(np.cumsum(short) / short.sum(), middles)
        in_turn.append(waiting[order])
    sizes = np.bincount(groups[rows], minlength=len(split_of))
    _even_out(split_of, sizes, np.concatenate(in_turn)[::-1], wanted)
    return split_of[groups[rows]]


def _even_out(
    split_of: np.ndarray, sizes: np.ndarray, movable: np.ndarray, wanted: np.ndarray
) -> None:
    """Move groups, in this order, to the split that lacks most.

    Where a few large groups each have a rare tag, those tags have sent them all to training.
    """
    total = sizes.sum()
    excess = np.bincount(split_of, sizes, len(Split)) - wanted * total
    for group in movable.tolist():
        if -excess[target := excess.argmin()] <= max(TOLERANCE * total, 1):
            return
        if excess[split_of[group]] - excess[target] > sizes[group]:
            excess[[split_of[group], target]] += -sizes[group], sizes[group]
            split_of[group] = target
