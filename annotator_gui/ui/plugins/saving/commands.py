"""Save, and the status bar's count of the images that differ from the user's files."""

import re
import threading

import numpy as np
from PySide6.QtCore import QObject, QTimer

from annotator_gui.dataset.formats.savers.corrections import CannotHold, NoLabelFiles
from annotator_gui.dataset.project import Editor
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks import saving
from annotator_gui.progress import Progress
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.plugins.saving.format_dialog import FormatDialog
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.widgets.basics import button, tooltip
from annotator_gui.ui.widgets.waiting import see_through

WARM_UP_MS = 1500
SAVE = "save"  # the slot of the job, and the topic of its notices
UNHELD = "The files have no place for their splits or exclusions, which an export has."


class SaveCommands(QObject):
    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state)
        self._state = state
        self._at_rest = threading.Event()
        self._at_rest.set()
        self._is_wanted_again = False
        # So that the first save need not wait for a process to start.
        self._warm_up = QTimer(self, singleShot=True, interval=WARM_UP_MS)
        self._warm_up.timeout.connect(state.jobs.workers[Lane.FILES].start)
        state.closing.connect(self._warm_up.stop)
        self._remarked: set[str] = set()
        self.count = button("", self._show_them, "quiet")
        tip = "Write your edits to the files that the labels came from"
        self.button = button("Save", state.actions["save"].trigger, "quiet", tip)
        for widget in (self.count, self.button):
            widget.hide()
            places.status_bar.addWidget(widget)
        state.actions.bind("save", self.save)
        state.document.opened.connect(self._start)
        state.document.unsaved_changed.connect(self._refresh)
        state.document.labels_changed.connect(lambda: state.notices.withdraw(SAVE))
        state.document.leaving.connect(self._see_it_through)

    def save(self, format_: str = "") -> None:
        if not self._at_rest.is_set():
            self._is_wanted_again = True
            return
        self._at_rest.clear()
        self._state.notices.withdraw(SAVE)
        self._state.jobs.submit(
            Lane.FILES,
            saving.save,
            format_,
            on_result=self._saved,
            on_failure=self._failed,
            on_cancel=self._cancelled,
            slot=SAVE,
        )

    def _start(self) -> None:
        self._at_rest.set()
        self._refresh()

    def _differing(self) -> tuple[np.ndarray, str, str]:
        """The images that differ from the files in the way that matters most, in two wordings."""
        document = self._state.document
        for rows, words, meaning in (
            (np.flatnonzero(document.unsaved), "unsaved", "The edits are safe in the project."),
            (
                np.array(sorted(document.conflicts), int),
                "in conflict",
                "Choose whose answer counts.",
            ),
            (np.flatnonzero(document.unheld), "only in the project", UNHELD),
        ):
            if len(rows):
                return rows, words, f"Images that differ from your label files. {meaning}"
        return rows, "", "Your label files have every confirmed tag."

    def _refresh(self) -> None:
        document, (rows, words, meaning) = self._state.document, self._differing()
        self.count.setText(f"● {len(rows):,} {words}" if words else "Files up to date")
        self.count.setToolTip(tooltip(meaning))
        self.count.setVisible(bool(words) or document.dataset.imported.format != "none")
        self.button.setVisible(is_due := bool(document.unsaved.any()))
        if is_due and not self._warm_up.isActive():
            self._warm_up.start()

    def _show_them(self) -> None:
        rows, words, _ = self._differing()
        if self._state.document.unsaved.any():
            self._state.view.show_query("is:unsaved")
        elif words:
            self._state.view.show_rows(rows, words.capitalize())

    def _saved(self, saved: saving.Saved) -> None:
        notices, document = self._state.notices, self._state.document
        if saved.reading:
            document.take_in(saved.reading.imported, saved.reading.read_after)
        self._ended()
        notices.say(saved.summary)
        # A remark that calls for nothing is made once, whatever its numbers.
        kinds = {re.sub(r"^[\d,]+ |s\b", "", loss) for loss in saved.losses}
        if kinds - self._remarked or (self._state.document.unsaved.any() and saved.left):
            self._remarked |= kinds
            choices = [("Export…", self._state.actions["export"].trigger)] * bool(saved.left)
            choices += [("Show the conflicts", self._show_them)] * bool(document.conflicts)
            notices.post(" ".join([saved.summary, *saved.losses]), choices, SAVE)

    def _failed(self, failure: Failure) -> None:
        state, self._is_wanted_again = self._state, False
        self._ended()
        if isinstance(failure.error, NoLabelFiles):
            FormatDialog(state.window, self.save).open()
        elif failure.details:
            state.jobs.report(failure)
        else:
            can_export = isinstance(failure.error, CannotHold)
            choices = [("Export…", state.actions["export"].trigger)] * can_export
            state.notices.post(failure.message, choices, SAVE)

    def _cancelled(self) -> None:
        self._is_wanted_again = False
        self._ended()
        self._state.notices.post("The save was stopped. Save again to finish it.", topic=SAVE)

    def _ended(self) -> None:
        self._at_rest.set()
        self._state.document.change(Editor.refresh)
        if self._is_wanted_again:
            self._is_wanted_again = False
            self.save()

    def _see_it_through(self) -> None:
        def wait(progress: Progress) -> None:
            progress.stage("Saving")
            while not self._at_rest.wait(0.02) or self._is_wanted_again:
                progress.advance(0)

        if not self._at_rest.is_set():
            see_through(self._state.window, wait)
