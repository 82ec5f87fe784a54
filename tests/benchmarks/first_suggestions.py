"""How soon the window suggests tags for a new folder, and how soon it draws a tag's place.

xvfb-run -a python -m tests.benchmarks.first_suggestions [FOLDER ...]

The folder is `coco2100`'s photos unless others are given. It gets 30 tag names and no labels. The
cache holds the built graphs, and nothing of these pictures or names.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

NAMES = """bicycle car bus train boat bench bird cat dog horse backpack umbrella handbag tie kite
skateboard surfboard bottle cup bowl banana pizza cake chair couch bed laptop book clock vase"""
PHOTOS = Path(__file__).parents[3] / "shared" / "data" / "coco2100" / "test"
HOUR = 3600
# What any earlier use leaves in the cache, besides the graphs.
PREPARE = """
from annotator_gui.features.encoders.catalog import siglip2
from annotator_gui.progress import SILENT
from annotator_gui.taggers.ridge.names import GENERAL_WORDS, prompted
siglip2(None, SILENT), prompted("siglip2", GENERAL_WORDS, SILENT)
"""


def in_the_window(folder, scratch, whole):
    import psutil

    from annotator_gui.options import Inputs
    from annotator_gui.ui.launch import launch

    since = psutil.Process().create_time() - psutil.boot_time()
    names, project = Path(scratch, "names.txt"), Path(scratch, "project.sqlite")
    inputs = Inputs(Path(folder), labels_format="none", tags=names, project=project)
    window = launch(inputs)

    from tests.ui.driving import close_window, wait_until

    def report(what):
        print(f"  {what:40}{time.clock_gettime(time.CLOCK_BOOTTIME) - since:6.1f} s", flush=True)

    window.activateWindow()
    document, modelling = window.state.document, window.state.modelling
    wait_until(lambda: document.is_open, HOUR)
    report(f"Opened {len(document.dataset):,} images")
    wait_until(lambda: document.predictions and document.predictions.ready[:12].all(), HOUR)
    report("Suggestions on the first 12")
    print(f"    {document.predictions.source}")
    if whole == "True":
        wait_until(lambda: modelling.active and not modelling.provisional, HOUR)
        report("Suggestions on all")
        pointing(window)
    close_window(window)


def pointing(window):
    import numpy as np
    from PySide6.QtTest import QTest

    from annotator_gui.ui.inspector.panel import Inspector
    from tests.ui.driving import pause, settle, wait_until

    inspector, times = window.findChild(Inspector), {0: [], 300: []}
    settle(window, HOUR)
    for row in range(40):
        window.state.view.select(row)
        pause(delay := 300 * (row % 2))
        started = time.perf_counter()
        QTest.mouseMove(inspector.top, inspector.top.line_area(row % 5).center().toPoint())
        wait_until(window.state.heatmaps.lit)
        inspector.viewer.repaint()
        times[delay].append(1000 * (time.perf_counter() - started))
        QTest.mouseMove(inspector.viewer)
        pause(100)
    for delay, taken in times.items():
        summary = f"{np.median(taken):.0f} ms; slowest {max(taken):.0f}"
        print(f"  A place drawn, pointing {delay} ms after the image is selected: {summary}")


def main():
    from annotator_gui.locations import cache_folder

    subprocess.run([sys.executable, "-c", PREPARE], check=True)
    for folder in sys.argv[1:] or [PHOTOS]:
        with tempfile.TemporaryDirectory() as scratch:
            graphs = Path(scratch, "cache", "computed", "encoders")
            shutil.copytree(cache_folder("encoders"), graphs, copy_function=os.link)
            Path(scratch, "names.txt").write_text("\n".join(NAMES.split()))
            own = os.environ | {"ANNOTATOR_CACHE": f"{scratch}/cache", "ANNOTATOR_DATA": scratch}
            run = [sys.executable, "-m", __spec__.name, "--window"]
            subprocess.run([sys.executable, "-c", PREPARE], env=own, check=True)
            subprocess.run([*run, folder, scratch, str(folder == PHOTOS)], env=own, check=True)


if __name__ == "__main__":
    in_the_window(*sys.argv[2:]) if sys.argv[1:2] == ["--window"] else main()
