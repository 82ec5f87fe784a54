"""`annotator index`"""

from typing import Any

import click

from annotator_gui.cli.terminal import opened, path_argument
from annotator_gui.options import Inputs, dataset_options, model_options


@click.command()
@path_argument
@dataset_options
@model_options
def index(**options: Any) -> None:
    """Compute the features ahead of time."""
    from annotator_gui.features.store import compute_vectors
    from annotator_gui.taggers.catalog import features_for

    inputs = Inputs(**options)
    features = features_for(inputs.recipe())
    with opened(inputs) as (dataset, progress):
        vectors = compute_vectors(dataset, features, progress)
        dataset.problems += vectors.problems
    click.echo(f"{features} features are ready for {vectors.readable.sum():,} images.")
