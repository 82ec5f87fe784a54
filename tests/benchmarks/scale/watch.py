"""Watching a running window: how long its thread stalls, and how much memory it takes."""

import time
from contextlib import contextmanager, suppress

import psutil
from PySide6.QtCore import QObject, Qt, QTimer

from tests.benchmarks.scale.report import private_memory, report

TICK_MS = 5


class Watch(QObject):
    def __init__(self, window):
        super().__init__(window)
        self._window, self._last, self._ticks = window, time.perf_counter(), 0
        self.stall, self.memory, self.worker_memory = 0.0, 0.0, {}
        self.resident, self.all_processes = 0.0, 0.0
        timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(self._tick)
        timer.start()

    @contextmanager
    def timed(self, name, target=""):
        self.stall = 0.0
        self._last = started = time.perf_counter()
        yield
        self._tick()
        stall = f"longest stall {1000 * self.stall:.0f} ms"
        report(name, time.perf_counter() - started, "s", target, stall)

    def report_memory(self):
        mapped = f"{self.resident:,.0f} MB with mapped files"
        report("Peak memory of the window", self.memory, "MB", "700 MB", mapped)
        each = ", ".join(f"{lane} {size:,.0f}" for lane, size in self.worker_memory.items())
        report("Peak memory of a worker", max(self.worker_memory.values()), "MB", "4,000 MB", each)
        report("Peak memory of all processes at once", self.all_processes, "MB")

    def _tick(self):
        now = time.perf_counter()
        self.stall, self._last = max(self.stall, now - self._last), now
        self._ticks += 1
        if self._ticks % 20 == 0:
            self._weigh()

    def _weigh(self):
        self.memory = max(self.memory, own := private_memory(psutil.Process()))
        self.resident = max(self.resident, psutil.Process().memory_info().rss / 1e6)
        sizes = {}
        for lane, worker in self._window.state.jobs.workers.items():
            with suppress(psutil.Error):
                sizes[lane.value] = private_memory(psutil.Process(worker.pid)) if worker.pid else 0
        self.all_processes = max(self.all_processes, own + sum(sizes.values()))
        for lane, size in sizes.items():
            self.worker_memory[lane] = max(self.worker_memory.get(lane, 0), size)
