"""The closed forms and the updates, against refits from scratch in double precision."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import roc_auc_score

from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels
from annotator_gui.features.grouping import LARGEST_GROUP
from annotator_gui.taggers.presumption import Coverage, Presumption
from annotator_gui.taggers.ridge import exact, landmarks, live_scoring, regression
from annotator_gui.taggers.ridge import tagger as ridge
from annotator_gui.taggers.ridge.landmarks import affordable_landmarks, choose_landmarks
from tests.taggers.ridge.worlds import World
from tests.writable import writable

TOLERANCE = 1e-3  # as promised; at the least penalty, float32 rounding reaches 6e-4
GROUP_TOLERANCE = 3e-3  # near copies predict each other so well that taking them out magnifies it


def refitted(tagger):
    """Each image's scores from a regression that never saw it, under the tagger's choices."""
    basis, answers = tagger.regressions_.basis, tagger.answers_
    every = np.arange(answers.size)
    points = basis.space.place(every).astype(np.float64)
    kernel = basis.space.kernel(points, points)
    if (chosen := basis.landmarks) is not None:
        among = kernel[np.ix_(chosen, chosen)] + landmarks.JITTER * np.eye(len(chosen))
        kernel = kernel[:, chosen] @ np.linalg.solve(among, kernel[chosen])
    given = np.full(answers.labels.shape, UNKNOWN)
    np.maximum.at(given, tagger.point_of_, answers.given.states)
    labels = Labels.from_states(given, answers.labels.tags)
    labels.complete[:] = False
    taught = Presumption(labels, every >= 0, Coverage.of_answers(labels), lambda _: 1)(labels)
    priors = tagger.names_(points, slice(None)) if tagger.names_ else np.zeros(given.T.shape)
    scores, groups = priors.T.astype(np.float64), tagger.groups_[tagger.first_]
    for point in every:
        for tag, prior in enumerate(priors):
            seen = np.flatnonzero((taught[:, tag] != UNKNOWN) & (groups != groups[point]))
            system = kernel[np.ix_(seen, seen)] + basis.space.penalty * np.eye(len(seen))
            dual = np.linalg.solve(system, (taught[:, tag] - prior)[seen])
            scores[point, tag] += kernel[point, seen] @ dual
    return scores[tagger.point_of_]


def assert_as_refitted(tagger):
    expected = refitted(tagger)
    errors = np.abs(tagger.held_out_scores() - expected).max(axis=1)
    grouped = tagger.regressions_.basis.space.groups.shared[tagger.point_of_]
    assert errors[~grouped].max() < TOLERANCE
    assert errors[grouped].max(initial=0) < GROUP_TOLERANCE
    return expected


def untidy_world(block):
    world = World(60, 5, 0.3, block)
    states = writable(world.labels).states
    states[45:] = UNKNOWN
    states[3:9, 1] = UNKNOWN
    states[47:51, 2] = world.truth[47:51, 2]
    states[:20, 3] = UNKNOWN
    world.copy_image(10, 11)
    world.copy_image(12, 55)
    for near_copies in ([0, 1, 58], [4, 25, 30, 48, 49], [12, 13], [56, 57]):
        world.group(near_copies)
    return world


def test_the_regression_is_scikit_learns():
    world = World(80)
    writable(world.labels).states[60:] = UNKNOWN
    tagger = world.fit(penalty=0.3).tagger
    space = tagger.regressions_.basis.space
    kernel = space.kernel(space.place(np.arange(80)), space.place(np.arange(60)))
    peer = KernelRidge(alpha=0.3, kernel="precomputed").fit(kernel[:60], world.truth[:60])
    expected = peer.predict(kernel[60:])
    np.testing.assert_allclose(tagger.held_out_scores()[60:], expected, atol=TOLERANCE)
    new = tagger.decision_function(world.vectors.values[60:])
    np.testing.assert_allclose(new, expected, atol=TOLERANCE)


@pytest.mark.parametrize("block", ["vector", "siglip"])
@pytest.mark.parametrize(
    ("largest_correction", "count"), [(600, "auto"), (2, "auto"), (600, 25), (2, 25)]
)
def test_any_run_of_edits_gives_the_scores_of_a_refit(
    monkeypatch, block, largest_correction, count
):
    monkeypatch.setattr(regression, "LARGEST_CORRECTION", largest_correction)
    world, random = untidy_world(block), np.random.default_rng(1)
    model, labels = world.fit(penalty=0.03, landmarks=count), world.labels
    for step in range(60):
        if step % 20 == 0:
            assert_as_refitted(model.tagger)
            labels.add_tags([f"new{step}"])
        rows = random.choice(60, random.integers(1, 4))
        if step % 3:
            writable(labels).states[rows, random.integers(len(labels.tags))] = random.integers(
                -1, 2
            )
        else:
            writable(labels).states[rows] = (
                random.integers(0, 2, len(labels.tags)) if step % 2 else UNKNOWN
            )
        assert model.update(labels).tags == labels.tags
    assert_as_refitted(model.tagger)


def test_landmarks_are_held_out_and_updated_as_exactly():
    world = untidy_world("vector")
    model = world.fit(landmarks=20)
    assert len(model.tagger.regressions_.basis.landmarks) == 20
    writable(world.labels).states[0] = UNKNOWN
    writable(world.labels).states[1, 0] ^= 1
    writable(world.labels).states[58] = world.truth[58]
    model.update(world.labels)
    expected = assert_as_refitted(model.tagger)
    unlabelled = model.tagger.decision_function(world.vectors.values[59:])
    np.testing.assert_allclose(unlabelled, expected[59:], atol=TOLERANCE)


@pytest.mark.parametrize("answered", [slice(0, 25), slice(5, 60)])
def test_a_large_edit_and_a_new_vocabulary_are_followed_on_the_same_landmarks(
    monkeypatch, answered
):
    monkeypatch.setattr(regression, "LARGEST_CORRECTION", 4)
    for module in (ridge, live_scoring):
        monkeypatch.setattr(module, "LARGEST_EDIT", 10)
    world = World(60, 5, 0.3, "siglip")
    writable(world.labels).states[52:] = UNKNOWN
    model, labels = world.fit(landmarks=20), world.labels
    vocabulary = labels.vocabulary.renamed("tag1", "renamed").without("tag2").without("tag4")
    labels.use(vocabulary.added(["new"]))
    writable(labels).states[answered, 3] = world.truth[answered, 4]
    assert model.update(labels).tags == labels.tags
    assert np.array_equal(model.tagger.answers_.given.states, labels.states)
    assert_as_refitted(model.tagger)


@pytest.mark.parametrize("count", ["auto", 60])
def test_the_largest_group_of_all_but_equal_images_is_held_out_as_exactly(count):
    world = World(LARGEST_GROUP + 40, 2, 0.3)
    for _ in range(2):
        world.group(list(range(LARGEST_GROUP)))
    writable(world.labels).states[:LARGEST_GROUP] = YES, NO
    assert_as_refitted(world.fit(penalty=0.03, landmarks=count).tagger)


def test_a_landmarks_held_out_scores_are_no_wilder_than_any_other_images():
    world = World(500, 12)
    tagger = world.fit(landmarks=200).tagger
    errors = np.square(tagger.held_out_scores() - world.truth).mean(axis=1)
    others = np.delete(errors, chosen := tagger.regressions_.basis.landmarks)
    assert errors[chosen].mean() < 1.5 * others.mean()


def test_landmarks_cover_every_tag_and_untagged_images():
    yes = np.zeros((30, 1000), bool)
    yes[0, :900], yes[np.arange(1, 30), np.arange(900, 929)] = True, True
    chosen = choose_landmarks(np.nonzero(yes.T), np.arange(1000) < 950, np.ones(1000, bool), 40)
    assert yes[:, chosen].any(axis=1).all()
    assert not yes[:, chosen].any(axis=0).all()
    assert chosen.max() < 950


def test_large_datasets_never_get_the_cubic_form():
    assert exact.affordable(5000, 260, [4500])
    assert not exact.affordable(12_000, 260, [12_000])
    assert not exact.affordable(5000, 260, [2000] * 260)
    assert not exact.affordable(5000, 20_000, [4500])
    assert affordable_landmarks(12_000, 260, 12_000) <= 4096
    assert 500 < affordable_landmarks(100_000, 260, 500) < 2000


def test_tags_answered_on_different_images_share_the_work_and_stay_held_out(monkeypatch):
    monkeypatch.setattr(regression, "LARGEST_CORRECTION", 4)
    world = World(400, 12, 0.3)
    asked = np.random.default_rng(0).random(world.truth.shape) < 0.5
    writable(world.labels).states[~asked] = UNKNOWN
    whole = roc_auc_score(world.truth, world.fit().scores(everyone := np.arange(400)))
    monkeypatch.setattr(landmarks, "SHARED_FLOATS", 11 * 80**2)
    model = world.fit(landmarks=300)
    before = model.scores(everyone)
    assert roc_auc_score(world.truth, before) > whole - 0.01
    writable(world.labels).states[7] = 1 - world.truth[7]
    assert model.follow(world.labels)
    after = model.scores(everyone)
    np.testing.assert_allclose(after[7], before[7], atol=TOLERANCE)
    assert np.abs(after - before).max(axis=0).min() > 0.01


@pytest.mark.parametrize("row", [10, 59])
def test_a_push_is_what_that_images_answer_is_worth(row):
    world, tag = untidy_world("siglip"), 1
    model = world.fit()
    why = model.explain(row, tag=tag)
    assert why.probability == pytest.approx(model.predict().probability[row], abs=1e-5)
    assert why.top.tolist() == model.predict().top()[row].tolist()
    assert not {10, 11} & {push.image for push in why.up + why.down} or row != 10
    for pushes, state, sign in ((why.up, YES, -1), (why.down, NO, 1)):
        assert [p.weight for p in pushes] == sorted((p.weight for p in pushes), reverse=True)
        copies = world.vectors.groups == world.vectors.groups[pushes[0].image]
        assert world.labels.states[pushes[0].image, tag] == state
        writable(world.labels).states[copies, tag] = 1 - state
        model.follow(world.labels)
        expected = why.score + sign * pushes[0].weight
        assert model.explain(row, tag=tag).score == pytest.approx(expected, abs=TOLERANCE)
        writable(world.labels).states[copies, tag] = state
