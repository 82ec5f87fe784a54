"""An edit goes to images that the user can see, however the images on show have changed."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, Qt

from annotator_gui.dataset.labels import NO, YES
from annotator_gui.predictions import ScoreMatrix
from annotator_gui.taggers.settings import Recipe
from tests.ui.driving import click, click_tile, pause, press, settle, type_text, wait_until


def having(window, tag):
    labels = window.state.document.labels
    return np.flatnonzero(labels.states[:, labels.tags.index(tag)] == YES).tolist()


def click_sidebar_tag_lacked_by(window, row):
    sidebar = window.work_area.tag_list
    wait_until(lambda: sidebar.counts.rowCount())
    tags = [sidebar.counts.entry(line)[0] for line in range(sidebar.counts.rowCount())]
    place = next(at for at, tag in enumerate(tags) if row not in having(window, tag))
    line = sidebar.list.visualRect(sidebar.counts.index(place))
    click(sidebar.list.viewport(), QPointF(line.center()))
    return having(window, tags[place])


def enter_filter(text):
    press("Ctrl+F")
    type_text(text)
    press("Return")


def add_tag(window, tag):
    click(window.work_area.inspector.entry)
    type_text(tag)
    press("Return")


def test_a_tag_goes_to_a_result_and_not_to_the_image_that_the_filter_hid(demo_window):
    window, view = demo_window, demo_window.state.view
    click_tile(window, 2)
    shown = click_sidebar_tag_lacked_by(window, 2)
    add_tag(window, "zebra")
    assert having(window, "zebra") == shown[:1]
    press("Alt+Left")
    assert view.current == 2

    # What is left of a selection stays selected.
    click_tile(window, 0)
    click_tile(window, 3, Qt.KeyboardModifier.ShiftModifier)
    shown = click_sidebar_tag_lacked_by(window, 3)
    left = [row for row in range(3) if row in shown]
    assert left and np.flatnonzero(view.selected).tolist() == left and view.current == left[0]


def test_the_selection_follows_back_a_refresh_and_the_return_to_the_grid(demo_window):
    window, view = demo_window, demo_window.state.view
    labels = window.state.document.labels
    enter_filter("tag:water")
    first, second, third = view.rows[:3]
    press("Ctrl+Del", "Left", "F5")
    assert labels.excluded[first] and view.current == second

    press("Ctrl+Del", "Left")
    enter_filter("NOT tag:water")
    press("Alt+Left")
    assert second not in view.rows and view.current == third

    press("Ctrl+2")
    hidden = np.setdiff1d(np.arange(len(labels.states)), view.rows)
    view.select(hidden[-1])  # as a click on one of its pictures does
    pause(1)
    assert "outside the filter" in window.work_area.inspector.facts.text()
    press("Ctrl+1")
    add_tag(window, "zebra")
    assert having(window, "zebra") == [third]


def test_with_no_results_nothing_is_edited_and_the_image_returns_with_them(demo_window):
    window, view = demo_window, demo_window.state.view
    click_tile(window, 2)
    view.show_query("tags:>99")
    press("Ctrl+Del", "Ctrl+Backspace")
    assert view.current is None and not window.state.document.dataset.journal.steps
    view.show_query("is:suspect OR NOT is:suspect")
    wait_until(lambda: len(view.rows))
    assert view.current == 2


def test_no_image_takes_the_place_of_one_that_a_new_model_hides(demo_window):
    state, view = demo_window.state, demo_window.state.view
    enter_filter("predicted:water")
    hidden, predictions = view.current, state.document.predictions
    probability = predictions.probability.copy()
    probability[hidden] = 0
    state.modelling.show_own(replace(predictions, scores=ScoreMatrix.of(probability)))
    press("1", "Del")
    assert len(view.rows) and hidden not in view.rows
    assert not state.document.dataset.journal.steps


def test_typing_after_a_click_in_the_sidebar_tags_the_image(demo_window):
    click_tile(demo_window, 1)
    click_sidebar_tag_lacked_by(demo_window, 1)
    view = demo_window.state.view
    row, place = view.current, view.place
    type_text("zebu")
    press("Return")
    assert (having(demo_window, "zebu"), view.place) == ([row], place)


def test_a_models_selection_stays_the_models_until_the_user_selects_anew(demo_window):
    state = demo_window.state
    view, labels = state.view, state.document.labels
    tag = labels.tags[column := labels.counts().argmax()]

    def noes():
        return np.count_nonzero(labels.column(column) == NO)

    def has_banner():
        return any("A model chose" in notice.text for notice in state.notices.standing)

    before = noes()
    view.show_query(f'score:"{tag}">=0')
    settle(demo_window)
    click_tile(demo_window, 0)
    press("Ctrl+A")
    view.show_query("")
    click_tile(demo_window, 1, Qt.KeyboardModifier.ControlModifier)
    add_tag(demo_window, f"{tag}, zebu")
    assert (noes(), has_banner()) == (before, True)
    click_tile(demo_window, 0)
    press("Ctrl+Z")
    assert not has_banner()
    press("Ctrl+A")
    add_tag(demo_window, tag)
    assert noes() == 0


def test_a_predictions_file_is_not_said_to_be_showing_after_it_has_gone(demo_window, tmp_path):
    state, said = demo_window.state, []
    dataset = state.document.dataset
    file = tmp_path / "mine.csv"
    file.write_text(f"image,tag,score\n{dataset.names[0]},{dataset.labels.tags[0]},0.7")
    state.notices.said.connect(said.append)
    state.own_predictions.load(file)
    wait_until(lambda: any("Showing mine.csv" in text for text in said))
    state.modelling.choose(Recipe(features="miniatures"))
    assert "Showing" not in said[-1]
