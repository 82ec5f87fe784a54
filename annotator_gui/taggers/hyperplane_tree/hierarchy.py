"""Steps 2 and 3: what the neighbours mean, and a binary tree of them by that meaning."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from scipy.special import entr

from annotator_gui.taggers.hyperplane_tree.explanation import Meaning, Node


def find_meaning(has_tag: np.ndarray, rank: int, unit_rows: bool) -> Meaning:
    """Reduce the neighbours' tags (neighbours, tags) with a truncated SVD."""
    counts = has_tag.sum(axis=0)
    columns = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    matrix = has_tag[:, columns]
    rows = matrix.astype(float)
    if unit_rows:
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
    _, singular_values, topics = np.linalg.svd(rows, full_matrices=False)
    topics = topics[:rank]
    # An axis's sign is arbitrary. Point each at its strongest tag, so that it can be named.
    topics *= np.where(topics.max(axis=1, initial=0) < -topics.min(axis=1, initial=0), -1, 1)[
        :, None
    ]
    # Rounded, so that ties between equal rows are not broken by the last bits of the SVD.
    return Meaning(columns, matrix, singular_values, topics, (rows @ topics.T).round(9))


def build_hierarchy(meaning: Meaning, method: str) -> list[Node]:
    """A leaf for each neighbour, then a node for each join, bottom-up."""
    count = len(meaning.matrix)
    members = [np.array([leaf]) for leaf in range(count)]
    children: list[tuple[int, ...]] = [()] * count
    heights = [0.0] * count
    if count > 1:
        points = meaning.coordinates if meaning.coordinates.size else np.zeros((count, 1))
        for first, second, height in _joins(points, method):
            members.append(np.concatenate([members[first], members[second]]))
            children.append((first, second))
            heights.append(height)
    totals = np.array([meaning.matrix[group].sum(axis=0) for group in members], ndmin=2)
    entropies = entr(totals / np.maximum(totals.sum(axis=1, keepdims=True), 1)).sum(axis=1)
    return [Node(*row) for row in zip(members, children, heights, entropies.tolist(), strict=False)]


def _joins(points: np.ndarray, method: str) -> list[tuple[int, int, float]]:
    distances = pdist(points)
    return [(int(a), int(b), float(height)) for a, b, height, _ in linkage(distances, method)]
