"""`annotator save`"""

from typing import Any

import click

from annotator_gui.cli.export import dry_run_option
from annotator_gui.cli.terminal import opened, path_argument
from annotator_gui.options import Inputs, dataset_options


@click.command()
@path_argument
@dry_run_option
@click.option(
    "--format",
    "format_",
    default="",
    metavar="NAME",
    help="For a folder with no label files yet: csv, one-hot, jsonl, txt or xmp.",
)
@click.option(
    "--take-theirs/--keep-mine",
    default=None,
    help="First end every conflict, with the files' answer or with yours.",
)
@dataset_options
def save(dry_run: bool, format_: str, take_theirs: bool | None, **options: Any) -> None:
    """Write your edits to the files that the labels came from, and change nothing else in them."""
    if dry_run and take_theirs is not None:
        raise click.UsageError("--dry-run cannot end conflicts. Leave one of the options out.")
    from annotator_gui.dataset import bulk
    from annotator_gui.dataset.project import Editor, conflicts
    from annotator_gui.dataset.saving.first_save import plan_any_save
    from annotator_gui.dataset.saving.plan import write_save

    with opened(Inputs(**options)) as (dataset, progress):
        if take_theirs is not None:
            settling = bulk.settle(found := conflicts(dataset), take_theirs)
            Editor(dataset).apply(settling.edits, settling.name)
            settled = {conflict.problem(dataset) for conflict in found}
            dataset.problems = [each for each in dataset.problems if each not in settled]
        plan = plan_any_save(dataset, format_.lower(), progress)
        for loss in plan.losses:
            progress.note(f"Warning: {loss}")
        if conflicts(dataset):
            progress.note("To end the conflicts, give --keep-mine or --take-theirs.")
        if plan.left:
            progress.note("To pass on what the files cannot hold: annotator export --format jsonl")
        if not dry_run:
            write_save(plan, progress)
    click.echo(plan.summary(is_done=not dry_run))
    if dry_run and plan.files:
        click.echo("Nothing was written.", err=True)
