"""The last predictions for a dataset, kept so that reopening it shows them before the fit ends.

A record is named after the score file that it refers to, which keeps that file from deletion.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import replace
from math import prod
from typing import Any

from annotator_gui.cache import CachedFile, Vanished, stamp
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.findings import joined
from annotator_gui.taggers.predictions import MANY_PAIRS, Predictions
from annotator_gui.taggers.score_file import FOLDER, ScoreFile, delete_unwanted
from annotator_gui.taggers.settings import Recipe

VERSION = 2  # raise it whenever the same inputs would give other predictions


def remember(dataset: Dataset, recipe: Recipe, predictions: Predictions) -> None:
    file = predictions.file
    if predictions.large and not (file and file.cached and file.can_be_sent(most_replaced=0)):
        file = predictions.rewritten().file
    values = {name: value for name, value in predictions.facts.items() if value is not None}
    if file and file.cached:
        name = file.cached.path.stem
        values |= {"filled": file.tags, "checksum": file.checksum()}
    elif predictions.large:
        return  # the cache has no room for them
    else:
        name = "whole"
        values["probability"] = predictions.probability
    record = CachedFile(FOLDER, f"{name}.{_ending(dataset, recipe)}", _inputs(dataset, recipe))
    if record.write_arrays(values):
        for earlier in _records(dataset, recipe):
            if earlier.name != record.name:
                earlier.delete()
    delete_unwanted()


def recall(dataset: Dataset, recipe: Recipe) -> Predictions | None:
    """What was remembered for these images, labels and settings, if anything."""
    for record in _records(dataset, recipe):
        if not (stored := replace(record, inputs=_inputs(dataset, recipe)).read_arrays()):
            continue
        values: dict[str, Any] = {
            n: v.tolist() if v.ndim == 0 or n == "tags" else v for n, v in stored.items()
        }
        if "filled" not in values:
            return Predictions(**values)
        scores = CachedFile(FOLDER, f"{record.name.partition('.')[0]}.scores")
        with suppress(Vanished):
            file = ScoreFile(scores, len(dataset), values.pop("filled"))
            if file.checksum() == values.pop("checksum"):
                return Predictions.in_file(file, **values).for_tags(dataset.labels.tags)
    return None


def _records(dataset: Dataset, recipe: Recipe) -> list[CachedFile]:
    return CachedFile.matching(FOLDER, f"*.{_ending(dataset, recipe)}")


def _ending(dataset: Dataset, recipe: Recipe) -> str:
    name = hashlib.sha256(os.fsencode(dataset.root) + recipe.method.encode()).hexdigest()[:24]
    return f"{name}.npz"


def _inputs(dataset: Dataset, recipe: Recipe) -> str:
    labels, files = dataset.labels, [*dataset.files(), recipe.features or ""]
    digest = hashlib.sha256(ascii((VERSION, recipe)).encode())
    digest.update(joined([*dataset.names, *map(stamp, files)]))
    if prod(labels.shape) > MANY_PAIRS:
        # Its predictions trail the latest edits in any case, and are better than a minute of none.
        digest.update(joined(map(str, [dataset.project_file, *dataset.imported.files])))
    else:
        digest.update(joined(labels.tags) + labels.answers().tobytes())
    digest.update(labels.may_train().tobytes())
    if dataset.teacher:
        digest.update(_inputs(dataset.teacher, recipe).encode())
    return digest.hexdigest()
