import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTreeWidget

from annotator_gui.dataset.labels import YES
from annotator_gui.jobs.lanes import Lane
from annotator_gui.ui.action_table import GROUPS
from annotator_gui.ui.actions import key_sequences
from annotator_gui.ui.widgets.dialog import ask
from tests.jobs.test_worker import has_ended
from tests.ui.driving import click, click_tile, open_folder, pause, press, settle, wait_until

Modifier = Qt.KeyboardModifier


def test_dropping_a_folder_opens_what_can_be_read_and_lists_the_rest(window, demo_folder):
    damaged = min(demo_folder.glob("*.jpg"))
    damaged.write_bytes(damaged.read_bytes()[:2000])
    with (demo_folder / "labels.csv").open("a") as labels:
        labels.write("<b>gone</b>.jpg,water,train\n")
    before = sorted(demo_folder.rglob("*"))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(demo_folder)])
    button, action = Qt.MouseButton.LeftButton, Qt.DropAction.CopyAction
    window.dropEvent(QDropEvent(QPointF(), action, data, button, Modifier.NoModifier))
    wait_until(lambda: window.state.modelling.active)

    assert np.flatnonzero(~window.state.document.predictions.ready).tolist() == [0]
    assert window.state.opener.recent() == [demo_folder]
    assert "synthetic" in window.windowTitle()
    click(window.status.problems)
    table = QApplication.activeModalWidget().findChild(QTreeWidget)
    items = [table.topLevelItem(at) for at in range(table.topLevelItemCount())]
    listed = [f"{item.text(0)} {item.text(1)}" for item in items]
    assert len(listed) == 2
    assert "<b>gone</b>.jpg" in listed[0]
    assert damaged.name in listed[1]
    assert sorted(demo_folder.rglob("*")) == before


def test_a_folder_that_cannot_be_opened_leaves_the_welcome_page_and_says_why(window, tmp_path):
    window.state.opener.open(tmp_path)
    wait_until(window.banner.isVisible)
    assert "no images" in window.banner.text.text()
    assert window.welcome.isVisible()
    click(window.banner.close_button)
    assert not window.banner.isVisible()


def test_browsing_by_mouse_and_keyboard(demo_window):
    window, view = demo_window, demo_window.state.view
    grid, labels = window.work_area.browse.grid, window.state.document.labels

    def selected():
        return np.flatnonzero(view.selected).tolist()

    click_tile(window, 1)
    click_tile(window, 3, Modifier.ShiftModifier)
    click_tile(window, 2, Modifier.ControlModifier)
    assert selected() == [1, 3]
    press("Down", "Shift+Right")
    assert selected() == [2 + grid.columns, 3 + grid.columns]
    press("End")
    assert view.current == len(view.rows) - 1
    assert grid.viewport().rect().contains(grid.tile_area(view.current).center().toPoint())
    columns = grid.columns
    press("Ctrl+-", "Ctrl+-")
    assert grid.columns > columns

    tags = window.work_area.tag_list
    wait_until(lambda: tags.counts.rowCount())
    tag, count = tags.counts.entry(2)
    having = np.flatnonzero(labels.states[:, labels.tags.index(tag)] == YES).tolist()
    press("Ctrl+A")
    click(tags.list.viewport(), QPointF(tags.list.visualRect(tags.counts.index(2)).center()))
    assert (view.rows.tolist(), selected(), count) == (having, having, len(having))
    click(window.top_bar.back)
    assert len(view.rows) == len(labels.states)

    click(window.top_bar.rule.buttons[1])
    assert window.state.document.top == 5

    viewer = window.work_area.inspector.viewer
    at, buttons, phase = QPointF(20, 20), Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    turn = QWheelEvent(at, at, QPoint(), QPoint(0, 960), buttons, Modifier.NoModifier, phase, False)
    QApplication.sendEvent(viewer, turn)
    offset = QPointF(viewer.offset)
    QTest.mousePress(viewer, Qt.MouseButton.LeftButton, pos=QPoint(100, 100))
    QTest.mouseMove(viewer, QPoint(70, 100))
    QTest.mouseRelease(viewer, Qt.MouseButton.LeftButton, pos=QPoint(70, 100))
    assert viewer.zoom > 5
    assert viewer.offset.x() == pytest.approx(offset.x() - 30)
    click_tile(window, view.position_of(view.on_screen[-1]) - 1)
    assert viewer.zoom == 1


