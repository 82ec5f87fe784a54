import logging
import multiprocessing
import threading

import pytest
from PySide6.QtWidgets import QFileDialog

from tests.ui.driving import close_window, new_window, open_folder


@pytest.fixture
def window(qtbot, caplog):
    """The real window on its welcome page. A failed job or a leak fails the test."""
    threads = set(threading.enumerate())
    window = new_window()
    yield window
    close_window(window)
    records = caplog.get_records("setup") + caplog.get_records("call")
    assert [r.getMessage() for r in records if r.levelno >= logging.ERROR] == []
    assert multiprocessing.active_children() == []
    assert {t for t in threading.enumerate() if t.name != "tqdm_monitor"} <= threads


@pytest.fixture
def demo_window(window, demo_folder):
    """The window on a copy of the demo, with ridge's predictions in."""
    return open_folder(window, demo_folder)


@pytest.fixture
def answer_with(monkeypatch):
    """Call it with the path that the next file dialogs are to give."""

    def answer(path):
        for dialog in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))
        return path

    return answer
