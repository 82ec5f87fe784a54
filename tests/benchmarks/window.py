"""How soon the window shows things, from the launch of a new process.

python -m tests.benchmarks.window [FOLDER] [--features NAME]

Run it on a real display, or under `xvfb-run -a`. It starts from an empty cache.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COREL5K = Path(__file__).parents[3] / "shared" / "data" / "corel5k"
SELECTIONS = 40


def measure(folder, features, project, launched):
    """In the launched process: seconds to each milestone."""
    from annotator_gui.options import Inputs
    from annotator_gui.ui.launch import launch
    from annotator_gui.ui.why.tree.view import TreeView
    from tests.ui.driving import click_tile, close_window, pause, settle, wait_until

    window = launch(Inputs(Path(folder), project=Path(project), features=features))
    state, times = window.state, {}
    document, view = state.document, state.view

    def thumbnails_shown():
        return len(view.on_screen) and all(state.thumbnails.get(row) for row in view.on_screen)

    wait_until(thumbnails_shown)
    times["thumbnails"] = time.time() - launched
    wait_until(lambda: document.predictions and document.predictions.ready.mean() > 0.99, 900)
    times["predictions"] = time.time() - launched
    settle(window, 900)
    pause(3000)
    settle(window, 900)

    tree, waits = window.findChild(TreeView), []
    for number in range(1, SELECTIONS + 1):
        window.work_area.browse.grid.verticalScrollBar().setValue(number * 2500)
        pause(100)
        shown, started = tree.tree, time.perf_counter()
        click_tile(window, view.position_of(view.on_screen[len(view.on_screen) // 2]))
        wait_until(lambda shown=shown: tree.tree is not shown and tree.tree is not None)
        tree.repaint()
        waits.append(time.perf_counter() - started)
    times["tree"] = sorted(waits)
    close_window(window)
    return times


def in_new_process(folder, features, scratch):
    environment = os.environ | {"ANNOTATOR_CACHE": f"{scratch}/cache", "ANNOTATOR_DATA": scratch}
    arguments = [folder, "--features", features, "--child", f"{scratch}/edits", time.time()]
    command = [sys.executable, "-m", __spec__.name, *map(str, arguments)]
    return json.loads(subprocess.check_output(command, env=environment))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default=COREL5K)
    parser.add_argument("--features", default="builtin")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.child:
        project, launched = given.child
        print(json.dumps(measure(given.folder, given.features, project, float(launched))))
        return
    with tempfile.TemporaryDirectory() as scratch:
        cold, warm = (in_new_process(given.folder, given.features, scratch) for _ in range(2))
    trees = sorted(cold["tree"] + warm["tree"])
    for name, seconds, target in (
        ("Thumbnails, empty cache", cold["thumbnails"], 2),
        ("All predictions, empty cache", cold["predictions"], 60),
        ("All predictions, reopened", warm["predictions"], 3),
        ("Click to drawn tree, median", trees[len(trees) // 2], 0.15),
        ("Click to drawn tree, slowest", trees[-1], 0.15),
    ):
        print(f"{name:<32}{seconds:8.3f} s   target {target} s")


if __name__ == "__main__":
    main()
