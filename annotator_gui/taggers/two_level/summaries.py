"""Clusters as people see them: a name, a size, the main tags and some typical pictures."""

import numpy as np
from scipy.sparse import csr_array

from annotator_gui.features.kmeans import cluster_means, squared_distances
from annotator_gui.taggers.two_level.clusters import Clusters
from annotator_gui.taggers.two_level.explanation import Cluster, Hierarchy, leaf_numbers

MAIN_TAGS = 4
LEAST_SHARE = 0.05


def summarise(points: np.ndarray, yes: csr_array, ids: np.ndarray, clusters: Clusters) -> Hierarchy:
    """A tag's share of a cluster is among those of its images that have any tag."""
    visual = clusters.parents[clusters.leaves]
    visual_names = [str(number + 1) for number in range(visual.max() + 1)]
    leaf_names = [f"{parent}.{place}" for parent, place in leaf_numbers(clusters.parents) + 1]
    return Hierarchy(
        _level(visual_names, visual, points, yes, ids),
        _level(leaf_names, clusters.leaves, points, yes, ids),
        clusters.parents,
    )


def _level(
    names: list[str], of_image: np.ndarray, points: np.ndarray, yes: csr_array, ids: np.ndarray
) -> list[Cluster]:
    distances = squared_distances(points, cluster_means(points, of_image, len(names)))
    tagged = np.diff(yes.indptr) > 0
    overall = yes.sum(axis=0, dtype=float) / max(tagged.sum(), 1)
    clusters = []
    for number, name in enumerate(names):
        members = np.flatnonzero(of_image == number)
        theirs = yes[members]
        shares = theirs.sum(axis=0, dtype=float) / max(tagged[members].sum(), 1)
        # A tag that is common everywhere says less about this cluster than its share suggests.
        telling = np.argsort(overall / 2 - shares, kind="stable")[:MAIN_TAGS]
        main = [(int(tag), float(shares[tag])) for tag in telling if shares[tag] >= LEAST_SHARE]
        # Typical in both senses, so that the pictures bear out the main tags.
        fit = theirs[:, telling] @ shares[telling]
        oddness = _standard(distances[members, number]) - _standard(fit)
        typical = members[np.argsort(oddness, kind="stable")]
        main.sort(key=lambda entry: -entry[1])
        clusters.append(Cluster(name, ids[typical].astype(np.int32), main))
    return clusters


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() + 1e-9)
