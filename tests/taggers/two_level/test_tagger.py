import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from annotator_gui.features.extractor import Block
from annotator_gui.features.kmeans import squared_distances
from annotator_gui.progress import SILENT
from annotator_gui.taggers.base import as_labels
from annotator_gui.taggers.two_level import study
from annotator_gui.taggers.two_level.settings import PAPER
from annotator_gui.taggers.two_level.space import Space, descriptors_of
from annotator_gui.taggers.two_level.tagger import TwoLevel
from annotator_gui.taggers.two_level.votes import neighbour_weights, vote_shares

LAYOUT = (Block("telling", 24), Block("noise", 24))


def scenes(images=240, seed=0):
    """Four looks, each of two meanings that differ a little in looks and wholly in tags."""
    random, fixed = np.random.default_rng(seed), np.random.default_rng(9)
    meaning = np.arange(images) % 8
    X = random.normal(size=(images, 48))
    X[:, :24] += 3 * fixed.normal(size=(4, 24))[meaning // 2] + fixed.normal(size=(8, 24))[meaning]
    Y = (np.arange(24) // 3 == meaning[:, None]) ^ (random.random((images, 24)) < 0.03)
    return X.astype(np.float32), Y.astype(np.int8), meaning


@pytest.fixture(scope="module")
def tagger():
    return TwoLevel(components=20).fit(*scenes()[:2], layout=LAYOUT)


def test_the_papers_form_agrees_with_a_plain_implementation():
    X, Y, _ = scenes(120)
    groups = np.arange(120)
    X[9], groups[9] = X[0], 0  # a copy with other tags, and so perhaps in another leaf
    fitted = TwoLevel(**PAPER).fit(X, Y, groups=groups, layout=LAYOUT)
    expected = np.zeros(Y.shape)
    for channel in fitted.channels_:
        points, leaves = channel.space(X), channel.index.clusters.leaves
        levels = channel.index.clusters.parents[leaves], leaves
        for image, point in enumerate(points):
            members = np.flatnonzero(groups != groups[image])
            for level in levels:
                parts = [members[level[members] == part] for part in np.unique(level[members])]
                members = min(parts, key=lambda p: np.linalg.norm(points[p].mean(0) - point))
            distances = cdist([point], points[members])[0]
            nearest = np.argsort(distances)[:10]
            d = distances[nearest]
            weights = (d[-1] - d) / (d[-1] - d[0]) if d[-1] > d[0] else np.ones(len(d))
            expected[image] += weights @ Y[members[nearest]] / weights.sum() / 2
    np.testing.assert_allclose(fitted.held_out_scores(), expected, atol=1e-3)


def test_the_counts_and_both_levels_are_found(tagger):
    clusters, meaning = tagger.channels_[0].index.clusters, scenes()[2]
    assert tagger.channels_[0].counts == (4, 2)
    assert adjusted_rand_score(clusters.parents[clusters.leaves], meaning // 2) == 1
    assert adjusted_rand_score(clusters.leaves, meaning) > 0.95
    assert tagger.weights_[0] > 2 * tagger.weights_[1]


def test_searching_every_cluster_is_an_exact_search(tagger):
    channel = tagger.channels_[0]
    points = channel.space(scenes(30, seed=1)[0])
    squares = cdist(points, channel.index.points(), "sqeuclidean") + channel.index.penalties
    found = channel.index.search(points, None, 7, share=1)
    np.testing.assert_allclose(found.distances**2, np.sort(squares)[:, :7], atol=1e-4)


@pytest.mark.parametrize("settings", [{}, PAPER])
def test_an_image_is_not_drawn_to_the_leaf_that_its_own_tags_chose(settings):
    """In many dimensions an image's own part in a leaf's mean would decide its route."""
    random = np.random.default_rng(0)
    X, Y = random.normal(size=(300, 600)), np.eye(3, dtype=np.int8)[random.integers(3, size=300)]
    assert roc_auc_score(Y, TwoLevel(**settings).fit(X, Y).held_out_scores()) < 0.57


def test_weights_run_from_one_to_zero_and_are_equal_for_equal_distances():
    distances = np.array([[1, 2, 5], [3, 3, 3], [2, np.inf, np.inf], [np.inf] * 3])
    expected = [[1, 0.75, 0], [1, 1, 1], [1, 0, 0], [0, 0, 0]]
    np.testing.assert_allclose(neighbour_weights(distances, 1), expected)


def test_an_unknown_answer_counts_for_less_than_a_no():
    Y = np.array([[1, 1, 1], [1, -1, 0]], np.int8)
    yes, unknown, no = vote_shares(np.array([[0, 1]]), np.ones((1, 2)), as_labels(Y))[0]
    assert yes > unknown > no == 0.5


def test_an_explanation_shows_what_made_the_scores(tagger):
    X, Y, _ = scenes()
    route = tagger.explain(X[5], 5)
    search = route.searches[0]
    np.testing.assert_allclose(route.scores, tagger.held_out_scores([5])[0], atol=1e-4)
    shares = search.weights @ Y[search.neighbours] / search.weights.sum()
    np.testing.assert_allclose(route.scores, shares, atol=1e-4)
    searched = np.concatenate([search.hierarchy.leaves[leaf].members for leaf in search.searched])
    assert set(search.neighbours) <= set(searched) - {5}
    assert search.candidates < len(X) / 2
    assert set(route.annotation) == set(np.flatnonzero(shares >= tagger.cutoff * shares.max()))


def test_other_settings_explain_as_a_refit_would_and_leave_the_model_alone(tagger):
    X, Y, _ = scenes()
    settings, before = {"visual_clusters": 3, "semantic_clusters": 3, "k": 4}, tagger.explain(X[5])
    refitted = TwoLevel(components=20, **settings).fit(X, Y, layout=LAYOUT)
    varied = tagger.explain(X[5], 5, settings)
    np.testing.assert_allclose(varied.scores, refitted.explain(X[5], 5).scores)
    assert len(varied.searches[0].hierarchy.leaves) == 9
    np.testing.assert_array_equal(tagger.explain(X[5]).scores, before.scores)


def test_variable_length_and_retrieval(tagger):
    X, _, meaning = scenes(40, seed=1)
    assert (tagger.predict(X, top=None) == (np.arange(24) // 3 == meaning[:, None])).mean() > 0.98
    assert set(meaning[tagger.retrieve(X, tag=6)[:5]]) == {2}


def test_the_rounds_on_show_end_in_the_real_clusters(tagger):
    channel = tagger.channels_[0].with_counts(7, 2)
    run, clusters = study.convergence(channel), channel.index.clusters
    np.testing.assert_array_equal(run.rounds[-1], clusters.parents[clusters.leaves][run.ids])
    assert len(run.errors) > 1
    assert (np.diff(run.errors) <= 1e-6).all()
    telling, noise, _ = study.descriptor_scores(tagger, SILENT)
    assert telling.clustered > 2 * noise.clustered


def test_the_span_of_a_few_images_keeps_every_distance_to_them():
    X = np.random.default_rng(0).random((40, 600), np.float32)
    X[1] = X[0]
    space = Space(descriptors_of((Block("wide", 600),), X[:30]), np.ones(1))
    spanned = space.spanned(X[:30])
    assert spanned(X).shape[1] <= 31
    expected = squared_distances(space(X), space(X[:30]))
    np.testing.assert_allclose(squared_distances(spanned(X), spanned(X[:30])), expected, atol=1e-4)
