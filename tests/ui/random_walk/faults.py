"""Collecting everything that goes wrong, each distinct fault once."""

import contextlib
import logging
import re
import sys
import threading
import traceback
from collections import Counter, deque
from unittest import mock

from PySide6.QtCore import QtMsgType, qInstallMessageHandler

MOVES_QUOTED = 8
# The offscreen platform has no window manager, and QTest objects to a drag past a window's edge.
NOT_OURS = ("This plugin does not support", "Mouse event at")


def _trace_nothing(frame, event, argument):
    return None


class Faults(logging.Handler):
    def __init__(self, announce=lambda report: None):
        super().__init__(logging.ERROR)
        self.trail = deque(maxlen=MOVES_QUOTED)
        self.reports, self.counts = {}, Counter()
        self._announce = announce

    def add(self, fault, details=""):
        key = re.sub(r"0x\w+|\d+", "#", fault)
        self.counts[key] += 1
        if key not in self.reports:
            self.reports[key] = "\n".join([fault, details.rstrip(), "After:", *self.trail])
            self._announce(self.reports[key])

    def caught(self, error):
        place = traceback.extract_tb(error.__traceback__)[-1:]
        where = "".join(f" in {frame.name}" for frame in place)
        self.add(f"{type(error).__name__}{where}", "".join(traceback.format_exception(error)))

    def emit(self, record):
        message = record.getMessage().strip()
        self.add(f"Logged: {message.splitlines()[-1]}", message)

    @contextlib.contextmanager
    def listening(self):
        log, usual = logging.getLogger("annotator_gui"), qInstallMessageHandler(self._hear_qt)
        log.addHandler(self)
        # On Python 3.11, PySide crashes on an error that C code raised inside an event handler,
        # because the exception object has yet to be made. Any tracer has it made at once.
        tracer = sys.gettrace()
        sys.settrace(tracer or (_trace_nothing if sys.version_info < (3, 12) else None))
        try:
            with (
                mock.patch.object(sys, "excepthook", lambda _, error, __: self.caught(error)),
                mock.patch.object(sys, "unraisablehook", lambda it: self.caught(it.exc_value)),
                mock.patch.object(threading, "excepthook", lambda it: self.caught(it.exc_value)),
                mock.patch("warnings.showwarning", self._hear_python),
            ):
                yield
        finally:
            sys.settrace(tracer)
            log.removeHandler(self)
            qInstallMessageHandler(usual)

    def _hear_qt(self, kind, _context, message):
        chatter = kind in (QtMsgType.QtDebugMsg, QtMsgType.QtInfoMsg)
        if not chatter and not message.startswith(NOT_OURS):
            self.add(f"Qt: {message}", "".join(traceback.format_stack(limit=6)[:-1]))

    def _hear_python(self, message, category, *_):
        self.add(f"{category.__name__}: {message}", "".join(traceback.format_stack(limit=6)[:-1]))
