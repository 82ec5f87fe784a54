import numpy as np
import pytest
from sklearn import metrics

from annotator_gui.metrics.intervals import LOTS, Resampling, interval_around
from annotator_gui.metrics.ranking import precision_recall_curve
from annotator_gui.metrics.tagging import score_tags


def awkward(seed, images=120, tags=9):
    """Heavy ties, a tag without examples, a tag never given, and images without tags."""
    random = np.random.default_rng(seed)
    truth = (random.random((images, tags)) < 0.2).astype(np.int8)
    truth[:, 0] = truth[:10] = 0
    scores = np.round(0.35 * truth + 0.65 * random.random(truth.shape), 1)
    chosen = scores >= 0.6
    chosen[:, 1] = chosen[5:15] = False
    return truth, chosen, scores


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_equals_scikit_learns(seed):
    truth, chosen, scores = awkward(seed)
    ours = score_tags(truth, chosen, scores)

    def theirs(average, labels=None):
        return metrics.precision_recall_fscore_support(
            truth, chosen, average=average, labels=labels, zero_division=0
        )

    occurring = np.flatnonzero(truth.any(axis=0))
    precision, recall, *_ = theirs("macro", occurring)
    precisions = metrics.average_precision_score(truth[:, 1:], scores[:, 1:], average=None)
    assert (ours.precision, ours.recall) == pytest.approx((precision, recall))
    assert ours.f1 == pytest.approx(2 * precision * recall / (precision + recall))
    assert ours.n_plus == np.count_nonzero(theirs(None)[1])
    assert ours.map == pytest.approx(precisions.mean())
    micro = (ours.micro_precision, ours.micro_recall, ours.micro_f1)
    assert micro == pytest.approx(theirs("micro")[:3])
    per_image = (ours.image_precision, ours.image_recall, ours.image_f1)
    assert per_image == pytest.approx(theirs("samples")[:3])
    tag = ours.per_tag
    np.testing.assert_allclose([tag.precision, tag.recall, tag.f1, tag.support], theirs(None))
    np.testing.assert_allclose(tag.average_precision, [np.nan, *precisions])


def test_unknown_pairs_are_never_scored():
    truth, chosen, scores = awkward(0)
    unknown = np.random.default_rng(1).random(truth.shape) < 0.3
    unknown[-20:] = True
    truth[unknown] = -1
    ours = score_tags(truth, chosen, scores)
    assert ours.images == 100
    for column in range(1, truth.shape[1]):
        known = ~unknown[:, column]
        answers = truth[known, column]
        expected = metrics.average_precision_score(answers, scores[known, column])
        assert ours.per_tag.average_precision[column] == pytest.approx(expected)
        expected = metrics.f1_score(answers, chosen[known, column])
        assert ours.per_tag.f1[column] == pytest.approx(expected)
    flipped = score_tags(truth, chosen ^ unknown, np.where(unknown, 9, scores))
    assert (flipped.f1, flipped.map, flipped.image_f1) == (ours.f1, ours.map, ours.image_f1)


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (3, 3)])
def test_nothing_to_find_scores_zero(shape):
    ours = score_tags(np.zeros(shape, np.int8), np.ones(shape, bool), np.zeros(shape))
    assert (ours.precision, ours.recall, ours.f1, ours.n_plus, ours.map) == (0, 0, 0, 0, 0)


def test_the_curve_equals_scikit_learns():
    truth, _, scores = awkward(0)
    precision, recall, thresholds = metrics.precision_recall_curve(truth[:, 3], scores[:, 3])
    curve = precision_recall_curve(truth[:, 3], scores[:, 3])
    np.testing.assert_allclose(curve.thresholds, thresholds[::-1])
    np.testing.assert_allclose([curve.precision, curve.recall], [precision[-2::-1], recall[-2::-1]])


@pytest.mark.parametrize("images", [120, LOTS + 150])
def test_a_draw_scores_as_its_repeated_images_do(images):
    truth, chosen, scores = awkward(2, images)
    truth[::7, 4] = truth[3] = -1
    resampling = Resampling.of(images)
    draws = resampling.figures(truth, chosen, scores)
    for draw in (0, 17):
        rows = np.repeat(np.arange(images), resampling.weights[draw, resampling.lots].astype(int))
        expected = score_tags(truth[rows], chosen[rows], scores[rows])
        for name, values in draws.items():
            assert values[draw] == pytest.approx(getattr(expected, name), abs=1e-5), name


@pytest.mark.parametrize("images", [200, 3 * LOTS])
def test_intervals_are_as_wide_as_fresh_samples_vary(images):
    fresh = [score_tags(*awkward(seed, images)) for seed in range(150)]
    draws = Resampling.of(images).figures(*awkward(0, images))
    for name in ("f1", "map", "micro_f1", "image_recall"):
        low, high = interval_around(0, draws[name])
        spread = np.std([getattr(scores, name) for scores in fresh])
        assert high - low == pytest.approx(2 * 1.96 * spread, rel=0.25), name
