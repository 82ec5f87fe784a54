"""The File menu's part in error analysis: predictions in, and the report and tables out."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog

from annotator_gui.dataset.outputs import check_result_target, save_result
from annotator_gui.errors import Problem, UserError
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import errors
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.own_predictions import READING
from annotator_gui.ui.widgets.background import BackgroundRunner
from annotator_gui.ui.widgets.info_dialogs import show_problems
from annotator_gui.ui.workspaces.errors.analysis import ErrorAnalysis

PREDICTIONS = "Predictions (*.csv *.tsv *.txt *.xlsx *.jsonl *.ndjson *.json *.npz)"
MISMATCHES_QUOTED = 2


def install(state: AppState, places: PluginPlaces) -> ErrorAnalysis:
    """The analysis starts with the window, so that it sees the models that come and go."""
    analysis, own = ErrorAnalysis(state), state.own_predictions
    state.actions.bind("load-predictions", partial(ask_for_predictions, state, own.load))
    state.actions.bind("report", partial(_ask_for_report, analysis))
    own.mismatched.connect(partial(_announce_mismatches, state))
    return analysis


def ask_for_predictions(state: AppState, then: Callable[[Path], None]) -> None:
    start = str(state.document.dataset.root)
    if path := QFileDialog.getOpenFileName(state.window, "Load predictions", start, PREDICTIONS)[0]:
        then(Path(path))


def ask_to_save_table(
    analysis: ErrorAnalysis, name: str, lines: Iterable[Sequence[object]]
) -> None:
    """The lines are read on another thread, as there may be one for every error."""
    from annotator_gui.dataset.formats.spreadsheet import csv_text

    notices, dataset = analysis.state.notices, analysis.state.document.dataset
    if not (target := _ask_for_target(analysis.state, "Save table", name, "CSV table", ".csv")):
        return

    def save() -> str:
        save_result(target, [csv_text(lines).encode(errors="surrogateescape")], dataset)
        return f"Saved {target.name}"

    BackgroundRunner(analysis, analysis.side_thread, lambda error: notices.post(str(error))).run(
        save, notices.say
    )


def _ask_for_report(analysis: ErrorAnalysis) -> None:
    state = analysis.state
    if state.document.predictions is None:
        state.notices.post("There are no predictions to report on yet.", topic="report")
    elif target := _ask_for_target(state, "Write report", "errors", "Web page", ".html"):
        if state.modelling.updating:
            text = f"{target.name} will be written once the model has finished."
            state.notices.post(text, topic="report")
        analysis.once_updated(partial(_write_report, analysis, target))


def _write_report(analysis: ErrorAnalysis, target: Path) -> None:
    state = analysis.state
    show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(target))
    done = partial(state.notices.post, f"Wrote {target.name}.", [("Open", show)], "report")
    state.notices.withdraw("report")
    state.jobs.submit(
        Lane.ANALYSIS,
        errors.report,
        target,
        state.modelling.alike,
        state.document.predictions,
        analysis.scope,
        analysis.baselines.chosen,
        on_result=lambda _: done(),
    )


def _ask_for_target(state: AppState, title: str, name: str, kind: str, suffix: str) -> Path | None:
    path, _ = QFileDialog.getSaveFileName(state.window, title, name + suffix, f"{kind} (*{suffix})")
    if not path:
        return None
    target = Path(path if Path(path).suffix else path + suffix).absolute()
    try:
        check_result_target(target, state.document.dataset)
    except UserError as error:
        state.notices.post(str(error))
        return None
    return target


def _announce_mismatches(state: AppState, mismatches: list[Problem]) -> None:
    if mismatches:
        causes = "; ".join(problem.cause for problem in mismatches[:MISMATCHES_QUOTED])
        details = ("Details", partial(show_problems, state.window, mismatches))
        state.notices.post(f"Check the predictions file: {causes}", [details], READING)
