"""`annotator info`"""

import json
from dataclasses import asdict
from typing import Any

import click

from annotator_gui.cli.terminal import opened, path_argument
from annotator_gui.options import Inputs, dataset_options

FIELDS_SHOWN = 12


@click.command()
@path_argument
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@dataset_options
def info(as_json: bool, **options: Any) -> None:
    """Count the images and tags, and list what was assumed, not used or wrong."""
    from annotator_gui.dataset.formats.wording import some_of
    from annotator_gui.dataset.summary import summarise

    with opened(Inputs(**options), warn=False) as (dataset, progress):
        summary = summarise(dataset, progress)
    if as_json:
        click.echo(json.dumps(asdict(summary), indent=2))
        return
    splits = ", ".join(f"{count:,} {split}" for split, count in summary.splits.items())
    lines = {
        "Images": f"{summary.images:,}" + " (synthetic)" * summary.synthetic,
        "Labelled": f"{summary.labelled:,}",
        "Partly labelled": _count(summary.partly_labelled),
        "Excluded": _count(summary.excluded),
        "Tags": f"{summary.tags:,}, used {summary.pairs:,} times",
        "Unconfirmed": _count(summary.unconfirmed),
        "Format": summary.description,
        "Splits": splits,
        "Fields": some_of(summary.fields, FIELDS_SHOWN),
        "Assumed": "; ".join(summary.assumed),
    }
    for name, value in lines.items():
        if value:
            click.echo(f"{name + ':':<17}{value}")
    for name, reports in (("Not used", summary.unused), ("Problems", summary.problems)):
        if reports or name == "Problems":
            click.echo(f"{name + ':':<17}{len(reports):,}")
        for report in reports:
            click.echo(f"  {report}")


def _count(number: int) -> str:
    """Empty for none, which is not worth a line."""
    return f"{number:,}" if number else ""
