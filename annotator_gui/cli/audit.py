"""`annotator audit`"""

from pathlib import Path
from typing import Any

import click

from annotator_gui.cli.filtering import facts_for, where_option
from annotator_gui.cli.terminal import opened, path_argument
from annotator_gui.errors import UserError
from annotator_gui.options import PATH, Inputs, dataset_options, model_options


@click.command()
@path_argument
@click.option(
    "--out",
    type=PATH,
    required=True,
    help="The CSV file, or - for stdout: image,tag,problem,score.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Only the N worst.")
@where_option
@dataset_options
@model_options
def audit(out: Path, limit: int | None, where: str, **options: Any) -> None:
    """List the tags that are probably wrong or missing, worst first."""
    from annotator_gui.dataset.formats.own_results import SUSPECTS_HEADINGS
    from annotator_gui.dataset.formats.spreadsheet import csv_text
    from annotator_gui.dataset.labels import IS_ANSWERED
    from annotator_gui.dataset.outputs import check_result_target, save_result

    inputs = Inputs(**options)
    with opened(inputs) as (dataset, progress):
        check_result_target(out, dataset)
        if not dataset.labels.has_any(IS_ANSWERED, ~dataset.labels.excluded).any():
            raise UserError("No image has labels, so there is nothing to audit.")
        facts = facts_for(inputs, dataset, progress)
        matching, suspects = facts.matching(where), facts.suspects()
        suspects = suspects.take(matching[suspects.rows]).take(slice(limit))
        if suspects.caution:
            progress.note(f"Warning: {suspects.caution}")
        table = [SUSPECTS_HEADINGS, *suspects.table(dataset.names)]
        save_result(out, [csv_text(table).encode(errors="surrogateescape")], dataset)
    strong = f"{len(suspects.likely()):,} of them strong"
    click.echo(f"Wrote {len(suspects):,} suspected errors, {strong}, to {out}.", err=True)
