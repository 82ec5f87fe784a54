"""What is done to the open window, and timed. Each step leaves the labels as it found them."""

import time
from dataclasses import replace

import numpy as np
import psutil
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotator_gui.dataset.project import Answer
from annotator_gui.ui.state.view import Place
from annotator_gui.ui.why.tree.view import TreeView
from tests.benchmarks.scale.report import private_memory, report
from tests.ui.driving import pause, press, settle, wait_until

HOUR = 3600
FRAMES = 1200


def rest(window):
    """Long enough for whatever waits on a pause in the editing."""
    for _ in range(2):
        pause(3000)
        settle(window, HOUR)


def scrolling(window, watch):
    """A line of tiles every three frames, as by a fast wheel. The fit is running meanwhile."""
    grid, frames, memory, busy = window.work_area.browse.grid, [], [], 0
    bar = grid.verticalScrollBar()
    for _ in range(FRAMES):
        started = time.perf_counter()
        bar.setValue((bar.value() + 60) % bar.maximum())
        grid.viewport().repaint()
        QApplication.processEvents()
        frames.append(time.perf_counter() - started)
        busy += not window.state.jobs.idle
        memory.append(private_memory(psutil.Process()))
        pause(max(1, 16 - round(1000 * frames[-1])))
    remark = f"slowest {1000 * max(frames):.0f} ms; a worker was busy in {busy / FRAMES:.0%}"
    report("Scrolling, 99th percentile frame", np.quantile(frames, 0.99), "s", "33 ms", remark)
    growth = np.median(memory[-FRAMES // 4 :]) - np.median(memory[FRAMES // 2 : -FRAMES // 4])
    report("  memory growth in its last quarter", growth, "MB", "flat")
    bar.setValue(0)


def filters(window, watch):
    view = window.state.view

    def show(name, place):
        with watch.timed(name, "150 ms"):
            view.go(place)
            window.repaint()
        pause(100)

    for query in ("tag:tag001", "missed:tag001 OR wrong:tag002", "score:tag003>0.5", "tags:<3"):
        show(f"Filter {query}", Place(query=query))
    for query in ("errors:>2", "name:123", "is:unlabelled", "tag0*"):
        show(f"Filter {query}", Place(query=query))
    for sort in ("errors:", "uncertainty:", "score:tag001"):
        show(f"Sort by {sort.rstrip(':')}", Place(sort=sort))
    press("Ctrl+T")
    show("Filter missed:tag001, top 5", Place(query="missed:tag001"))
    show("Sort by errors, top 5", Place(sort="errors:"))
    press("Ctrl+T")
    view.go(Place())
    with watch.timed("Select all", "150 ms"):
        press("Ctrl+A")
        window.repaint()
    for row, name in ((1, "More like this, the first time"), (2, "More like this")):
        view.select(row)
        settle(window, HOUR)
        before = view.place
        with watch.timed(name, "150 ms"):
            press("Ctrl+L")
            wait_until(lambda before=before: view.place is not before)
    view.go(Place())
    settle(window, HOUR)


def edits(window, watch):
    state, document = window.state, window.state.document
    shown, fresh, arrivals = [], [], []
    document.predictions_changed.connect(lambda: arrivals.append(time.perf_counter()))
    window.work_area.browse.setFocus()
    steps = len(document.dataset.journal.steps)
    for row in range(20):  # among them, two unlabelled images
        state.view.select(row)
        pause(400)
        arrivals.clear()
        started = time.perf_counter()
        QTest.keyClick(QApplication.focusWidget(), "1")
        for _ in range(3):  # the views refresh in one pass, are laid out, and are painted
            QApplication.processEvents()
        shown.append(time.perf_counter() - started)
        wait_until(lambda: arrivals, HOUR)
        fresh.append(arrivals[0] - started)
    for name, times, target in (("shown", shown, "30 ms"), ("to predictions", fresh, "300 ms")):
        report(
            f"One edit, {name}",
            np.median(times),
            "s",
            target,
            f"slowest {1000 * max(times):.0f} ms",
        )
    document.change(lambda editor: editor.undo(len(document.dataset.journal.steps) - steps))
    rest(window)

    everything = Answer(np.arange(len(document.dataset)), "checked")
    with watch.timed("A new tag on every image", "1 s"):
        document.change(lambda editor: editor.apply(everything, "Add checked"))
        window.repaint()
    with watch.timed("Its undo", "1 s"):
        press("Ctrl+Z")
        window.repaint()
    assert "checked" not in document.labels.tags
    rest(window)


def tree(window, watch):
    drawn, waits = window.findChild(TreeView), []
    for row in range(100, 900, 40):
        before, started = drawn.tree, time.perf_counter()
        window.state.view.select(row)
        wait_until(lambda before=before: drawn.tree is not before, HOUR)
        drawn.repaint()
        waits.append(time.perf_counter() - started)
    report("The tree", np.median(waits), "s", "500 ms", f"slowest {1000 * max(waits):.0f} ms")


def errors(window, watch):
    with watch.timed("Errors: Overview", "60 s"):
        workspace = _visit(window, "Errors")
    bar = workspace.pages.bar
    for index in range(1, bar.count()):
        with watch.timed(f"Errors: {bar.tabText(index)}", "60 s"):
            bar.setCurrentIndex(index)
            _done(window)
    bar.setCurrentIndex(0)
    _visit(window, "Browse")


def review(window, watch):
    with watch.timed("Review: Suspected errors", "60 s"):
        workspace = _visit(window, "Review")
    for index, name in enumerate(("One tag at a time", "Label next", "Duplicates"), 1):
        with watch.timed(f"Review: {name}", "60 s"):
            workspace.show_queue(index)
            _done(window)
    _visit(window, "Browse")


def clusters(window, watch):
    with watch.timed("Clusters"):
        _visit(window, "Clusters")
    _visit(window, "Browse")


def lab(window, watch):
    with watch.timed("Lab"):
        _visit(window, "Lab")
    _visit(window, "Browse")


def _visit(window, title):
    view = window.state.view
    view.go(replace(view.place, workspace=title))
    _done(window)
    return window.work_area.workspaces.page(title)


def _done(window):
    """The wait for jobs that start on a timer adds 0.4 s."""
    pause(300)
    settle(window, HOUR)
