"""`annotator index`"""

from typing import Any

import click

from annotator_gui.cli.terminal import opened, path_argument
from annotator_gui.options import Inputs, dataset_options, model_options


@click.command()
@path_argument
@click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster that sees the same files.")
@dataset_options
@model_options
def index(scheduler: str | None, **options: Any) -> None:
    """Compute the features ahead of time."""
    from annotator_gui import api
    from annotator_gui.taggers.catalog import features_for

    inputs = Inputs(**options)
    features = features_for(inputs.recipe())
    with opened(inputs) as (dataset, progress):
        vectors = api.index(dataset, features, scheduler, progress=progress)
    click.echo(f"{features} features are ready for {vectors.readable.sum():,} images.")
