"""From opening a folder to clicking a node of the tree, through the real workers."""

import shutil

import numpy as np
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtTest import QTest

from annotator_gui.dataset.project import Answer
from annotator_gui.features.store import compute_vectors
from annotator_gui.taggers.model import Model
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.why.tree.geometry import CardKind
from annotator_gui.ui.why.tree.painting import toggle_area
from annotator_gui.ui.why.tree.panel import TreePanel
from tests.ui.driving import click, click_tile, open_folder, press, wait_until


def click_on(view, area):
    view.repaint()
    click(view, view.transform().map(area.center()))


def test_a_huge_dataset_gets_trees_only_on_request(window, demo_folder, monkeypatch):
    monkeypatch.setattr("annotator_gui.ui.why.tree.panel.DRAWN_UNASKED", 10)
    panel = open_folder(window, demo_folder).findChild(TreePanel)
    assert panel.explained is None
    click(panel.answer_view.message.button)
    wait_until(lambda: panel.explained)


def test_open_a_folder_select_an_image_and_explore_its_tree(window, demo_folder, tmp_path):
    state = open_folder(window, demo_folder).state
    click_tile(window, 2)
    panel = window.findChild(TreePanel)
    wait_until(lambda: panel.explained and panel.explained.image == 2)
    view, dataset = panel.view, state.document.dataset

    model = Model(Recipe("hyperplane-tree"), dataset, compute_vectors(dataset, "regions"))
    own_top = [dataset.labels.tags[column] for column in model.explain(2).after.top()]
    assert [tag for tag, _ in panel.top_tags.chips] == own_top

    leaf = next(card for card in view.drawn.cards if card.on_path and card.pictured)
    click_on(view, QRectF(*leaf.box))
    assert set(state.view.rows[1:]) == set(view.tree.ids_of(leaf.node))
    assert 2 not in state.view.rows[1:]
    assert state.view.current == state.view.rows[0] == 2
    press("Alt+Left")
    assert len(state.view.rows) == len(dataset)

    cards = len(view.drawn.cards)
    click_on(view, toggle_area(view.drawn.cards[0]))
    assert [card.kind for card in view.drawn.cards] == [CardKind.COLLAPSED]
    click_on(view, toggle_area(view.drawn.cards[0]))
    assert len(view.drawn.cards) == cards

    zoom = view.zoom
    view.setFocus()
    press("+")
    assert view.zoom > zoom
    offset, start = view.offset, view.rect().center()
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=start)
    QTest.mouseMove(view, start + QPoint(-60, 0))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=start + QPoint(-60, 0))
    assert (view.offset - offset).toPoint() == QPoint(-60, 0)
    assert len(state.view.rows) == len(dataset), "a drag is not a click"
    press("0", "Down", "Return")
    assert np.array_equal(state.view.rows[1:], view.tree.after.ids), "the root, by keyboard"

    state.document.edit(Answer(view.tree.after.ids, "<b>new</b>"), "Tag the neighbours")
    wait_until(lambda: panel.top_tags.chips[0][0] == "<b>new</b>")

    unlabelled = tmp_path / "unlabelled"
    unlabelled.mkdir()
    shutil.copy(dataset.path(0), unlabelled)
    state.opener.open(unlabelled)
    wait_until(lambda: "Tag " in panel.answer_view.message.advice.text())
    assert not view.isVisible()