def test_switching_method_cancelling_and_losing_the_worker(demo_window):
    window, state = demo_window, demo_window.state
    window.top_bar.model.methods["mbrm"].trigger()
    press("Ctrl+.")
    assert state.jobs.pending("scoring") is None
    assert state.document.predictions.source == "ridge on builtin"
    assert "cancelled" in window.banner.text.text()
    click(window.banner.buttons[0])
    wait_until(lambda: state.modelling.active and state.modelling.active.method == "mbrm")
    assert window.top_bar.model.text() == "mbrm on regions"
    before = state.document.predictions.probability

    settle(window)
    psutil.Process(state.jobs.workers[Lane.SCORES].pid).kill()
    wait_until(window.banner.isVisible)
    assert "stopped unexpectedly" in window.banner.text.text()
    press("Ctrl+,")
    wait_until(QApplication.activeModalWidget)
    dialog = QApplication.activeModalWidget()
    click(dialog.presets["paper"])
    click(dialog.apply)
    wait_until(lambda: state.modelling.active and state.modelling.active.settings)
    assert not np.allclose(state.document.predictions.probability, before)


def test_reopening_shows_the_last_predictions_before_the_fit_ends(demo_window, demo_folder):
    state = demo_window.state
    first = state.document.predictions
    pause(3000)
    settle(demo_window)
    shown = []
    state.modelling.replaced.connect(
        lambda: shown.append((state.modelling.active, state.document.predictions))
    )
    open_folder(demo_window, demo_folder)
    fitted, predictions = shown[0]
    assert fitted is None
    np.testing.assert_allclose(predictions.probability, first.probability, atol=1e-3)


def test_no_two_actions_that_work_everywhere_share_a_key(qapp):
    actions = [action for group in GROUPS.values() for action in group if action]
    everywhere = [keys for a in actions if not a.local for keys in key_sequences(a)]
    texts = [keys.toString(QKeySequence.SequenceFormat.PortableText) for keys in everywhere]
    assert "" not in texts
    assert len(set(texts)) == len(texts)
    assert len({action.name for action in actions}) == len(actions)


# Runs the real entry point, and quits through the menu once the predictions are on screen.
LAUNCH = """
import multiprocessing, sys
from annotator_gui.ui import app, window

class Quitting(window.Window):
    def __init__(self):
        super().__init__()
        self.state.modelling.replaced.connect(self.leave)

    def leave(self):
        print(*(child.pid for child in multiprocessing.active_children()))
        print(*{"sklearn", "scipy", "cv2", "onnxruntime", "pyarrow"} & set(sys.modules))
        self.state.actions["quit"].trigger()

window.Window = Quitting
app.main()
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="Xvfb is not installed")
def test_the_app_runs_on_a_real_display_and_exits_cleanly(demo_folder, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(demo_folder.parent))
    command = ["xvfb-run", "-a", sys.executable, "-c", LAUNCH, demo_folder]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
    workers, slow_imports = result.stdout.split("\n")[:2]
    assert slow_imports == ""
    assert workers
    for pid in map(int, workers.split()):
        assert not psutil.pid_exists(pid) or has_ended(psutil.Process(pid))


def test_a_question_about_one_dataset_is_not_left_open_over_the_next(demo_window):
    document, agreed = demo_window.state.document, []
    before = document.dataset
    demo_window.state.opener.reopen()
    ask(demo_window, "Exclude these?", "", "Exclude", lambda: agreed.append(True))
    assert QApplication.activeModalWidget()
    wait_until(lambda: document.dataset is not before)
    assert (QApplication.activeModalWidget(), agreed) == (None, [])
