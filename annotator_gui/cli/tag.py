"""`annotator tag`, `undo`, `redo` and `history`"""

from typing import Any

import click

from annotator_gui.cli.filtering import model_features
from annotator_gui.cli.terminal import opened, path_argument, predictions_for
from annotator_gui.options import Inputs, dataset_options, model_options

steps_option = click.option("--steps", type=click.IntRange(min=1), default=1, show_default=True)


@click.command()
@path_argument
@click.option("--where", required=True, metavar="QUERY", help='A filter; "" is every image.')
@click.option("--add", multiple=True, metavar="TAG", help="A tag to add. May be repeated.")
@click.option("--remove", multiple=True, metavar="TAG", help="A tag to remove. May be repeated.")
@click.option("--split", metavar="train|validation|test|none", help="The split to put them in.")
@click.option("--exclude/--include", default=None, help="Leave the images out, or bring them back.")
@click.option(
    "--confirm",
    is_flag=True,
    help="You have looked at the images: confirm their tags that came in bulk, and let --add and "
    "--remove overrule people's answers even if the filter asks a model.",
)
@click.option("--finish", is_flag=True, help="They have no other tags: unknown becomes no.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@dataset_options
@model_options
def tag(
    where: str,
    add: tuple[str, ...],
    remove: tuple[str, ...],
    split: str | None,
    exclude: bool | None,
    confirm: bool,
    finish: bool,
    dry_run: bool,
    **options: Any,
) -> None:
    """Edit the images that match a filter, as one step that can be undone."""
    if not (add or remove or split or confirm or finish or exclude is not None):
        raise click.UsageError(
            "Give --add, --remove, --split, --exclude, --include, --confirm or --finish."
        )
    from annotator_gui import api

    inputs = Inputs(**options)
    with opened(inputs) as (dataset, progress):
        plan = api.tag(
            dataset,
            where,
            add,
            remove,
            split=split,
            exclude=exclude,
            confirm=confirm,
            finish=finish,
            dry_run=dry_run,
            predictions=lambda: predictions_for(inputs, dataset, progress),
            features=model_features(inputs),
            progress=progress,
        )
    if len(plan.rows):
        click.echo(f"{'Would do' if dry_run else 'Done'}: {plan.name}.")
    else:
        click.echo("Changed 0 images.")


@click.command()
@path_argument
@steps_option
@dataset_options
def undo(steps: int, **options: Any) -> None:
    """Take back the latest edit, whether it was made here or in the window."""
    from annotator_gui import api

    with opened(Inputs(**options), warn=False) as (dataset, _):
        name = api.undo(dataset, steps)
    click.echo(f"Undid: {name}." if name else "Nothing to undo.")


@click.command()
@path_argument
@steps_option
@dataset_options
def redo(steps: int, **options: Any) -> None:
    """Make again what was last undone."""
    from annotator_gui import api

    with opened(Inputs(**options), warn=False) as (dataset, _):
        name = api.redo(dataset, steps)
    click.echo(f"Redid: {name}." if name else "Nothing to redo.")


@click.command()
@path_argument
@dataset_options
def history(**options: Any) -> None:
    """List the edits, oldest first."""
    from annotator_gui import api

    with opened(Inputs(**options)) as (dataset, _):
        steps = api.history(dataset)
    for step in steps:
        click.echo(
            f"{step.time.astimezone():%Y-%m-%d %H:%M}  {step.name}{' (undone)' * (not step.done)}"
        )
    click.echo(f"Kept in {dataset.project_file}." if steps else "No edits yet.", err=True)
