"""Steps 2 and 3: what the neighbours mean, and a binary tree of them by that meaning."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist

from annotator_gui.taggers.hyperplane_tree.explanation import Meaning, Node


def find_meaning(has_tag: np.ndarray, rank: int) -> Meaning:
    """Reduce the neighbours' tags (neighbours, tags) with a truncated SVD."""
    counts = has_tag.sum(axis=0)
    columns = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    matrix = has_tag[:, columns]
    rows = matrix.astype(float)
    _, singular_values, topics = np.linalg.svd(rows, full_matrices=False)
    topics = topics[:rank]
    # An axis's sign is arbitrary. Point each at its strongest tag, so that it can be named.
    topics[topics.max(axis=1, initial=0) < -topics.min(axis=1, initial=0)] *= -1
    # Rounded, so that ties between equal rows are not broken by the last bits of the SVD.
    return Meaning(columns, matrix, singular_values, topics, (rows @ topics.T).round(9))


def build_hierarchy(meaning: Meaning, method: str) -> list[Node]:
    """A leaf for each neighbour, then a node for each join, bottom-up."""
    leaves = np.arange(len(meaning.matrix))[:, None]
    nodes = [Node(leaf, (), 0.0, meaning.entropy(leaf)) for leaf in leaves]
    if len(nodes) > 1:
        for first, second, height, _ in linkage(pdist(meaning.coordinates), method):
            children = (int(first), int(second))
            members = np.concatenate([nodes[child].members for child in children])
            nodes.append(Node(members, children, float(height), meaning.entropy(members)))
    return nodes
