"""A tag is learnt however common it is, and noes are presumed only from yeses alone."""

from dataclasses import replace

import numpy as np
import pytest

from annotator_gui.analysis.acceptance import Acceptance
from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels
from annotator_gui.dataset.project import RenameTag
from annotator_gui.features.extractor import Block
from annotator_gui.taggers.model import Model
from annotator_gui.taggers.presumption import SampleLikeness
from annotator_gui.taggers.settings import Recipe
from tests.taggers.ridge.worlds import World
from tests.writable import writable

UNLABELLED = 200


def partly_labelled(labelled, rates, seed=0):
    world = World(labelled + UNLABELLED, len(rates), rates, seed=seed)
    writable(world.labels).states[labelled:], world.labels.complete[:labelled] = UNKNOWN, True
    return world


@pytest.mark.parametrize("rate", [0.01, 0.1, 0.5, 0.9, 0.97, 1.0])
@pytest.mark.parametrize(
    ("method", "labelled"),
    [("ridge", 10), ("ridge", 100), ("ridge", 1000), ("mbrm", 100), ("two-level", 30)],
)
def test_scores_average_the_base_rate(method, labelled, rate):
    world = partly_labelled(labelled, [rate, 0.2, 0.3, 0.1])
    predictions = world.fit(method).predict()
    seen = world.truth[:labelled, 0].mean()
    slack = 0.03 + np.sqrt(rate * (1 - rate) / labelled) * 2
    assert predictions.probability[labelled:, 0].mean() == pytest.approx(seen, abs=slack)
    if rate >= 0.9:
        assert predictions.chosen(None)[labelled:, 0].mean() > 0.85


@pytest.mark.parametrize("rates", [[1.0], [1.0, 0.3, 0.2]])
def test_accepting_suggestions_gives_a_tag_that_every_labelled_image_has(rates):
    world = partly_labelled(100, rates)
    rest = np.arange(100, 100 + UNLABELLED)
    plan = Acceptance(world.labels, world.fit().predict(), rest).plan(0.7)
    assert next(edit for edit in plan.edits if edit.tag == "tag0").rows.tolist() == rest.tolist()


def test_images_that_were_picked_for_a_tag_do_not_make_it_common():
    world = World(400, 3, 0.15)
    world.vectors.values[world.truth[:, 0] == 1] += 0.1
    picked = np.flatnonzero(world.truth[:, 0])[:20]
    writable(world.labels).states[:] = UNKNOWN
    writable(world.labels).states[picked], world.labels.complete[picked] = world.truth[picked], True
    suggested = world.fit().predict().chosen(None)[:, 0]
    assert suggested[world.truth[:, 0] == 0].mean() < 0.1 < suggested[world.truth[:, 0] == 1].mean()


def test_a_tag_typed_on_one_ordinary_image_after_another_is_common():
    world = World(230, 4, [1.0, 0.4, 0.4, 0.3])
    writable(world.labels).states[:] = np.where(
        world.truth & (np.arange(230) < 30)[:, None], YES, UNKNOWN
    )
    dataset = replace(world.dataset(), imported=Imported(Labels.unlabelled(230)))
    assert Model(Recipe(), dataset, world.vectors).predict().probability[30:, 0].min() > 0.8


def test_a_common_tag_with_real_noes_on_its_own_images_needs_no_presumed_ones():
    world = World(600, 3, [0.8, 0.3, 0.3])
    for tag in range(3):
        writable(world.labels).states[np.arange(600) % 4 != tag, tag] = UNKNOWN
    assert world.fit().predict().probability[:, 0].mean() == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize("refit", [False, True])
def test_renaming_a_tag_from_a_file_of_yeses_changes_no_score(refit):
    world = World(300, 4, [0.6, 0.2, 0.2, 0.2])
    writable(world.labels).states[world.labels.states == NO] = UNKNOWN
    assert (world.labels.states == YES).any()
    dataset = replace(world.dataset(), imported=Imported(world.labels.copy()))
    model = Model(Recipe(), dataset, world.vectors)
    before = model.predict()
    RenameTag("tag0", "renamed").apply(dataset)
    after = (
        Model(Recipe(), dataset, world.vectors).predict() if refit else model.update(dataset.labels)
    )
    np.testing.assert_allclose(after.probability, before.probability, atol=2e-3)
    np.testing.assert_array_equal(after.thresholds, before.thresholds)


def test_a_few_outliers_do_not_make_a_fair_sample_look_picked():
    random = np.random.default_rng(0)
    values = random.normal(size=(400, 32)).astype(np.float32)
    values[40:] += 300 * random.normal(size=32)
    likeness = SampleLikeness(values, (Block("any", 32),), np.arange(400), np.ones(400, bool))
    assert abs(likeness(random.random(400) < 0.3)) < 0.1 < likeness._usual
