"""`annotator locate`"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator_gui.cli.filtering import where_option
from annotator_gui.cli.terminal import opened, path_argument
from annotator_gui.errors import UserError
from annotator_gui.options import PATH, Inputs, dataset_options, model_options

if TYPE_CHECKING:
    from annotator_gui.analysis.locating import Location

BATCH = 2000  # lines written at a time


@click.command()
@path_argument
@click.option(
    "--out", type=PATH, required=True, help="The CSV file, or - for stdout: image,tag,score,x,y."
)
@click.option("--top", type=click.IntRange(min=0), default=5, help="Tags an image; 0 for all.")
@where_option
@dataset_options
@model_options
def locate(out: Path, top: int, where: str, **options: Any) -> None:
    """Write where each image's best tags are, with x and y from 0 to 1. It needs SigLIP."""
    from annotator_gui.api.finding import each_location
    from annotator_gui.dataset.formats.wording import counted
    from annotator_gui.dataset.outputs import check_result_target, save_result
    from annotator_gui.taggers.regions.heatmap import NOT_IN_A_FILE

    inputs = Inputs(**options)
    if inputs.predictions:
        raise UserError(f"{NOT_IN_A_FILE} Leave out --predictions.")
    with opened(inputs) as (dataset, progress):
        check_result_target(out, dataset)
        images, found = each_location(dataset, inputs.recipe(), top or None, where, progress)
        save_result(out, _table(found), dataset)
    click.echo(f"Wrote the places of tags in {counted(images, 'image')} to {out}.", err=True)


def _table(found: Iterator["Location"]) -> Iterator[bytes]:
    from annotator_gui.dataset.formats.own_results import LOCATIONS_HEADINGS
    from annotator_gui.dataset.formats.spreadsheet import csv_text

    yield csv_text([LOCATIONS_HEADINGS]).encode()
    while some := list(islice(found, BATCH)):
        lines = [
            [image, tag, float(f"{score:.6g}"), round(x, 4), round(y, 4)]
            for image, tag, score, x, y, _ in some
        ]
        yield csv_text(lines).encode(errors="surrogateescape")
