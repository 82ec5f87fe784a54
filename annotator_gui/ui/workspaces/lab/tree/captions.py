"""What is said at each step: two plain sentences, a formula, and this image's numbers in it."""

from itertools import pairwise

import numpy as np

from annotator_gui.jobs.tasks.lab import Explained
from annotator_gui.taggers.hyperplane_tree.explanation import Node, TreeExplanation
from annotator_gui.ui.why.tree.wording import main_tags, signed
from annotator_gui.ui.workspaces.lab.lesson import Caption
from annotator_gui.ui.workspaces.lab.tree.neighbourhood import look_alikes

LINKAGES = {
    "single": "d(A, B) = min ‖a − b‖ over a in A and b in B",
    "average": "d(A, B) = mean ‖a − b‖ over a in A and b in B",
    "complete": "d(A, B) = max ‖a − b‖ over a in A and b in B",
    "ward": "d(A, B) = √(2|A||B| / (|A| + |B|)) · ‖mean of A − mean of B‖",
}
FACTORS_SHOWN = 6


def regions(explained: Explained, region: int) -> Caption:
    tree: TreeExplanation = explained.explanation
    total = signed(tree.after.log_likelihoods[0], 1)
    if tree.regions is None:
        return Caption(
            "An image is a vector",
            f"These features describe the whole image by {len(tree.vector):,} numbers. A training "
            "image J is likely to generate the image I if their vectors lie close together.",
            "log P(I|J) = −‖x(I) − x(J)‖² / 2β",
            f"For the likeliest J, log P(I|J) = {total}",
        )
    count, densities = len(tree.regions.features), tree.regions.log_densities
    own = signed(densities[region], 1)
    return Caption(
        "An image is a bag of regions",
        f"The image is cut into {count} regions, and each becomes 30 numbers for its colour and "
        "texture. A training image J is likely to generate it if every region has a close match "
        "somewhere in J.",
        f"log P(I|J) = Σ over g in I of  log [ Σ over h in J of  exp(−‖g − h‖² / 2β) / {count} ]",
        f"= {own} (region {region + 1}) {_term(densities.sum() - densities[region], 1)} (the "
        f"other {count - 1}) = {signed(densities.sum(), 1)}",
    )


def neighbourhood(explained: Explained) -> Caption:
    tree: TreeExplanation = explained.explanation
    logs, (strangers, share) = tree.after.log_likelihoods, look_alikes(explained)
    return Caption(
        "The neighbourhood looks alike, but means many things",
        f"Of {tree.training_images:,} training images, these {len(logs)} are the likeliest to "
        f"generate ours. They are chosen by looks alone, and {strangers.sum()} of them "
        f"{'has' if strangers.sum() == 1 else 'have'} {share}.",
        "neighbourhood = the K images J with the highest P(I|J)",
        f"K = {len(logs)}:  log P(I|J) runs from {signed(logs[0], 1)} to {signed(logs[-1], 1)}",
    )


def meaning(explained: Explained) -> Caption:
    found = explained.explanation.meaning
    (images, tags), rank, squares = found.matrix.shape, len(found.topics), found.singular_values**2
    kept = squares[:rank].sum() / squares.sum() if rank else 1
    return Caption(
        "Tags say what each neighbour means",
        "The matrix records which neighbour has which tag. Its SVD finds the tags that go "
        "together, and gives each neighbour a place on a map where near means alike in meaning.",
        "A ≈ U Σ Vᵀ,  and a neighbour's meaning is its row of U Σ",
        f"({images} × {tags}) ≈ ({images} × {rank}) ({rank} × {rank}) ({rank} × {tags}),  "
        f"which keeps {kept:.0%} of the sum of squares",
    )


def hierarchy(explained: Explained, latest: int) -> Caption:
    tree: TreeExplanation = explained.explanation
    node, leaves = tree.nodes[latest], len(tree.after.ids)
    worked = f"{leaves} groups of one image each"
    if node.children:
        first, second = (_named(explained, tree.nodes[child]) for child in node.children)
        worked = (
            f"Join {latest - leaves + 1} of {leaves - 1}:  d({first}, {second}) = {node.height:.2f}"
        )
    return Caption(
        "Close meanings are joined into a tree",
        "Every neighbour starts as a group of its own. The two groups closest in meaning are "
        "joined, again and again, until one tree holds them all.",
        LINKAGES[str(tree.settings["linkage"])],
        worked,
    )


