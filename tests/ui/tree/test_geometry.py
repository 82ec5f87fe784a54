from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QRectF

from annotator_gui.taggers.hyperplane_tree.tagger import HyperplaneTree
from annotator_gui.ui.why.tree.geometry import (
    ROW,
    SMALLEST,
    CardKind,
    folding_to_fit,
    fully_open,
    lay_out,
)

PANEL = (950, 222)


@pytest.fixture(scope="module", params=["ward", "single", "chain"])
def tree(request):
    """Fifty leaves. In a chain each split sheds one image, and the path runs to the very end."""
    random = np.random.default_rng(0)
    X, Y = random.normal(size=(50, 8)), random.random((50, 40)) < 0.15
    if request.param == "chain":
        Y = np.repeat(np.eye(50), np.arange(1, 51), axis=1)
    linkage = "ward" if request.param == "ward" else "single"
    model = HyperplaneTree(linkage=linkage, entropy=0, rank=50).fit(X, Y)
    forced = dict.fromkeys(range(51, 99), 1) if request.param == "chain" else None
    return model.explain(random.normal(size=8), forced=forced)


def layouts(tree):
    sizes = (PANEL, (1900, 900), (100, 50))
    foldings = [folding_to_fit(tree, *size) for size in sizes] + [fully_open(tree)]
    return [lay_out(tree, folding) for folding in foldings]


def test_every_neighbour_is_on_one_leaf_and_the_leaves_share_all_probability(tree):
    for layout in layouts(tree):
        leaves = [card for card in layout.cards if card.pictured]
        assert sorted(np.concatenate([card.members for card in leaves])) == list(range(50))
        assert sum(card.probability for card in leaves) == pytest.approx(1)
        for branch in layout.branches:
            expected = branch.source.probability * branch.chance
            assert branch.target.probability == pytest.approx(expected)


def test_nothing_overlaps_and_no_branch_runs_through_a_card(tree):
    for layout in layouts(tree):
        boxes = [QRectF(*card.box) for card in layout.cards]
        assert not any(a.intersects(b) for a, b in combinations(boxes, 2))
        assert all(QRectF(*layout.bounds).contains(box) for box in boxes)
        for branch in layout.branches:
            start, end = (QRectF(*card.box).center() for card in (branch.source, branch.target))
            upright = QRectF(start.x(), start.y(), 0.1, end.y() - start.y() + 0.1).normalized()
            level = QRectF(start.x(), end.y(), end.x() - start.x(), 0.1)
            assert sum(box.intersects(upright) or box.intersects(level) for box in boxes) == 2


def test_the_whole_path_fits_the_low_panel_at_a_readable_size(tree):
    layout = lay_out(tree, folding_to_fit(tree, *PANEL))
    assert layout.bounds[2] * SMALLEST <= PANEL[0]
    assert layout.bounds[3] <= PANEL[1]
    path = [card for card in layout.cards if card.on_path]
    assert {card.row for card in path} == {0}
    assert path[-1].node == tree.path()[-1]
    assert sum(card.splits for card in path) == len(tree.path())


@pytest.mark.parametrize("tree", ["chain"], indirect=True)
def test_a_long_chain_is_folded_until_opened_and_stays_low(tree):
    assert len(tree.path()) == 50
    folding = folding_to_fit(tree, *PANEL)
    (chain,) = (card for card in lay_out(tree, folding).cards if card.kind is CardKind.CHAIN)
    opened = lay_out(tree, folding.toggled(chain))
    assert (len(opened.cards), opened.bounds[3]) == (99, 3 * ROW)
