"""Drawing a split that gives every tag its share and never parts copies of an image."""

from collections.abc import Mapping

import numpy as np

from annotator_gui.dataset.labels import Labels, Split
from annotator_gui.errors import UserError


def stratified_split(
    labels: Labels, rows: np.ndarray, groups: np.ndarray, shares: Mapping[Split, float], seed: int
) -> np.ndarray:
    """A split for each of `rows`, by iterative stratification.

    `groups` (images,) is equal for duplicates. Tags are dealt out from the rarest, which has the
    least room for error, each to the splits that are short of it. An image whose duplicate is
    outside `rows` and has a split joins that duplicate.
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
    return split_of[groups[rows]]
