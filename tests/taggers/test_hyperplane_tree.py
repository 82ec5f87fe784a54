"""MBRM and the tree against their formulas, written out the slow way."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import entropy
from sklearn.svm import SVC

from annotator_gui.errors import UserError
from annotator_gui.features.extractor import Block
from annotator_gui.taggers.hyperplane_tree.explanation import Node
from annotator_gui.taggers.hyperplane_tree.hyperplanes import (
    fit_hyperplane,
    flat_view,
    generative_kernel,
)
from annotator_gui.taggers.hyperplane_tree.tagger import HyperplaneTree
from annotator_gui.taggers.mbrm import MBRM

REGIONS = (Block("regions", 4 * 5, "regions", 4),)
PAPER = HyperplaneTree.PRESETS["paper"]


@pytest.fixture(scope="module")
def topics():
    """Four topics of 4 regions by 5 features, each with two tags of its own and stray others."""
    random = np.random.default_rng(0)
    topic = np.arange(80) % 4
    X = random.normal(size=(4, 20))[topic] + random.normal(scale=0.6, size=(80, 20))
    Y = np.hstack([np.eye(4)[topic], np.eye(4)[topic], random.random((80, 6)) < 0.2])
    return X.astype(np.float32), Y.astype(np.int8)


def grown(topics, **settings):
    X, Y = topics
    return HyperplaneTree(**settings).fit(X, Y, layout=REGIONS)


def test_mbrm_as_in_the_paper_matches_its_formula(topics):
    X, Y = topics
    train, bandwidth, mu = X[:70].reshape(70, 4, 5), 3.0, 500
    mean, deviation = train.mean(axis=(0, 1)), train.std(axis=(0, 1))
    logs = [
        sum(
            logsumexp([-(((g - h) / deviation) ** 2).sum() / (2 * bandwidth) for h in J])
            for g in X[75].reshape(4, 5) - mean
        )
        for J in train - mean
    ]
    expected = np.exp(logs - logsumexp(logs)) @ (
        (mu * Y[:70].astype(int) + Y[:70].sum(0)) / (mu + 70)
    )
    model = MBRM(**MBRM.PRESETS["paper"] | {"bandwidth": bandwidth, "smoothing": 70 / (mu + 70)})
    scores = model.fit(X[:70], Y[:70], layout=REGIONS).decision_function(X[75:76])
    assert scores[0] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("kind", [MBRM, HyperplaneTree])
def test_a_groups_own_tags_never_reach_its_scores(topics, kind):
    X, Y = topics
    groups = np.r_[0, 0, 2:80]
    model = kind(smoothing=0.5).fit(X, Y, groups=groups, layout=REGIONS)
    before = model.held_out_scores(np.array([0, 1, 4]))
    model.relabel(np.array([0, 1]), np.array([1 - Y[0], np.full(14, -1)]))
    after = model.held_out_scores(np.array([0, 1, 4]))
    assert np.array_equal(before[:2], after[:2])
    assert not np.allclose(before[2], after[2])


def test_an_unknown_answer_counts_between_a_no_and_a_yes(topics):
    X, Y = topics
    scores = []
    for answer in (0, -1, 1):
        changed = Y.copy()
        changed[np.arange(80) % 4 == 0, 1] = answer
        scores.append(MBRM().fit(X, changed, layout=REGIONS).held_out_scores(np.array([0]))[0, 1])
    assert scores[0] < scores[1] < scores[2]


@pytest.mark.parametrize("settings", [{}, PAPER, PAPER | {"descent": "logistic"}])
def test_the_explanation_is_the_computation(topics, settings):
    X, Y = topics
    model = grown(topics, **settings)
    tree = model.explain(X[3], 3)
    assert tree.after.scores == pytest.approx(model.held_out_scores(np.array([3]))[0], rel=1e-4)
    shared = {name: model.get_params()[name] for name in MBRM().get_params()}
    plain = MBRM(**shared).fit(X, Y, layout=REGIONS)
    assert tree.before.scores == pytest.approx(plain.held_out_scores(np.array([3]))[0], rel=1e-4)
    assert 3 not in tree.after.ids
    chances = [tree.chance_of(*branch) for branch in pairwise(tree.path())]
    assert np.prod(chances) == pytest.approx(max(leaf.probability for leaf in tree.nodes[:50]))
    assert sum(tree.nodes[index].probability for index in tree.clusters()) == pytest.approx(1)
    assert tree.regions.log_densities.sum() == pytest.approx(tree.after.log_likelihoods[0], 1e-3)
    for index in tree.reached():
        node = tree.nodes[index]
        assert node.entropy == pytest.approx(entropy(Y[tree.ids_of(index)].sum(axis=0)))
        assert bool(node.hyperplane) == (node.entropy >= tree.entropy_threshold and node.height > 0)


def test_the_tree_is_mbrm_with_the_same_defaults():
    assert MBRM().get_params().items() <= HyperplaneTree().get_params().items()


def test_hard_descent_hears_one_cluster_and_a_forced_branch_changes_it(topics):
    X, _ = topics
    model = grown(topics, descent="hard")
    free = model.explain(X[0], 0)
    assert set(np.flatnonzero(free.after.weights)) == set(free.nodes[free.path()[-1]].members)
    assert free.after.shares[[0, 4]] == pytest.approx(1)
    other = int(np.argmin(free.nodes[free.root].branches))
    forced = model.explain(X[0], 0, forced={free.root: other})
    assert forced.path()[1] == free.nodes[free.root].children[other]
    assert forced.after.shares[[0, 4]] == pytest.approx(0)


def test_settings_for_one_call_equal_a_refit_and_leave_the_model_alone(topics):
    X, _ = topics
    model, settings = grown(topics), {"neighbours": 12, "linkage": "single", "bandwidth": 4.0}
    usual = model.explain(X[0], 0).after.scores
    once = model.explain(X[0], 0, settings).after.scores
    assert np.array_equal(once, grown(topics, **settings).explain(X[0], 0).after.scores)
    assert np.array_equal(usual, model.explain(X[0], 0).after.scores)


def test_the_flat_view_agrees_with_an_svm_on_the_points_themselves():
    points = np.random.default_rng(1).normal(size=(21, 3))
    points[8:] += 1.5
    kernel, sides = points @ points.T, np.arange(20) >= 8
    svm = SVC(kernel="linear", C=5, class_weight="balanced").fit(points[:20], sides)
    plane = fit_hyperplane(kernel, np.arange(8), np.arange(8, 20), 5, "weight", 0)
    view = flat_view(kernel, Node(np.arange(20), (), 1, 1), plane)
    assert view[:, 0] == pytest.approx(svm.decision_function(points), abs=0.01)
    assert plane.margin == pytest.approx(view[-1, 0])
    assert set(np.flatnonzero(plane.coefficients)) == set(svm.support_)


def test_a_much_larger_child_is_sampled_down():
    plane = fit_hyperplane(np.eye(21), np.arange(17), np.arange(17, 20), 1, "sample", 0)
    assert (plane.trained[:17].sum(), plane.trained[17:].sum()) == (3, 3)


def test_the_kernel_is_repaired_until_it_is_one():
    logs = -(np.random.default_rng(0).random((30, 30)) ** 4) * 100 * (1 - np.eye(30))
    kernel = generative_kernel(logs, 1.0)[:-1, :-1]
    assert np.allclose(kernel, kernel.T)
    assert kernel[0, 0] > 1
    assert np.linalg.eigvalsh(kernel)[0] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("kind", ["embedding", "vector", "histogram"])
def test_whole_image_vectors_work_alone_and_joined(topics, kind):
    X, Y = topics
    for layout in [(Block("a", 20, kind),), (Block("a", 8, kind), Block("b", 12, "regions", 2))]:
        model = HyperplaneTree().fit(X[:60] + 6, Y[:60], layout=layout)
        assert (model.predict(X[60:] + 6, top=2) & Y[60:]).sum() >= 32  # of 40


@pytest.mark.parametrize("images", [1, 2, 3])
@pytest.mark.parametrize("tags", [[1, 0], [0, 0], [1, -1]])
def test_tiny_datasets_of_identical_images(images, tags):
    X, Y = np.ones((images, 20), np.float32), np.array([tags, [0, 1], [0, 0]][:images])
    model = HyperplaneTree().fit(X, Y, layout=REGIONS)
    with np.errstate(all="raise", under="ignore"):
        assert np.isfinite(model.held_out_scores()).all()
        assert len(model.explain(X[0]).after.ids) == images
    if images == 1:
        with pytest.raises(UserError, match="other labelled images"):
            model.explain(X[0], 0)


@pytest.mark.filterwarnings("error")
def test_flat_training_pictures_give_finite_scores_for_any_other():
    layout = (Block("regions", 720, "regions", 24),)
    flat = np.full((3, 720), 100, np.float32)
    tagger = HyperplaneTree().fit(flat, np.eye(3, dtype=np.int8), layout=layout)
    others = np.random.default_rng(0).uniform(0, 255, (4, 720)).astype(np.float32)
    assert np.isfinite(tagger.decision_function(others)).all()
