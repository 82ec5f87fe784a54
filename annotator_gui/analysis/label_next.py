"""Which unlabelled images would teach the model most.

Each is chosen to stand for as many images as it can that nothing labelled resembles yet, and
images that the model is unsure of count for more. Uncertainty alone would pick oddities, and
many of one kind at once.
"""

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.dataset.labels import Labels
from annotator_gui.taggers.ridge.kernel import similarity

POOL = 2500  # unlabelled images weighed at a time
SHARPNESS = 3


def most_instructive(
    labels: Labels,
    points: np.ndarray,
    offered: np.ndarray,
    doubt: np.ndarray | None,
    count: int,
) -> np.ndarray:
    """Up to `count` of the rows that the mask `offered` allows, best first.

    `points` are unit vectors (images, dimensions), and `doubt` is the model's `uncertainty`.
    """
    usable = labels.may_train()
    shuffled = np.random.default_rng(0).permutation(len(points))
    pool = shuffled[(usable & offered & ~labels.complete)[shuffled]][:POOL]
    weights = np.ones(len(pool), np.float32)
    if doubt is not None and len(pool):
        weights += doubt[pool] / (doubt[pool].mean() + 1e-9)

    covered = np.zeros(len(pool), np.float32)
    labelled = points[usable & labels.complete]
    for part in chunks(len(labelled)):
        nearest = similarity(points[pool], labelled[part], SHARPNESS).max(axis=1)
        covered = np.maximum(covered, nearest)
    alike = similarity(points[pool], points[pool], SHARPNESS)
    gains = np.maximum(alike - covered, 0) @ weights
    chosen: list[int] = []
    for _ in range(min(count, len(pool))):
        chosen.append(best := int(gains.argmax()))
        helped = alike[best] > covered
        before, after = covered[helped, None], alike[best, helped, None]
        gains -= weights[helped] @ (np.clip(alike[helped], before, after) - before)
        gains[best], covered[helped] = -np.inf, after[:, 0]
    return pool[chosen]
