"""Distance-weighted votes of neighbours for their tags, and how good a set of votes is."""

import numpy as np
from scipy.sparse import csr_array

from annotator_gui.arrays import chunks
from annotator_gui.dataset.labels import IS_KNOWN, IS_YES, Labels
from annotator_gui.metrics.tagging import score_tags
from annotator_gui.predictions.best import TOP, top_mask

TAGS_AT_A_TIME = 256
DOUBT = 0.2  # a neighbour who was never asked about a tag counts as this much of a "no"


def neighbour_weights(distances: np.ndarray, sharpness: float) -> np.ndarray:
    """Dudani's (d_k − d_j) / (d_k − d_1), raised to `sharpness`, for sorted distances."""
    found = np.isfinite(distances)
    distances = np.where(found, distances, 0)
    farthest = distances.max(axis=1, keepdims=True)
    span = farthest - distances[:, :1]
    weights = np.where(span > 1e-6, (farthest - distances) / np.maximum(span, 1e-6), 1)
    return weights**sharpness * found


def vote_shares(neighbours: np.ndarray, weights: np.ndarray, Y: Labels) -> np.ndarray:
    """Each tag's share (images, tags) of the weight of each image's neighbours (images, k)."""
    voters, columns = np.unique(neighbours.ravel(), return_inverse=True)
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    starts = np.arange(len(weights) + 1) * weights.shape[1]
    ballots = csr_array((shares.ravel().astype("f4"), columns, starts), (len(shares), len(voters)))
    votes = (ballots @ Y.matrix(IS_YES, voters)).toarray()
    unsure = np.flatnonzero(Y.count_per_tag(~IS_KNOWN, voters))
    for part in chunks(len(unsure), TAGS_AT_A_TIME):
        unknown = Y.block(voters, unsure[part], ~IS_KNOWN)
        votes[:, unsure[part]] /= 1 - (1 - DOUBT) * (ballots @ unknown)
    return votes


def f1_of(scores: np.ndarray, Y: np.ndarray) -> float:
    """F1 of the top 5, or of fewer where 5 would be much of the vocabulary."""
    return score_tags(Y, top_mask(scores, min(TOP, Y.shape[1] // 4 + 1))).f1
