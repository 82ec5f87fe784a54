"""The last predictions for a dataset, kept so that reopening it shows them before the fit ends.

A record is named after the score file that it refers to, which keeps that file from deletion.
"""

import hashlib
import os
import zipfile
from contextlib import suppress

import numpy as np

from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.findings import joined
from annotator_gui.dataset.fingerprints import stamp
from annotator_gui.locations import replacing, used
from annotator_gui.taggers.predictions import MANY_PAIRS, Predictions
from annotator_gui.taggers.score_file import ScoreFile, delete_unwanted, folder
from annotator_gui.taggers.settings import Recipe

VERSION = 2  # raise it whenever the same inputs would give other predictions


def remember(dataset: Dataset, recipe: Recipe, predictions: Predictions) -> None:
    file = predictions.file
    if predictions.large and not (file and file.path and file.can_be_sent(most_replaced=0)):
        file = predictions.rewritten().file
    values = {name: value for name, value in predictions.facts.items() if value is not None}
    if file and file.path:
        name, values["filled"] = file.path.stem, file.tags
    else:
        name = "whole"
        values["probability"] = predictions.probability
    record = folder() / f"{name}.{_ending(dataset, recipe)}"
    with suppress(OSError):  # to forget costs only a wait
        with replacing(record) as draft:
            np.savez(draft, inputs=_inputs(dataset, recipe), **values)
        for earlier in set(folder().glob(f"*.{_ending(dataset, recipe)}")) - {record}:
            earlier.unlink()
    delete_unwanted()


def recall(dataset: Dataset, recipe: Recipe) -> Predictions | None:
    """What was remembered for these images, labels and settings, if anything."""
    for record in folder().glob(f"*.{_ending(dataset, recipe)}"):
        with suppress(OSError, ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile):
            with np.load(used(record)) as stored:
                if stored["inputs"] != _inputs(dataset, recipe):
                    continue
                values = {name: stored[name] for name in stored.files if name != "inputs"}
            values |= {n: v.tolist() for n, v in values.items() if v.ndim == 0 or n == "tags"}
            if "filled" not in values:
                return Predictions(**values)
            path = folder() / f"{record.name.partition('.')[0]}.scores"
            file = ScoreFile(path, len(dataset), values.pop("filled"))
            return Predictions.in_file(file, **values).for_tags(dataset.labels.tags)
    return None


def _ending(dataset: Dataset, recipe: Recipe) -> str:
    name = hashlib.sha256(os.fsencode(dataset.root) + recipe.method.encode()).hexdigest()[:24]
    return f"{name}.npz"


def _inputs(dataset: Dataset, recipe: Recipe) -> str:
    labels, files = dataset.labels, [*dataset.files(), recipe.features or ""]
    digest = hashlib.sha256(ascii((VERSION, recipe)).encode())
    digest.update(joined([*dataset.names, *map(stamp, files)]))
    if labels.states.size > MANY_PAIRS:
        # Its predictions trail the latest edits in any case, and are better than a minute of none.
        digest.update(joined(map(str, [dataset.project_file, *dataset.imported.files])))
    else:
        digest.update(joined(labels.tags) + labels.answers().tobytes())
    digest.update(labels.may_train().tobytes())
    if dataset.teacher:
        digest.update(_inputs(dataset.teacher, recipe).encode())
    return digest.hexdigest()
