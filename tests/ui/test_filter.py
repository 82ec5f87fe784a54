import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotator_gui.dataset.labels import YES
from annotator_gui.ui.plugins.filtering.bar import FilterBar
from annotator_gui.ui.plugins.filtering.sort_menu import SortButton
from tests.ui.driving import press, wait_until


def enter(text):
    press("Ctrl+F")
    QTest.keyClicks(QApplication.focusWidget(), text)
    press("Return")


def test_filtering_and_sorting_by_keyboard(demo_window):
    bar, state = demo_window.findChild(FilterBar), demo_window.state
    view, labels = state.view, state.document.labels
    water = labels.tags.index("water")
    wet = np.flatnonzero(labels.states[:, water] == YES).tolist()

    press("Ctrl+F", "t", "a", "Tab", "w", "a", "t")
    assert bar.dropdown.options[:2] == ["tag:water", "tag:underwater"]
    press("Tab")
    wait_until(lambda: view.rows.tolist() == wet)  # applied without Enter
    press("Return")
    assert view.current in wet and demo_window.work_area.browse.grid.hasFocus()

    enter("water AND missed:gras")
    assert bar.text()[bar.trouble.start : bar.trouble.end] == "missed:gras"
    assert bar.dropdown.isVisible() and "'grass'" in bar.dropdown.remark.text()
    assert view.rows.tolist() == wet and bar.hasFocus()
    press("Esc")
    assert bar.text() == "tag:water" and not bar.dropdown.isVisible()

    menu = demo_window.findChild(SortButton).menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == "Score for water").trigger()
    scores = state.document.predictions.probability[:, water]
    assert view.rows.tolist() == sorted(wet, key=lambda row: -scores[row])

    enter("predicted:water")
    suggested = len(view.rows)
    press("Ctrl+T")
    assert len(view.rows) == state.document.predictions.chosen(5)[:, water].sum() != suggested
    press("Alt+Left")
    assert bar.text() == "tag:water" and sorted(view.rows) == wet

    gone = view.current
    press("Ctrl+Del")
    assert gone in view.rows  # until the filter is applied again
    press("F5")
    assert gone not in view.rows
    enter("is:excluded")
    assert view.rows.tolist() == [gone]

    enter("NOT is:suspect")
    assert not len(view.rows) and "Looking" in bar.dropdown.remark.text()
    wait_until(lambda: len(view.rows))
    assert set(view.rows) == set(range(120)) - {gone, *state.suspects.current.likely().rows}
    assert not bar.dropdown.isVisible()
