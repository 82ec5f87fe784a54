"""`annotator search` and `annotator encoders`"""

from pathlib import Path
from typing import Any

import click

from annotator_gui.cli.terminal import opened, path_argument, progress_bars
from annotator_gui.errors import UserError
from annotator_gui.options import PATH, Inputs, dataset_options


@click.command()
@path_argument
@click.argument("words", nargs=-1)
@click.option("--like", multiple=True, metavar="IMAGE", help="An example, in place of WORDS.")
@click.option(
    "--box", metavar="L,T,R,B", help="Seek only this part of the example; each side from 0 to 1."
)
@click.option("--limit", type=click.IntRange(min=0), default=20, help="Images to list; 0 for all.")
@click.option("--features", help="For --like. [default: the best encoder downloaded, else builtin]")
@dataset_options
def search(
    words: tuple[str, ...], like: tuple[str, ...], box: str | None, limit: int, **options: Any
) -> None:
    """List the images that best match WORDS, or that look like an example, as image,score."""
    from annotator_gui import api
    from annotator_gui.dataset.formats.spreadsheet import csv_text

    if bool(words) == bool(like):
        raise UserError("Give either some words to search for, or --like IMAGE.")
    if box is not None and not like:
        raise UserError("--box is a part of an example. Name that with --like IMAGE.")
    try:
        sides = None if box is None else [float(side) for side in box.replace(",", " ").split()]
    except ValueError:
        sides = []  # which is refused with what a box should be
    inputs = Inputs(**options)
    with opened(inputs) as (dataset, progress):
        if like:
            matches = api.more_like(dataset, like, inputs.features, box=sides, progress=progress)
        else:
            matches = api.search(dataset, " ".join(words), inputs.features, progress=progress)
    lines = [(name, round(score, 4)) for name, score in matches[: limit or None]]
    click.echo(csv_text([("image", "score"), *lines]).encode(errors="surrogateescape"), nl=False)


@click.command()
@click.option(
    "--download", type=click.Choice(["siglip2", "siglip", "dinov2"]), help="Use the hub's weights."
)
@click.option("--folder", type=PATH, help="Use the weights in this folder.")
def encoders(download: str | None, folder: Path | None) -> None:
    """Say which pretrained encoders are on this computer, or get one."""
    from annotator_gui.features.encoders import weights
    from annotator_gui.features.encoders.catalog import fetch_published

    if download:
        with progress_bars() as progress:
            fetch_published(weights.CHECKPOINTS[download], progress)
        weights.forget_folder(weights.CHECKPOINTS[download])
    if folder:
        weights.choose_folder(folder)
    for name, checkpoint in weights.CHECKPOINTS.items():
        absent = f"not downloaded ({checkpoint.megabytes} MB from {checkpoint.repository})"
        click.echo(f"{name}: {weights.find(checkpoint) or absent}")
