"""What a choice of dimensions is worth: a guess for each one, and a measure of any set."""

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.taggers.base import as_labels
from annotator_gui.taggers.two_level.search import smallest
from annotator_gui.taggers.two_level.settings import PAPER
from annotator_gui.taggers.two_level.space import ROWS_AT_ONCE, Descriptor
from annotator_gui.taggers.two_level.votes import f1_of, neighbour_weights, vote_shares

WEIGHT_POWER = 1.5  # how strongly the dimensions go to the descriptors that matter most
LEAST_QUOTA = 0.1  # every descriptor gets this much of an equal share


def promise(descriptor: Descriptor, X: np.ndarray, yes: np.ndarray) -> np.ndarray:
    """How much each dimension varies with the tags, against how much it varies. Sums to 1."""
    shares, scales = yes.mean(axis=0, dtype="f4"), np.sqrt(yes.sum(axis=0, dtype="f4") + 5)
    with_tags = np.zeros((yes.shape[1], len(descriptor.columns)), np.float32)
    variance = np.zeros(len(descriptor.columns))
    for rows in chunks(len(X), ROWS_AT_ONCE):
        values = descriptor(X[rows])
        with_tags += ((yes[rows] - shares) / scales).T @ values
        variance += np.square(values).sum(axis=0)
    merit = np.square(with_tags).sum(axis=0) / np.sqrt(variance + 1e-3 * variance.mean() + 1e-12)
    return (merit + 1e-12) / (merit + 1e-12).sum()


def share_out(promises: list[np.ndarray], weights: np.ndarray, total: int) -> list[int]:
    """How many of `total` dimensions each descriptor gets: those of the most weighted promise."""
    least = max(int(LEAST_QUOTA * total / len(promises)), 1)
    bids = [np.sort(p)[::-1] * w**WEIGHT_POWER for p, w in zip(promises, weights, strict=True)]
    for bid in bids:
        bid[:least] = np.inf
    owners = np.repeat(np.arange(len(bids)), [len(bid) for bid in bids])
    winners = np.argsort(-np.concatenate(bids), kind="stable")[: max(total, len(bids))]
    return np.bincount(owners[winners], minlength=len(bids)).tolist()


class Fitness:
    """The leave-one-out F1 of distance-weighted kNN on some dimensions of a sample of images."""

    def __init__(self, values: np.ndarray, Y: np.ndarray, groups: np.ndarray) -> None:
        self._by_dimension = np.ascontiguousarray(values.T)
        self._Y, self._labels = Y, as_labels(Y)
        self._copies = np.nonzero(groups[:, None] == groups)
        self._known: dict[bytes, float] = {}

    def __call__(self, chromosome: np.ndarray) -> float:
        key = np.packbits(chromosome).tobytes()
        if key not in self._known:
            self._known[key] = self._measure(self._by_dimension[chromosome])
        return self._known[key]

    def _measure(self, chosen: np.ndarray) -> float:
        chosen /= np.sqrt(np.einsum("ij,ij->j", chosen, chosen)) + 1e-12
        apart = -chosen.T @ chosen  # half the squared distance, less 1
        apart[self._copies] = np.inf
        neighbours = smallest(apart, int(PAPER["k"]))
        nearest = np.take_along_axis(apart, neighbours, axis=1)
        order = np.argsort(nearest, axis=1)
        distances = np.sqrt(np.maximum(np.take_along_axis(nearest, order, axis=1) + 1, 0))
        weights = neighbour_weights(distances, sharpness=1)
        votes = vote_shares(np.take_along_axis(neighbours, order, axis=1), weights, self._labels)
        return f1_of(votes, self._Y)
