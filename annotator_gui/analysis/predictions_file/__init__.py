"""Another model's predictions, read from a table, JSON Lines or `.npz`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

import numpy as np

from annotator_gui.analysis.predictions_file.arrays import read_arrays
from annotator_gui.analysis.predictions_file.collector import Collector
from annotator_gui.analysis.predictions_file.records import read_records
from annotator_gui.analysis.predictions_file.tables import read_table
from annotator_gui.dataset.blocks import row_blocks
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.dataset.labels import NO, YES, Labels
from annotator_gui.dataset.project import imported_labels
from annotator_gui.errors import Problem, UserError
from annotator_gui.predictions import Predictions

READERS = {
    ".csv": read_table,
    ".tsv": read_table,
    ".txt": read_table,
    ".xlsx": read_table,
    ".jsonl": read_records,
    ".ndjson": read_records,
    ".json": read_records,
    ".npz": read_arrays,
}


def read_predictions(file: str | Path, dataset: Dataset) -> tuple[Predictions, list[Problem]]:
    """The file's scores in the dataset's rows and columns, and all that did not match."""
    path = Path(file).expanduser()
    dataset.inputs.add(path.absolute())
    collector = Collector(dataset, path.name)
    try:
        if (read := READERS.get(path.suffix.lower())) is None:
            raise UnreadableFile(f"its name must end in one of {', '.join(READERS)}")
        read(path, collector)
        predictions = collector.predictions()
    except UnreadableFile as error:
        raise UserError(f"Cannot read predictions from {path.name}: {error}.") from error
    if _repeat_the_labels(predictions, dataset):
        # In the model's name too, which goes wherever its figures go.
        predictions = replace(predictions, source=f"{predictions.source}, the same as the labels")
        cause = "it gives exactly the dataset's own labels, so it may hold the truth, not a model's"
        collector.problems.insert(0, Problem(path.name, cause))
    return predictions, collector.problems


def _repeat_the_labels(predictions: Predictions, dataset: Dataset) -> bool:
    """Whether the tags with a score are just the true ones, as they are now or as imported."""
    rows = np.flatnonzero(predictions.ready)
    blocks = [rows[block] for block in row_blocks(len(rows), len(predictions.tags))]
    highest = reduce(np.maximum, (predictions.scores.block(b).max(0, initial=0) for b in blocks))
    # Columns of 0 and 1 may be the truth about only some tags, so only those are compared.
    scored = highest > 0 if np.isin(highest, (0, 1)).all() else slice(None)

    def repeat(labels_of: Callable[[np.ndarray], Labels]) -> bool:
        compared = False
        for block in blocks:
            states = labels_of(block).block()[:, scored]
            given = predictions.scores.block(block)[:, scored] > 0
            if (np.where(given, NO, YES) == states).any():
                return False
            compared |= bool((states == YES).any())
        return compared

    return repeat(dataset.labels.take) or repeat(partial(imported_labels, dataset))
