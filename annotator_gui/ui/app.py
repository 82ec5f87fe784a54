"""The `annotator-gui` command. Workers import this module too, so it loads Qt only when run."""

import multiprocessing
import sys
from pathlib import Path
from typing import Any

import click

from annotator_gui.options import Inputs, dataset_options, model_options


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--demo", is_flag=True, help="Open a synthetic dataset, drawn on this computer.")
@click.option("--self-test", is_flag=True, help="Quit at the first prediction, and print it.")
@dataset_options
@model_options
def _launch(demo: bool, self_test: bool, **options: Any) -> None:
    """Open the window, on the folder of images PATH if one is given."""
    from annotator_gui.ui.launch import run

    sys.exit(run(Inputs(**options), demo, self_test))


def main() -> None:
    multiprocessing.freeze_support()
    _launch()


if __name__ == "__main__":
    main()
