"""One space with its two levels of clusters: a descriptor in the paper, or all of them joined."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from annotator_gui.dataset.labels import IS_YES, Labels
from annotator_gui.progress import Progress
from annotator_gui.taggers.base import as_labels
from annotator_gui.taggers.two_level.clusters import Clusters, partition
from annotator_gui.taggers.two_level.counts import semantic_curve, visual_curve
from annotator_gui.taggers.two_level.explanation import ClusterCountCurve, ClusterSearch, Hierarchy
from annotator_gui.taggers.two_level.search import Found, Index
from annotator_gui.taggers.two_level.space import Space, sampled
from annotator_gui.taggers.two_level.summaries import summarise
from annotator_gui.taggers.two_level.votes import f1_of, neighbour_weights, vote_shares

CURVE_IMAGES = 4000
CURVE_QUERIES = 2000
CURVE_TAGS = 1000


@dataclass(frozen=True)
class Voting:
    k: int
    sharpness: float
    share: float

    def poll(
        self, index: Index, Y: Labels, points: np.ndarray, groups: np.ndarray | None
    ) -> tuple[Found, np.ndarray, np.ndarray]:
        """The points' neighbours, their weights (points, k) and their votes (points, tags)."""
        found = index.search(points, groups, self.k, self.share)
        weights = neighbour_weights(found.distances, self.sharpness)
        return found, weights, vote_shares(found.neighbours, weights, Y)


@dataclass(frozen=True)
class Examples:
    """The training images, apart from how they look."""

    Y: Labels
    groups: np.ndarray
    ids: np.ndarray


def count_curves(
    points: np.ndarray,
    penalties: np.ndarray,
    examples: Examples,
    voting: Voting,
    visual_count: int | None,
    progress: Progress,
) -> tuple[ClusterCountCurve, ClusterCountCurve]:
    """Both levels' curves; the second for `visual_count` clusters, or else the first's choice."""
    rows = sampled(len(points), CURVE_IMAGES)
    points, groups, asked = points[rows], examples.groups[rows], sampled(len(rows), CURVE_QUERIES)
    commonest = np.argsort(-examples.Y.count_per_tag(IS_YES, rows), stable=True)[:CURVE_TAGS]
    answers = examples.Y.block(rows, np.sort(commonest))
    Y = as_labels(answers)
    yes = Y.matrix()

    def judge(clusters: Clusters) -> float:
        index = Index(points, penalties[rows], groups, clusters)
        return f1_of(voting.poll(index, Y, points[asked], groups[asked])[2], answers[asked])

    visual = visual_curve(points, yes, judge, progress)
    return visual, semantic_curve(points, yes, visual_count or visual.chosen, judge, progress)


def build_index(
    points: np.ndarray, penalties: np.ndarray, examples: Examples, counts: tuple[int, int]
) -> Index:
    clusters = Clusters.split(points, partition(points, counts[0]), examples.Y.matrix(), counts[1])
    return Index(points, penalties, examples.groups, clusters)


@dataclass(frozen=True)
class Channel:
    name: str
    weight: float
    space: Space
    examples: Examples
    counts: tuple[int, int]  # visual, and semantic in each
    index: Index
    curves: tuple[ClusterCountCurve, ClusterCountCurve] | None = (
        None  # those that `counts` were read from
    )

    def extended(self, X: np.ndarray, examples: Examples) -> Self:
        """With more images, the last of `examples`, each in the leaf that its looks lead to."""
        old, new = self.index, self.space(X)
        leaves = np.r_[old.clusters.leaves, old.route(new).order[:, 0]]
        points = np.concatenate([old.points(), new])
        penalties = np.pad(old.penalties, (0, len(new)), "median")
        clusters = Clusters.of(points, leaves, old.clusters.parents)
        return replace(
            self, examples=examples, index=Index(points, penalties, examples.groups, clusters)
        )

    def with_counts(self, visual: int, semantic: int) -> Self:
        """Clustered again. A count of 0 stays as it is."""
        counts = visual or self.counts[0], semantic or self.counts[1]
        index = build_index(self.index.points(), self.index.penalties, self.examples, counts)
        return replace(self, counts=counts, index=index, curves=None)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        yes = self.examples.Y.matrix()
        return summarise(self.index.points(), yes, self.examples.ids, self.index.clusters)

    def explain(self, point: np.ndarray, group: np.ndarray | None, voting: Voting) -> ClusterSearch:
        """For one point (1, dimensions) and, if it is a training image, its group (1,)."""
        found, weights, votes = voting.poll(self.index, self.examples.Y, point, group)
        real = np.isfinite(found.distances[0])
        order = found.routes.order[0]
        return ClusterSearch(
            descriptor=self.name,
            weight=self.weight,
            hierarchy=self.hierarchy,
            to_visual=np.sqrt(found.routes.to_visual[0]),
            to_leaves=np.sqrt(found.routes.to_leaves[0]),
            searched=order[found.searched[0, order]].tolist(),
            neighbours=self.examples.ids[found.neighbours[0, real]],
            distances=found.distances[0, real],
            weights=weights[0, real],
            votes=self.examples.Y.block(found.neighbours[0, real], view=IS_YES),
            scores=votes[0],
        )
