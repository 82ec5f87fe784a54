"""Opening a folder of images with `.txt` files, against a plain loop that lists and reads them.

python -m tests.benchmarks.sidecars [IMAGES]
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

from annotator_gui.dataset.opening import open_dataset

TARGET = 2
TAGS = [f"tag {number}" for number in range(1000)]


def fill(root, images):
    """The images are stand-ins, of many sizes as photos are. Neither side opens them."""
    choose = random.Random(0)
    for number in range(images):
        folder = root / f"{number // 1000}"
        folder.mkdir(exist_ok=True)
        (folder / f"img_{number}.jpg").write_text(str(number).ljust(number % 1000))
        (folder / f"img_{number}.txt").write_text(", ".join(choose.sample(TAGS, 6)))


def plain_loop(root):
    tags = {}
    for folder, _, files in os.walk(root):
        for file in sorted(files):
            if file.endswith(".jpg"):
                try:
                    with open(f"{folder}/{file[:-4]}.txt", encoding="utf-8") as text:  # noqa: PTH123
                        tags[f"{folder}/{file}"] = [tag.strip() for tag in text.read().split(",")]
                except FileNotFoundError:
                    tags[f"{folder}/{file}"] = []
    return sum(map(len, tags.values()))


def ours(root):
    return open_dataset(root, project=root / "project.sqlite").labels.counts().sum()


def cpu_time(read, root, images):
    start = time.process_time()
    assert read(root) == 6 * images
    return time.process_time() - start


def main(images=100_000):
    with tempfile.TemporaryDirectory() as scratch:
        (root := Path(scratch, "images")).mkdir()
        fill(root, images)
        time.sleep(2)  # files that have only just changed are never cached
        rounds = []
        for number in range(3):
            os.environ["ANNOTATOR_CACHE"] = str(Path(scratch, f"cache {number}"))
            rounds.append([cpu_time(read, root, images) for read in (plain_loop, ours, ours)])
    plain, first, again = map(min, zip(*rounds, strict=True))
    print(f"{images:,} images; a plain loop takes {plain:.2f} CPU-s")
    print(f"first opening: {first:.2f} CPU-s, {first / plain:.2f}x (target: at most {TARGET}x)")
    print(f"opening again: {again:.2f} CPU-s, {again / plain:.2f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
