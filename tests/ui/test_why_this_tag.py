import shutil

import pytest
from PySide6.QtWidgets import QFileDialog

from annotator_gui.dataset.labels import NO, YES
from annotator_gui.dataset.project import Answer
from annotator_gui.ui.ridge.panel import WhyThisTag
from tests.ui.driving import click, click_tile, open_folder, pause, settle, wait_until


def explained_in(window):
    window.desk.why.show_page("Why this tag?")
    click_tile(window, 1)
    wait_until(lambda: (page := window.findChild(WhyThisTag)) and page.explained)
    pause(30)
    return window.findChild(WhyThisTag)


def test_from_a_tag_to_the_image_behind_it(demo_window):
    state, page = demo_window.state, explained_in(demo_window)
    row, predictions = state.view.current, state.document.predictions
    top = predictions.top()[row]
    assert [b.text() for b in page.top.buttons] == [predictions.tags[column] for column in top]

    click(page.top.buttons[1])
    wait_until(lambda: page.explained.explanation.tag == top[1])
    why = page.explained.explanation
    assert why.probability[top[1]] == pytest.approx(predictions.probability[row, top[1]])
    strongest = why.up[0]
    assert state.document.labels.states[strongest.image, top[1]] == YES

    state.document.edit(Answer([strongest.image], predictions.tags[top[1]], NO), "Deny it")
    wait_until(lambda: page.explained.explanation.score != why.score)
    why_now = page.explained.explanation
    assert why_now.score == pytest.approx(why.score - strongest.weight, abs=1e-3)
    assert strongest.image in [push.image for push in why_now.down]

    page.pushes.repaint()
    click(page.pushes, next(spot for spot in page.pushes.spots if spot.action).area.center())
    assert state.view.current == why_now.up[0].image


def test_another_dataset_teaches_until_it_is_dismissed(
    window, pristine_demo, tmp_path, monkeypatch
):
    (folder := tmp_path / "new").mkdir()
    for picture in sorted(pristine_demo.glob("*.jpg"))[:6]:
        shutil.copy(picture, folder)
    state = open_folder(window, folder).state
    assert not state.document.predictions.ready.any()

    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(pristine_demo))
    state.actions["learn-from"].trigger()
    wait_until(lambda: state.document.predictions and state.document.predictions.ready.all())
    assert state.document.predictions.chosen(None).any()
    assert explained_in(window).explained.explanation.up[0].image >= 6

    state.actions["learn-here"].trigger()
    settle(window)
    assert state.document.labels.tags == []
    assert not (folder / ".annotator").exists()
