"""The Errors workspace on a predictions file with planted faults, through the real workers."""

import csv
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from annotator_gui.analysis.causes import GUESS
from annotator_gui.analysis.report.charts import f1_by_frequency
from annotator_gui.dataset.labels import NO, YES
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import RenameTag
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.workspaces.errors.map_view import inside
from tests.analysis.planted import HOSTILE, noisy_logits, save_logits
from tests.ui.driving import click, pause, press, rest, turn_to, wait_until

LEFT = Qt.MouseButton.LeftButton


def click_spot(canvas, words):
    canvas.repaint()
    click(canvas, next(spot for spot in canvas.spots if words in spot.tip).area.center())


def drag(widget, *points):
    QTest.mouseMove(widget, points[0])
    QTest.mousePress(widget, LEFT, pos=points[0])
    for point in points[1:]:
        pause(15)  # pyqtgraph ignores moves that come quicker
        QTest.mouseMove(widget, point)
    QTest.mouseRelease(widget, LEFT, pos=points[-1])


def test_from_a_predictions_file_to_its_faults_and_a_report(
    window, demo_folder, tmp_path, answer_with
):
    state, view = window.state, window.state.view
    table = demo_folder / "labels.csv"
    table.write_text(table.read_text().replace("water", HOSTILE))
    dataset = open_dataset(demo_folder)
    hostile, grass = map(dataset.labels.tags.index, (HOSTILE, "grass"))
    logits = noisy_logits(dataset.labels, skill=4)
    logits[:, [hostile, grass]] = logits[:, [grass, hostile]]
    dataset.names[-1] = "gone.jpg"
    state.modelling.choose(Recipe(features="builtin"))
    state.own_predictions.load(save_logits(tmp_path / "mine.npz", dataset, logits))
    state.opener.open(demo_folder)
    wait_until(lambda: state.document.predictions and not state.document.predictions.held_out)
    assert any("gone.jpg" in notice.text for notice in state.notices.standing)
    press("Ctrl+2")
    errors, labels = window.work_area.workspaces.page("Errors"), state.document.labels
    scope = errors.scope_bar

    # The figures say what they are of, and lead to their images and back.
    board = turn_to(window, "Overview").board
    assert "the suggested set on the test split" in scope.description.text()
    assert board.intervals["f1"].low < board.evaluation.scores.f1 < board.intervals["f1"].high
    scope.split.setFocus()
    press("End")
    rest(window)
    assert "flatter" in scope.caution.text()
    click_spot(board, "Precision ")
    wrong = ((logits >= 0) & (labels.states == NO))[:-1].any(axis=1)
    assert view.place.workspace == "Browse"
    assert sorted(view.rows) == np.flatnonzero(wrong).tolist()
    press("Alt+Left")
    click_spot(board, board.causes[1].rule)
    rest(window)
    assert errors.page.list.key == board.causes[1].title

    # The swap comes first, and a fix in place is one step that every figure follows.
    page = turn_to(window, "Confusions")
    assert set(page.list.key) == {HOSTILE, "grass"}
    (missed, given), row, before = page.list.key, page.gallery.rows[0], page.table()[1][2]
    click_spot(page.gallery.cards, "The label is at fault")
    rest(window)
    assert given in labels.tags_of(row) and missed not in labels.tags_of(row)
    assert len(page.gallery.rows) == before - 1
    scope.labels.setFocus()
    press("Down")
    rest(window)
    assert len(page.gallery.rows) == before
    press("Up", "Ctrl+Z")
    assert missed in labels.tags_of(row)

    # A tag's page: its name stays text, and its threshold can be dragged.
    page = turn_to(window, "Tags")
    QTest.keyClicks(page.search, "onerror")
    page.list.setFocus()
    press("Return")
    sheet = page.sheet
    named = [each for each in errors.findChildren(QLabel) if HOSTILE in each.text()]
    assert sheet.title in named
    assert all(each.textFormat() == Qt.TextFormat.PlainText for each in named)
    assert not any("<img" in each.toolTip() for each in named)
    plot = sheet.charts.scores
    drag(plot.viewport(), *(plot.pixel_of(x, 0.9).toPoint() for x in (0.5, 0.7, 0.9)))
    threshold = sheet.charts.threshold.value()
    scores = state.document.predictions.probability[:, hostile]
    assert threshold == pytest.approx(0.9, abs=0.01)
    alarms = np.flatnonzero((scores >= threshold) & (labels.states[:, hostile] == NO))
    assert sheet.wrong.rows.tolist() == sorted(alarms, key=lambda row: -scores[row])
    click(sheet.rank_all)
    assert view.rows[0] == scores.argmax() and (np.diff(scores[view.rows]) <= 0).all()
    press("Alt+Left")

    # The file's scores follow a renamed tag.
    state.document.edit(RenameTag("grass", "=lawn"), "Rename")
    rest(window)
    lawn = state.document.predictions.probability[:-1, labels.tags.index("=lawn")]
    np.testing.assert_allclose(lawn, 1 / (1 + np.exp(-logits[:-1, grass])), rtol=1e-6)

    click(sheet.back)
    page.search.clear()
    pause(1)
    x, f1, column = f1_by_frequency(page.evaluation).points[0]
    click(page.chart.viewport(), page.chart.pixel_of(x, f1))
    assert sheet.isVisible()
    assert labels.counts()[labels.tags.index(sheet.tag)] == labels.counts()[column]
    click(sheet.charts.curve.viewport(), sheet.charts.curve.pixel_of(0.2, 1))
    assert "Trying a threshold" in sheet.figures.text()
    click(sheet.back)
    answer_with(tmp_path / "tags.csv")
    errors.save_table.trigger()
    rest(window)
    saved = {line[0]: line for line in csv.reader((tmp_path / "tags.csv").read_text().splitlines())}
    assert int(saved["'=lawn"][1]) == (labels.states[:-1, labels.tags.index("=lawn")] == YES).sum()

    # The map: a picture on hover, a lasso that selects, and pictures when zoomed in.
    canvas = turn_to(window, "Map").view
    pixels, width, height = canvas.pixels(), canvas.width() // 2, canvas.height() - 1
    QTest.mouseMove(canvas, QPoint(*pixels[7].round().astype(int)))
    assert np.hypot(*(pixels[canvas.hovered] - pixels[7])) < 2
    click(errors.page.tool.buttons[1])
    drag(canvas, QPoint(1, 1), QPoint(width, 1), QPoint(width, height), QPoint(1, height))
    assert view.selected.any() and (view.selected == (pixels[:, 0] < width)).all()
    for name in ("map.svg", "map.png"):
        answer_with(tmp_path / name)
        errors.save_figure.trigger()
    assert len(list(ElementTree.parse(tmp_path / "map.svg").iter())) > len(pixels)
    assert len(Image.open(tmp_path / "map.png").getcolors(10**6)) > 50
    canvas.setFocus()
    press("=")
    canvas.repaint()
    row, place = next(each for each in canvas.pictures.items() if each[1].center().y() > 0)
    click(canvas, place.center())
    assert view.current == row

    assert turn_to(window, "Weak spots").message.title.text()
    report = answer_with(tmp_path / "errors.html")
    press("Ctrl+R")
    rest(window)
    assert "&lt;img src=x onerror=alert(1)&gt;" in report.read_text()
    assert "=lawn" in report.read_text()


