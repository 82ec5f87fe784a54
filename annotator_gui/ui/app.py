"""The `annotator-gui` command. Workers import this module too, so Qt is loaded only in `_run`."""

import multiprocessing
import signal
import sys
from pathlib import Path
from typing import Any

import click

from annotator_gui.options import Inputs, dataset_options, model_options


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option("--demo", is_flag=True, help="Open a synthetic dataset, drawn on this computer.")
@dataset_options
@model_options
def _launch(demo: bool, **options: Any) -> None:
    """Open the window, on the folder of images PATH if one is given."""
    sys.exit(_run(Inputs(**options), demo))


def _run(inputs: Inputs, demo: bool) -> int:
    from PySide6.QtWidgets import QApplication

    from annotator_gui.errors import UserError
    from annotator_gui.jobs.worker import Lane
    from annotator_gui.ui.window import Window

    application = QApplication(sys.argv[:1])
    application.setApplicationName("Annotator")
    application.setDesktopFileName("annotator")
    # Every edit is already on the disk, and the workers follow their parent.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = Window()
    state = window.state
    try:
        state.modelling.choose(inputs.recipe())
        if inputs.predictions:
            state.own_predictions.load(inputs.predictions)
        if demo:
            state.opener.open_demo(**inputs.opening())
        elif inputs.path:
            state.opener.open(inputs.path, **inputs.opening())
    except UserError as error:
        state.notices.post(str(error))
    for lane in (Lane.ANALYSIS, Lane.SCORES):
        state.jobs.workers[lane].start()
    window.show()
    return application.exec()


def main() -> None:
    multiprocessing.freeze_support()
    _launch()


if __name__ == "__main__":
    main()
