"""`annotator demo`"""

from pathlib import Path

import click

from annotator_gui.cli.terminal import progress_bars
from annotator_gui.options import PATH


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--images", type=int, default=800, show_default=True)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
def demo(folder: Path, images: int, seed: int) -> None:
    """Draw a synthetic dataset into DIR."""
    from annotator_gui.demo import draw_demo

    with progress_bars() as progress:
        draw_demo(folder, images, seed, progress)
    click.echo(f"{images:,} synthetic images and their labels are in {folder}.")
