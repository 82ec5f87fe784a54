"""The encoders against `transformers` in float32: speed, agreement, and what 8 bits cost in F1.

python -m tests.benchmarks.encoders --timed       speed alone, about 2 minutes
python -m tests.benchmarks.encoders --agreement   about 1 minute
python -m tests.benchmarks.encoders --f1          encodes Corel5k twice: 10 minutes the first time

Without a flag it runs all three. It downloads both encoders. The first two parts need the
`benchmark` extra, here or in the interpreter given to --peer.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

from annotator_gui import api
from annotator_gui.arrays import unit
from annotator_gui.dataset.images import load_image
from annotator_gui.features.batches import CORES, on_this_machine
from annotator_gui.features.encoders import catalog
from annotator_gui.features.encoders.dinov2 import grid_for
from annotator_gui.features.encoders.image_tower import ImageTower
from annotator_gui.features.encoders.network import Network, Precision
from annotator_gui.features.encoders.weights import DINOV2, SIGLIP
from annotator_gui.features.extractor import columns_of
from annotator_gui.progress import SILENT

DATA = Path(__file__).parents[3] / "shared" / "data"
PHOTOS = {"Corel5k, 192×128": DATA / "corel5k/train", "VOC, about 500×375": DATA / "voc100/images"}
TEXTS = [
    *("tiger", "sky", "sunset", "locomotive", "polar bear", "close-up", "F-16", "class_7"),
    *("a photo of a horse.", "Red boat at dusk", "two people, walking on a beach!", "café"),
    *("Straße im Schnee", "black/white", "<b>bold</b>", "東京", "a very long text " * 30),
]


def photos(folder, count):
    files = sorted(folder.glob("*.jp*g"))
    return [str(file) for file in files[:: max(1, len(files) // count)][:count]]


def ask_peer(python, checkpoint, task, **arguments):
    unlimited = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    with tempfile.TemporaryDirectory() as folder:
        out = f"{folder}/answer.npz"
        request = {"name": checkpoint.name, "repository": checkpoint.repository, "out": out}
        request |= {"task": task, "arguments": arguments}
        command = [python, "-P", Path(__file__).with_name("transformers_peer.py")]
        subprocess.run(command, input=json.dumps(request).encode(), env=unlimited, check=True)
        return dict(np.load(out))


def extractor_for(checkpoint):
    return getattr(catalog, checkpoint.name)(None, SILENT)[0]


def encode(extractor, files):
    size = extractor.batch_size
    batches = [{f: Path(f) for f in files[at : at + size]} for at in range(0, len(files), size)]
    return np.array(
        [each.vector for batch in on_this_machine(extractor, batches) for each in batch.values()]
    )


def in_float32(kind):
    return mock.patch.object(kind, "known_precision", lambda _: Precision.FLOAT)


def timed(python):
    print(f"File to vector on {CORES} cores, in images a second; the models already loaded")
    for checkpoint, count, target in ((SIGLIP, 16 * CORES, 4), (DINOV2, 48 * CORES, 8)):
        extractor = extractor_for(checkpoint)
        sets = [photos(folder, count) for folder in PHOTOS.values()]
        theirs = ask_peer(python, checkpoint, "speed", photo_sets=sets, cores=CORES)["rates"]
        for title, files, their_rate in zip(PHOTOS, sets, theirs, strict=True):
            encode(extractor, files[: CORES * extractor.batch_size])
            start = time.perf_counter()
            rate = len(encode(extractor, files * 3)) / (time.perf_counter() - start)
            print(
                f"  {checkpoint.name}, {title:20} {rate:6.1f} against {their_rate:5.1f}: "
                f"{rate / their_rate:4.1f}x (target {target}x)"
            )


def agreement(python):
    files = [file for folder in PHOTOS.values() for file in photos(folder, 16)]
    sizes = [[DINOV2.patch * side for side in grid_for(load_image(Path(f)))] for f in files]
    theirs = ask_peer(python, SIGLIP, "siglip", files=files, texts=TEXTS)
    theirs |= ask_peer(python, DINOV2, "dinov2", files=files, sizes=sizes)

    def cosines(vectors_of):
        ours = {}
        for extractor in map(extractor_for, (SIGLIP, DINOV2)):
            values, layout = vectors_of(extractor), extractor.layout
            ours |= {b.name: values[:, c] for b, c in zip(layout, columns_of(layout), strict=True)}
        ours["texts"] = catalog.encode_texts(SIGLIP.name, TEXTS)
        return {name: (ours[name] * unit(theirs[name])).sum(axis=1) for name in ours}

    shipped = cosines(lambda extractor: encode(extractor, files))
    with in_float32(Network):
        # The graphs alone: as shipped, large JPEGs are also decoded at a reduced size.
        exact = cosines(lambda extractor: extractor.extract([load_image(Path(f)) for f in files]))
    print(f"Cosine to transformers on {len(files)} photos and {len(TEXTS)} texts: mean (least)")
    for name in shipped:
        print(
            f"  {name:15} float32 {exact[name].mean():.5f} ({exact[name].min():.5f})   "
            f"as shipped {shipped[name].mean():.4f} ({shipped[name].min():.4f})"
        )


def f1_lost(_):
    with tempfile.TemporaryDirectory() as folder:
        dataset = api.open_dataset(DATA / "corel5k", project=f"{folder}/project.sqlite")
        shipped = api.predict(dataset, features="siglip")
        with in_float32(ImageTower):
            exact = api.predict(dataset, features="siglip")
    print("Ridge's top 5 on Corel5k, with SigLIP's images in float32 and as shipped")
    for split, title in (("train", "cross-validated"), ("test", "test split")):
        scope = api.Scope(split=split)
        before, after = (api.evaluate(dataset, each, scope).scores for each in (exact, shipped))
        print(
            f"  {title:15} F1 {before.f1:.4f} and {after.f1:.4f}, "
            f"mAP {before.map:.4f} and {after.map:.4f}: F1 lost {before.f1 - after.f1:+.4f}"
            + " (target at most 0.005)"
            * (split == "train")
        )


def main():
    parts = {"timed": timed, "agreement": agreement, "f1": f1_lost}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", default=sys.executable, help="a Python that has transformers")
    for name in parts:
        parser.add_argument(f"--{name}", action="store_true")
    options = vars(parser.parse_args())
    for name in [name for name in parts if options[name]] or parts:
        parts[name](options["peer"])


if __name__ == "__main__":
    main()
