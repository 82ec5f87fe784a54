import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotator_gui import api
from annotator_gui.dataset.labels import NO, YES, Origin
from annotator_gui.dataset.project import RenameTag
from annotator_gui.taggers.settings import Recipe
from tests.analysis.planted import noisy_logits, save_logits
from tests.ui.driving import click, open_folder, press, settle, type_text, wait_until


def open_queue(window, number):
    press("Ctrl+3", f"Alt+{number}")
    review = window.work_area.workspaces.page("Review")
    queue = [review.suspects, review.one_tag, review.label_next, review.duplicates][number - 1]
    wait_until(lambda: queue.item is not None)
    return queue


def state_of(window, row, tag):
    labels = window.state.document.labels
    return labels.states[row, labels.tags.index(tag)]


def work_through_suspects(window):
    queue, state = open_queue(window, 1), window.state
    in_sight = queue.items[: queue.cards.capacity]
    fixed, kept, third = in_sight[:3]
    assert state.view.current == fixed.row and fixed.tag in queue.question.text()
    press("F", "K")
    assert state_of(window, fixed.row, fixed.tag) == (NO if fixed.wrong else YES)
    assert state_of(window, kept.row, kept.tag) == (YES if kept.wrong else NO)
    press("Ctrl+Z")
    assert queue.item == kept and state.view.current == kept.row
    press("K")

    searches = []
    state.suspects.changed.connect(lambda: searches.append(1))
    wait_until(lambda: searches)
    settle(window)
    assert queue.items[: len(in_sight)] == in_sight and queue.item == third
    again = api.audit(api.open_dataset(state.document.dataset.root))
    listed = {
        (row, again.tags[column]) for row, column in zip(again.rows, again.columns, strict=True)
    }
    assert not listed & {(fixed.row, fixed.tag), (kept.row, kept.tag)}

    state.document.edit(RenameTag(third.tag, "<b>renamed"), "Rename")
    wait_until(lambda: queue.item is not None)
    assert third.tag not in {pair.tag for pair in queue.items}


def work_through_one_tag(window):
    queue = open_queue(window, 2)
    page, tag = list(queue.items), queue.tag
    scores = window.state.document.predictions
    assert (np.diff(scores.probability[page, scores.tags.index(tag)]) <= 0.2).all()
    assert not any(state_of(window, row, tag) == YES for row in page)
    while not all(queue.ticked):
        press("A")
    press("Right", "Space")
    click(queue.cards, queue.cards.area(5).center())
    press("Return")
    assert [state_of(window, row, tag) for row in page] == [YES, NO, *[YES] * 3, NO, *[YES] * 6]
    labels = window.state.document.labels
    assert labels.origins[page[0], labels.tags.index(tag)] == Origin.ACCEPTED
    following = list(queue.items)
    settle(window)
    assert queue.items == following and not set(page) & set(following)
    press("Ctrl+Z")
    assert queue.items == page and not queue.ticked[1]

    press("T")
    QTest.keyClicks(queue.chooser.view(), "sunset")
    QTest.keyClick(queue.chooser.view(), Qt.Key.Key_Return)
    assert queue.tag == "sunset"
    window.activateWindow()
    wait_until(queue.cards.hasFocus)


def work_through_duplicates(window):
    queue, labels = open_queue(window, 4), window.state.document.labels
    near = next(
        at for at, (a, b) in enumerate(queue.items) if labels.tags_of(a) != labels.tags_of(b)
    )
    press(*["Down"] * near)
    first, second = queue.item
    both = set(labels.tags_of(first) + labels.tags_of(second))
    press("M")
    assert set(labels.tags_of(first)) == set(labels.tags_of(second)) == both
    press("Right", "K")
    assert np.flatnonzero(labels.excluded).tolist() == [first]
    press("N")
    assert queue.item is None and "No duplicates" in queue.empty.title.text()
    assert api.duplicates(api.open_dataset(window.state.document.dataset.root)) == []
    press("K", "Ctrl+Z")
    assert queue.item is not None and queue.members.hasFocus()


def test_a_curator_works_through_the_queues(demo_window):
    work_through_duplicates(demo_window)
    work_through_suspects(demo_window)
    work_through_one_tag(demo_window)


def test_label_next_starts_a_dataset_from_nothing(window, demo_folder):
    (demo_folder / "labels.csv").unlink()
    open_folder(window, demo_folder)
    press("Ctrl+3")
    assert "No labels" in window.work_area.workspaces.page("Review").suspects.empty.title.text()
    queue, labels = open_queue(window, 3), window.state.document.labels
    page, first_order = queue.items[:12], queue.source.value
    for _ in range(2):
        for letter in "sea":
            QTest.keyClicks(QApplication.focusWidget(), letter)
        press("Return", "Return")
    press("Space")
    assert [labels.tags_of(row) for row in page[:3]] == [["sea"], ["sea"], []]
    assert np.flatnonzero(labels.complete).tolist() == sorted(page[:2])
    wait_until(lambda: queue.source.value is not first_order)
    settle(window)
    assert queue.items[:12] == page and window.state.view.current == page[3]


@pytest.fixture
def window_on_a_file(demo_window, tmp_path):
    """Showing a poor model's predictions, which are quite unlike the ridge's."""
    state, dataset = demo_window.state, demo_window.state.document.dataset
    logits = noisy_logits(dataset.labels, skill=1)
    state.own_predictions.load(save_logits(tmp_path / "mine.npz", dataset, logits))
    wait_until(lambda: not state.document.predictions.held_out)
    return demo_window


def switch_to_the_ridge(window):
    window.state.modelling.choose(Recipe(features="builtin"))
    wait_until(lambda: window.state.modelling.active)
    settle(window)


def test_the_suspects_in_sight_are_the_new_models(window_on_a_file):
    queue, state = open_queue(window_on_a_file, 1), window_on_a_file.state
    switch_to_the_ridge(window_on_a_file)
    found = state.suspects.current
    in_sight = queue.items[: queue.cards.capacity]
    assert [pair.found.score[0] for pair in in_sight] == found.score[: len(in_sight)].tolist()
    assert queue.reasons.text() == "\n\n".join(found.reasons(0, state.document.labels))
    assert state.view.current == found.rows[0]


@pytest.mark.parametrize("touched", [False, True])
def test_a_page_of_one_tag_shows_the_new_models_scores(window_on_a_file, touched):
    queue = open_queue(window_on_a_file, 2)
    press(*["Space"] * touched)
    page = list(queue.items), list(queue.ticked)
    switch_to_the_ridge(window_on_a_file)
    assert ((queue.items, queue.ticked) == page) == touched
    scores = window_on_a_file.state.document.predictions
    for row in queue.items:
        score = scores.probability[row, scores.tags.index(queue.tag)]
        assert f"{score:.2f}" in queue.cards.accessibleDescription()
        press("Right")


def test_a_new_tag_leaves_the_queue_where_it_is_although_the_file_is_read_again(window_on_a_file):
    queue, state = open_queue(window_on_a_file, 1), window_on_a_file.state
    press("Right", "Right")
    pair = queue.item
    click(window_on_a_file.work_area.inspector.entry)
    type_text("zebra")
    press("Return")
    settle(window_on_a_file)
    assert queue.item == pair and "zebra" in state.document.labels.tags_of(pair.row)


def test_the_inspector_stays_on_the_cursor_when_the_filter_is_applied_again(demo_window):
    view = demo_window.state.view
    view.show_query("NOT is:excluded")
    queue = open_queue(demo_window, 1)
    press("Ctrl+Del", "Left", "F5")
    assert view.current == queue.item.row and view.position_of(view.current) is None
