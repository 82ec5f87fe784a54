"""The last predictions for a dataset, kept so that reopening it shows them before the fit ends."""

import hashlib
import os
import zipfile
from dataclasses import fields
from pathlib import Path

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.fingerprints import fingerprints
from annotator_gui.locations import cache_folder, replacing
from annotator_gui.taggers.predictions import Predictions
from annotator_gui.taggers.settings import Recipe


def remember(dataset: Dataset, recipe: Recipe, predictions: Predictions) -> None:
    values = {field.name: getattr(predictions, field.name) for field in fields(predictions)}
    present = {name: value for name, value in values.items() if value is not None}
    with replacing(_file(dataset, recipe)) as draft:
        np.savez(draft, inputs=_inputs(dataset, recipe), **present)


def recall(dataset: Dataset, recipe: Recipe) -> Predictions | None:
    """What was remembered for exactly these images, labels and settings, if anything."""
    try:
        with np.load(_file(dataset, recipe)) as stored:
            if stored["inputs"] != _inputs(dataset, recipe):
                return None
            values = {name: stored[name] for name in stored.files if name != "inputs"}
        plain = {n: v.tolist() for n, v in values.items() if v.ndim == 0 or n == "tags"}
        return Predictions(**(values | plain))
    except (OSError, ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def _file(dataset: Dataset, recipe: Recipe) -> Path:
    name = hashlib.sha256(os.fsencode(dataset.root) + recipe.method.encode()).hexdigest()[:24]
    return cache_folder("predictions") / f"{name}.npz"


def _inputs(dataset: Dataset, recipe: Recipe) -> str:
    labels = dataset.labels
    images = fingerprints([dataset.path(row) for row in range(len(dataset))])
    digest = hashlib.sha256(ascii((recipe, labels.tags, images)).encode())
    digest.update(labels.answers().tobytes())
    digest.update(labels.may_train().tobytes())
    if dataset.teacher:
        digest.update(_inputs(dataset.teacher, recipe).encode())
    return digest.hexdigest()
