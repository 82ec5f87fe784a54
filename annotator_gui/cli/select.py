"""`annotator select`"""

from typing import Any

import click

from annotator_gui.cli.terminal import opened, path_argument
from annotator_gui.options import Inputs, dataset_options


@click.command()
@path_argument
@dataset_options
@click.option("--features", default="descriptors", show_default=True)
@click.option("--population", type=int, help="Chromosomes in a generation.")
@click.option("--generations", type=int, help="Generations for each descriptor.")
@click.option("--keep", type=float, help="The largest share of all dimensions to keep.")
@click.option("--seed", type=int, help="The same seed gives the same selection.")
@click.option("--paper", is_flag=True, help="Start at random, with no limit on what is kept.")
def select(features: str, paper: bool, **options: Any) -> None:
    """Choose the two-level method's dimensions by a genetic algorithm.

    The result is kept with the project, and --method two-level then uses it. A run that was
    interrupted carries on where it stopped.
    """
    from annotator_gui import api

    given = {name: options.pop(name) for name in ("population", "generations", "keep", "seed")}
    settings = {name: value for name, value in given.items() if value is not None}
    with opened(Inputs(**options)) as (dataset, progress):
        selection = api.select_dimensions(
            dataset, features, paper=paper, progress=progress, **settings
        )
    click.echo(f"{'descriptor':<30}{'all':>7}{'fitness':>9}{'kept':>7}{'fitness':>9}")
    for lineage in selection.lineages:
        best = lineage.population[0]
        click.echo(
            f"{lineage.descriptor:<30}{len(best):>7,}{lineage.baseline:>9.3f}"
            f"{best.sum():>7,}{lineage.fitness[0]:>9.3f}"
        )
    click.echo(f"{selection.summary}.")
