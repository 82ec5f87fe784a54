"""`annotator predict`"""

from pathlib import Path
from typing import Any

import click

from annotator_gui.cli.filtering import facts_for, where_option
from annotator_gui.cli.terminal import check_writable, opened, path_argument
from annotator_gui.options import PATH, Inputs, dataset_options, model_options

BATCH = 500  # images written at a time


@click.command()
@path_argument
@click.option("--out", type=PATH, required=True, help="The CSV file: image,rank,tag,score.")
@click.option("--top", type=click.IntRange(min=0), default=5, help="Tags an image; 0 for all.")
@where_option
@dataset_options
@model_options
def predict(out: Path, top: int, where: str, **options: Any) -> None:
    """Write each image's best tags, held out from its own labels."""
    from annotator_gui.api import top_tags
    from annotator_gui.dataset.formats.spreadsheet import csv_text
    from annotator_gui.locations import replacing

    inputs = Inputs(**options)
    check_writable(out)
    with opened(inputs) as (dataset, progress):
        facts = facts_for(inputs, dataset, progress)
        matching, predictions = facts.matching(where), facts.predictions()
        rows = (predictions.ready & matching).nonzero()[0].tolist()
        with replacing(out) as draft, draft.open("wb") as file:
            file.write(csv_text([["image", "rank", "tag", "score"]]).encode())
            for start in range(0, len(rows), BATCH):
                lines = [
                    [dataset.names[row], rank, tag, float(f"{score:.6g}")]
                    for row in rows[start : start + BATCH]
                    for rank, (tag, score) in enumerate(
                        top_tags(predictions, row, top or len(predictions.tags)), 1
                    )
                ]
                file.write(csv_text(lines).encode(errors="surrogateescape"))
    click.echo(f"Wrote predictions for {len(rows):,} images to {out}.", err=True)
