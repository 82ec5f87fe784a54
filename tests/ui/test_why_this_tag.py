import shutil

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog, QLabel

from annotator_gui import api
from annotator_gui.dataset.labels import NO, YES
from annotator_gui.dataset.project import Answer
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.why.ridge.panel import WhyThisTag
from tests.ui.driving import click, click_tile, open_folder, pause, press, settle, wait_until


def explained_in(window):
    window.work_area.why.show_page("Why this tag?")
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

    page.figure.repaint()
    click(page.figure, next(spot for spot in page.figure.spots if spot.action).area.center())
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


def says_that_it_is_another_model(widget):
    notes = [each for each in widget.findChildren(QLabel) if "does not explain" in each.text()]
    return any(note.isVisible() for note in notes)


@pytest.mark.parametrize("method", ["mbrm", "hyperplane-tree", "two-level"])
def test_every_method_learns_from_the_other_dataset(window, demo_folder, tmp_path, method):
    (folder := tmp_path / "new").mkdir()
    lines = ["image,tags"]
    for number, picture in enumerate(sorted(demo_folder.glob("*.jpg"))[:20]):
        shutil.copy(picture, folder)
        lines.append(f"{picture.name},{'odd' if number % 2 else 'even'}")
    (folder / "labels.csv").write_text("\n".join(lines))
    state = open_folder(window, folder, learn_from=demo_folder).state
    state.modelling.choose(Recipe(method, "builtin"))
    wait_until(lambda: state.modelling.active and state.modelling.active.method == method)
    expected = api.predict(api.open_dataset(folder, learn_from=demo_folder), method, "builtin")
    assert state.document.predictions.source == expected.source
    np.testing.assert_allclose(
        state.document.predictions.probability, expected.probability, atol=1e-4
    )

    # The views that can draw only this dataset work, and say whose model they show.
    why = window.work_area.why
    why.show_page("Cluster route" if method == "two-level" else "Hyperplane tree")
    settle(window)
    page = why.pages.currentWidget()
    assert page.answer_view.answered and says_that_it_is_another_model(page)
    if method == "two-level":
        assert "not the model in use" in page.basis.text()
    else:
        press("Ctrl+5")
        settle(window)
        lab = window.work_area.workspaces.page("Lab")
        assert lab.answer_view.answered and says_that_it_is_another_model(lab)
