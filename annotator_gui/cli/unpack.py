"""`annotator unpack`"""

from pathlib import Path

import click

from annotator_gui.cli.terminal import progress_bars
from annotator_gui.options import PATH


@click.command()
@click.argument("path", type=PATH)
@click.option("--out", type=PATH, required=True, help="A new or empty folder.")
@click.option("--image-column", default="", help="The column of pictures, if there are several.")
def unpack(path: Path, out: Path, image_column: str) -> None:
    """Take the pictures out of Parquet files, with their labels.

    PATH is one file or a folder of them, such as a dataset from Hugging Face.
    """
    from annotator_gui import api
    from annotator_gui.dataset.formats.wording import counted

    with progress_bars() as progress:
        unpacked = api.unpack(path, out, image_column=image_column, progress=progress)
    for problem in unpacked.problems:
        click.echo(f"Warning: {problem}", err=True)
    click.echo(f"Unpacked {counted(unpacked.images, 'image')} to {out}.")
