"""`annotator export` and `annotator import`"""

from pathlib import Path
from typing import Any

import click

from annotator_gui.cli.filtering import facts_for, where_option
from annotator_gui.cli.terminal import opened, path_argument
from annotator_gui.options import PATH, Inputs, dataset_options, model_options

dry_run_option = click.option("--dry-run", is_flag=True, help="Only say what would happen.")


@click.command()
@path_argument
@click.option(
    "--format",
    "format_",
    default="csv",
    show_default=True,
    help="csv, one-hot, jsonl, txt, xmp or changes.",
)
@click.option(
    "--out",
    type=PATH,
    required=True,
    help="The file, - for stdout or, for txt and xmp, the folder.",
)
@where_option
@click.option("--with-predictions", is_flag=True, help="Add the field predicted_tags.")
@dry_run_option
@dataset_options
@model_options
def export(
    format_: str, out: Path, where: str, with_predictions: bool, dry_run: bool, **options: Any
) -> None:
    """Write the labels, with your edits. Whatever it overwrites is backed up."""
    from annotator_gui.dataset.formats.export import export_target, plan_export, write_export

    inputs = Inputs(**options)
    with opened(inputs) as (dataset, progress):
        export_target(dataset, format_.lower(), out)
        facts = facts_for(inputs, dataset, progress)
        rows = facts.matching(where) if where else None
        predicted = facts.predictions().chosen(None) if with_predictions else None
        plan = plan_export(dataset, format_.lower(), out, rows, predicted, progress)
        for line in filter(None, [plan.summary(), plan.overwrites()]):
            progress.note(line)
        for loss in plan.losses:
            progress.note(f"Warning: {loss}")
        if not dry_run:
            write_export(plan, progress)
    if plan.files:
        click.echo("Nothing was written." if dry_run else "Exported.", err=True)


@click.command("import")
@path_argument
@click.argument("changes", type=PATH)
@click.option(
    "--take-theirs", is_flag=True, help="In a conflict, take the file's answer, not yours."
)
@dry_run_option
@dataset_options
def import_(changes: Path, take_theirs: bool, dry_run: bool, **options: Any) -> None:
    """Take in a colleague's CHANGES, as one step that can be undone.

    They make the file with `annotator export --format changes`. Conflicts are listed. CHANGES may
    also be a sub-folder that you edited as a dataset of its own.
    """
    from annotator_gui.api import import_changes, plan_import

    with opened(Inputs(**options)) as (dataset, progress):
        plan = (
            plan_import(dataset, changes)
            if dry_run
            else import_changes(dataset, changes, take_theirs)
        )
        dataset.problems[:0] = plan.problems
        progress.note(plan.summary())
    for conflict in plan.conflicts:
        click.echo(conflict)
    if dry_run:
        click.echo("Nothing was changed.", err=True)
    elif plan.conflicts:
        kept = "took theirs" if take_theirs else "kept yours; --take-theirs takes the file's"
        click.echo(f"In the conflicts, {kept}.", err=True)
