"""The inspector's top 5 beside the truth."""

from dataclasses import replace

import numpy as np

from annotator_gui.analysis.verdicts import Verdict
from annotator_gui.dataset.project import SetTags
from tests.ui.driving import click_tile, press


def test_each_of_the_top_5_is_marked_as_true_or_not_whatever_its_threshold(demo_window):
    state, inspector = demo_window.state, demo_window.work_area.inspector
    predictions = state.document.predictions
    ranked = [predictions.tags[column] for column in predictions.top(7)[3]]
    true = [ranked[0], ranked[4], ranked[6]]
    state.document.edit(SetTags([3], tags=true), "Label")
    only_the_best = np.full(len(predictions.tags), predictions.probability[3].max())
    state.modelling.show_own(replace(predictions, thresholds=only_the_best))
    click_tile(demo_window, 3)

    for _ in ("the suggested set", "the top 5"):
        right = {line.tag: line.verdict for line in inspector.top.lines}
        assert [right[tag] for tag in ranked] == [
            *(Verdict.CORRECT, Verdict.WRONG, Verdict.WRONG, Verdict.WRONG, Verdict.CORRECT),
            *(None, Verdict.MISSED),
        ]
        left = {line.tag: line.verdict for line in inspector.truth.lines}
        assert left == {tag: right[tag] for tag in true}
        press("Ctrl+T")
