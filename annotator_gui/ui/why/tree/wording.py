"""What the tree's parts are called, on the drawing and in tooltips."""

from collections.abc import Sequence

import numpy as np

from annotator_gui.dataset.formats.wording import counted
from annotator_gui.taggers.hyperplane_tree.explanation import TreeExplanation
from annotator_gui.ui.why.tree.geometry import Branch, CardKind, TreeCard


def percent(probability: float) -> str:
    """Only what is certain reads 0% or 100%."""
    if 0 < probability < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= probability < 1 else f"{probability:.0%}"


def signed(number: float, digits: int = 2) -> str:
    return f"{number:+.{digits}f}".replace("-", "−")


def main_tags(
    tree: TreeExplanation, members: np.ndarray, tags: Sequence[str], count: int = 3
) -> list[str]:
    return [tags[column] for column in tree.meaning.main_tags(members, count)] or ["no tags"]


def card_tip(tree: TreeExplanation, card: TreeCard, tags: Sequence[str]) -> str:
    size = len(card.members)
    what = {
        CardKind.SPLIT: "An SVM splits these in two.",
        CardKind.CLUSTER: "The descent stops here: these are about one thing.",
        CardKind.COLLAPSED: "Press + to see how these split.",
        CardKind.CHAIN: f"{card.splits} splits, each of which sets a few aside. "
        "Press + to see them.",
        CardKind.SHED: f"Set aside by {card.splits} splits.",
    }[card.kind]
    return (
        f"{counted(size, 'image')}: {', '.join(main_tags(tree, card.members, tags, 6))}\n"
        f"Tag entropy H = {tree.meaning.entropy(card.members):.2f}\n"
        f"Probability that the image belongs here: {percent(card.probability)}\n"
        f"{what} Click to show them."
    )


def branch_tip(branch: Branch) -> str:
    tip = f"Probability of this branch: {percent(branch.chance)}"
    if branch.margin is None:
        return tip
    if branch.target.on_path and branch.chance < 0.5:
        tip += "\nThe other branch splits further, so the likeliest single group lies this way."
    side = "this" if branch.margin > 0 else "the other"
    return f"{tip}\nSVM margin {signed(branch.margin)}: the image lies on {side} side."
