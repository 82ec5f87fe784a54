"""Driving the real window, for tests, benchmarks and screenshots."""

import time

from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.widgets.background import BackgroundRunner
from annotator_gui.ui.window import Window

PATIENCE = 120  # seconds; only a fault takes this long


def pause(milliseconds):
    """Unlike QTest.qWait, this lets Python's other threads run."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the window never got there")
        pause(2)


def settle(window, seconds=PATIENCE):
    """Wait until no job is left, including those that finished jobs set off."""
    pause(60)
    while not window.state.jobs.idle:
        wait_until(lambda: window.state.jobs.idle, seconds)
        pause(60)


def new_window(size=(1280, 720)):
    if QApplication.instance() is None:
        QApplication([])
    window = Window()
    window.resize(*size)
    window.show()
    window.activateWindow()
    wait_until(window.isActiveWindow, 10)
    return window


def open_folder(window, folder, features="builtin", **options):
    """Returns once the model has been fitted. The options are those of `open_dataset`."""
    state = window.state
    before = state.document.dataset if state.document.is_open else None
    state.modelling.choose(Recipe(features=features))
    state.opener.open(folder, **options)
    wait_until(lambda: state.document.is_open and state.document.dataset is not before)
    wait_until(lambda: state.modelling.active)
    pause(1)
    return window


def close_window(window):
    window.close()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def activated(widget):
    widget.activateWindow()
    wait_until(widget.isActiveWindow, 10)
    return widget


def dialog():
    wait_until(QApplication.activeModalWidget, 10)
    return activated(QApplication.activeModalWidget())


def click(widget, point=None, modifier=Qt.KeyboardModifier.NoModifier):
    point = widget.rect().center() if point is None else point.toPoint()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, point)
    pause(1)


def rest(window):
    """Until the jobs and the pages' own sums are done, and what came of them is painted."""
    while True:
        settle(window)
        if not any(each.busy for each in window.findChildren(BackgroundRunner)):
            window.repaint()
            return


def turn_to(window, title):
    errors = window.work_area.workspaces.page("Errors")
    bar = errors.pages.bar
    click(bar, QPointF(bar.tabRect(list(errors.pages.tabs).index(title)).center()))
    rest(window)
    return errors.page


def click_tile(window, position, modifier=Qt.KeyboardModifier.NoModifier):
    grid = window.work_area.browse.grid
    click(grid.viewport(), grid.tile_area(position).center(), modifier)


def type_text(text):
    """Letter by letter, as the focus may move after the first."""
    for letter in text:
        QTest.keyClicks(QApplication.focusWidget(), letter)
    pause(1)


def press(*keys):
    """Each is a key with any modifiers, as in "Ctrl+Z", sent to whatever has the focus."""
    for each in keys:
        QTest.keySequence(QApplication.focusWidget() or QApplication.activeWindow(), each)
        pause(1)
