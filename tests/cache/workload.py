"""A little of every kind of work that uses the cache, and ways to spoil a cache."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image

from annotator_gui import api
from annotator_gui.analysis.embedding import Embedding
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.dataset.thumbnails import load_thumbnail
from annotator_gui.features.classic import codebooks
from annotator_gui.features.encoders import catalog, texts
from annotator_gui.features.extractor import TrainingImages
from annotator_gui.jobs import remembered
from annotator_gui.progress import SILENT
from annotator_gui.taggers.settings import Recipe

IMAGES = 12
# With these, a small dataset is cached in every way that a large one is.
SMALL_LIMITS = {
    "annotator_gui.cache.stamps.COARSEST_CLOCK": 0,
    "annotator_gui.dataset.findings.LARGE": 1,
    "annotator_gui.dataset.thumbnails.SMALL_FILE": 0,
    "annotator_gui.features.classic.codebooks.PATCHES_PER_WORD": 1,
    "annotator_gui.features.store.SHARED_FROM": 1,
    "annotator_gui.predictions.sheet.MOST_BYTES_SENT": 1,
}


def paint_dataset(folder):
    folder.mkdir()
    for number in range(IMAGES):
        Image.new("RGB", (40, 30), (20 * number, 90, 200)).save(folder / f"{number}.png")
        (folder / f"{number}.txt").write_text(f"boat, {'red' if number > 5 else 'water'}")
    return folder


def do_everything(folder):
    """The results by name, computed as by a new process. SigLIP's weights must be chosen."""
    texts._tower.cache_clear()
    codebooks._in_use.clear()
    dataset, recipe = api.open_dataset(folder), Recipe(features="siglip")
    vectors = api.index(dataset, "siglip")
    predictions = remembered.recall(dataset, recipe) or api.predict(dataset, features="siglip")
    remembered.remember(dataset, recipe, predictions)
    first = [dataset.path(0)]
    training = TrainingImages(first, fingerprints(first))
    return {
        "labels": dataset.labels.states,
        "fingerprints": fingerprints(dataset.files()),
        "vectors": vectors.values.copy(),
        "texts": catalog.encode_texts("siglip", ["red boat", "snow"]),
        "codebooks": codebooks.codebooks_for(training, SILENT).digest,
        "map": Embedding(vectors).places(),
        "thumbnail": np.asarray(load_thumbnail(dataset.path(3), 16)) // 16,  # JPEG rounds a little
        "probability": predictions.probability.copy(),
        "top": predictions.top(),
    }


def _scattered(data, random):
    data = np.frombuffer(data, np.uint8).copy()
    data[random.random(len(data)) < 0.01] ^= 0x55
    return data.tobytes()


def _in_the_last_pages(data, random):
    """This leaves a database's structure whole, and alters only what it holds."""
    data = np.frombuffer(data, np.uint8).copy()
    data[: -len(data) // 3 : -1][200::1024] ^= 0x55
    return data.tobytes()


DAMAGE = {
    "emptied": lambda data, random: b"",
    "cut short": lambda data, random: data[: len(data) // 2],
    "garbage": lambda data, random: random.bytes(len(data)),
    "scattered": _scattered,
    "contents": _in_the_last_pages,
}


def damage(cache, kind, random):
    """Every file in turn, even while they come and go."""
    for folder, _, names in os.walk(cache):
        for file in (Path(folder, name) for name in names):
            with suppress(OSError):
                file.write_bytes(DAMAGE[kind](file.read_bytes(), random))


def spoil_until(stop, cache):
    """Delete the cache, and damage all but the files that are mapped, over and over."""
    random = np.random.default_rng(0)
    while not stop.wait(random.exponential(0.02)):
        if random.random() < 0.5:
            shutil.rmtree(cache, ignore_errors=True)
        else:
            for part in ("tables", "encoders", "labels", "maps", "thumbnails"):
                damage(cache / "computed" / part, random.choice(list(DAMAGE)), random)
