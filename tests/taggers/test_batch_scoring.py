"""The methods that are scored a batch at a time: following edits, and streaming."""

import tracemalloc

import numpy as np
import pytest

from annotator_gui.dataset.labels import ALL, IS_KNOWN, NO, UNKNOWN, YES, Labels
from annotator_gui.errors import UserError
from annotator_gui.predictions import sheet
from annotator_gui.progress import Cancelled, Progress
from annotator_gui.taggers import batch_scoring, timing
from annotator_gui.taggers.catalog import make_tagger
from annotator_gui.taggers.presumption import Coverage, Presumption
from annotator_gui.taggers.settings import Recipe
from tests.taggers.ridge.worlds import World
from tests.writable import writable


@pytest.fixture
def world(monkeypatch):
    """Large enough to count as settled, with its last ten images unlabelled."""
    monkeypatch.setattr(batch_scoring, "SETTLED_FROM", 100)
    world = World(130)
    writable(world.labels).states[120:] = UNKNOWN
    world.vectors.values[121] = world.vectors.values[120] + 1e-3
    return world


def label(world, row, tag):
    writable(world.labels).states[row] = NO
    writable(world.labels).states[row, tag] = YES


@pytest.mark.parametrize("method", ["mbrm", "hyperplane-tree", "two-level"])
def test_a_new_example_teaches_its_look_alike_but_not_itself(world, method):
    model = world.fit(method)
    before = model.scores(everyone := np.arange(len(world.truth)))
    tag = before[120].argmin()
    label(world, 120, tag)
    assert model.follow(world.labels)
    after = model.scores(everyone)
    assert after[121, tag] > before[121, tag] + 0.02
    np.testing.assert_allclose(after[120], before[120], atol=1e-3)


@pytest.mark.parametrize("method", ["mbrm", "hyperplane-tree", "two-level"])
def test_a_wide_vocabulary_takes_no_memory_for_its_noes(method):
    random, images, tags = np.random.default_rng(0), 5000, 40_000
    labels = Labels.unlabelled(images, list(map(str, range(tags))))
    labels.fill(np.arange(images), ALL, ~IS_KNOWN, NO)
    labels.set_pairs(np.arange(images).repeat(3), random.integers(tags, size=3 * images), YES)
    tagger = make_tagger(Recipe(method))
    tracemalloc.start()
    tagger.fit(random.random((images, 8), np.float32), labels).explain(tagger.X_[0], 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < images * tags


def test_presumed_noes_are_the_same_in_sparse_form():
    random = np.random.default_rng(0)
    states = random.choice([YES, NO, UNKNOWN], (200, 6), p=[0.05, 0.01, 0.94])
    labels, points = Labels.from_states(states, list("abcdef")), random.permutation(200)[:150]
    coverage = Coverage(labels.complete, np.arange(200) < 40, np.arange(6) < 2)
    presumed = Presumption(labels, np.arange(200) % 7 > 0, coverage, lambda _: 1.0)
    assert presumed.drawing.any()
    dense = presumed(labels, points)
    assert (dense != states[points]).any()
    np.testing.assert_array_equal(presumed.applied(labels, points).states, dense)


def test_more_scores_than_can_be_kept_are_refused(world, monkeypatch):
    monkeypatch.setattr(sheet, "MOST_SCORES", 100)
    with pytest.raises(UserError, match="over the limit of 100 scores"):
        world.fit("ridge")


def test_an_example_that_is_taken_back_leaves_no_trace(world):
    model = world.fit("hyperplane-tree")
    before = model.explain(121).after
    label(world, 120, 0)
    assert model.follow(world.labels)
    assert model.explain(121).after.ids[0] == 120
    writable(world.labels).states[120] = UNKNOWN
    assert model.follow(world.labels)
    np.testing.assert_array_equal(model.explain(121).after.ids, before.ids)
    np.testing.assert_allclose(model.explain(121).after.scores, before.scores, atol=1e-6)


def test_many_new_examples_take_a_new_model(world):
    model = world.fit("mbrm")
    label(world, slice(120, None), 0)
    assert not model.follow(world.labels)


class Impatient(Progress):
    """Cancels as soon as it has been shown these rows."""

    def __init__(self, rows):
        self.waiting, self.shown = set(rows), {}

    def partial(self, patch):
        self.shown |= dict(zip(patch.rows.tolist(), patch.predictions.probability, strict=True))
        if self.waiting <= set(self.shown):
            raise Cancelled


def test_a_slow_method_streams_the_images_in_sight_first_and_resumes(world, monkeypatch):
    monkeypatch.setattr(timing, "BATCH_SECONDS", 0)
    monkeypatch.setattr(batch_scoring, "PARTIAL_SECONDS", 0)
    expected, model, scored = world.fit("mbrm").predict(), world.fit("mbrm"), []
    score = model.tagger._scores
    monkeypatch.setattr(model.tagger, "_scores", lambda query: scored.append(1) or score(query))
    for in_sight in ([125, 126], [90, 128], [126]):
        with pytest.raises(Cancelled):
            model.predict(watcher := Impatient(in_sight), np.array(in_sight))
        for row in in_sight:
            # The calibration improves as more is scored, but the order is the image's own.
            assert np.argsort(-watcher.shown[row]).tolist() == expected.ranked(row).tolist()
    assert len(scored) < 45
    np.testing.assert_allclose(model.predict().probability, expected.probability, atol=1e-3)
    assert len(scored) == 130


def test_a_tag_with_yeses_alone_is_not_suggested_everywhere():
    world = World(300)
    writable(world.labels).states[:, 0] = UNKNOWN
    model = world.fit("two-level")
    writable(world.labels).states[np.flatnonzero(world.truth[:, 0])[:25], 0] = YES
    suggested = model.update(world.labels).chosen(None)[:, 0]
    assert suggested[world.truth[:, 0] == 0].mean() < 0.2 < suggested[world.truth[:, 0] == 1].mean()
