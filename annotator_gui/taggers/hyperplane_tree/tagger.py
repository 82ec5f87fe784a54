"""The six steps in order. A tree is grown for each image to tag, so fitting costs nothing."""

import copy
from collections.abc import Mapping
from typing import ClassVar

import numpy as np
from scipy.special import expit, logsumexp

from annotator_gui.dataset.labels import IS_YES
from annotator_gui.errors import UserError
from annotator_gui.progress import SILENT
from annotator_gui.taggers.hyperplane_tree.explanation import (
    Meaning,
    Node,
    RegionMatch,
    TreeExplanation,
)
from annotator_gui.taggers.hyperplane_tree.hierarchy import build_hierarchy, find_meaning
from annotator_gui.taggers.hyperplane_tree.hyperplanes import (
    fit_hyperplane,
    flat_view,
    generative_kernel,
)
from annotator_gui.taggers.hyperplane_tree.settings import PAPER, TREE_SETTINGS
from annotator_gui.taggers.likelihood import UNDERFLOW, RegionDensity
from annotator_gui.taggers.mbrm import MBRM, QueryImage
from annotator_gui.taggers.settings import Setting, Value
from annotator_gui.taggers.vote import Vote

AUTO_ENTROPY = 0.6  # of the whole neighbourhood's, which depends on the vocabulary


class HyperplaneTree(MBRM):
    """MBRM, with each neighbour weighted by the probability of its cluster of meaning."""

    SETTINGS: ClassVar[tuple[Setting, ...]] = TREE_SETTINGS + MBRM.SETTINGS
    PRESETS: ClassVar[dict[str, dict[str, Value]]] = {"paper": MBRM.PRESETS["paper"] | PAPER}

    def __init__(
        self,
        neighbours: int = 50,
        rank: int = 20,
        linkage: str = "ward",
        entropy: float | str = "auto",
        C: float = 10.0,
        kernel_width: float = 1.0,
        balance: str = "weight",
        descent: str = "logistic",
        steepness: float = 3.5,
        looks: float = 0.6,
        bandwidth: float = 1.0,
        whitening: float = 0.5,
        temperature: float | str = 1.2,
        smoothing: float = 0.01,
    ) -> None:
        super().__init__(bandwidth, whitening, temperature, smoothing)
        self.neighbours = neighbours
        self.rank = rank
        self.linkage = linkage
        self.entropy = entropy
        self.C = C
        self.kernel_width = kernel_width
        self.balance = balance
        self.descent = descent
        self.steepness = steepness
        self.looks = looks

    def explain(
        self,
        x: np.ndarray,
        position: int | None = None,
        settings: Mapping[str, Value] | None = None,
        forced: Mapping[int, int] | None = None,
    ) -> TreeExplanation:
        """The image's tree, with `settings` changed for this call alone.

        `forced` maps a node to the child, 0 or 1, that the descent must take there.
        """
        if settings:
            return self.with_settings(settings).explain(x, position, forced=forced)
        query = self._query(x, position)
        if len(query.voters) == 0:
            raise UserError("A tree needs other labelled images. Tag a few more first.")
        meaning, nodes, kernel = self._grow(query)
        self._descend(nodes, kernel, forced or {}, everywhere=True)
        for node in nodes:
            if node.hyperplane:
                node.view = flat_view(kernel, node, node.hyperplane)
        return TreeExplanation(
            settings=self.get_params(),
            training_images=len(self.X_) - len(query.hidden),
            vector=query.x,
            regions=self._match_regions(query),
            meaning=meaning,
            nodes=nodes,
            entropy_threshold=self._entropy_threshold(nodes),
            before=self._vote(query, self._log_weights(query)),
            after=self._vote_by_cluster(query, nodes),
        )

    def with_settings(self, settings: Mapping[str, Value]) -> "HyperplaneTree":
        """A fitted copy that shares what the changed settings leave alone."""
        variant = copy.copy(self).set_params(**settings)
        if (variant.bandwidth, variant.whitening) != (self.bandwidth, self.whitening):
            variant._fit(SILENT)
        return variant

    def _scores(self, query: QueryImage) -> np.ndarray:
        if len(query.voters) == 0:
            return super()._scores(query)
        _, nodes, kernel = self._grow(query)
        self._descend(nodes, kernel, {}, everywhere=False)
        return self._vote_by_cluster(query, nodes).scores

    def _grow(self, query: QueryImage) -> tuple[Meaning, list[Node], np.ndarray]:
        """Steps 1 to 3, and the kernel for step 4."""
        neighbours = query.voters[: self.neighbours]
        meaning = find_meaning(self.Y_.block(neighbours, view=IS_YES), self.rank)
        logs = self.likelihood_.among(np.vstack([self.X_[neighbours], query.x]))
        nodes = build_hierarchy(meaning, self.linkage)
        return meaning, nodes, generative_kernel(logs, self.kernel_width)

    def _descend(
        self, nodes: list[Node], kernel: np.ndarray, forced: Mapping[int, int], everywhere: bool
    ) -> None:
        """Steps 4 and 5: fill in the nodes' hyperplanes and probabilities.

        Branches of probability 0 need no SVM, unless they are to be drawn (`everywhere`).
        """
        threshold = self._entropy_threshold(nodes)
        nodes[-1].probability = 1.0
        pending = [len(nodes) - 1]
        for index in pending:
            node = nodes[index]
            # At height 0 all members mean the same, and any split of them would be arbitrary.
            about_one_thing = node.height == 0 or node.entropy < threshold
            if about_one_thing or not (node.probability or everywhere):
                for leaf in node.members:
                    nodes[leaf].probability = node.probability
                continue
            first, second = (nodes[child] for child in node.children)
            node.hyperplane = fit_hyperplane(
                kernel, first.members, second.members, self.C, self.balance, seed=index
            )
            node.forced = index in forced
            chance = float(forced[index]) if node.forced else self._chance(node.hyperplane.margin)
            node.branches = (1 - chance, chance)
            first.probability, second.probability = (node.probability * b for b in node.branches)
            pending += node.children

    def _chance(self, margin: float) -> float:
        """P(second branch|I)."""
        return float(margin > 0 if self.descent == "hard" else expit(self.steepness * margin))

    def _entropy_threshold(self, nodes: list[Node]) -> float:
        return AUTO_ENTROPY * nodes[-1].entropy if self.entropy == "auto" else float(self.entropy)

    def _vote_by_cluster(self, query: QueryImage, nodes: list[Node]) -> Vote:
        """Step 6. Each leaf carries the probability of the cluster that holds it."""
        count = len(nodes[-1].members)
        with np.errstate(divide="ignore"):
            clusters = np.log([leaf.probability for leaf in nodes[:count]])
        return self._vote(query, clusters + self.looks * self._log_weights(query)[:count])

    def _match_regions(self, query: QueryImage) -> RegionMatch | None:
        for columns, part in self.likelihood_.parts:
            if isinstance(part, RegionDensity):
                own = query.x[columns]
                table = part.region_table(own, self.X_[query.voters[0], columns])
                densities = logsumexp(np.maximum(table, UNDERFLOW), axis=1, b=1 / len(table))
                return RegionMatch(own.reshape(part.shape), densities, table.argmax(axis=1))
        return None
