"""`annotator evaluate` and `annotator report`"""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from annotator_gui.cli.filtering import model_features, where_option
from annotator_gui.cli.terminal import (
    opened,
    own_predictions,
    path_argument,
    predictions_for,
)
from annotator_gui.errors import Problem
from annotator_gui.options import PATH, Command, Inputs, dataset_options, model_options
from annotator_gui.progress import Progress

if TYPE_CHECKING:
    from annotator_gui.analysis.evaluation import Evaluation, Scope
    from annotator_gui.dataset.dataset import Dataset
    from annotator_gui.predictions import Predictions

POSITIVE = click.IntRange(min=1)


def scope_options(command: Command) -> Command:
    options = [
        click.option("--top", type=POSITIVE, help="Give each image this many tags.  [default: 5]"),
        click.option("--suggested", is_flag=True, help="Score the suggested set instead."),
        click.option("--threshold", type=click.FloatRange(0, 1), help="Or tags from this score."),
        click.option(
            "--split",
            metavar="test|validation|train|all",
            help="[default: test where there is one, else all]",
        ),
        click.option("--most-used", type=POSITIVE, metavar="N", help="Only the N most used tags."),
        click.option("--imported", is_flag=True, help="Score against the labels before any edit."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@path_argument
@click.option("--json", "as_json", is_flag=True, help="Print every figure as JSON.")
@scope_options
@where_option
@dataset_options
@model_options
def evaluate(as_json: bool, where: str, **options: Any) -> None:
    """Print precision, recall, F1, N+ and mAP, with their intervals."""
    from annotator_gui import api

    scope = _take_scope(options)
    inputs = Inputs(**options)
    with opened(inputs) as (dataset, progress):
        predictions, scope, unmatched = _prepare(inputs, dataset, scope, where, progress)
        evaluation = api.evaluate(dataset, predictions, scope, progress=progress)
        for caution in evaluation.cautions:
            progress.note(f"Warning: {caution}")
    figures = evaluation.as_dict() | {"unmatched": list(map(str, unmatched))}
    click.echo(json.dumps(figures, indent=2) if as_json else _summary(evaluation))


@click.command()
@path_argument
@click.option("--out", type=PATH, required=True, help="The HTML file, or - for stdout.")
@click.option("--baseline", type=PATH, help="Another model's predictions, to compare with.")
@scope_options
@where_option
@dataset_options
@model_options
def report(out: Path, baseline: Path | None, where: str, **options: Any) -> None:
    """Write the error analysis as one self-contained page."""
    from annotator_gui import api
    from annotator_gui.dataset.outputs import check_result_target

    scope = _take_scope(options)
    inputs = Inputs(**options)
    with opened(inputs) as (dataset, progress):
        dataset.inputs |= {baseline} if baseline else set()
        check_result_target(out, dataset)
        other = own_predictions(baseline, dataset, progress)[0] if baseline else None
        predictions, scope, _ = _prepare(inputs, dataset, scope, where, progress)
        api.write_report(
            out, dataset, predictions, scope, inputs.features, other, progress=progress
        )
    click.echo(f"Wrote the report to {out}.", err=True)


def _take_scope(options: dict[str, Any]) -> "Scope":
    """Removes the scope's options from the rest."""
    from annotator_gui.analysis.evaluation import Scope
    from annotator_gui.predictions import TOP

    top, suggested = options.pop("top"), options.pop("suggested")
    rest = {name: options.pop(name) for name in ("threshold", "split", "most_used", "imported")}
    if (top is not None) + suggested + (rest["threshold"] is not None) > 1:
        raise click.UsageError("Give only one of --top, --suggested and --threshold.")
    return Scope(top=None if suggested else top or TOP, **rest)


def _prepare(
    inputs: Inputs, dataset: "Dataset", scope: "Scope", where: str, progress: Progress
) -> tuple["Predictions", "Scope", list[Problem]]:
    """The predictions, the scope within the filter, and what a predictions file did not match."""
    from annotator_gui.api import facts_about

    if inputs.predictions:
        predictions, unmatched = own_predictions(inputs.predictions, dataset, progress)
    else:
        predictions, unmatched = predictions_for(inputs, dataset, progress), []
    if where:
        facts = facts_about(dataset, predictions, model_features(inputs), progress=progress)
        scope = replace(scope, rows=facts.matching(where).nonzero()[0])
    return predictions, scope, unmatched


def _summary(evaluation: "Evaluation") -> str:
    from annotator_gui.analysis.figures import FIGURES

    lines = [f"{evaluation.predictions.source}: {evaluation.description}", ""]
    lines.append(f"{'':<27}  95% interval")
    for figure in FIGURES:
        value = figure.text(getattr(evaluation.scores, figure.name))
        interval = figure.range(evaluation.intervals[figure.name])
        lines.append(f"{figure.title:<21}{value:>6}  {interval}")
    return "\n".join(lines)
