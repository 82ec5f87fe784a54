"""What the two-level tagger shows of itself, as plain data. Images are named by their ids."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class ClusterCountCurve:
    """Entry i is for i + 1 clusters."""

    squared_error: np.ndarray
    f1: np.ndarray
    chosen: int


@dataclass(frozen=True)
class Cluster:
    name: str  # "2" for a visual cluster, "2.1" for a semantic cluster inside it
    members: np.ndarray  # the most typical first
    main_tags: list[tuple[int, float]]  # a tag's column, and the share of members that have it

    @property
    def size(self) -> int:
        return len(self.members)


@dataclass(frozen=True)
class Hierarchy:
    visual: list[Cluster]
    leaves: list[Cluster]  # the semantic clusters, those of the first visual cluster first
    parents: np.ndarray  # (leaves,): indices into `visual`

    def leaves_of(self, visual: int) -> list[int]:
        return np.flatnonzero(self.parents == visual).tolist()


def leaf_numbers(parents: np.ndarray) -> np.ndarray:
    """Each leaf's visual cluster and its place in that (leaves, 2), both from 0."""
    return np.column_stack([parents, np.arange(len(parents)) - np.searchsorted(parents, parents)])


@dataclass(frozen=True)
class ClusterSearch:
    """One image's way through one set of clusters, and the votes that it found there."""

    descriptor: str
    weight: float  # in the fusion
    hierarchy: Hierarchy
    to_visual: np.ndarray  # (visual clusters,) distances
    to_leaves: np.ndarray  # (leaves,) distances
    searched: list[int]  # leaves: the one that the route reaches, then any others
    neighbours: np.ndarray  # (k,) nearest first
    distances: np.ndarray  # (k,)
    weights: np.ndarray  # (k,) from 1 down to 0
    votes: np.ndarray  # (k, tags) bool: the neighbours' tags
    scores: np.ndarray  # (tags,)

    @property
    def leaf(self) -> int:
        return self.searched[0]

    @property
    def visual(self) -> int:
        return int(self.hierarchy.parents[self.leaf])

    @property
    def candidates(self) -> int:
        return sum(self.hierarchy.leaves[leaf].size for leaf in self.searched)


@dataclass(frozen=True)
class RouteExplanation:
    vector: np.ndarray  # the image's features
    searches: list[ClusterSearch]  # one for each descriptor, or one for all of them together
    scores: np.ndarray  # (tags,) fused
    top: np.ndarray  # the five best tags, best first
    annotation: np.ndarray  # the tags of the variable-length annotation, best first
    training_images: int
    held_out: bool


@dataclass(frozen=True)
class Convergence:
    """The first level's k-means, for a sample of the images, seen along two principal axes."""

    ids: np.ndarray  # (sample,)
    places: np.ndarray  # (sample, 2)
    rounds: np.ndarray  # (rounds, sample): each image's cluster after each round
    centres: np.ndarray  # (rounds, clusters, 2)
    errors: np.ndarray  # (rounds,): the mean squared distance to the own centre
    moved: np.ndarray  # (rounds,): how many of all the training images changed cluster


@dataclass(frozen=True)
class DescriptorScore:
    """Held-out F1 of one descriptor, or of their fusion."""

    name: str
    unclustered: float
    clustered: float


@dataclass(frozen=True)
class Overview:
    """A whole dataset in its clusters."""

    features: str
    descriptor: str
    tags: list[str]
    hierarchy: Hierarchy  # sizes count every image, not only the training images
    # Both (images,), and -1 for an image that cannot be read or is excluded.
    leaves: np.ndarray  # where it is: by its tags if it was trained on, else by its route
    routes: np.ndarray  # where its looks alone lead, with itself held out

    @property
    def numbers(self) -> np.ndarray:
        """Each image's visual cluster and its semantic cluster in that (images, 2), or -1."""
        numbers = leaf_numbers(self.hierarchy.parents)[self.leaves]
        return np.where(self.leaves[:, None] < 0, -1, numbers)
