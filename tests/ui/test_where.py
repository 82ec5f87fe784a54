"""Showing where tags are, and suggesting while a folder is encoded, on small random weights."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from annotator_gui import api
from annotator_gui.analysis.locating import Crop
from annotator_gui.features.encoders import weights
from annotator_gui.features.store import NotCached, compute_vectors
from annotator_gui.ui.inspector.panel import Inspector
from annotator_gui.ui.widgets.spotlight import part_of
from annotator_gui.ui.workspaces.errors.gallery import Gallery
from annotator_gui.ui.workspaces.review.one_tag import OneTagQueue
from annotator_gui.ui.workspaces.review.suspects import SuspectQueue
from tests.features.encoders import tiny
from tests.ui.driving import (
    click,
    click_tile,
    open_folder,
    pause,
    press,
    settle,
    turn_to,
    wait_until,
)


@pytest.fixture
def siglip(tmp_path):
    weights.choose_folder(tiny.write_siglip(tmp_path / "siglip"))


@pytest.fixture
def encoded(window, siglip, demo_folder):
    api.index(api.open_dataset(demo_folder), "siglip")
    settle(open_folder(window, demo_folder, "siglip"))
    return window


def brightness(widget):
    image = widget.grab().toImage()
    return np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].mean()


def test_pointing_at_a_tag_lights_its_place_and_a_key_zooms_there(encoded, monkeypatch):
    monkeypatch.setattr("annotator_gui.taggers.regions.heatmap.EDGE", 1)  # these weights blur all
    state, inspector = encoded.state, encoded.findChild(Inspector)
    click_tile(encoded, 2)
    settle(encoded)
    viewer, tag = inspector.viewer, inspector.top.lines[1].tag
    unlit = brightness(viewer)
    QTest.mouseMove(inspector.top, inspector.top.line_area(1).center().toPoint())
    name, heatmap = state.heatmaps.lit()  # at once: it was fetched ahead
    expected = api.locate(state.document.dataset, 2, f'name:"{state.document.dataset.names[2]}"')[1]
    assert (name, *heatmap.point) == pytest.approx((expected.tag, expected.x, expected.y), abs=1e-3)
    assert name == tag and brightness(viewer) < unlit

    QTest.mouseMove(viewer, QPoint(5, 5))
    pause(1)
    assert state.heatmaps.lit() is None and brightness(viewer) == unlit
    zooms = []
    for tag in dict.fromkeys(line.tag for line in inspector.truth.lines + inspector.top.lines):
        press("F3")
        name, heatmap = state.heatmaps.lit()
        place = part_of(viewer.picture_area(), heatmap.sides)
        assert name == tag and viewer.rect().adjusted(-2, -2, 2, 2).contains(place.toRect())
        zooms.append(viewer.zoom)
    press("F3")
    assert max(zooms) > 1 and viewer.zoom == 1 and state.heatmaps.lit() is None


def test_without_an_encoder_the_key_says_what_is_needed(demo_window, qtbot):
    click_tile(demo_window, 0)
    with qtbot.waitSignal(demo_window.state.notices.said) as remark:
        press("F3")
    assert "siglip2" in remark.args[0]


def test_a_dragged_box_finds_that_part_in_the_other_images(encoded):
    state, viewer = encoded.state, encoded.findChild(Inspector).viewer
    click_tile(encoded, 4)
    settle(encoded)
    viewer.repaint()
    box = part_of(viewer.picture_area(), sides := (0.25, 0.25, 0.5, 0.75))
    QTest.mousePress(viewer, Qt.MouseButton.LeftButton, pos=box.bottomRight().toPoint())
    QTest.mouseMove(viewer, box.topLeft().toPoint())
    QTest.mouseRelease(viewer, Qt.MouseButton.LeftButton, pos=box.topLeft().toPoint())
    wait_until(lambda: state.view.place.picked is not None)
    dataset = state.document.dataset
    expected = [name for name, _ in api.more_like(dataset, dataset.names[4], box=sides)]
    assert state.view.rows[0] == 4
    assert {dataset.names[row] for row in state.view.rows[:5]} <= set(expected[:8])
    click_tile(encoded, 1)
    assert state.heatmaps.lit()
    press("Alt+Left")
    assert state.heatmaps.lit() is None


def test_review_and_errors_light_the_tag_in_question(encoded):
    state = encoded.state
    press("Ctrl+3")
    suspects, one_tag = (encoded.findChild(kind) for kind in (SuspectQueue, OneTagQueue))
    wait_until(lambda: suspects.item and state.heatmaps.lit())
    assert state.heatmaps.lit()[0] == suspects.item.tag
    press("Alt+2")
    wait_until(lambda: one_tag.item is not None and state.heatmaps.lit())
    page = list(one_tag.items)
    press("C")
    assert one_tag.cards.card_at(0).close_up and one_tag.items == page
    assert state.heatmaps.lit()[0] == one_tag.tag

    press("Ctrl+2")
    cards = turn_to(encoded, "Causes").findChild(Gallery).cards
    click(cards, cards.area(0).topLeft() + QPointF(30, 30))
    wait_until(state.heatmaps.lit)
    assert (state.view.current, state.heatmaps.lit()[0]) == (
        cards.card_at(0).row,
        cards.card_at(0).about,
    )


def test_the_images_in_sight_get_suggestions_before_the_folder_is_encoded(
    window, tmp_path, demo_folder
):
    weights.choose_folder(tiny.write_siglip(tmp_path / "other", seed=7))
    api.search(api.open_dataset(api.draw_demo(tmp_path / "few", 20, seed=5)), "builds the graphs")
    state, seen = window.state, []
    state.document.predictions_changed.connect(lambda: seen.append(state.document.predictions))
    open_folder(window, demo_folder, "siglip")
    wait_until(lambda: not state.modelling.provisional)
    settle(window)
    assert seen[0].ready[:12].all() and not seen[0].ready.all()
    assert f"of {len(seen[0].ready)} images so far" in seen[0].source
    final = api.predict(state.document.dataset, features="siglip")
    assert seen[-1].source == final.source
    assert seen[-1].probability == pytest.approx(final.probability, abs=1e-3)


def test_results_that_come_after_the_user_has_moved_on_are_only_offered(encoded):
    state = encoded.state
    click_tile(encoded, 4)
    state.crop_sought.emit(Crop(4, (0, 0, 0.5, 0.5)))
    state.view.select(7)
    settle(encoded)
    assert state.view.current == 7 and state.view.place.picked is None
    click(encoded.banner.buttons[0])
    assert state.view.current == state.view.rows[0] == 4 and state.heatmaps.lit()
    state.view.show_query("is:labelled")
    press("Alt+Left")
    assert state.heatmaps.lit()


def test_cancelling_the_first_suggestions_cancels_the_encoding(window, tmp_path, demo_folder):
    weights.choose_folder(tiny.write_siglip(tmp_path / "other", seed=8))
    api.search(api.open_dataset(api.draw_demo(tmp_path / "few", 20, seed=5)), "builds the graphs")
    state = window.state
    state.opener.open(demo_folder)
    wait_until(lambda: state.modelling.standing_in)
    press("Ctrl+.")
    settle(window)
    assert not state.modelling.standing_in
    with pytest.raises(NotCached):
        compute_vectors(state.document.dataset, "siglip", at_most=48)
