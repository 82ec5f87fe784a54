"""What every method in the catalog must do."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from annotator_gui.errors import UserError
from annotator_gui.taggers.catalog import METHODS, make_tagger, tagger_class
from annotator_gui.taggers.settings import Recipe

pytestmark = pytest.mark.parametrize("method", METHODS)

TOPICS, TAGS = 4, 8


def topics(images=96, seed=0):
    """Clusters of vectors, each with two tags of its own, and some noise in the tags."""
    rng = np.random.default_rng(seed)
    topic = np.arange(images) % TOPICS
    centres = np.random.default_rng(99).normal(size=(TOPICS, 16))
    X = (centres[topic] + 0.5 * rng.normal(size=(images, 16))).astype(np.float32)
    Y = (np.arange(TAGS) // 2 == topic[:, None]) ^ (rng.random((images, TAGS)) < 0.05)
    return X, Y.astype(np.int8)


def fitted(method, X, Y, **options):
    return make_tagger(Recipe(method)).fit(X, Y, **options)


def test_it_learns_and_predicts_the_top_tags(method):
    tagger = fitted(method, *topics())
    X, Y = topics(24, seed=1)
    scores, chosen = tagger.decision_function(X), tagger.predict(X, top=2)
    assert scores.shape == Y.shape
    assert roc_auc_score(Y.ravel(), scores.ravel()) > 0.85
    assert (chosen.sum(axis=1) == 2).all()
    assert Y[chosen == 1].mean() > 0.85


def test_a_clone_and_a_pickle_give_the_same_scores(method):
    X, Y = topics()
    tagger = fitted(method, X, Y)
    new = topics(8, seed=1)[0]
    for twin in (clone(tagger).fit(X, Y), pickle.loads(pickle.dumps(tagger))):
        np.testing.assert_allclose(twin.decision_function(new), tagger.decision_function(new))


def test_an_images_scores_do_not_depend_on_what_is_scored_with_it(method):
    tagger, new = fitted(method, *topics()), topics(6, seed=1)[0]
    alone = np.vstack([tagger.decision_function(new[[at]]) for at in range(len(new))])
    np.testing.assert_allclose(alone, tagger.decision_function(new), atol=1e-3)


def test_changing_the_tags_of_an_image_and_its_copy_leaves_their_scores_alone(method):
    X, Y = topics()
    X[1], groups = X[0], np.maximum(np.arange(len(X)), 1)
    tagger = fitted(method, X, Y, groups=groups)
    before = tagger.held_out_scores()
    tagger.relabel(np.array([0, 1]), 1 - Y[:2])
    after = tagger.held_out_scores()
    np.testing.assert_allclose(after[:2], before[:2], atol=1e-4)
    assert np.abs(after[2:] - before[2:]).max() > 1e-3


@pytest.mark.parametrize("copies", [1, 2])
def test_shuffled_labels_bring_held_out_scores_to_chance(method, copies):
    X, Y = topics(128 // copies)
    groups = np.repeat(np.arange(len(X)), copies)

    def area_under_curve(seed):
        shuffled = np.random.default_rng(seed).permutation(Y)[groups]
        scores = fitted(method, X[groups], shuffled, groups=groups).held_out_scores()
        return roc_auc_score(shuffled, scores)

    # One shuffle of so few images strays by about 0.06. A leak gives 0.8 or more.
    assert np.mean([area_under_curve(seed) for seed in range(4)]) < 0.56


def test_unknown_answers_are_not_taken_for_yes(method):
    X, Y = topics()
    Y[::2, 0] = -1  # half of these are of the tag's own topic
    Y[:, -1] = -1
    tagger = fitted(method, X, Y)
    scores = tagger.decision_function(topics(8, seed=1)[0])
    assert not np.isnan(scores).any()
    assert (scores.argmax(axis=1) != TAGS - 1).all()


@pytest.mark.parametrize(("images", "tags"), [(1, 3), (2, 1), (5, 2)])
def test_tiny_datasets_give_scores(method, images, tags):
    X = topics()[0]
    tagger = fitted(method, X[:images], np.ones((images, tags), np.int8))
    for scores in (tagger.held_out_scores(), tagger.decision_function(X[-images:])):
        assert scores.shape == (images, tags)
        assert np.isfinite(scores).all()


def test_an_explanation_can_be_sent_to_the_window(method):
    X, Y = topics()
    tagger = fitted(method, X, Y)
    for explanation in (tagger.explain(X[3], 3), tagger.explain(X[3] + 0.1)):
        sent = pickle.dumps(explanation)
        assert b"sklearn" not in sent
        assert b"scipy" not in sent
        assert type(pickle.loads(sent)) is type(explanation)


def test_every_parameter_is_a_setting_that_can_be_typed(method):
    kind = tagger_class(method)
    defaults = kind().get_params()
    typed = {setting.name: str(defaults[setting.name]) for setting in kind.SETTINGS}
    assert make_tagger(Recipe(method, settings=typed)).get_params() == defaults
    for preset, values in kind.PRESETS.items():
        assert make_tagger(Recipe(method, settings={"preset": preset})).get_params() == {
            **defaults,
            **values,
        }
    for setting in kind.SETTINGS:
        with pytest.raises(UserError, match=setting.name):
            make_tagger(Recipe(method, settings={setting.name: "banana"}))
