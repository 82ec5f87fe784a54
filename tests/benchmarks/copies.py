"""How many altered copies the search finds, what it links in whole datasets, and what it costs.

python -m tests.benchmarks.copies [--data scenes] [--photos 100] [--whole]
"""

import argparse
import random
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from annotator_gui import api
from annotator_gui.features.copies import find_copies
from tests.conftest import SHARED_DATA


def trimmed(image, share):
    """Without `share` of its width and height, most of that from the top left."""
    width, height = image.size
    near, far = share * 2 / 3, 1 - share / 3
    return image.crop((width * near, height * near, width * far, height * far))


def augmented(image, chance=random):
    """As for training: 70 to 100% of each side, squashed to a square, mirrored half the time."""
    share = chance.uniform(0.7, 1)
    left, top = chance.uniform(0, 1 - share), chance.uniform(0, 1 - share)
    box = np.array([left, top, left + share, top + share]) * (image.size * 2)
    square = image.crop(tuple(box)).resize((224, 224))
    return ImageOps.mirror(square) if chance.random() < 0.5 else square


ALTERATIONS = {
    "half the size": lambda image: image.reduce(2),
    "squashed to a square": lambda image: image.resize((224, 224)),
    "mirrored": ImageOps.mirror,
    "turned by 90°": lambda image: image.rotate(90, expand=True),
    "tilted by 8°": lambda image: image.rotate(8, Image.Resampling.BICUBIC),
    "black and white": ImageOps.grayscale,
    "25% brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.25),
    "letterboxed": lambda image: ImageOps.pad(image, (320, 320), color=(114, 114, 114)),
    "centre square": lambda image: ImageOps.fit(image, (224, 224)),
    "15% trimmed": lambda image: trimmed(image, 0.15),
    "30% trimmed": lambda image: trimmed(image, 0.3),
    "augmented": augmented,
}


def found_shares(photos, alter_first, alter_second):
    """The shares of the photos whose two versions are linked, and surely linked."""
    with tempfile.TemporaryDirectory() as folder:
        for number, photo in enumerate(photos):
            alter_first(photo).save(Path(folder, f"{number:05}a.jpg"), quality=90)
            alter_second(photo).save(Path(folder, f"{number:05}b.jpg"), quality=60)
        links = find_copies(api.open_dataset(folder))
    return [np.mean(links.groups(sure)[::2] == links.groups(sure)[1::2]) for sure in (False, True)]


def print_recall(dataset, count):
    rows = random.sample(range(len(dataset)), count)
    photos = [Image.open(dataset.path(row)).convert("RGB") for row in rows]
    pairings = {name: (Image.Image.copy, alter) for name, alter in ALTERATIONS.items()}
    for name, pairing in (pairings | {"both augmented": (augmented, augmented)}).items():
        linked, sure = found_shares(photos, *pairing)
        print(f"  {name:22} linked {linked:4.0%}   sure {sure:4.0%}", flush=True)


def print_links(dataset):
    started = time.process_time()
    links = find_copies(dataset)
    seconds = time.process_time() - started
    linked, sure = (np.sum(np.bincount(links.groups(sure)) > 1) for sure in (False, True))
    print(f"  {len(dataset):,} images, {linked} groups, {sure} sure, {seconds:.1f} s of processor")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", default=["coco2100", "scenes"])
    parser.add_argument("--photos", type=int, default=100)
    parser.add_argument("--whole", action="store_true", help="search each dataset as it is")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.data:
            print(name)
            random.seed(0)
            dataset = api.open_dataset(SHARED_DATA / name, project=Path(scratch, "unused.sqlite"))
            if arguments.whole:
                print_links(dataset)
            else:
                print_recall(dataset, arguments.photos)


if __name__ == "__main__":
    main()
