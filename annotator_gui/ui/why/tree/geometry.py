"""Where each part of a hyperplane tree goes. Pure functions, with no Qt.

The tree is drawn like a railway map, for a wide, low area. The image's path is the main line, from
left to right along row 0, and each branch that it passed by leaves above or below. Those branches
start as one card of thumbnails and open into lines of their own. Single linkage makes long chains
that shed an image or two at each split: on the path, such a chain is folded into one card.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise

import numpy as np

from annotator_gui.taggers.hyperplane_tree.explanation import TreeExplanation

ROW = 74
SPLIT_WIDTH, SPLIT_HEIGHT = 94, 52
GROUP_HEIGHT = 66
THUMBNAIL, PADDING = 50, 3
MOST_THUMBNAILS = 4
LEAST_GROUP_WIDTH = 2 * THUMBNAIL + 3 * PADDING + 18
BRANCH = 44  # the run of a branch, which its probability and margin are written on
CLEARANCE = 10
IMAGE_WIDTH = 56
SMALLEST = 0.85  # the scale below which the lettering is hard to read


class CardKind(Enum):
    SPLIT = auto()  # an inner node with its children shown
    CLUSTER = auto()  # the descent stops here
    COLLAPSED = auto()  # an inner node with its children hidden
    CHAIN = auto()  # several splits of the path in one card
    SHED = auto()  # all that a chain passed by


@dataclass(frozen=True)
class Folding:
    """What is hidden to save room."""

    longest_path: int  # splits that are drawn one by one before chains are folded
    collapsed: frozenset[int] = frozenset()
    unfolded: frozenset[int] = frozenset()  # chains that are drawn split by split all the same

    def toggled(self, card: "TreeCard") -> "Folding":
        if card.kind in (CardKind.CHAIN, CardKind.SHED):
            return replace(self, unfolded=self.unfolded | {card.node})
        return replace(self, collapsed=self.collapsed ^ {card.node})


@dataclass(frozen=True)
class TreeCard:
    kind: CardKind
    node: int  # for a chain and what it shed: the chain's first node
    members: np.ndarray  # places in the neighbourhood, likeliest first
    probability: float
    on_path: bool
    left: float
    row: int
    splits: int = 1

    @property
    def pictured(self) -> bool:
        return self.kind not in (CardKind.SPLIT, CardKind.CHAIN)

    @property
    def width(self) -> float:
        if not self.pictured:
            return SPLIT_WIDTH
        shown = min(len(self.members), MOST_THUMBNAILS)
        return max(shown * (THUMBNAIL + PADDING) + PADDING, LEAST_GROUP_WIDTH)

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, width and height."""
        height = GROUP_HEIGHT if self.pictured else SPLIT_HEIGHT
        return self.left, self.row * ROW - height / 2, self.width, height


@dataclass(frozen=True)
class Branch:
    source: TreeCard
    target: TreeCard
    chance: float  # P(branch|I)
    margin: float | None  # the SVM's output, positive if it favours this branch; None for a chain
    forced: bool = False


@dataclass(frozen=True)
class TreeLayout:
    cards: list[TreeCard]  # the root first
    branches: list[Branch]

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, width and height, with the image itself at the left of the root."""
        rows = [card.row for card in self.cards]
        right = max(card.left + card.width for card in self.cards) + CLEARANCE
        return 0, (min(rows) - 0.5) * ROW, right, (max(rows) - min(rows) + 1) * ROW


def lay_out(tree: TreeExplanation, folding: Folding) -> TreeLayout:
    return _Placer(tree, folding).layout


def folding_to_fit(tree: TreeExplanation, width: float, height: float) -> Folding:
    """The path, and as many of the other branches, likeliest first, as the area has room for."""
    path = set(tree.path())
    inner = [index for index in tree.reached() if tree.nodes[index].hyperplane]
    ends = IMAGE_WIDTH + 3 * CLEARANCE + MOST_THUMBNAILS * (THUMBNAIL + PADDING)
    longest_path = max(int((width / SMALLEST - ends) / (SPLIT_WIDTH + BRANCH)), 3)
    folding = Folding(longest_path, frozenset(inner) - path)
    layout = lay_out(tree, folding)
    width, height = max(width / SMALLEST, layout.bounds[2]), max(height, layout.bounds[3])
    tried: set[int] = set()
    while closed := [
        c for c in layout.cards if c.kind is CardKind.COLLAPSED and c.node not in tried
    ]:
        card = max(closed, key=lambda card: (card.probability, len(card.members)))
        tried.add(card.node)
        wider = lay_out(tree, folding.toggled(card))
        if wider.bounds[2] <= width and wider.bounds[3] <= height:
            folding, layout = folding.toggled(card), wider
    return folding


def fully_open(tree: TreeExplanation) -> Folding:
    return Folding(len(tree.nodes))


def _chains(tree: TreeExplanation, longest_path: int) -> dict[int, list[int]]:
    """Runs of the path's splits that shed few images, by first node: enough to make it short."""
    path = tree.path()
    sizes = [len(tree.nodes[index].members) for index in path]
    shed = dict(zip(path, -np.diff(sizes), strict=False))
    runs = [[index] for index in shed]
    while len(runs) > longest_path:
        joined = [first + second for first, second in pairwise(runs)]
        # Among equals, lengthen a chain rather than start another.
        run = min(joined, key=lambda run: (max(map(shed.__getitem__, run)), -len(run)))
        at = joined.index(run)
        runs[at : at + 2] = [run]
    return {run[0]: run for run in runs if len(run) > 1}


