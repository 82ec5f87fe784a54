"""What happens on an unexpected error: a plain dialog and a log, which a crash leaves too."""

import faulthandler
import logging
import os
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox

from annotator_gui.locations import data_folder
from annotator_gui.ui.state.app_state import AppState

log = logging.getLogger("annotator_gui")


def log_file() -> Path:
    return data_folder("logs") / "annotator.log"


def show_log() -> None:
    log_file().touch()
    QDesktopServices.openUrl(QUrl.fromLocalFile(log_file()))


class CrashWatch(QObject):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._state = state
        self._telling = False
        self._handler = RotatingFileHandler(
            log_file(), maxBytes=10**6, backupCount=1, encoding="utf-8", delay=True
        )
        self._handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log.addHandler(self._handler)
        self._offer_earlier_crashes()
        # Python cannot log from a segmentation fault, so that goes to a file that is already open.
        self._trace = (data_folder("logs") / f"{os.getpid()}.crash").open("w")
        faulthandler.enable(self._trace)
        self._usual_hook, sys.excepthook = sys.excepthook, self._tell

    def close(self) -> None:
        sys.excepthook = self._usual_hook
        faulthandler.disable()
        self._trace.close()
        Path(self._trace.name).unlink(missing_ok=True)
        log.removeHandler(self._handler)
        self._handler.close()

    def _offer_earlier_crashes(self) -> None:
        for file in data_folder("logs").glob("*.crash"):
            if trace := file.read_text(errors="replace"):  # that of a running window is empty
                log.error("Crashed:\n%s", trace)
                file.unlink()
                self._state.notices.post(
                    "Annotator crashed last time. Every edit that it showed was saved.",
                    [("Open the log", show_log)],
                    lasting=True,
                )

    def _tell(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        log.error("Unexpected error", exc_info=(kind, error, trace))
        if self._telling:  # an error in painting comes again and again
            return
        self._telling = True
        box = QMessageBox(self._state.window)
        box.setWindowTitle("Unexpected error")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(
            "Something went wrong inside Annotator. Your edits are saved, and you can carry on."
            f"\n\n{kind.__name__}: {error}"[:600]
        )
        box.addButton(QMessageBox.StandardButton.Close)
        box.addButton("Open the log", QMessageBox.ButtonRole.ActionRole).clicked.connect(show_log)
        box.finished.connect(self._told)
        box.open()

    def _told(self) -> None:
        self._telling = False
