"""The last predictions for a dataset, kept so that reopening it shows them before the fit ends.

A record is named after the score file that it refers to, which keeps that file from deletion.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from annotator_gui.cache import CachedFile, Vanished, stamp
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.findings import joined
from annotator_gui.dataset.project.sources import source_read
from annotator_gui.dataset.user_groups import group_field
from annotator_gui.predictions import Predictions, ScoreMatrix
from annotator_gui.predictions.sheet import FOLDER, Sheet, delete_unwanted
from annotator_gui.taggers.settings import Recipe

FACTS = ("source", "tags", "thresholds", "ready", "advice", "at_chance")
VERSION = 5  # raise it whenever the same inputs would give other predictions


def remember(dataset: Dataset, recipe: Recipe, predictions: Predictions) -> None:
    scores = predictions.scores
    sheet = scores.sheet or Sheet.computed(*scores.shape, scores.block)
    if (file := sheet.filed()) is None:
        return
    values = {name: getattr(predictions, name) for name in FACTS}
    values |= {"layout": sheet.layout, "checksum": sheet.checksum()}
    name = f"{file.path.stem}.{_ending(dataset, recipe)}"
    if CachedFile(FOLDER, name, _inputs(dataset, recipe)).write_arrays(values):
        for earlier in _records(dataset, recipe):
            if earlier.name != name:
                earlier.delete()
    delete_unwanted()


def recall(dataset: Dataset, recipe: Recipe) -> Predictions | None:
    """What was remembered for these images and settings, if anything.

    It may trail the latest edits, and is to be shown only until the model has been fitted.
    """
    for record in _records(dataset, recipe):
        if not (stored := replace(record, inputs=_inputs(dataset, recipe)).read_arrays()):
            continue
        file = CachedFile(FOLDER, f"{record.name.partition('.')[0]}.scores")
        with suppress(Vanished):
            sheet = Sheet.mapped(file, *stored.pop("layout").tolist())
            if sheet.checksum() == stored.pop("checksum"):
                facts: dict[str, Any] = {
                    name: value.tolist() if value.ndim == 0 or name == "tags" else value
                    for name, value in stored.items()
                }
                return Predictions(scores=ScoreMatrix.of(sheet), **facts).for_tags(
                    dataset.labels.tags
                )
    return None


def _records(dataset: Dataset, recipe: Recipe) -> list[CachedFile]:
    return CachedFile.matching(FOLDER, f"*.{_ending(dataset, recipe)}")


def _ending(dataset: Dataset, recipe: Recipe) -> str:
    name = hashlib.sha256(os.fsencode(dataset.root) + recipe.method.encode()).hexdigest()[:24]
    return f"{name}.npz"


def _inputs(dataset: Dataset, recipe: Recipe) -> str:
    labels = dataset.labels
    digest = hashlib.sha256(ascii((VERSION, recipe, stamp(recipe.features or ""))).encode())
    digest.update(joined(dataset.names))
    digest.update(dataset.journal.stamps.data)
    # Not the edits, but all else that says whose labels these are.
    first = (dataset.journal.start or dataset.imported).labels
    digest.update(joined([str(dataset.project_file), *first.tags, *dataset.given_tags]))
    digest.update(joined(source_read(dataset.root, dataset.imported)))
    for array in first.as_arrays().values():
        digest.update(np.ascontiguousarray(array).data)
    digest.update(labels.may_train().tobytes())
    if groups := group_field(dataset):
        digest.update(groups.codes.data)
    if dataset.teacher:
        digest.update(_inputs(dataset.teacher, recipe).encode())
    return digest.hexdigest()
