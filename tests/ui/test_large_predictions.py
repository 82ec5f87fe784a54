"""The window with predictions that take too long to renew whole after each edit."""

import numpy as np

from annotator_gui.dataset.project import Answer, DeleteTag
from annotator_gui.jobs.remembered import recall
from annotator_gui.taggers.settings import Recipe
from annotator_gui.ui.state import modelling
from tests.benchmarks.scale.folders import tagged_folder
from tests.ui.driving import wait_until


def test_they_follow_edits_scrolling_and_the_vocabulary_and_are_remembered(
    window, tmp_path, monkeypatch
):
    monkeypatch.setattr(modelling, "SETTLE_AFTER", 0.2)
    monkeypatch.setattr(modelling, "QUICK_RESCORING", 0)
    monkeypatch.setattr(modelling, "PAUSE_PER_SECOND_OF_RESCORING", 1e6)
    folder, vectors = tagged_folder(tmp_path, 4300)
    state, document = window.state, window.state.document
    state.modelling.choose(Recipe(features=str(vectors), settings={"landmarks": 256}))
    state.opener.open(folder)
    wait_until(lambda: state.modelling.active and state.modelling.active.features == str(vectors))
    whole = document.predictions
    before = whole.probability[:, 0].copy()

    def refreshed():
        return document.predictions.probability[:, 0] != before

    document.edit(Answer([0], whole.tags[0], 1 - document.labels.states[0, 0]), "Flip")
    wait_until(lambda: refreshed()[1:20].any())
    assert not refreshed()[1000:].any()
    state.view.select(4000)
    wait_until(lambda: refreshed()[4000:].any())
    assert not refreshed()[1000:3000].any()

    document.edit(Answer(np.arange(3), "new"), "Add")
    assert document.predictions.ready.all()
    wait_until(lambda: (document.predictions.probability[:, -1] > 0).all())
    kept = document.predictions.probability[:, 1:].copy()
    document.edit(DeleteTag(whole.tags[0]), "Delete")
    assert document.predictions.ready.all()
    np.testing.assert_allclose(document.predictions.probability, kept, atol=1e-6)
    wait_until(lambda: recall(document.dataset, state.modelling.active))

    early = []
    document.predictions_changed.connect(lambda: early.append(state.modelling.active is None))
    state.opener.open(folder)
    wait_until(lambda: early)
    assert early[0]
