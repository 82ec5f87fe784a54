import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from annotator_gui.dataset.labels import UNKNOWN
from annotator_gui.predictions.best import best_columns
from annotator_gui.taggers.calibration import Calibration, learn_thresholds


def chances(images=4000, tags=10):
    random = np.random.default_rng(0)
    chance = random.beta(0.3, 1.5, (images, tags)).astype(np.float32)
    return chance, (random.random(chance.shape) < chance).astype(np.int8)


@pytest.mark.parametrize("distort", [lambda chance: 0.6 * chance, lambda chance: chance**1.5])
def test_true_probabilities_are_recovered_and_the_order_is_kept(distort):
    chance, answers = chances()
    answers[::3] = UNKNOWN
    probability = Calibration.learn(distort(chance), answers)(distort(chance))
    assert np.abs(probability - chance).mean() < 0.025
    assert (np.diff(probability.ravel()[np.argsort(distort(chance), axis=None)]) > -1e-6).all()


def test_without_answers_a_score_is_taken_at_its_word():
    scores = np.array([[0.03, 0.2, 0.5, 0.8]], np.float32)
    calibration = Calibration.learn(scores, np.full(scores.shape, UNKNOWN))
    np.testing.assert_allclose(calibration(scores), scores, atol=0.01)


def test_a_common_tag_has_its_own_threshold_and_a_rare_one_does_not():
    chance, answers = chances()
    answers[:, 0] = chance[:, 0] > 0.6
    answers[:, 1:3] = 0
    answers[chance[:, 1].argmax(), 1] = 1
    thresholds = learn_thresholds(chance, answers)
    assert thresholds[0] == pytest.approx(0.6)
    assert thresholds[1] == thresholds[2]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    arrays(
        np.float32,
        array_shapes(min_dims=2, max_dims=2, max_side=9),
        elements=st.sampled_from([-np.inf, -1.0, 0.0, 0.5, 2.0]),
    ),
    st.integers(0, 10),
)
def test_the_quick_top_is_that_of_a_stable_sort(scores, count):
    expected = np.argsort(-scores, axis=1, kind="stable")[:, :count]
    np.testing.assert_array_equal(best_columns(scores, count), expected)
