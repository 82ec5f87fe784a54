"""Noticing what other programs do to the project file, and saying what came of a reading."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer

from annotator_gui.cache import Stamp, stamp
from annotator_gui.dataset import bulk
from annotator_gui.dataset.project import Change, Editor
from annotator_gui.dataset.project.database import is_locked
from annotator_gui.dataset.project.editor import FEW_IMAGES
from annotator_gui.dataset.project.recording import note_content
from annotator_gui.errors import UserError
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.tasks import editing
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.notices import Choice
from annotator_gui.ui.widgets.waiting import see_through

LOOK_EVERY_MS = 700
RECORD_AFTER_MS = 1000
RECORD = "record"  # the slot of the job
CONFLICTS, PICTURES = "conflicts", "pictures"


class FileWatcher(QObject):
    """Tells the user when the project file changes.

    Polls, because file notifications miss network drives and files that are replaced.
    """

    def __init__(self, parent: QObject, state: AppState) -> None:
        super().__init__(parent)
        self._state, self._document = state, state.document
        self._stamps: dict[Path, Stamp] = {}
        self._conflicts = 0
        self._recorded = False
        self._unnoted = False  # the content of some edited images has yet to be noted
        self._poll = QTimer(self, interval=LOOK_EVERY_MS)
        self._poll.timeout.connect(self.look)
        self._record = QTimer(self, singleShot=True, interval=RECORD_AFTER_MS)
        self._record.timeout.connect(self._record_images)
        state.document.opened.connect(self._start)
        state.document.leaving.connect(self._finish_recording)
        state.document.labels_changed.connect(self._labels_changed)
        state.document.unsaved_changed.connect(self._announce_conflicts)

    def look(self) -> None:
        dataset, notices = self._document.dataset, self._state.notices
        if self._has_changed(dataset.project_file):
            if is_locked(dataset.project_file):
                del self._stamps[dataset.project_file]  # so as to look again next time
            elif (change := self._document.change(Editor.refresh)) and change.has_edits:
                notices.say("Took in edits from another window or command.")

    def _has_changed(self, file: Path) -> bool:
        before, self._stamps[file] = self._stamps.get(file), stamp(file)
        return before != self._stamps[file]

    def _start(self) -> None:
        self._stamps = {}
        self._conflicts, self._recorded, self._unnoted = 0, False, False
        self._record.stop()
        self._poll.start()
        self._announce_unverified()
        self._announce_conflicts()

    def _labels_changed(self, change: Change) -> None:
        if change.name and (len(change.rows) > FEW_IMAGES or not self._recorded):
            self._unnoted = True
            self._state.jobs.drop(RECORD, interrupt=False)  # its journal is out of date
            self._record.start()

    def _record_images(self) -> None:
        dataset, self._recorded = self._document.dataset, True
        self._state.jobs.submit(
            Lane.ANALYSIS,
            editing.record_images,
            dataset.project_file,
            replace(dataset.journal, start=None, baseline=[], played={}, pending={}),
            on_result=self._images_recorded,
            slot=RECORD,
        )

    def _finish_recording(self) -> None:
        """Or the next opening could not tell that the edits are on the right pictures."""
        if self._unnoted:
            self._unnoted = False
            self._record.stop()
            self._state.jobs.drop(RECORD)
            with suppress(UserError):  # the next opening says what it could not check
                see_through(self._state.window, partial(note_content, self._document.dataset))

    def _images_recorded(self, rows: np.ndarray) -> None:
        """`rows` are the edited images that have changed on disk."""
        self._unnoted = False
        if len(rows):
            text = f"{bulk.images(len(rows))} that you edited changed on disk since opening."
            self._state.notices.post(text, [("Open again", self._state.opener.reopen)])

    def _announce_unverified(self) -> None:
        dataset = self._document.dataset
        if not len(rows := np.array(dataset.journal.unverified, int)):
            return
        plan = bulk.keep_edits(dataset, rows)
        self._state.notices.post(
            f"The edits of {bulk.images(len(rows))} may have been made on another picture.",
            [
                ("Show", partial(self._state.view.show_rows, rows, "Changed pictures")),
                ("Keep the edits", partial(self._document.edit, plan.edits, plan.name)),
            ],
            PICTURES,
        )

    def _announce_conflicts(self) -> None:
        if len(self._document.conflicts) == self._conflicts:
            return
        rows = np.array(sorted(self._document.conflicts), int)
        self._conflicts, view = len(rows), self._state.view

        def show() -> None:
            view.show_rows(rows, "Conflicts")
            view.select(rows[0])

        self._state.notices.withdraw(CONFLICTS)
        if len(rows):
            text = (
                f"The label files disagree with your edits on {bulk.images(len(rows))}. "
                "Each keeps its own answer until you choose."
            )
            choices: list[Choice] = [("Compare", show), ("Keep mine", partial(self._settle, False))]
            choices.append(("Use theirs", partial(self._settle, True)))
            self._state.notices.post(text, choices, CONFLICTS)

    def _settle(self, take_theirs: bool) -> None:
        plan = bulk.settle(list(self._document.conflicts.values()), take_theirs)
        self._document.edit(plan.edits, plan.name, announce=True)
