"""Tasks for testing the worker itself. Its process imports them by name."""

import os
import time

import numpy as np

from annotator_gui.cache import clear_cache
from annotator_gui.errors import UserError
from annotator_gui.predictions import Predictions, ScoreMatrix


def count_up(context, progress, to):
    progress.stage("Counting", to)
    for number in range(to):
        progress.partial(number)
        progress.advance()
    return to


def run_forever(context, progress, polite):
    progress.partial("started")
    while True:
        time.sleep(0.01)
        if polite:
            progress.advance()


def tags_of(context, progress, row):
    return context.dataset.labels.tags_of(row)


def count_vectors(context, progress, features):
    return len(context.vectors(features, progress).values)


def refuse(context, progress):
    raise UserError("No such thing.")


def return_a_lambda(context, progress):
    return lambda: None


class _Unloadable:
    def __reduce__(self):
        return int, ("not a number",)


def return_what_cannot_be_loaded(context, progress):
    return _Unloadable()


def crash(context, progress):
    os._exit(1)


class _ClearsTheCache:
    """As it arrives, and so just before whatever is sent after it."""

    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return _clear_once, (self.marker,)


def _clear_once(marker):
    if not marker.exists():
        marker.touch()
        clear_cache()


def large_predictions_lost_once(context, progress, marker):
    images, tags = 4100, list(map(str, range(1000)))
    probability = np.full((images, len(tags)), 0.25, np.float32)
    predictions = Predictions(
        "", tags, ScoreMatrix.of(probability), np.ones(len(tags)), np.ones(images, bool)
    )
    return _ClearsTheCache(marker), predictions


def mean_score(context, progress, _, predictions):
    return predictions.probability.mean()
