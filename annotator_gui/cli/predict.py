"""`annotator predict`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator_gui.cli.filtering import facts_for, where_option
from annotator_gui.cli.terminal import opened, path_argument
from annotator_gui.options import PATH, Inputs, dataset_options, model_options

if TYPE_CHECKING:
    from annotator_gui.dataset.dataset import Dataset
    from annotator_gui.predictions import Predictions

BATCH = 500  # images written at a time


@click.command()
@path_argument
@click.option(
    "--out", type=PATH, required=True, help="The CSV file, or - for stdout: image,rank,tag,score."
)
@click.option("--top", type=click.IntRange(min=0), default=5, help="Tags an image; 0 for all.")
@where_option
@dataset_options
@model_options
def predict(out: Path, top: int, where: str, **options: Any) -> None:
    """Write each image's best tags, held out from its own labels."""
    from annotator_gui.dataset.outputs import check_result_target, save_result

    inputs = Inputs(**options)
    with opened(inputs) as (dataset, progress):
        check_result_target(out, dataset)
        facts = facts_for(inputs, dataset, progress)
        matching, predictions = facts.matching(where), facts.predictions()
        rows = (predictions.ready & matching).nonzero()[0].tolist()
        save_result(out, _table(dataset, predictions, rows, top), dataset)
    click.echo(f"Wrote predictions for {len(rows):,} images to {out}.", err=True)


def _table(
    dataset: "Dataset", predictions: "Predictions", rows: list[int], top: int
) -> Iterator[bytes]:
    import numpy as np

    from annotator_gui.dataset.formats.own_results import PREDICTIONS_HEADINGS
    from annotator_gui.dataset.formats.spreadsheet import csv_text

    yield csv_text([PREDICTIONS_HEADINGS]).encode()
    for start in range(0, len(rows), BATCH):
        some = np.array(rows[start : start + BATCH])
        best = predictions.scores.top(top or len(predictions.tags), some)
        ranks = np.arange(1, len(best.rows) + 1) - best.rows.searchsorted(best.rows)
        parts = (each.tolist() for each in (some[best.rows], ranks, best.columns, best.scores))
        lines = [
            [dataset.names[row], rank, predictions.tags[column], float(f"{score:.6g}")]
            for row, rank, column, score in zip(*parts, strict=True)
        ]
        yield csv_text(lines).encode(errors="surrogateescape")
