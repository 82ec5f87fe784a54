"""The walk itself: a move, the checks, and now and then a rest for the workers to catch up."""

import random
import time
from contextlib import suppress

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

from annotator_gui.taggers.settings import Recipe
from tests.ui.driving import PATIENCE, close_window, new_window, pause, settle
from tests.ui.random_walk import checks
from tests.ui.random_walk.moves import Moves
from tests.ui.random_walk.scratch import Scratch

REST_EVERY = 100  # moves
LONGEST_REST = 2  # seconds; the walk then goes on, with the jobs still running
FROZEN = 2  # seconds of the window's own processor time in one move
# From halfway to the end. Thumbnails, fonts and pages made on first use are in by then.
MOST_GROWTH_MB, MOST_GROWTH_OF_WIDGETS = 60, 1.25


def walk(home, actions, seed, faults):
    """Adds to `faults`, and returns the window's footprints halfway and at the end."""
    draws = random.Random(seed)
    scratch = Scratch(home, draws)
    with scratch.confining(), faults.listening():
        window = new_window()
        try:
            walker = Walker(window, scratch, draws, faults)
            footprints = [walker.take(half) for half in (actions // 2, actions - actions // 2)]
        finally:
            close_window(window)
            QApplication.clipboard().clear()  # offscreen, it would outlive Python and crash
    (memory, widgets), (later_memory, later_widgets) = footprints
    if later_memory > memory + MOST_GROWTH_MB:
        faults.add(f"Memory grew from {memory:.0f} to {later_memory:.0f} MB")
    if later_widgets > widgets * MOST_GROWTH_OF_WIDGETS:
        faults.add(f"Widgets grew from {widgets} to {later_widgets}")
    return footprints


class Walker:
    def __init__(self, window, scratch, draws, faults):
        self._window, self._state = window, window.state
        self._scratch, self._draws, self._faults = scratch, draws, faults
        self._moves = Moves(window, scratch, draws)
        self._count, self._heard = 0, {}
        # A menu that runs its own event loop would wait for ever for the next move.
        self._rescue = QTimer(window, interval=300, timeout=self._leave_menu)
        self._return_to_start()

    def take(self, actions):
        for _ in range(actions):
            self._count += 1
            self._guarded(self._move)
            if self._count % REST_EVERY == 0:
                self._guarded(self._rest)
        self._guarded(self._rest)
        self._guarded(self._return_to_start)
        return checks.footprint()

    def _move(self):
        move, started = self._moves.next(), time.thread_time()
        self._faults.trail.append(f"  {self._count} {move.__name__}")
        self._rescue.start()
        self._faults.trail[-1] += f": {move()}"
        self._rescue.stop()
        pause(self._draws.choice([0, 0, 0, 1, 1, 30]))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if time.thread_time() - started > FROZEN:
            self._faults.add(f"The window froze on {move.__name__}")
        self._report(checks.stale_results(self._state))
        if self._count % 5 == 0:
            self._report(checks.nameless_inputs(self._moves.surface))

    def _rest(self):
        with suppress(TimeoutError):
            settle(self._window, LONGEST_REST)
        self._report(self._silent_jobs())
        self._report(checks.differences_from_journal(self._state))
        if self._state.jobs.idle:
            checks.question_workers(self._state, self._faults.add)
            settle(self._window)

    def _silent_jobs(self):
        running = (worker.running for worker in self._state.jobs.workers.values())
        now, signs = time.monotonic(), [(job, job.status) for job in running if job]
        self._heard = {sign: self._heard.get(sign, now) for sign in signs}
        for (job, _), since in self._heard.items():
            if now - since > PATIENCE:
                yield f"The job {job.task.__name__} hangs"

    def _return_to_start(self):
        """Whatever has happened, the window must still open a dataset and predict its tags."""
        state = self._state
        while (surface := self._moves.surface) is not self._window:
            surface.close()
            pause(1)
        self._scratch.restore()
        state.jobs.cancel()
        # Its usual descriptors are so slow that its lessons would seldom be reached.
        state.modelling.choose(Recipe("two-level", "builtin"))
        state.modelling.choose(Recipe())
        state.opener.open(self._scratch.datasets[0])
        settle(self._window)
        if not state.modelling.active or state.document.dataset.root != self._scratch.datasets[0]:
            self._faults.add("The window no longer predicts", str(state.notices.standing))
        self._report(checks.differences_from_journal(state))
        for workspace in self._window.work_area.workspaces.tabs:
            state.view.show_workspace(workspace)
            pause(1)

    def _leave_menu(self):
        if popup := QApplication.activePopupWidget():
            popup.close()

    def _report(self, faults):
        for fault in faults:
            self._faults.add(fault)

    def _guarded(self, step):
        try:
            step()
        except Exception as error:
            self._faults.caught(error)
