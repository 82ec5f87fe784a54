"""How soon the Lab redraws after a slider moves, on Corel5k. It takes a few minutes.

python -m tests.benchmarks.lab_sliders [FOLDER]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from annotator_gui.ui.workspaces.lab.workspace import LabWorkspace
from tests.benchmarks.paper_a import COREL5K
from tests.ui.driving import close_window, new_window, open_folder, pause, settle, wait_until

TARGET_MS = 200
STEP = 5  # the descent, and the fusion: each shows what every slider does
PLACES = (0.1, 0.3, 0.6, 1.0, 0.0)  # along each slider


def redraw_times(lab, slider):
    for place in dict.fromkeys(round(share * slider.maximum()) for share in PLACES):
        if place != slider.value():
            started = time.perf_counter()
            slider.setValue(place)
            pause(1)
            wait_until(lambda: lab.answer_view.answered)
            lab.stage.step.figure.repaint()
            yield 1000 * (time.perf_counter() - started)


def main(folder=COREL5K):
    with tempfile.TemporaryDirectory() as scratch:
        window = open_folder(new_window(), Path(folder), project=Path(scratch, "project.sqlite"))
        window.state.view.show_workspace("Lab")
        lab = window.findChild(LabWorkspace)
        print(f"Target: {TARGET_MS} ms, except where a refit shows its progress")
        for index, stage in enumerate(lab.stages):
            lab.choose_lesson(index)
            stage.go(min(STEP, len(stage.lesson.steps) - 1))
            for name, control in lab.sliders.by_name.items():
                lab.form.buttons[0].click()  # resets the other sliders
                settle(window, 1200)
                times = list(redraw_times(lab, control.slider))
                median, slowest = statistics.median(times), max(times)
                print(
                    f"{stage.lesson.title}, {name}: median {median:.0f} ms, slowest {slowest:.0f}"
                )
        close_window(window)


if __name__ == "__main__":
    main(*sys.argv[1:])
