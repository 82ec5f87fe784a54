"""What must hold after every move, and whenever the window has come to rest."""

import gc
from dataclasses import replace
from functools import partial

import numpy as np
import psutil
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication

from annotator_gui.dataset.journal_state import JournalState
from annotator_gui.dataset.labels import PER_IMAGE
from annotator_gui.dataset.project import replay
from tests.ui.random_walk.moves import describe, in_sight
from tests.ui.random_walk.probe import dataset_held


def stale_results(state):
    if not state.document.is_open:
        return
    images, tags = len(state.document.dataset), state.document.labels.tags
    if not np.array_equal(state.document.tally.tags, state.document.labels.counts()):
        yield "The tags' counts are out of date"
    if (predictions := state.document.predictions) is not None:
        if predictions.tags != tags or predictions.probability.shape[1] != len(tags):
            yield "The predictions are of another vocabulary"
        if len(predictions.ready) != images:
            yield "The predictions are of another dataset"
    if (overview := state.clustering.value) and len(overview.numbers) != images:
        yield "The clusters are of another dataset"
    suspects = state.suspects.current
    if suspects and ((suspects.rows >= images).any() or (suspects.columns >= len(tags)).any()):
        yield "The suspected errors are of another dataset or vocabulary"
    view = state.view
    if len(view.selected) != images or max(view.rows.max(initial=0), view.current or 0) >= images:
        yield "The images on show are of another dataset"


def nameless_inputs(surface):
    if surface.windowType() == Qt.WindowType.Popup:  # it goes by the name of what opened it
        return
    for widget in in_sight(surface):
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            text = widget.text() if isinstance(widget, QAbstractButton) else ""
            if not widget.accessibleName() and not any(map(str.isalnum, text)):
                yield f"No accessible name: {describe(widget)}"


def differences_from_journal(state):
    dataset = state.document.dataset
    replayed = replace(
        dataset, labels=dataset.imported.labels.copy(), journal=JournalState(), problems=[]
    )
    replay(replayed, read_after=dataset.journal.read_after)  # a save may have outdated the reading
    for part in _differing(dataset.labels, replayed.labels):
        yield f"The labels' {part} differ from the journal's"


def question_workers(state, report):
    """Each running worker must hold the dataset and the labels that the window shows."""

    def compare(lane, held):
        root, labels = held
        if root != state.document.dataset.root or _differing(labels, state.document.labels):
            report(f"The {lane.value} worker holds other labels than the window")

    for lane, worker in state.jobs.workers.items():
        if worker.pid and not worker.jobs:
            state.jobs.submit(lane, dataset_held, on_result=partial(compare, lane))


def footprint():
    """The window's memory in MB, and how many widgets it has."""
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6, len(QApplication.allWidgets())


def _differing(one, other):
    parts = ("tags", "states", "origins", *PER_IMAGE)
    return [each for each in parts if not np.array_equal(getattr(one, each), getattr(other, each))]
