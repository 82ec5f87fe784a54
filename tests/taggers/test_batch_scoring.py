"""The methods that are scored a batch at a time: following edits, and streaming."""

import numpy as np
import pytest

from annotator_gui.dataset.labels import NO, UNKNOWN, YES
from annotator_gui.taggers import batch_scoring
from tests.taggers.ridge.worlds import World


@pytest.fixture
def world(monkeypatch):
    """Large enough to count as settled, with its last ten images unlabelled."""
    monkeypatch.setattr(batch_scoring, "SETTLED_FROM", 100)
    world = World(130)
    world.labels.states[120:] = UNKNOWN
    world.vectors.values[121] = world.vectors.values[120] + 1e-3
    return world


def label(world, row, tag):
    world.labels.states[row] = NO
    world.labels.states[row, tag] = YES


@pytest.mark.parametrize("method", ["mbrm", "hyperplane-tree", "two-level"])
def test_a_new_example_teaches_its_look_alike_but_not_itself(world, method):
    model = world.fit(method)
    before = model.predict().ranking.copy()
    tag = before[120].argmin()
    label(world, 120, tag)
    after = model.update(world.labels).ranking
    assert after[121, tag] > before[121, tag] + 0.02
    np.testing.assert_allclose(after[120], before[120], atol=1e-3)


def test_an_example_that_is_taken_back_leaves_no_trace(world):
    model = world.fit("hyperplane-tree")
    before = model.explain(121).after
    label(world, 120, 0)
    assert model.follow(world.labels)
    assert model.explain(121).after.ids[0] == 120
    world.labels.states[120] = UNKNOWN
    assert model.follow(world.labels)
    np.testing.assert_array_equal(model.explain(121).after.ids, before.ids)
    np.testing.assert_allclose(model.explain(121).after.scores, before.scores, atol=1e-6)


def test_many_new_examples_take_a_new_model(world):
    model = world.fit("mbrm")
    label(world, slice(120, None), 0)
    assert not model.follow(world.labels)
