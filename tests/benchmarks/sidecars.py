"""Listing a folder of images and reading their `.txt` files, against a plain loop.

python -m tests.benchmarks.sidecars [IMAGES]
"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path

from annotator_gui.dataset.formats.detection import read_labels
from annotator_gui.dataset.listing import list_files

TARGET = 2
TAGS = [f"tag {number}" for number in range(1000)]


def fill(root, images):
    """The images are empty, as neither side opens them."""
    choose = random.Random(0)
    for number in range(images):
        folder = root / f"{number // 1000}"
        folder.mkdir(exist_ok=True)
        (folder / f"img_{number}.jpg").touch()
        (folder / f"img_{number}.txt").write_text(", ".join(choose.sample(TAGS, 6)))


def plain_loop(root):
    tags = {}
    for folder, _, files in os.walk(root):
        for file in sorted(files):
            if file.endswith(".jpg"):
                with open(f"{folder}/{file[:-4]}.txt", encoding="utf-8") as text:  # noqa: PTH123
                    tags[f"{folder}/{file}"] = [tag.strip() for tag in text.read().split(",")]
    return sum(map(len, tags.values()))


def ours(root):
    return read_labels(list_files(root)).labels.counts().sum()


def best_time(read, root, images):
    times = []
    for _ in range(3):
        start = time.process_time()
        assert read(root) == 6 * images
        times.append(time.process_time() - start)
    return min(times)


def main(images=100_000):
    with tempfile.TemporaryDirectory() as folder:
        fill(root := Path(folder), images)
        plain, mine = (best_time(read, root, images) for read in (plain_loop, ours))
    print(f"{images:,} images: {mine:.2f} CPU-s, a plain loop {plain:.2f} CPU-s")
    print(f"ratio {mine / plain:.2f} (target: at most about {TARGET})")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
