"""Which images a model must hold out together, since each would give the others' tags away."""

from dataclasses import replace

import numpy as np

from annotator_gui.arrays import chunks, subsample
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fields import NO_VALUE, Field
from annotator_gui.dataset.user_groups import NO_GROUP, group_field
from annotator_gui.errors import UserError
from annotator_gui.features.batches import Runner, on_this_machine
from annotator_gui.features.extractor import Vectors
from annotator_gui.features.sphere import Sphere
from annotator_gui.features.store import compute_vectors
from annotator_gui.progress import SILENT, Progress

# More near copies than this may be one scene from a fixed camera, in which the small things that
# change are what the tags are about. They stay together only where their vectors are alike too.
SURELY_COPIES = 12
LEAST_COSINE = 0.5
LARGEST_GROUP = 100  # distinct vectors; a longer run of frames is cut where they differ most
SAMPLE = 2000
# Holding a group out takes memory by the square of its size, and time by the cube.
MOST_HELD_OUT, MOST_PAIRS_HELD_OUT = 3000, 100_000_000


def grouped_vectors(
    dataset: Dataset,
    features: str,
    progress: Progress = SILENT,
    at_most: int | None = None,
    run: Runner = on_this_machine,
) -> Vectors:
    """As `compute_vectors`, with near copies and the user's groups joined to exact copies."""
    from annotator_gui.features.copies import find_copies  # OpenCV, which the window does without

    if field := group_field(dataset, progress):
        check_group_sizes(field, dataset.group)
    vectors = compute_vectors(dataset, features, progress, at_most, run)
    links = find_copies(dataset, progress, run)
    groups = hold_out_groups(vectors, links.groups(), links.pairs)
    return replace(vectors, groups=joined_by(groups, field))


def copy_groups(dataset: Dataset, progress: Progress = SILENT) -> np.ndarray:
    """A number for each image, which its exact and near copies share. It needs no model."""
    from annotator_gui.features.copies import find_copies

    return find_copies(dataset, progress).groups()


def split_groups(dataset: Dataset, progress: Progress = SILENT) -> np.ndarray:
    """A number for each image, which it shares with those that a drawn split must keep with it."""
    return joined_by(copy_groups(dataset, progress), group_field(dataset, progress))


def joined_by(groups: np.ndarray, field: Field | None) -> np.ndarray:
    """A number for each image, where the groups that share one of a field's values are one."""
    if field is None:
        return groups
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    rows, first_value = np.flatnonzero(field.codes != NO_VALUE), groups.max() + 1
    links = np.ones(len(rows), bool), (groups[rows], first_value + field.codes[rows])
    nodes = first_value + len(field.values)
    parts = connected_components(coo_array(links, (nodes, nodes)), directed=False)[1]
    return np.unique(parts[groups], return_inverse=True)[1]


def check_group_sizes(field: Field, name: str) -> None:
    """Raises `UserError` where a model could not hold out each value's images together."""
    sizes = field.counts()
    if len(field.codes) > 1 and sizes.max(initial=0) == len(field.codes):
        cause = "every image has the same value, which leaves none to learn from"
    elif sizes.max(initial=0) > MOST_HELD_OUT:
        largest = field.text(int(sizes.argmax()))
        cause = f"“{largest}” has {sizes.max():,} images, over the limit of {MOST_HELD_OUT:,}"
    elif (pairs := np.square(sizes).sum()) > MOST_PAIRS_HELD_OUT:
        cause = f"its groups hold {pairs:,} pairs, over the limit of {MOST_PAIRS_HELD_OUT:,}"
    else:
        return
    raise UserError(f"Cannot group by {name}: {cause}. Choose a finer field, or {NO_GROUP}.")


def hold_out_groups(vectors: Vectors, copies: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """A group number for each image, from the groups of `copies` that `pairs` of rows make."""
    first, point_of = distinct_vectors(vectors.values, copies)
    crowded = (np.bincount(copies[first])[copies] > SURELY_COPIES) & vectors.readable
    if not crowded.any():
        return copies
    from scipy.cluster.hierarchy import DisjointSet

    sample = subsample(np.flatnonzero(vectors.readable), SAMPLE)
    sphere, pairs = (
        Sphere(vectors.values[sample], vectors.layout),
        pairs[crowded[pairs].all(axis=1)],
    )
    cosines = np.zeros(len(pairs))
    for part in chunks(len(pairs), 256):
        cosines[part] = np.vecdot(*(sphere(vectors.values[side]) for side in pairs[part].T))
    likest_first = np.argsort(-cosines, kind="stable")[: np.count_nonzero(cosines >= LEAST_COSINE)]
    joined = DisjointSet(point_of[crowded].tolist())
    for one, other in point_of[pairs[likest_first]].tolist():
        if joined.subset_size(one) + joined.subset_size(other) <= LARGEST_GROUP:
            joined.merge(one, other)
    groups = copies.astype(np.intp)
    groups[crowded] = [len(copies) + joined[point] for point in point_of[crowded].tolist()]
    return np.unique(groups, return_inverse=True)[1]


def distinct_vectors(values: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each distinct vector of each group, and each row's place among those."""
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    first = np.arange(len(groups))
    seen: dict[tuple[int, int], int] = {}
    for row in np.flatnonzero(sizes[group_of] > 1).tolist():
        first[row] = seen.setdefault((group_of[row], hash(values[row].tobytes())), row)
    return np.unique(first, return_inverse=True)
