"""Work that the window has to see through before it goes on, such as on closing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from annotator_gui.progress import Cancelled, Progress

UNANNOUNCED = 0.3  # seconds
REDRAW_EVERY = 0.03


class _SharedProgress(Progress):
    title, total, done, is_cancelled = "", 0, 0, False

    def stage(self, title: str, total: int = 0) -> None:
        self.title, self.total, self.done = title, total, 0

    def advance(self, steps: int = 1) -> None:
        self.done += steps
        if self.is_cancelled:
            raise Cancelled


def see_through(parent: QWidget, work: Callable[[Progress], None]) -> None:
    """Return when `work` has ended or been skipped. If it takes long, its progress is shown."""
    progress = _SharedProgress()
    with ThreadPoolExecutor(1) as thread, suppress(Cancelled):
        running = thread.submit(work, progress)
        if wait([running], UNANNOUNCED).not_done:
            dialog = QProgressDialog("", "Skip", 0, 0, parent, autoClose=False, autoReset=False)
            dialog.setWindowTitle("One moment")
            dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
            dialog.show()
            while not dialog.wasCanceled() and wait([running], REDRAW_EVERY).not_done:
                dialog.setLabelText(f"{progress.title}…")
                dialog.setMaximum(progress.total)
                dialog.setValue(progress.done)
                QApplication.processEvents()
            progress.is_cancelled = True
            dialog.hide()
            dialog.deleteLater()
        running.result()
