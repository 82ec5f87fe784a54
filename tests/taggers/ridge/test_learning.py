"""What the ridge makes of names, of few answers and of awkward vocabularies."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels
from annotator_gui.features.extractor import Block
from annotator_gui.features.sphere import Sphere
from annotator_gui.taggers.ridge.tagger import Ridge
from tests.taggers.ridge.worlds import World
from tests.writable import writable


def precision_with(world, labelled, tags=slice(None), **settings):
    """The mean average precision on the last 200 images, with only the first few labelled."""
    writable(world.labels).states[:] = UNKNOWN
    writable(world.labels).states[:labelled] = world.truth[:labelled]
    probability = world.fit(**settings).predict().probability
    return average_precision_score(world.truth[-200:, tags], probability[-200:, tags])


def test_names_alone_suggest_tags():
    world = World(300, block="siglip")
    assert precision_with(world, 0) > 0.9
    assert world.truth[world.fit().predict().chosen(None)].mean() > 0.7  # chance is 0.15


def test_names_help_where_labels_are_few():
    world = World(300, block="siglip")
    assert precision_with(world, 20) > precision_with(world, 20, names=False) + 0.2


@pytest.mark.parametrize("renamed", [slice(None), slice(0, 2)])
def test_meaningless_names_cost_next_to_nothing(renamed):
    world = World(300, block="siglip")
    writable(world.labels).tags[renamed] = [f"class_{number}" for number in range(6)][renamed]
    without = precision_with(world, 80, renamed, names=False)
    assert precision_with(world, 80, renamed) > without - 0.02


def test_a_name_that_is_only_a_code_suggests_nothing_until_it_has_examples():
    world = World(300, block="siglip")
    writable(world.labels).tags[:3] = "class_7", "42", "n02084071"
    writable(world.labels).states[:] = UNKNOWN
    assert world.fit().predict().chosen(None).any(axis=0).tolist() == [False] * 3 + [True] * 3


def test_a_new_tag_is_suggested_at_once_and_changes_no_other_score():
    world = World(300, block="siglip")
    *known, name = world.labels.tags
    world.labels = Labels.unlabelled(300, known)
    writable(world.labels).states[:] = world.truth[:, :-1]
    model = world.fit()
    before = model.predict()
    world.labels.add_tags([name])
    after = model.update(world.labels)
    np.testing.assert_array_equal(after.probability[:, :-1], before.probability)
    suggested = after.chosen(None)[:, -1]
    assert world.truth[suggested, -1].mean() > 0.8
    assert suggested.sum() > world.truth[:, -1].sum() / 2


@pytest.mark.parametrize("refit", [False, True])
def test_a_tag_that_was_only_ever_added_is_not_suggested_everywhere(refit):
    world = World(400)
    writable(world.labels).states[:, 0] = UNKNOWN
    model = world.fit()
    writable(world.labels).states[np.flatnonzero(world.truth[:, 0])[:25], 0] = YES
    predictions = world.fit().predict() if refit else model.update(world.labels)
    suggested = predictions.chosen(None)[:, 0]
    assert suggested[world.truth[:, 0] == 1].mean() > 0.5
    assert suggested[world.truth[:, 0] == 0].mean() < 0.25


@pytest.mark.parametrize("refit", [False, True])
@pytest.mark.parametrize("noes", [0, 3])
def test_a_tag_put_on_images_with_nothing_in_common_is_seldom_suggested(refit, noes):
    world = World(600, 30, 0.1)
    world.vectors.values[:] += 0.3  # what an encoder sees in every photo
    model, labels = world.fit(), world.labels
    world.labels = labels = labels.copy()
    labels.add_tags(["new"])
    writable(labels).states[:60, -1], writable(labels).states[60 : 60 + noes, -1] = YES, NO
    given = labels.states.copy()
    predictions = world.fit().predict() if refit else model.update(labels)
    assert predictions.chosen(None)[:, -1].mean() < 0.2
    assert np.array_equal(labels.states, given)


@pytest.mark.parametrize("complete", [0, 150])
def test_a_label_file_of_yeses_teaches_nearly_as_well_as_a_full_one(complete):
    world = World(400, 8, 0.2)
    full = world.truth[world.fit().predict().chosen(None)].mean()
    writable(world.labels).states[complete:] = np.where(world.truth[complete:], YES, UNKNOWN)
    suggested = world.fit().predict().chosen(None)
    assert world.truth[suggested].mean() > full - 0.1
    assert suggested[world.truth == 1].mean() > 0.8


def test_a_tag_that_most_images_were_found_to_have_is_still_suggested_on_most():
    world = World(500, 3, [0.8, 0.2, 0.2])
    writable(world.labels).states[100:] = UNKNOWN
    assert world.fit().predict().chosen(None)[100:, 0].mean() > 0.7


@pytest.mark.parametrize("block", ["vector", "siglip"])
@pytest.mark.parametrize(("images", "tags", "labelled"), [(1, 1, 1), (30, 1, 1), (30, 4, 1)])
def test_the_least_there_can_be_to_learn_from(block, images, tags, labelled):
    world = World(images, tags, block=block)
    writable(world.labels).states[:labelled, 0], writable(world.labels).states[labelled:] = (
        YES,
        UNKNOWN,
    )
    world.labels.add_tags(["unused"])
    model = world.fit()
    predictions = model.predict()
    assert predictions.ready.all()
    assert ((predictions.probability > 0) & (predictions.probability < 1)).all()
    assert model.explain(0).examples == 0


def test_identical_images_without_a_group_do_not_break_the_fit():
    scores = Ridge().fit(np.ones((50, 8)), np.tile([1, 0], (50, 1))).held_out_scores()
    assert (scores[:, 0] > 0.9).all()
    assert (np.abs(scores[:, 1]) < 0.1).all()


def test_noisy_labels_get_more_smoothing_and_a_given_setting_is_kept():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 3))
    clean = (X > 0.5).astype(np.int8)
    noisy = clean ^ (random.random(clean.shape) < 0.35)
    smooth, sharp = (Ridge().fit(X, Y).choice_ for Y in (noisy, clean))
    assert smooth.penalty / smooth.sharpness > 4 * sharp.penalty / sharp.sharpness
    assert Ridge(penalty=0.07).fit(X, noisy).choice_.penalty == 0.07


def test_blocks_have_an_equal_say_whatever_their_scale():
    X = np.random.default_rng(0).random((20, 12)) * np.repeat([1, 1e4, 1e-3], 4)
    layout = (Block("a", 4, "histogram"), Block("b", 4), Block("c", 4, "embedding"))
    points = Sphere(X, layout)(X)
    np.testing.assert_allclose(np.square(points).reshape(20, 3, 4).sum(axis=2), 1 / 3, rtol=1e-4)


@pytest.mark.parametrize("images", [12, 200])
def test_names_alone_find_what_every_image_in_a_folder_shows(images):
    world = World(images, rates=np.r_[1, [0.1] * 5], block="siglip")
    writable(world.labels).states[:] = UNKNOWN
    assert np.mean(world.fit().predict().probability.argmax(axis=1) == 0) > 0.8


def test_settings_do_not_hang_on_one_tag_where_each_is_answered_on_other_images():
    world = World(900, tags=20, rates=0.1)
    asked = np.random.default_rng(0).random(world.truth.shape) < 0.4
    answers = np.where(asked, world.truth, UNKNOWN)
    most_asked = np.argsort(-asked.sum(axis=0))
    fits = [Ridge().fit(world.vectors.values, answers[:, most_asked[at:]]) for at in range(3)]
    assert len({(fit.choice_.sharpness, fit.choice_.penalty) for fit in fits}) == 1
