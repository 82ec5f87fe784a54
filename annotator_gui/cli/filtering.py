"""`--where`, for the subcommands that can work on some of the images."""

from functools import partial
from typing import TYPE_CHECKING

import click

from annotator_gui.cli.terminal import predictions_for
from annotator_gui.options import Inputs
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for

if TYPE_CHECKING:
    from annotator_gui.analysis.filtering import Facts
    from annotator_gui.dataset.dataset import Dataset

where_option = click.option(
    "--where",
    default="",
    metavar="QUERY",
    help="Only the images that match a filter, such as 'tag:tiger AND missed:grass'.",
)


def facts_for(inputs: Inputs, dataset: "Dataset", progress: Progress) -> "Facts":
    """Its predictions are those that the options ask for, computed once and only if needed."""
    from annotator_gui.api import facts_about

    predictions = partial(predictions_for, inputs, dataset, progress)
    return facts_about(dataset, predictions, model_features(inputs), progress=progress)


def model_features(inputs: Inputs) -> str | None:
    """The features of the model that the options choose. A predictions file has none."""
    return inputs.features if inputs.predictions else features_for(inputs.recipe())
