"""Images that are added to a folder while it is open."""

import shutil

import numpy as np
from PIL import Image, ImageOps

from annotator_gui.ui.workspaces.review.one_tag import OneTagQueue
from tests.ui.driving import click_tile, press, settle, wait_until


def test_new_images_join_without_losing_the_model_the_selection_or_back(demo_window):
    state, document = demo_window.state, demo_window.state.document
    view, before = state.view, document.dataset
    view.show_rows(np.array([9, 4, 7]), "Three")
    view.show_query("predicted:water")
    click_tile(demo_window, 1)
    press("Shift+Right")
    chosen = [before.names[row] for row in np.flatnonzero(view.selected)]
    current, scores = before.names[view.current], document.predictions.probability
    assert len(chosen) == 2

    ImageOps.flip(Image.open(before.path(3))).rotate(20).save(before.root / "0 first.png")
    before.path(4).unlink()
    shown = []
    document.predictions_changed.connect(lambda: shown.append(document.predictions))
    press("Ctrl+Shift+R")
    wait_until(lambda: document.dataset is not before)
    names = document.dataset.names
    assert names[0] == "0 first.png"
    assert [names[row] for row in np.flatnonzero(view.selected)] == chosen
    assert (names[view.current], view.place.query) == (current, "predicted:water")

    settle(demo_window)
    carried, with_newcomer, refitted = shown
    assert carried.ready.tolist() == [False] + [True] * (len(names) - 1)
    np.testing.assert_array_equal(carried.probability[1:], np.delete(scores, 4, axis=0))
    np.testing.assert_array_equal(with_newcomer.probability[1:], carried.probability[1:])
    assert with_newcomer.ready.all() and with_newcomer.held_out
    np.testing.assert_allclose(with_newcomer.probability[0], refitted.probability[0], atol=0.2)

    view.back()
    assert [names[row] for row in view.rows] == [before.names[9], before.names[7]]


def test_a_replaced_picture_does_not_keep_its_old_scores(demo_window):
    document = demo_window.state.document
    before, shown = document.dataset, []
    shutil.copyfile(before.path(1), before.path(0))
    document.predictions_changed.connect(lambda: shown.append(document.predictions))
    press("Ctrl+Shift+R")
    wait_until(lambda: shown)
    assert np.flatnonzero(~shown[0].ready).tolist() == [0]
    settle(demo_window)
    assert document.predictions.ready.all()


def read_again(window):
    before = window.state.document.dataset
    press("Ctrl+Shift+R")
    wait_until(lambda: window.state.document.dataset is not before)
    settle(window)
    return window.state.document.dataset


def test_the_selection_follows_a_rename_and_ends_with_a_deletion(demo_window):
    view, dataset = demo_window.state.view, demo_window.state.document.dataset
    click_tile(demo_window, 5)
    dataset.path(5).rename(renamed := dataset.root / "zebra.png")
    dataset.path(6).rename(dataset.path(5))
    assert read_again(demo_window).path(view.current) == renamed
    renamed.unlink()
    read_again(demo_window)
    assert view.current is None and not view.selected.any()


def test_the_grid_and_a_page_of_ticks_hold_still_when_an_image_joins(demo_window):
    dataset, grid = demo_window.state.document.dataset, demo_window.work_area.browse.grid
    grid.verticalScrollBar().setValue(1500)
    grid.viewport().repaint()
    Image.open(dataset.path(3)).rotate(20).save(dataset.root / "zebra.png")
    read_again(demo_window)
    assert grid.verticalScrollBar().value() == 1500

    press("Ctrl+3", "Alt+2")
    queue = demo_window.findChild(OneTagQueue)
    wait_until(lambda: queue.item is not None)
    press("Space")
    page, ticked = queue.items, list(queue.ticked)
    Image.open(dataset.path(4)).rotate(20).save(dataset.root / "0 first.png")
    read_again(demo_window)
    assert (queue.items, queue.ticked) == ([row + 1 for row in page], ticked)