def test_comparing_with_a_file_and_with_the_model_before_relabelling(
    demo_window, demo_folder, tmp_path, answer_with
):
    window, state = demo_window, demo_window.state
    labels = state.document.labels
    press("Ctrl+2")
    errors = window.work_area.workspaces.page("Errors")
    errors.analysis.choose(split="all")
    page = turn_to(window, "Compare")
    assert not page.showing

    rarest = labels.tags[labels.counts().argmin()]
    state.document.edit(RenameTag(rarest, "water"), "Merge")
    page.choices.aboutToShow.emit()
    next(each for each in page.choices.actions() if "relabelling" in each.text()).trigger()
    rest(window)
    assert "before relabelling" in page.names.text()

    dataset = state.document.dataset
    answer_with(save_logits(tmp_path / "ideal.npz", dataset, noisy_logits(labels, skill=30) - 10))
    press("Ctrl+Shift+P")
    rest(window)
    assert page.names.text() == "Before: ridge on builtin   After: ideal.npz (logits)"
    assert page.differences.comparison.verdict("f1") == "really better"
    assert page.side.buttons[1].text() == "0 broken"
    fixed = page.images.rows
    click(page.show_all)
    assert len(fixed) and state.view.rows.tolist() == fixed.tolist()

    # The scope can follow the filter, and shares its rule with the rest of the window.
    press("Ctrl+2")
    board = turn_to(window, "Overview").board
    click(errors.scope_bar.filtered, QPointF(6, errors.scope_bar.filtered.height() / 2))
    errors.scope_bar.rule.setFocus()
    press("Down", "Tab", "Down")
    rest(window)
    assert board.evaluation.rows.tolist() == sorted(fixed)
    assert (board.evaluation.outcomes.chosen.count_per_row() == 4).all()
    assert window.top_bar.rule.buttons[1].text() == "Top 4"

    # Another dataset: nothing of this one is left to paint.
    (other := tmp_path / "other").mkdir()
    (other / "one.jpg").write_bytes(dataset.path(0).read_bytes())
    state.opener.open(other)
    wait_until(lambda: len(state.document.dataset) == 1)
    pause(1)
    press("Ctrl+2")
    assert state.own_predictions.file is None
    for title in errors.pages.tabs:
        assert turn_to(window, title).showing == (title == "Map")


def test_a_lasso_may_be_concave():
    outline = np.array([[0, 0], [4, 0], [4, 4], [2, 1], [0, 4]], float)
    points = np.array([[2, 0.5], [2, 3], [3.8, 3], [5, 1], [-1, 1]])
    assert inside(points, outline).tolist() == [True, False, True, False, False]


def test_a_guess_is_marked_and_offers_no_correction_of_a_label(demo_window):
    state = demo_window.state
    predictions = state.document.predictions
    guessed = np.arange(len(predictions.tags)) % 2 == 0
    state.modelling.show_own(replace(predictions, at_chance=guessed))
    press("Ctrl+2")
    page = turn_to(demo_window, "Causes")
    offered = {}
    for title in (GUESS, "Too few examples"):
        page.open_cause(title)
        rest(demo_window)
        offered[title] = bool(page.gallery._card(0).button)
    assert offered == {GUESS: False, "Too few examples": True}

    page = turn_to(demo_window, "Tags")
    marked = {name for name, *_ in page.list.lines()} - {name for name, *_ in page.table()}
    assert f"{predictions.tags[0]} (a guess)" in marked
