from types import SimpleNamespace

import numpy as np

from annotator_gui.ui.state.stream import LOOK_EVERY_MS, Stream
from tests.ui.driving import pause, wait_until


def test_a_slow_method_is_asked_again_once_for_each_new_view_and_never_while_fitting(qapp):
    view, jobs = SimpleNamespace(current=0, on_screen=np.arange(8)), ["first"]
    stream = Stream(None, view, lambda: jobs[-1])

    def ask_again():
        stream.note_request()
        jobs.append(object())

    stream.note_request()
    assert not stream.flowing
    stream.note_answer(ask_again)
    pause(2 * LOOK_EVERY_MS)
    assert len(jobs) == 1
    view.on_screen = np.arange(100, 108)
    wait_until(lambda: len(jobs) == 2, 10)
    view.on_screen = np.arange(200, 208)
    pause(2 * LOOK_EVERY_MS)
    assert len(jobs) == 2, "the second job has yet to answer"
    stream.note_answer(ask_again)
    wait_until(lambda: len(jobs) == 3, 10)
