import numpy as np
import pytest

from annotator_gui.analysis.acceptance import Acceptance
from annotator_gui.dataset.labels import UNKNOWN, YES, Labels, Origin
from annotator_gui.predictions import Predictions, ScoreMatrix
from tests.writable import writable


def test_the_expected_precision_is_what_an_overconfident_model_really_achieves():
    random = np.random.default_rng(0)
    scores = random.random((2000, 3), np.float32)
    truth = random.random((2000, 3)) < scores * 0.7
    labels = Labels.unlabelled(2000, ["a", "b", "c"])
    writable(labels).states[:1000], labels.complete[:1000] = truth[:1000], True
    predictions = Predictions(
        "", labels.tags, ScoreMatrix.of(scores), np.zeros(3), np.ones(2000, bool)
    )
    acceptance = Acceptance(labels, predictions, np.arange(1800))

    taken = np.zeros((2000, 3), bool)
    for edit in acceptance.plan(0.8).edits:
        assert (edit.state, edit.origin) == (YES, Origin.BULK)
        taken[edit.rows, labels.tags.index(edit.tag)] = True
    in_scope = np.arange(2000)[:, None] < 1800
    assert np.array_equal(taken, (scores >= 0.8) & (labels.states == UNKNOWN) & in_scope)
    forecast = acceptance.forecast(0.8)
    assert forecast.tags == taken.sum()
    assert forecast.precision == pytest.approx(truth[taken].mean(), abs=0.06)
