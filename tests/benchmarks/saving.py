"""Saving 100 edits among many sidecars, and one edit to a long table, through each interface.

xvfb-run -a python -m tests.benchmarks.saving [IMAGES]

For comparison it times a plain loop that only reads the sidecars.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from annotator_gui import api
from annotator_gui.cache.stamps import COARSEST_CLOCK
from annotator_gui.dataset.project import Answer
from tests.benchmarks.scale.commands import ANNOTATOR
from tests.benchmarks.scale.report import report, timed
from tests.benchmarks.sidecars import fill, plain_loop

EDITS = 100


def edited(root, turn, count):
    """The dataset, opened once since its files last changed, as it is when someone edits it."""
    time.sleep(COARSEST_CLOCK)
    dataset = api.open_dataset(root)
    api.Editor(dataset).apply(Answer(rows_of(dataset, turn, count), f"checked {count}"))
    return dataset


def rows_of(dataset, turn, count):
    return np.arange(turn, len(dataset), len(dataset) // count)[:count]


def through_each_interface(root, count, target):
    dataset = edited(root, 0, count)
    with timed("api.save", target):
        assert api.save(dataset).images == count
    edited(root, 1, count)
    with timed("annotator save, with the opening", target):
        subprocess.run([ANNOTATOR, "save", root], check=True, capture_output=True)
    in_the_window(root, count, target)


def in_the_window(root, count, target):
    from tests.ui.driving import close_window, new_window, pause, press, wait_until

    time.sleep(COARSEST_CLOCK)
    state = (window := new_window()).state
    state.opener.open(root)
    wait_until(lambda: state.document.is_open)
    for turn, name in ((2, "Ctrl+S"), (3, "Ctrl+S again")):
        state.jobs.cancel()  # the images are stand-ins, so there is nothing to learn
        state.document.edit(
            Answer(rows_of(state.document.dataset, turn, count), f"checked {count}"), name
        )
        pause(3000)
        with timed(name, target):
            press("Ctrl+S")
            wait_until(lambda: not state.document.unsaved.any())
    close_window(window)


def as_one_table(root):
    with (root / "labels.csv").open("w", newline="") as file:
        (table := csv.writer(file)).writerow(["image", "tags", "note"])
        for sidecar in list(root.rglob("*/*.txt")):
            if ".annotator" not in sidecar.parts:
                image = sidecar.with_suffix(".jpg").relative_to(root)
                table.writerow([image, sidecar.read_text().replace(", ", "|"), "a note"])
                sidecar.unlink()


def main(images=100_000):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(ANNOTATOR_CACHE=f"{scratch}/cache", ANNOTATOR_DATA=f"{scratch}/data")
        (root := Path(scratch, "images")).mkdir()
        fill(root, images)
        started = time.perf_counter()
        plain_loop(root)
        report("A plain loop reads the sidecars", time.perf_counter() - started)
        print(f"{EDITS} edits among {images:,} sidecars")
        through_each_interface(root, EDITS, "2 s")
        as_one_table(root)
        (root / ".annotator/project.sqlite").unlink()
        print(f"One edit to a table of {images:,} rows")
        through_each_interface(root, 1, "")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