def hyperplane(explained: Explained, node: Node, depth: int) -> Caption:
    settings = explained.explanation.settings
    hard = settings["descent"] == "hard"
    rule = "1 if f(I) > 0, else 0" if hard else "1 / (1 + exp(−s · f(I)))"
    worked = (
        f"Entropy {node.entropy:.2f}: the descent stops at the root, and there is no hyperplane"
    )
    if plane := node.hyperplane:
        supports = np.count_nonzero(plane.coefficients)
        sigmoid = f"1 / (1 + exp({signed(-settings['steepness'] * plane.margin)})) = "
        chance = f"{'forced to ' if node.forced else '' if hard else sigmoid}{node.branches[1]:.2f}"
        worked = (
            f"f(I) = {signed(plane.margin - plane.bias)} ({supports} support vectors) "
            f"{_term(plane.bias)} = {signed(plane.margin)},   P(right|I) = {chance}"
        )
    return Caption(
        f"A hyperplane tells two groups apart: {f'level {depth + 1}' if depth else 'the root'}",
        "Our image has no tags to go by, so an SVM learns to tell this node's two groups apart by "
        "their looks. The side that the image falls on is its branch, and the further from the "
        "boundary, the surer.",
        f"f(I) = Σ α(J) y(J) k(I, J) + b,     P(right|I) = {rule}",
        worked,
    )


def descent(explained: Explained) -> Caption:
    tree: TreeExplanation = explained.explanation
    end = tree.nodes[tree.path()[-1]]
    factors = ["1", *(f"{tree.chance_of(*branch):.2f}" for branch in pairwise(tree.path()))]
    if len(factors) > FACTORS_SHOWN:
        factors[3:-2] = ["…"]
    why = (
        f" < {tree.entropy_threshold:.2f}"
        if end.entropy < tree.entropy_threshold
        else ", with nothing left to split"
    )
    how = (
        "The image takes one branch at each node, so one wrong turn loses the right neighbours."
        if tree.settings["descent"] == "hard"
        else "The image's probability flows down both branches, until a group is about one thing."
    )
    return Caption(
        "The image descends the tree",
        f"{how} Click the numbers on a branch to force the image down it, and watch the tags.",
        "P(child|I) = P(parent|I) · P(branch|I),   until the entropy H = −Σ q log q is low",
        f"P({_named(explained, end)}|I) = {' × '.join(factors)} = {end.probability:.2f},   "
        f"H = {end.entropy:.2f}{why}",
    )


def outcome(explained: Explained) -> Caption:
    tree: TreeExplanation = explained.explanation
    before, after = tree.before, tree.after
    # The tag of the new top 5 that the tree has raised most.
    column = max(after.top(), key=lambda each: after.scores[each] - before.scores[each])
    smoothing = float(tree.settings["smoothing"])
    risen = np.setdiff1d(after.top(), before.top())
    news = ", ".join(explained.tags[each] for each in risen)
    return Caption(
        "The neighbours vote, weighted by their group",
        "In MBRM a neighbour's vote counts by its looks alone, and in the tree also by the "
        "probability of its group. "
        + (f"That brings {news} into the top 5." if news else "Here the same five tags come out."),
        "score(w) = Σ weight(J) · P(w|J),   weight(J) ∝ P(group of J|I) · tempered P(I|J)",
        f"score({explained.tags[column]}) = {1 - smoothing:g} × {after.shares[column]:.2f} of the "
        f"votes + {smoothing:g} × {after.frequencies[column]:.2f} of all images = "
        f"{after.scores[column]:.2f},   where MBRM gave {before.scores[column]:.2f}",
    )


def _term(number: float, digits: int = 2) -> str:
    """A number as the next term of a sum."""
    return f"{'−' if number < 0 else '+'} {abs(number):.{digits}f}"


def _named(explained: Explained, node: Node) -> str:
    names = main_tags(explained.explanation, node.members, explained.tags, 2)
    return f"{{{', '.join(names)}}}"
