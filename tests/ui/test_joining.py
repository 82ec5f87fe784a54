"""Images that are added to a folder while it is open."""

import shutil

import numpy as np
from PIL import Image, ImageOps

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
