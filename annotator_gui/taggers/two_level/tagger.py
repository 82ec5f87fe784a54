"""The estimator: route an image through two levels of clusters, and let its neighbours vote."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from annotator_gui.arrays import chunks
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.labels import IS_YES, Labels
from annotator_gui.features.extractor import Vectors
from annotator_gui.predictions import TOP
from annotator_gui.progress import Progress
from annotator_gui.taggers.base import Tagger
from annotator_gui.taggers.settings import Value
from annotator_gui.taggers.two_level.channel import (
    Channel,
    Examples,
    Voting,
    build_index,
    count_curves,
)
from annotator_gui.taggers.two_level.explanation import RouteExplanation
from annotator_gui.taggers.two_level.selection import kept_selection
from annotator_gui.taggers.two_level.settings import PAPER, SETTINGS
from annotator_gui.taggers.two_level.space import (
    WEIGHTS_SAMPLE,
    Space,
    descriptors_of,
    hub_penalties,
    learn_weights,
    sampled,
)

AXES_SAMPLE = 5000
MOST_SPANNED = 1000  # images whose own directions are quicker to work in than the descriptors
QUERIES_AT_ONCE = 2048
TIE_BREAK = 1e-5  # tags without a vote are ranked by how common they are


class TwoLevel(Tagger):
    """The settings are described in `settings`. `selected` is a mask of the columns to use."""

    SETTINGS = SETTINGS
    PRESETS: ClassVar[dict[str, dict[str, Value]]] = {"paper": PAPER}

    def __init__(
        self,
        visual_clusters: int | str = "auto",
        semantic_clusters: int | str = "auto",
        k: int | str = "auto",
        sharpness: float = 2.0,
        search_share: float = 0.25,
        fusion: str = "distances",
        weigh_descriptors: bool = True,
        components: int | str = 400,
        discount_hubs: bool = True,
        use_selection: bool = True,
        cutoff: float = 0.4,
        selected: np.ndarray | None = None,
    ) -> None:
        self.visual_clusters = visual_clusters
        self.semantic_clusters = semantic_clusters
        self.k = k
        self.sharpness = sharpness
        self.search_share = search_share
        self.fusion = fusion
        self.weigh_descriptors = weigh_descriptors
        self.components = components
        self.discount_hubs = discount_hubs
        self.use_selection = use_selection
        self.cutoff = cutoff
        self.selected = selected

    @property
    def voting(self) -> Voting:
        k = np.clip(round(len(self.X_) ** 0.5), 3, 60) if self.k == "auto" else self.k
        return Voting(int(k), self.sharpness, self.search_share)

    @property
    def main_channel(self) -> int:
        """Which of `channels_` to show where there is room for one: the last of the weightiest."""
        return max((channel.weight, index) for index, channel in enumerate(self.channels_))[1]

    def recall(self, dataset: Dataset, vectors: Vectors, progress: Progress) -> None:
        # A selection is learnt from this dataset's tags, which have no say under a teacher.
        wanted = self.use_selection and dataset.teacher is None
        if not wanted or not (selection := kept_selection(dataset, vectors, progress)):
            return
        # A limit leaves some descriptors so few dimensions that an equal say would be noise.
        if selection.plan.keep < 1 and not self.weigh_descriptors:
            progress.note("The genetic selection is not used: it needs weighted descriptors.")
        else:
            self.selected = selection.mask
            progress.note(f"Using the genetic selection: {selection.summary}.")

    def _fit(self, progress: Progress) -> None:
        progress.stage("Weighing descriptors")
        rows = sampled(len(self.X_), WEIGHTS_SAMPLE)
        selected = self.selected if self.use_selection else None
        self.descriptors_ = descriptors_of(self.layout_, self.X_[rows], selected)
        self.weights_ = np.full(len(self.layout_), 1 / len(self.layout_))
        if self.weigh_descriptors:
            yes = self.Y_.block(rows, view=IS_YES)
            self.weights_ = learn_weights(self.descriptors_, self.X_[rows], yes)
        if self.fusion == "votes" or len(self.layout_) == 1:
            pairs = zip(self.descriptors_, self.weights_, strict=True)
            spaces = [(one.name, weight, Space([one], np.ones(1))) for one, weight in pairs]
        else:
            spaces = [("All descriptors", 1.0, Space(self.descriptors_, self.weights_))]
        progress.stage("Clustering by looks and by tags", 3 * len(spaces))
        self.channels_ = [self._channel(*entry, progress) for entry in spaces]
        self._take_in_tags()

    def _channel(self, name: str, weight: float, space: Space, progress: Progress) -> Channel:
        # With few images, the axes would only be those images themselves.
        if self.components != "all" and len(self.X_) > 2 * int(self.components):
            rows = sampled(len(self.X_), AXES_SAMPLE)
            sample = self.X_ if len(rows) == len(self.X_) else self.X_[rows]
            space = space.compacted(sample, int(self.components))
        elif len(self.X_) <= min(MOST_SPANNED, space.columns // 8):
            space = space.spanned(self.X_)
        progress.advance()
        points = space(self.X_)
        penalties = hub_penalties(points) if self.discount_hubs else np.zeros(len(points), "f4")
        progress.advance()
        examples = Examples(self.Y_, self.groups_, self.ids_)
        visual, semantic, curves = self.visual_clusters, self.semantic_clusters, None
        if "auto" in (visual, semantic):
            given = None if visual == "auto" else int(visual)
            curves = count_curves(points, penalties, examples, self.voting, given, progress)
            visual = given or curves[0].chosen
            semantic = curves[1].chosen if semantic == "auto" else semantic
        counts = int(visual), int(semantic)
        index = build_index(points, penalties, examples, counts)
        progress.advance()
        return Channel(name, float(weight), space, examples, counts, index, curves)

    def _extend(self, new: slice) -> None:
        examples = Examples(self.Y_, self.groups_, self.ids_)
        self.channels_ = [channel.extended(self.X_[new], examples) for channel in self.channels_]
        self._take_in_tags()

    def relabel(self, positions: np.ndarray, Y: np.ndarray | Labels) -> None:
        super().relabel(positions, Y)
        self._take_in_tags()

    def _take_in_tags(self) -> None:
        self._tag_counts = self.Y_.count_per_tag(IS_YES)
        self.channels_ = [replace(channel) for channel in self.channels_]  # forgets the main tags
        self._recounted: tuple[list[Value | None], list[Channel]] = [], []

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        X = np.asarray(X)
        return self._scores(len(X), lambda channel, rows: channel.space(X[rows]), None)

    def scores_without(self, X: np.ndarray, positions: np.ndarray) -> np.ndarray:
        groups = self.groups_[positions]
        return self._scores(len(X), lambda channel, rows: channel.space(X[rows]), groups)

    def held_out_scores(self, positions: np.ndarray | None = None) -> np.ndarray:
        asked = np.arange(len(self.X_)) if positions is None else np.asarray(positions)
        return self._scores(
            len(asked), lambda channel, rows: channel.index.points(asked[rows]), self.groups_[asked]
        )

    def predict(self, X: np.ndarray, top: int | None = TOP) -> np.ndarray:
        """With `top` None, each image gets as many tags as come near its best score."""
        if top is None:
            return self.annotate(self.decision_function(X)).astype(np.int8)
        return super().predict(X, top)

    def annotate(self, scores: np.ndarray) -> np.ndarray:
        """A mask of the tags in the variable-length annotation, for scores (..., tags)."""
        return (scores >= self.cutoff * scores.max(axis=-1, keepdims=True)) & (scores > TIE_BREAK)

    def retrieve(self, X: np.ndarray, tag: int) -> np.ndarray:
        """The rows of X, best answer to a one-word query first."""
        return np.argsort(-self.decision_function(X)[:, tag], kind="stable")

    def varied(self, settings: Mapping[str, Value]) -> Self:
        """A copy with other cluster counts or another way to vote, in the same spaces."""
        other = copy(self).set_params(**settings)
        counts = [settings.get(name) for name in ("visual_clusters", "semantic_clusters")]
        if any(counts):
            if counts != self._recounted[0]:  # the last are kept: other sliders then move freely
                self._recounted = (
                    counts,
                    [
                        channel.with_counts(*(int(count or 0) for count in counts))
                        for channel in self.channels_
                    ],
                )
            other.channels_ = self._recounted[1]
        return other

    def explain(
        self,
        x: np.ndarray,
        position: int | None = None,
        settings: Mapping[str, Value] | None = None,
    ) -> RouteExplanation:
        """`settings` are those of `varied`, for this explanation only."""
        if settings:
            return self.varied(settings).explain(x, position)
        own = None if position is None else np.array([position])
        group = None if own is None else self.groups_[own]
        if own is not None and not np.array_equal(x, self.X_[position]):
            own = None  # another image of its group
        searches = []
        for channel in self.channels_:
            point = channel.space(x[None]) if own is None else channel.index.points(own)
            searches.append(channel.explain(point, group, self.voting))
        votes = sum(search.weight * search.scores for search in searches)
        scores = (votes + self._tie_break(group)[0]).astype(np.float32)
        ranked = np.argsort(-scores, kind="stable")
        annotation = ranked[: np.count_nonzero(self.annotate(scores))]
        held_out = position is not None
        return RouteExplanation(
            x, searches, scores, ranked[:TOP], annotation, len(self.X_), held_out
        )

    def _scores(
        self,
        count: int,
        points_of: Callable[[Channel, slice], np.ndarray],
        groups: np.ndarray | None,
    ) -> np.ndarray:
        scores = np.zeros((count, self.Y_.shape[1]), np.float32)
        for rows in chunks(count, QUERIES_AT_ONCE):
            own = None if groups is None else groups[rows]
            for channel in self.channels_:
                votes = self.voting.poll(channel.index, self.Y_, points_of(channel, rows), own)[2]
                scores[rows] += channel.weight * votes
            scores[rows] += self._tie_break(own)
        return scores

    def _tie_break(self, groups: np.ndarray | None) -> np.ndarray:
        """Small scores (groups, tags) for how common a tag is outside each group."""
        counts = self._tag_counts[None]
        if groups is not None:
            asked, which = np.unique(groups, return_inverse=True)
            members = np.flatnonzero(np.isin(self.groups_, asked))
            own = np.zeros((len(asked), counts.shape[1]), int)
            rows, tags = self.Y_.pairs(IS_YES, members)
            np.add.at(own, (np.searchsorted(asked, self.groups_[members[rows]]), tags), 1)
            counts = counts - own[which]
        return (counts * (TIE_BREAK / len(self.X_))).astype(np.float32)
