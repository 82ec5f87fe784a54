"""What survives the end of the app, tidy or not."""

import subprocess
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from annotator_gui.cache import cache_size
from annotator_gui.ui.crashes import CrashWatch, log_file
from tests.ui.driving import (
    click,
    click_tile,
    close_window,
    new_window,
    open_folder,
    pause,
    press,
    settle,
    wait_until,
)


def test_layout_filter_and_position_come_back(window, demo_folder):
    first = open_folder(new_window(), demo_folder)
    first.state.view.show_query("tag:water")
    click_tile(first, 2)
    press("Ctrl+J", "Ctrl+-")
    rows, current = first.state.view.rows.tolist(), first.state.view.current
    size = first.work_area.browse.size_slider.value()
    close_window(first)

    second = open_folder(new_window(), demo_folder)
    view = second.state.view
    assert (view.place.query, view.rows.tolist(), view.current) == ("tag:water", rows, current)
    assert second.work_area.browse.size_slider.value() == size
    assert not second.work_area.why.isVisible()
    close_window(second)


def test_an_unexpected_error_gives_one_dialog_and_a_log(window, caplog):
    def fail():
        raise ZeroDivisionError("<b>planted</b>")

    watch = CrashWatch(window.state)
    for _ in range(2):
        QTimer.singleShot(0, fail)
    pause(50)
    watch.close()
    assert "ZeroDivisionError: <b>planted</b>" in QApplication.activeModalWidget().text()
    QApplication.activeModalWidget().accept()
    assert QApplication.activeModalWidget() is None
    assert log_file().read_text().count("in fail") == 2
    caplog.clear()


def test_the_next_launch_offers_the_log_of_a_crash(window, caplog):
    script = (
        "import ctypes; from tests.ui.driving import *; from annotator_gui.ui.crashes import *;"
        "w = new_window(); watch = CrashWatch(w.state); ctypes.string_at(0)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode != 0
    CrashWatch(window.state).close()
    assert "crashed last time" in window.banner.text.text()
    assert "string_at" in log_file().read_text()
    caplog.clear()


def test_the_cache_can_be_cleared_while_a_dataset_is_open(window, demo_folder, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(demo_folder.with_name("cache")))
    settle(open_folder(window, demo_folder))
    window.state.actions["cache"].trigger()
    dialog = QApplication.activeModalWidget()
    wait_until(lambda: "in use" in dialog.used.text())
    before = cache_size()
    click(dialog.clear)
    settle(window)
    assert cache_size() < before / 10
    dialog.accept()
    open_folder(window, demo_folder)
    assert window.state.document.predictions.ready.all()
