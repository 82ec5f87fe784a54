"""Planted label errors, for measuring how well they are found."""

import numpy as np

from annotator_gui.dataset.labels import NO, YES

SHARE = 0.1
LOOK_ALIKES = 3


def corrupt(states, rows, vectors, kind, seed):
    """A copy of `states` with one error in each of a tenth of `rows`.

    "drop-add": half lose a tag, and half gain one that is drawn by tag frequency.
    "swap": a tag gives way to one of the three absent tags whose images look most like its own.
    """
    random = np.random.default_rng(seed)
    yes = states == YES
    counts = yes[rows].sum(axis=0)
    looks = yes[rows].T @ (vectors[rows] - vectors[rows].mean(axis=0))
    looks /= np.linalg.norm(looks, axis=1, keepdims=True) + 1e-9
    corrupted = states.copy()
    for turn, row in enumerate(random.choice(rows, round(SHARE * len(rows)), replace=False)):
        own, absent = np.flatnonzero(yes[row]), np.flatnonzero(~yes[row] & (counts > 0))
        if kind == "swap":
            tag = random.choice(own)
            alike = absent[np.argsort(-looks[absent] @ looks[tag])[:LOOK_ALIKES]]
            corrupted[row, [tag, random.choice(alike)]] = NO, YES
        elif turn % 2:
            corrupted[row, random.choice(own)] = NO
        else:
            corrupted[row, random.choice(absent, p=counts[absent] / counts[absent].sum())] = YES
    return corrupted
