"""Choosing an export, and seeing what it will do before it does it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QFormLayout, QLineEdit, QScrollArea

from annotator_gui.dataset.formats.export import own_format
from annotator_gui.dataset.formats.wording import counted
from annotator_gui.dataset.formats.writers.catalog import WRITERS, Writer
from annotator_gui.dataset.project import Editor
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks import exchange
from annotator_gui.jobs.tasks.exchange import ExportForecast, ExportRequest
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.remote import RemoteValue
from annotator_gui.ui.widgets.basics import STRETCH, Switch, across, button, down, framed, label
from annotator_gui.ui.widgets.dialog import Dialog
from annotator_gui.ui.wording import for_window

SLOT = "export"  # of the job that writes, and the preference for the last format
TYPING_MS = 250
LANE = Lane.FILES


class ExportDialog(Dialog):
    def __init__(self, state: AppState) -> None:
        super().__init__(state.window, "Export labels")
        self._state = state
        self._ready: tuple[ExportRequest, ExportForecast] | None = None
        self._forecast = RemoteValue[ExportForecast](self, state.jobs, LANE)
        self._forecast.changed.connect(self._show_failure)
        self._typing = QTimer(self, singleShot=True, interval=TYPING_MS)
        self._typing.timeout.connect(self._look_ahead)

        self.format = QComboBox()
        for name, writer in WRITERS.items():
            self.format.addItem(writer.title, name)
        usual = own_format(state.document.dataset.imported) or state.preferences.value(SLOT)
        self.format.setCurrentIndex(max(0, self.format.findData(usual)))
        self._purpose = label("", "caption")
        total, shown = len(state.document.dataset), len(state.view.rows)
        self.scope = Switch("Images", [f"All {total:,}", f"The {shown:,} on show"])
        self.target = QLineEdit()
        self.predictions = QCheckBox("Add the predicted tags, in a field of their own")
        for widget, name in ((self.format, "Format"), (self.target, "Where to export to")):
            widget.setAccessibleName(name)
        form = QFormLayout(horizontalSpacing=14, verticalSpacing=10)
        form.addRow("Format", down(self.format, self._purpose, spacing=4))
        form.addRow("Images", across(self.scope, STRETCH))
        form.addRow("To", across(self.target, button("Browse…", self._browse)))
        form.addRow("", self.predictions)
        self._form = framed(form)
        form.setRowVisible(1, 0 < shown < total)
        form.setContentsMargins(0, 0, 0, 0)

        self.summary, self.overwrites = label(wrap=True), label("", "warning", wrap=True)
        self.losses = label(wrap=True)
        forecast = QScrollArea(widgetResizable=True)
        forecast.setAccessibleName("What will happen")
        forecast.setWidget(
            framed(
                down(self.summary, self.overwrites, self.losses, STRETCH, spacing=14, margins=14),
                "card",
            )
        )
        self.confirm = button("Export", self._export, "primary")
        self.confirm.setDefault(True)
        closing = across(STRETCH, button("Cancel", self.reject), self.confirm)
        heading = label("What will happen", "heading")
        self.setLayout(down(self._form, 6, heading, forecast, 4, closing, margins=18))
        self.resize(660, 450)

        self.format.currentIndexChanged.connect(self._follow_format)
        for changed in (self.scope.chosen, self.target.textChanged, self.predictions.toggled):
            changed.connect(self._ask_soon)
        self._follow_format()

    def done(self, result: int) -> None:
        self._typing.stop()
        self._forecast.reset()
        self._state.jobs.drop(SLOT)
        super().done(result)

    @property
    def _writer(self) -> Writer:
        return WRITERS[self.format.currentData()]

    def _follow_format(self) -> None:
        writer, document = self._writer, self._state.document
        root = document.dataset.root
        self._purpose.setText(writer.purpose)
        can_predict = writer.holds_predictions and document.predictions is not None
        self.predictions.setEnabled(can_predict)
        self.predictions.setChecked(can_predict and self.predictions.isChecked())
        name = "changes" if self.format.currentData() == "changes" else "export"
        self.target.setText(str(root / f"{name}{writer.suffix}" if writer.suffix else root))
        self._ask_soon()

    def _browse(self) -> None:
        if suffix := self._writer.suffix:
            # This dialog says what will be overwritten, and that a copy is kept.
            quietly = QFileDialog.Option.DontConfirmOverwrite
            path, _ = QFileDialog.getSaveFileName(
                self, "Export to", self.target.text(), f"*{suffix}", options=quietly
            )
        else:
            path = QFileDialog.getExistingDirectory(self, "Export to", self.target.text())
        if path:
            self.target.setText(path)

    def _ask_soon(self) -> None:
        self._forecast.reset(interrupt=False)
        self._say("Checking…")
        self._typing.start()

    def _look_ahead(self) -> None:
        state, document = self._state, self._state.document
        if not (text := self.target.text().strip()):
            self._say("Say where to export to.")
            return
        predictions = document.predictions if self.predictions.isChecked() else None
        request = ExportRequest(
            self.format.currentData(),
            document.dataset.root / Path(text).expanduser(),
            state.view.rows if self.scope.index() else None,
            predictions.chosen(document.top) if predictions else None,
            set(document.dataset.inputs),
        )
        self._forecast.request(exchange.look_ahead, request, then=partial(self._offer, request))

    def _show_failure(self) -> None:
        if failure := self._forecast.failure:
            self._say("", failure.message)

    def _say(self, summary: str, overwrites: str = "", losses: str = "") -> None:
        self._ready = None
        self.confirm.setEnabled(False)
        for line, text in (
            (self.summary, summary),
            (self.overwrites, overwrites),
            (self.losses, losses),
        ):
            line.setText(for_window(text))
            line.setVisible(bool(text))

    def _offer(self, request: ExportRequest, forecast: ExportForecast) -> None:
        self._say(forecast.summary, forecast.overwrites, "\n\n".join(forecast.losses))
        self._ready = request, forecast
        self.confirm.setText("Overwrite and export" if forecast.overwrites else "Export")
        self.confirm.setEnabled(forecast.files > 0)

    def _refuse(self, failure: Failure) -> None:
        if failure.details:
            self._state.jobs.report(failure)
        self._form.setEnabled(True)
        self._say("", failure.message)

    def _export(self) -> None:
        if not self._ready:
            return
        request, forecast = self._ready

        def finish(_: None) -> None:
            self._state.preferences.setValue(SLOT, request.format)
            files = f" ({counted(forecast.files, 'file')})" if forecast.files > 1 else ""
            self._state.document.change(Editor.refresh)
            self._state.notices.say(f"Exported to {request.target}{files}")
            self.accept()

        self._form.setEnabled(False)
        self._say("Writing…")
        self._state.jobs.submit(
            LANE,
            exchange.export,
            request,
            forecast,
            on_result=finish,
            on_failure=self._refuse,
            slot=SLOT,
        )
