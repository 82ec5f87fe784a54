"""Another model's predictions, read from a table, JSON Lines or `.npz`."""

from pathlib import Path

from annotator_gui.analysis.predictions_file.arrays import read_arrays
from annotator_gui.analysis.predictions_file.collector import Collector
from annotator_gui.analysis.predictions_file.records import read_records
from annotator_gui.analysis.predictions_file.tables import read_table
from annotator_gui.dataset.dataset import Dataset
from annotator_gui.dataset.formats.files import UnreadableFile
from annotator_gui.errors import Problem, UserError
from annotator_gui.taggers.predictions import Predictions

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
        return collector.predictions(), collector.problems
    except UnreadableFile as error:
        raise UserError(f"Cannot read predictions from {path.name}: {error}.") from error
