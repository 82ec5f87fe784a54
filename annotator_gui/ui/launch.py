"""From options to a running window. Qt is loaded once the workers are on their way."""

import signal
import sys
from typing import TYPE_CHECKING

from annotator_gui.errors import UserError
from annotator_gui.garbage import return_large_arrays
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.link import start_early
from annotator_gui.options import Inputs

if TYPE_CHECKING:
    from annotator_gui.ui.state.app_state import AppState
    from annotator_gui.ui.window import Window

FIRST_LANES = (Lane.ANALYSIS, Lane.SCORES)


def run(inputs: Inputs, demo: bool, self_test: bool) -> int:
    # Every edit is already on the disk, and the workers follow their parent.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = launch(inputs, demo)

    from PySide6.QtWidgets import QApplication

    from annotator_gui.ui.crashes import CrashWatch

    watch = CrashWatch(window.state)
    if self_test:
        _quit_at_first_prediction(window.state)
    code = QApplication.exec()
    window.close()
    watch.close()
    return code


def launch(inputs: Inputs, demo: bool = False) -> "Window":
    start_early(*FIRST_LANES)
    return_large_arrays()

    from PySide6.QtWidgets import QApplication

    from annotator_gui.ui.window import Window

    application = QApplication(sys.argv[:1])
    application.setApplicationName("Annotator")
    application.setDesktopFileName("annotator")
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
    for lane in FIRST_LANES:
        state.jobs.workers[lane].start()
    window.show()
    return window


def _quit_at_first_prediction(state: "AppState") -> None:
    from PySide6.QtCore import QCoreApplication

    def report() -> None:
        predictions = state.document.predictions
        if state.modelling.active and predictions:
            for row in predictions.ready.nonzero()[0][:1]:
                tags = [predictions.tags[c] for c in predictions.top(rows=slice(row, row + 1))[0]]
                print(f"{state.document.dataset.names[row]}: {', '.join(tags)}")
            QCoreApplication.exit(not predictions.ready.any())

    state.modelling.replaced.connect(report)
    state.opener.failed.connect(lambda: QCoreApplication.exit(1))
