"""New images and changed label files appear by themselves."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from annotator_gui.dataset.folder_survey import Survey, survey
from annotator_gui.jobs.lanes import Lane
from annotator_gui.jobs.messages import Failure
from annotator_gui.jobs.tasks import saving
from annotator_gui.ui.inspector.entry import TagEntry
from annotator_gui.ui.places import PluginPlaces
from annotator_gui.ui.plugins.saving.commands import SAVE
from annotator_gui.ui.state.app_state import AppState
from annotator_gui.ui.state.opener import OPENING

TICK_MS = 200
LEAST_REST = 1.0  # seconds between surveys
REST_PER_WORK = 20  # so that a large folder takes a twentieth of a core
IMAGES_A_SECOND = 100_000  # a guess at a survey's speed, until there has been one
IDLE_BEFORE_REOPENING = 1.5  # seconds
OVERRULED = "overruled"
WATCH = "watch"  # the slot of the job, and the topic of its notice


class FolderWatcher(QObject):
    """It polls, because file notifications miss network drives, and run out on large folders."""

    def __init__(self, state: AppState, places: PluginPlaces) -> None:
        super().__init__(state)
        self._state, self._document = state, state.document
        self._thread, self._stop = ThreadPoolExecutor(1), Event()
        self._running: Future[Survey | None] | None = None
        self._last: Survey | None = None
        self._due = self._active_at = 0.0
        self._has_changed = self._must_reopen = False
        self._timer = QTimer(self, interval=TICK_MS)
        self._timer.timeout.connect(self._tick)
        state.document.opened.connect(self._start)
        state.document.ready.connect(self._announce_opening)
        state.document.labels_changed.connect(lambda: state.notices.withdraw(OVERRULED))
        state.closing.connect(self._close)
        for signal in (state.view.selection_changed, state.document.labels_changed):
            signal.connect(self._note_activity)

    def _start(self) -> None:
        self._stop.set()
        self._stop, self._running, self._last = Event(), None, None
        self._has_changed = self._must_reopen = False
        self._rest(len(self._document.dataset) / IMAGES_A_SECOND)
        self._timer.start()

    def _announce_opening(self) -> None:
        if (moved := self._document.moved) is not None:
            stayed = int((moved >= 0).sum())
            new, gone = len(self._document.dataset) - stayed, len(moved) - stayed
            news = f"{new:,} new, {gone:,} gone" if new or gone else "none new, none gone"
            self._announce(f"Read the folder again: {news}.")
        elif any(step.name for step in self._document.dataset.journal.pending.values()):
            self._announce()

    def _close(self) -> None:
        self._timer.stop()
        self._stop.set()
        self._thread.shutdown()

    def _note_activity(self) -> None:
        self._active_at = time.monotonic()

    def _rest(self, worked: float) -> None:
        self._due = time.monotonic() + max(LEAST_REST, REST_PER_WORK * worked)

    def _tick(self) -> None:
        state, dataset = self._state, self._document.dataset
        if state.jobs.pending(OPENING) or state.jobs.workers[Lane.FILES].jobs:
            return
        if self._must_reopen:
            self._reopen_when_idle()
        elif self._running is None and time.monotonic() >= self._due:
            beyond = [*map(str, dataset.imported.files), *dataset.imported.outside]
            self._running = self._thread.submit(survey, dataset.root, beyond, self._stop)
        elif self._running and self._running.done():
            found, self._running = self._running.result(), None
            self._rest(found.seconds if found else 0)
            if found:
                self._compare(found)

    def _compare(self, found: Survey) -> None:
        """It waits for two surveys that agree, so as not to read a file that is half written."""
        dataset, (before, self._last) = self._document.dataset, (self._last, found)
        is_behind = dataset.journal.read_after != dataset.journal.source_version
        if found.sum != before.sum if before else found.newest > dataset.imported.read_at:
            self._has_changed = True
            self._rest(found.seconds / 10)
        elif self._has_changed or is_behind:
            self._has_changed = False
            self._state.jobs.submit(
                Lane.FILES,
                saving.read_again,
                on_result=self._read,
                on_failure=self._failed,
                slot=WATCH,
            )

    def _read(self, reading: saving.NewReading | None) -> None:
        if any(notice.topic == WATCH for notice in self._state.notices.standing):
            for topic in (WATCH, SAVE):  # the files are sound again
                self._state.notices.withdraw(topic)
        if reading is None:
            self._must_reopen = True
        elif (
            change := self._document.take_in(reading.imported, reading.read_after)
        ) and change.has_edits:
            self._announce()

    def _announce(self, news: str = "") -> None:
        """What the last reading has changed. `news` is that of its images."""
        journal, notices = self._document.dataset.journal, self._state.notices
        names = [step.name for step in journal.pending.values() if step.name]
        taken = f"{names[0].replace('Take', 'Took', 1)}." if names else ""
        if journal.overruled:
            undo = "Undo that", self._state.actions["undo"].trigger
            notices.post(
                f"{taken} An older copy may have been saved over yours.", [undo], OVERRULED
            )
        notices.say(f"{news} {taken}".strip() or "Took in changes to the label files.")

    def _failed(self, failure: Failure) -> None:
        if failure.details:
            self._state.jobs.report(failure)
        else:
            text = f"The label files' changes were not taken in. {failure.message}"
            self._state.notices.post(text, [("Open again", self._state.opener.reopen)], WATCH)

    def _reopen_when_idle(self) -> None:
        """Opening closes dialogs and moves rows, which must not happen under the user's hands."""
        is_busy = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        is_typing = isinstance(field := QApplication.focusWidget(), TagEntry) and field.text()
        if is_busy or is_typing or QApplication.mouseButtons():
            self._note_activity()
        elif time.monotonic() - self._active_at > IDLE_BEFORE_REOPENING:
            self._must_reopen = False
            self._state.opener.reopen()
