"""`--where`, for the subcommands that can work on some of the images."""

from functools import cache
from typing import TYPE_CHECKING

import click

from annotator_gui.cli.terminal import predictions_for
from annotator_gui.options import Inputs
from annotator_gui.progress import Progress
from annotator_gui.taggers.catalog import features_for

if TYPE_CHECKING:
    from annotator_gui.analysis.fields import Facts
    from annotator_gui.analysis.suspects import Suspects
    from annotator_gui.dataset.dataset import Dataset

where_option = click.option(
    "--where",
    default="",
    metavar="QUERY",
    help="Only the images that match a filter, such as 'tag:tiger AND missed:grass'.",
)


def facts_for(inputs: Inputs, dataset: "Dataset", progress: Progress) -> "Facts":
    """Its predictions are those that the options ask for, computed once and only if needed."""
    from annotator_gui import api
    from annotator_gui.analysis.fields import Facts

    def suspects() -> "Suspects":
        features = inputs.features if inputs.predictions else features_for(inputs.recipe())
        return api.audit(dataset, predictions(), features, progress=progress)

    predictions = cache(lambda: predictions_for(inputs, dataset, progress))
    clusters = cache(lambda: api.cluster(dataset, progress=progress).numbers)
    return Facts(dataset, predictions, cache(suspects), clusters)
