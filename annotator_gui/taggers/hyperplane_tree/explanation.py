"""One image's tree, as plain data that the window can read without scikit-learn."""

from dataclasses import dataclass

import numpy as np

from annotator_gui.taggers.settings import Value
from annotator_gui.taggers.vote import Vote


@dataclass(frozen=True)
class Meaning:
    """The neighbourhood's image-by-tag matrix and its truncated SVD."""

    columns: np.ndarray  # (used,): the tags that some neighbour has, commonest first
    matrix: np.ndarray  # (neighbours, used) bool
    singular_values: np.ndarray  # all of them, largest first
    topics: np.ndarray  # (rank, used): the rows of Vᵀ that were kept
    coordinates: np.ndarray  # (neighbours, rank): the rows of U Σ

    def main_tags(self, members: np.ndarray, count: int = 3) -> np.ndarray:
        """The columns of the commonest tags among some neighbours. Ties go to the rarer."""
        counts = self.matrix[members].sum(axis=0)
        order = np.lexsort((self.matrix.sum(axis=0), -counts))[:count]
        return self.columns[order[counts[order] > 0]]

    def entropy(self, members: np.ndarray) -> float:
        """−Σ q log q over the shares of some neighbours' tags."""
        counts = self.matrix[members].sum(axis=0)
        shares = counts[counts > 0] / counts.sum()
        return float(shares @ np.log(1 / shares))


@dataclass(frozen=True)
class Hyperplane:
    """A node's SVM, f(x) = Σ coefficient · kernel(x, member) + bias.

    Arrays follow the node's members. Positive values of f mean the second child.
    """

    margin: float  # f(I)
    trained: np.ndarray  # (members,) bool: false for those that sampling left out
    coefficients: np.ndarray  # (members,): α y, which is not zero for the support vectors
    bias: float


@dataclass
class Node:
    members: np.ndarray  # places in the neighbourhood: the first child's, then the second's
    children: tuple[int, ...]  # two nodes, or none
    height: float  # the distance in meaning at which its children were joined
    entropy: float
    probability: float = 0.0  # P(node|I)
    hyperplane: Hyperplane | None = None  # None where the descent stops, and below
    branches: tuple[float, ...] = ()  # P(branch|I) of each child
    forced: bool = False  # the branch was the user's choice, not the SVM's
    # (members + 1, 2), the image last: f itself, and the widest direction along the hyperplane.
    view: np.ndarray | None = None


@dataclass(frozen=True)
class RegionMatch:
    """Why the likeliest neighbour is likely, region by region."""

    features: np.ndarray  # (regions, features): the image's own
    log_densities: np.ndarray  # (regions,): they sum to the regions' log P(I|J)
    partners: np.ndarray  # (regions,): the neighbour's region that each is most like


@dataclass(frozen=True)
class TreeExplanation:
    settings: dict[str, Value]  # as used, overrides included
    training_images: int  # that the image could learn from
    vector: np.ndarray  # the image's own
    regions: RegionMatch | None  # None on whole-image vectors
    meaning: Meaning
    # Neighbour j is node j. Then come the joins in the order made, so the root is last.
    nodes: list[Node]
    entropy_threshold: float
    before: Vote  # MBRM alone
    after: Vote  # the tree; its voters are the neighbourhood

    @property
    def root(self) -> int:
        return len(self.nodes) - 1

    def ids_of(self, node: int) -> np.ndarray:
        return self.after.ids[self.nodes[node].members]

    def reached(self, node: int | None = None) -> list[int]:
        """The nodes down to where the descent stops, parents before their children."""
        order = [self.root if node is None else node]
        for index in order:
            if self.nodes[index].hyperplane:
                order += self.nodes[index].children
        return order

    def clusters(self) -> list[int]:
        """The nodes at which the descent stops, likeliest first. Their probabilities sum to 1."""
        stops = [index for index in self.reached() if not self.nodes[index].hyperplane]
        return sorted(stops, key=lambda index: -self.nodes[index].probability)

    def path(self) -> list[int]:
        """From the root to the likeliest cluster, even by way of a less likely branch."""
        path = self.clusters()[:1]
        for index, node in enumerate(self.nodes):
            if path[0] in node.children:
                path.insert(0, index)
        return path

    def chance_of(self, parent: int, child: int) -> float:
        """P(branch|I)."""
        return self.nodes[parent].branches[self.nodes[parent].children.index(child)]