class _Placer:
    """Lays lines down one by one, each on the nearest row that is clear of those before it."""

    def __init__(self, tree: TreeExplanation, folding: Folding) -> None:
        self.tree = tree
        self.collapsed = folding.collapsed
        self.path = tree.path()
        chains = _chains(tree, folding.longest_path)
        self.chains = {at: run for at, run in chains.items() if at not in folding.unfolded}
        self.layout = TreeLayout([], [])
        self._taken: list[tuple[float, float, int]] = []  # left, right, row
        main = list(self._line(tree.root, IMAGE_WIDTH + 2 * CLEARANCE))
        self._place(main, 0)

    def _line(self, index: int, left: float) -> Iterator[TreeCard]:
        """The cards from a node straight on: along the path, or else to the larger child."""
        while True:
            card = self._card(index, left)
            yield card
            if card.pictured:
                return
            last = self.chains.get(index, [index])[-1]
            children, onward = self.tree.nodes[last].children, self._onward(last)
            aside, index = self._card(children[1 - onward], 0), children[onward]
            # Off the path all side cards hang on one side. Making room for each keeps a chain two
            # rows high, where it would otherwise become a staircase.
            makes_room = aside.pictured and not card.on_path
            left += BRANCH + (aside.width + CLEARANCE if makes_room else SPLIT_WIDTH)

    def _card(self, index: int, left: float) -> TreeCard:
        node, splits = self.tree.nodes[index], len(self.chains.get(index, [index]))
        kind = CardKind.CHAIN if splits > 1 else CardKind.SPLIT
        if not node.hyperplane or index in self.collapsed:
            kind = CardKind.COLLAPSED if node.hyperplane else CardKind.CLUSTER
        members, on_path = np.sort(node.members), index in self.path
        return TreeCard(kind, index, members, node.probability, on_path, left, 0, splits)

    def _onward(self, index: int) -> int:
        children = self.tree.nodes[index].children
        if index in self.path:
            return int(children[1] in self.path)
        return int(np.argmax([len(self.tree.nodes[child].members) for child in children]))

    def _place(self, line: list[TreeCard], row: int) -> TreeCard:
        """Put a line on a row, and then its side lines. Returns its first card."""
        line = [replace(card, row=row) for card in line]
        self.layout.cards.extend(line)
        # From the far end back, so that no side line has to cross another.
        for card, onward in reversed(list(pairwise(line))):
            fork = card.left + SPLIT_WIDTH / 2
            aside = self._side_line(card, onward, fork + BRANCH)
            span = (fork - CLEARANCE, aside[-1].left + aside[-1].width)
            sides = (1, -1) if row == 0 else (int(np.sign(row)),)
            free = min((self._free_row(*span, row, side) for side in sides), key=abs)
            self._taken.append((*span, free))
            self._join(card, onward, self._place(aside, free))
        return line[0]

    def _side_line(self, card: TreeCard, onward: TreeCard, left: float) -> list[TreeCard]:
        if card.kind is CardKind.CHAIN:
            members = np.setdiff1d(card.members, onward.members)
            probability = card.probability - onward.probability
            return [
                TreeCard(
                    CardKind.SHED, card.node, members, probability, False, left, 0, card.splits
                )
            ]
        children = self.tree.nodes[card.node].children
        return list(self._line(children[1 - self._onward(card.node)], left))

    def _free_row(self, left: float, right: float, row: int, side: int) -> int:
        rows = [side * at for start, end, at in self._taken if start < right and left < end]
        return side * (max([side * row, *rows]) + 1)

    def _join(self, card: TreeCard, onward: TreeCard, aside: TreeCard) -> None:
        node = self.tree.nodes[card.node]
        if card.kind is CardKind.CHAIN:
            chance = onward.probability / card.probability
            self.layout.branches.append(Branch(card, onward, chance, None))
            self.layout.branches.append(Branch(card, aside, 1 - chance, None))
            return
        assert node.hyperplane
        for target in (onward, aside):
            side = node.children.index(target.node)
            margin = node.hyperplane.margin * (1 if side else -1)
            forced = node.forced and node.branches[side] == 1
            self.layout.branches.append(Branch(card, target, node.branches[side], margin, forced))
