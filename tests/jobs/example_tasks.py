"""Tasks for testing the worker itself. Its process imports them by name."""

import os
import time

from annotator_gui.errors import UserError


def count_up(workbench, progress, to):
    progress.stage("Counting", to)
    for number in range(to):
        progress.partial(number)
        progress.advance()
    return to


def run_forever(workbench, progress, polite):
    progress.partial("started")
    while True:
        time.sleep(0.01)
        if polite:
            progress.advance()


def tags_of(workbench, progress, row):
    return workbench.dataset.labels.tags_of(row)


def refuse(workbench, progress):
    raise UserError("No such thing.")


def crash(workbench, progress):
    os._exit(1)
