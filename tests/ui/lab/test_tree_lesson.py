"""The Lab's frame, driven through the lesson on the tree."""

from xml.etree import ElementTree

import numpy as np
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QToolTip

from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.workspaces.lab.workspace import LabWorkspace
from tests.ui.driving import click, pause, press, settle, wait_until


def open_lab(window, folder):
    window.state.modelling.choose(Recipe("mbrm"))
    window.state.opener.open(folder)
    wait_until(lambda: window.state.document.is_open)
    press("Ctrl+5")
    lab = window.findChild(LabWorkspace)
    wait_until(lambda: lab.answer_view.answered)
    return lab, lab.stage.lesson


def answer(lesson, act):
    """Do something, and wait for the explanation that follows."""
    shown = lesson.explained
    act()
    wait_until(lambda: lesson.explained is not shown)
    return lesson.explained.explanation


def drop(widget, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    how = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(widget, kind(QPointF(5, 5), *how))


def walk(lab):
    """Paint every step, and return the worked formulas."""
    worked = []
    for button in lab.stage.steps.buttons:
        click(button)
        lab.stage.step.figure.repaint()
        worked.append(lab.stage.worked.text())
    return worked


def test_a_lecture(window, demo_folder, tmp_path, monkeypatch):
    lab, lesson = open_lab(window, demo_folder)
    stage, tree = lab.stage, lesson.explained.explanation
    worked = walk(lab)
    assert f"{-tree.after.log_likelihoods[0]:.1f}" in worked[0]
    assert f"{abs(tree.nodes[tree.root].hyperplane.margin):.2f}" in worked[4]
    assert f"{tree.nodes[tree.path()[-1]].probability:.2f}" in worked[5]

    stage.setFocus()
    press("Left", "Left", "Left")
    assert stage.step.name == "Hierarchy"
    wait_until(lambda: stage.worked.text().startswith("Join"))
    stage.scrubber.setValue(stage.scrubber.maximum())
    assert stage.worked.text().startswith("Join 49 of 49")
    monkeypatch.setattr("annotator_gui.ui.workspaces.lab.lesson_view.READING_MS", 1)
    click(stage.next)
    click(stage.play)
    wait_until(lambda: stage.play.text() == "Play")
    assert stage.step.name == "Tags"

    click(stage.steps.buttons[4])
    forced = answer(lesson, lambda: click(lesson.other_branch))
    assert forced.nodes[tree.root].branches[np.argmin(tree.nodes[tree.root].branches)] == 1
    assert not np.allclose(forced.after.scores, tree.after.scores)
    assert answer(lesson, lambda: click(lesson.other_branch)).path() == tree.path()

    slider = lab.sliders.by_name["neighbours"].slider
    rank = lab.sliders.by_name["rank"].slider
    answer(lesson, lambda: click(rank, QPointF(30, rank.height() / 2)))
    press("PgUp")
    assert stage.step.name == "Hierarchy", "a clicker still turns the steps"
    press("PgDown")
    slider.setFocus()
    assert len(answer(lesson, lambda: press("Left")).after.ids) == 49
    assert stage.step.name == "Hyperplanes", "the arrow went to the slider alone"
    assert len(answer(lesson, lambda: press("Home")).after.ids) == 2
    walk(lab)
    paper = answer(lesson, lambda: click(lab.form.buttons[1]))
    assert (paper.settings["descent"], slider.accessibleDescription()) == ("hard", "50")
    answer(lesson, lambda: click(lab.form.buttons[0]))

    for action, sign in zip(lab.example.menu().actions(), (1, -1), strict=True):
        found = answer(lesson, action.trigger)
        hits = [lesson.explained.hits(vote.top()) for vote in (found.before, found.after)]
        assert np.sign(hits[1] - hits[0]) == sign

    for suffix in ("png", "svg"):
        chosen = (str(tmp_path / f"figure.{suffix}"), "")
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, chosen=chosen: chosen)
        lab.save_figure()
    assert np.asarray(Image.open(tmp_path / "figure.png")).std() > 10
    assert "Before: MBRM" in "".join(
        ElementTree.parse(tmp_path / "figure.svg").getroot().itertext()
    )

    usual = stage.text.font().pointSizeF()
    QToolTip.showText(stage.mapToGlobal(stage.rect().center()), "Gone by the end", stage)
    press("F11")
    QToolTip.hideText()
    wait_until(lambda: not QToolTip.isVisible())
    wait_until(lab.presentation.isActiveWindow)
    assert stage.window() is lab.presentation
    assert stage.text.font().pointSizeF() > usual
    press("PgUp", "Esc")
    assert (stage.window(), stage.step.name) == (window, "Descent")
    assert stage.text.font().pointSizeF() == usual


def test_dropped_photos_and_whole_image_vectors(window, demo_folder, tmp_path):
    lab, lesson = open_lab(window, demo_folder)
    dataset = window.state.document.dataset
    row = int(lesson.explained.explanation.after.ids[0])  # a training image
    photo, copy, broken = (tmp_path / name for name in ("new.png", "copy.jpg", "broken.jpg"))
    Image.open(dataset.path(row)).save(photo)
    copy.write_bytes(dataset.path(row).read_bytes())
    broken.write_text("not a picture")

    assert answer(lesson, lambda: drop(lab, photo)).after.ids[0] == row
    walk(lab)
    assert row not in answer(lesson, lambda: drop(lab, copy)).after.ids, "a copy is held out"
    drop(lab, broken)
    wait_until(lambda: "broken.jpg cannot be read" in lab.answer_view.message.advice.text())

    window.state.modelling.choose(Recipe("hyperplane-tree", "builtin"))
    pause(1)
    lab.features.setCurrentIndex(lab.features.findData("builtin"))
    drop(lab, photo)
    settle(window)
    assert lesson.explained.explanation.regions is None
    assert lesson.explained.explanation.after.ids[0] == row
    assert all(walk(lab))
