"""Errors shows nothing that a user would misread: no skewed bar, and no passing figure."""

import numpy as np
import pytest
from PySide6.QtWidgets import QLabel

from annotator_gui.predictions import Patch
from annotator_gui.taggers.settings import Recipe
from tests.ui.driving import click, press, rest, turn_to, wait_until


def marked_provisional(errors):
    return any("Provisional" in each.text() for each in errors.scope_bar.findChildren(QLabel))


def test_the_bar_of_outcomes_is_to_scale_and_its_words_lead_to_their_images(demo_window):
    press("Ctrl+2")
    board = turn_to(demo_window, "Overview").board
    per_tag = board.evaluation.scores.per_tag
    places = {
        outcome: [spot.area for spot in board.spots if f" {outcome} tags" in spot.tip]
        for outcome in ("correct", "missed", "wrong")
    }
    widths = np.array([areas[-1].width() for areas in places.values()])
    totals = np.array([getattr(per_tag, outcome).sum() for outcome in places])
    assert widths / widths.sum() == pytest.approx(totals / totals.sum())
    click(board, places["missed"][0].center())
    assert demo_window.state.view.rows.tolist() == board.evaluation.rows_with("missed").tolist()


def test_causes_are_provisional_until_every_rule_has_been_checked(demo_window):
    press("Ctrl+2")
    errors = demo_window.work_area.workspaces.page("Errors")
    wait_until(lambda: errors.page.showing)
    assert not all(cause.checked for cause in errors.page.board.causes)
    assert marked_provisional(errors)
    rest(demo_window)
    assert all(cause.checked for cause in errors.page.board.causes)
    assert not marked_provisional(errors)


@pytest.fixture
def held_back(demo_window):
    """A switch to another model, whose results reach the window only when the test says."""
    window, state = demo_window, demo_window.state
    press("Ctrl+2")
    rest(window)
    jobs, real = state.jobs, state.jobs.pending
    state.modelling.choose(Recipe("mbrm", "builtin"))
    job, results = real("scoring"), []
    stream, finish = job.on_partial, job.on_result
    job.on_partial, job.on_result = None, results.append
    jobs.pending = lambda slot: job if slot == "scoring" else real(slot)
    wait_until(lambda: results)

    def send_one_image(row):
        whole = results[0].predictions
        stream(Patch(np.array([row]), whole.of_image(row)))

    def send_the_rest():
        del jobs.pending
        finish(results[0])
        rest(window)

    return send_one_image, send_the_rest


def test_figures_and_the_report_wait_for_a_model_that_is_still_scoring(
    demo_window, held_back, answer_with, tmp_path
):
    window, (send_one_image, send_the_rest) = demo_window, held_back
    errors = window.work_area.workspaces.page("Errors")
    assert turn_to(window, "Tags").showing and marked_provisional(errors)

    send_one_image(errors.page.evaluation.rows[0])
    for title in errors.pages.tabs:
        page = turn_to(window, title)
        assert page.showing == (title == "Map") and not errors.scope_bar.description.text(), title
    assert "1 of 120 images" in turn_to(window, "Overview").message.title.text()
    report = answer_with(tmp_path / "errors.html")
    press("Ctrl+R")
    rest(window)
    assert not report.exists()

    send_the_rest()
    evaluation = errors.page.evaluation
    assert errors.page.showing and not evaluation.unscored and not marked_provisional(errors)
    assert evaluation.description in report.read_text() and "mbrm" in report.read_text()
