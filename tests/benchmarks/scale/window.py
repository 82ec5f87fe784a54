"""The window, driven by keys and clicks. Times count from the start of this process."""

import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.benchmarks.scale.report import report

HOUR = 3600
STEPS = (
    "scrolling",
    "filters",
    "edits",
    "tree",
    "errors",
    "review",
    "clusters",
    "lab",
    "reopening",
)


def main(folder, vectors, scratch, *steps):
    # As the real command does, so that its start-up is what is timed.
    from annotator_gui.options import Inputs
    from annotator_gui.ui.launch import launch

    since = psutil.Process().create_time() - psutil.boot_time()
    project = Path(scratch, "window.sqlite")
    window = launch(Inputs(Path(folder), project=project, features=vectors))

    from tests.benchmarks.scale import steps as driven
    from tests.benchmarks.scale.watch import Watch
    from tests.ui.driving import close_window, settle, wait_until

    def age():
        return time.clock_gettime(time.CLOCK_BOOTTIME) - since

    window.activateWindow()  # a virtual screen has no window manager to do it
    state, watch = window.state, Watch(window)
    document, thumbnails = state.document, []
    state.thumbnails.arrived.connect(lambda: thumbnails.append(age()))
    if steps == ("reopened",):
        wait_until(lambda: document.is_open, HOUR)
        report("Reopened", age())
        wait_until(lambda: document.predictions and thumbnails, HOUR)
        report("Reopened, with predictions", age(), "s", "3 s")
        close_window(window)
        return

    wait_until(lambda: document.is_open and thumbnails)
    report("First thumbnails", thumbnails[0], "s", "2 s")
    report("Open", age(), "s", "", f"longest stall {1000 * watch.stall:.0f} ms")
    if "scrolling" in steps:
        driven.scrolling(window, watch)
    wait_until(lambda: state.modelling.active and state.modelling.active.features == vectors, HOUR)
    report("Fitted, with predictions", age())
    settle(window, HOUR)
    for step in steps:
        if step not in ("scrolling", "reopening"):
            getattr(driven, step)(window, watch)
    watch.report_memory()
    if "reopening" in steps:
        driven.rest(window)
    close_window(window)
    if "reopening" in steps:
        command = [sys.executable, "-m", __spec__.name, folder, vectors, scratch, "reopened"]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
