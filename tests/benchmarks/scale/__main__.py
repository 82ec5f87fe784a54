"""Every feature through the window, the command line and Python, on larger and larger folders.

xvfb-run -a python -m tests.benchmarks.scale [--images N ...] [--only PART ...] [--home FOLDER]
xvfb-run -a python -m tests.benchmarks.scale --shape wide|patchy|million [--only PART ...]

The parts are window, commands, python and photos; a window step's name, such as edits, runs that
step alone. The folders and their cached features stay in --home for the next run. Vectors are
supplied, since encoding 100,000 images takes an hour or more. Memory is read on Linux.

A shape has its labels in one table. Its parts are commands, which is `evaluate`, and the window.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from annotator_gui.cache import set_cache_limit
from annotator_gui.locations import cache_folder
from tests.benchmarks.scale import commands, folders, photos
from tests.benchmarks.scale.window import STEPS
from tests.benchmarks.sidecars import plain_loop

SHAPES_CACHE_GIGABYTES = 40
# The arguments of `table_folder`, and the steps in the window. 38 draws give about 30 tags.
SHAPES = {
    "wide": (
        {"images": 50_000, "tags": 20_000, "per_image": 38},
        ("filters", "edits", "errors", "review"),
    ),
    "patchy": ({"images": 20_000, "tags": 500, "answered": 0.3}, ("edits",)),
    "million": ({"images": 1_000_000}, ("scrolling", "filters", "edits", "reopening")),
}


def forget_all_but_features():
    for folder in cache_folder().glob("*"):
        if folder.name not in ("tables", "encoders"):
            shutil.rmtree(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, nargs="+", default=[1000, 10_000, 100_000])
    parser.add_argument("--shape", choices=SHAPES)
    parts = ["window", "commands", "python", "photos"]
    parser.add_argument("--only", nargs="+", default=parts, choices=[*parts, *STEPS])
    parser.add_argument("--home", type=Path, default=Path(tempfile.gettempdir(), "annotator-scale"))
    given = parser.parse_args()
    os.environ["ANNOTATOR_CACHE"] = str(given.home / "cache")
    steps = list(STEPS) if "window" in given.only else [s for s in STEPS if s in given.only]

    def in_new_process(module, *arguments):
        command = [sys.executable, "-m", f"{__package__}.{module}", *arguments]
        subprocess.run(list(map(str, command)), check=True)

    if given.shape:
        shape, usual_steps = SHAPES[given.shape]
        folder, vectors = folders.table_folder(given.home, **shape)
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["ANNOTATOR_DATA"] = scratch
            set_cache_limit(SHAPES_CACHE_GIGABYTES)
            if "commands" in given.only:
                forget_all_but_features()
                commands.evaluate_twice(folder, vectors, Path(scratch))
            if steps := usual_steps if "window" in given.only else steps:
                in_new_process("window", folder, vectors, scratch, *steps)
        return
    for images in given.images if set(given.only) - {"photos"} else ():
        folder, vectors = folders.tagged_folder(given.home, images)
        forget_all_but_features()
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["ANNOTATOR_DATA"] = scratch
            if steps:
                print(f"\n{images:,} images: the window", flush=True)
                plain_loop(folder)  # so that the files are in memory, as they are for that loop
                in_new_process("window", folder, vectors, scratch, *steps)
            if "commands" in given.only:
                print(f"\n{images:,} images: the command line", flush=True)
                commands.run(folder, vectors, Path(scratch))
            if "python" in given.only:
                print(f"\n{images:,} images: Python", flush=True)
                forget_all_but_features()
                in_new_process("python", folder, vectors, scratch)
    if "photos" in given.only:
        print("\n24-megapixel photos", flush=True)
        photos.run(folders.photo_folder(given.home))


if __name__ == "__main__":
    main()
