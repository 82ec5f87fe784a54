from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from sklearn.metrics import f1_score

from annotator_gui.analysis import embedding
from annotator_gui.analysis.causes import find_causes
from annotator_gui.analysis.comparison import compare
from annotator_gui.analysis.confusions import confused_rows, find_confusions
from annotator_gui.analysis.evaluation import NothingToScore, Scope, evaluate
from annotator_gui.analysis.predictions_file import read_predictions
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.analysis.weak_spots import FALSE_ALARMS, find_weak_spots
from annotator_gui.dataset.labels import Labels, Origin, Split
from annotator_gui.progress import Progress
from tests.analysis.planted import TOPICS, make_world, noisy_logits, predictions_from, save_logits
from tests.writable import writable

EVERYTHING = Scope(split="all")


@pytest.fixture(scope="module")
def world():
    return make_world()


@pytest.fixture
def labels(world):
    return world.dataset.labels.copy()


@pytest.fixture
def predictions(labels):
    return predictions_from(noisy_logits(labels), labels)


def appearance_of(vectors):
    return embedding.Embedding(vectors).appearance(np.ones(len(vectors.values), bool))


@pytest.fixture(scope="module")
def appearance(world):
    return appearance_of(world.vectors)


def test_the_default_is_the_top_5_on_the_test_split(labels, predictions):
    evaluation = evaluate(labels, predictions)
    test = labels.splits == Split.TEST
    fifth = np.sort(predictions.probability[test])[:, -5:-4]
    expected = f1_score(
        labels.states[test], predictions.probability[test] >= fifth, average="micro"
    )
    assert evaluation.scores.micro_f1 == pytest.approx(expected)
    assert "the top 5 on the test split (300 images" in evaluation.description


def test_without_a_test_split_it_says_what_it_scored(labels, predictions):
    labels.splits[:] = Split.NONE
    assert "all labelled images, each held out (900" in evaluate(labels, predictions).description
    own = replace(predictions, held_out=False)
    assert "held out" not in evaluate(labels, own).description
    assert "flatter" in evaluate(labels, own).cautions[0]
    labels.splits[:50] = Split.VALIDATION
    assert evaluate(labels, own).split == "validation"


def test_only_answers_that_a_person_stands_behind_are_scored(labels, predictions):
    writable(labels).states[0] = -1
    writable(labels).origins[1] = Origin.BULK
    labels.excluded[2] = True
    predictions.ready[3] = False
    evaluation = evaluate(labels, predictions, EVERYTHING)
    assert evaluation.rows[0] == 4
    assert evaluation.unscored == 1
    with pytest.raises(NothingToScore, match="no image is labelled"):
        evaluate(Labels.unlabelled(900, labels.tags), predictions)


def test_a_scope_narrows_the_rule_the_images_and_the_tags(labels, predictions):
    scope = Scope(threshold=0.3, split="all", rows=np.arange(100), most_used=3)
    used = np.argsort(-labels.counts())[:3]
    truth, given = labels.states[:100, used], predictions.probability[:100, used] >= 0.3
    scores = evaluate(labels, predictions, scope).scores
    assert scores.micro_f1 == pytest.approx(f1_score(truth, given, average="micro"))
    assert scores.tags == 3


@pytest.mark.parametrize("scope", [Scope(), EVERYTHING, Scope(top=None, split="all")])
def test_faults_planted_in_a_file_come_first(world, appearance, scope, tmp_path):
    labels = world.dataset.labels
    logits = noisy_logits(labels)
    logits[:, [2, 9]] = logits[:, [9, 2]]
    degraded = world.topics == 7
    logits[degraded] = noisy_logits(labels, seed=1, skill=0.5)[degraded]
    file = save_logits(tmp_path / "faulty.npz", world.dataset, logits)
    evaluation = evaluate(labels, read_predictions(file, world.dataset)[0], scope)

    confusions = find_confusions(evaluation)
    assert set(zip(confusions.missed[:2], confusions.given[:2], strict=True)) == {(2, 9), (9, 2)}
    rows = confused_rows(evaluation, 2, 9)
    assert len(rows) == confusions.counts[2, 9]
    assert (labels.states[rows][:, [2, 9]] == [1, 0]).all()

    mixed_up = next(cause for cause in find_causes(evaluation) if cause.title == "Mixed-up tags")
    assert {column for column, _ in mixed_up.main_tags(2)} == {2, 9}

    spot = find_weak_spots(evaluation, appearance)[0]
    assert degraded[spot.rows].mean() > 0.9
    assert len(spot.rows) > 0.8 * degraded[evaluation.rows].sum()
    assert (labels.states[degraded, labels.tags.index(spot.tags[0])] == 1).mean() > 0.5


@pytest.mark.parametrize("scope", [Scope(), EVERYTHING, Scope(top=None, split="all")])
@pytest.mark.parametrize("skill", [1, 2.5, 9])
def test_noise_makes_a_weak_spot_no_more_often_than_stated(labels, appearance, scope, skill):
    """Not even the topics with few tags, on which a top 5 is always mostly wrong."""
    models = (predictions_from(noisy_logits(labels, seed, skill), labels) for seed in range(20))
    alarms = [bool(find_weak_spots(evaluate(labels, each, scope), appearance)) for each in models]
    assert np.mean(alarms) <= FALSE_ALARMS


def test_a_file_without_faults_shows_no_weak_spot(world, appearance, tmp_path):
    file = save_logits(tmp_path / "sound.npz", world.dataset, noisy_logits(world.dataset.labels))
    predictions, _ = read_predictions(file, world.dataset)
    for scope in (Scope(), EVERYTHING):
        assert find_weak_spots(evaluate(world.dataset.labels, predictions, scope), appearance) == []


def test_copies_of_one_bad_image_are_no_weak_spot(world, labels):
    vectors = replace(world.vectors, values=world.vectors.values.copy(), groups=np.arange(900))
    vectors.values[:40], vectors.groups[:40], writable(labels).states[:40] = 9, 0, labels.states[0]
    logits = noisy_logits(labels)
    logits[:40] = -logits[0]
    evaluation = evaluate(labels, predictions_from(logits, labels), EVERYTHING)
    assert find_weak_spots(evaluation, appearance_of(vectors)) == []


def test_each_error_has_the_cause_that_was_planted(world, labels):
    writable(labels).tags[20:22] = "boat", "Boats"
    writable(labels).states[:6] = 0
    writable(labels).states[:6, :5] = 1
    writable(labels).states[:, 30] = 0
    writable(labels).states[0, 20] = writable(labels).states[1, 30] = writable(labels).states[
        4, 6
    ] = 1
    writable(labels).states[0, 4] = writable(labels).states[1, 4] = writable(labels).states[
        5, 4
    ] = 0
    logits = noisy_logits(labels, skill=9)
    logits[0, [20, 21]] = -9, 9
    logits[1, 30] = logits[2, 0] = logits[3, 0] = -9
    logits[4, 6] = logits[5, 7] = 3
    values = world.vectors.values.copy()
    values[3] = -values[:50].mean(axis=0)
    appearance = appearance_of(replace(world.vectors, values=values))
    appearance.strangeness[[0, 1, 2, 4, 5]] = 0
    evaluation = evaluate(labels, predictions_from(logits, labels), EVERYTHING)

    rows, columns, sure = np.array([2, 3]), np.zeros(2, int), np.array([0.9, 0.1])
    suspects = Suspects(labels.tags, rows, columns, sure > 0, sure, sure, rows[:, None])
    causes = find_causes(evaluation, suspects, appearance)
    cause_of = {
        pair: cause.title
        for cause in causes
        for pair in zip(cause.rows, cause.columns, strict=True)
    }
    assert cause_of[0, 20] == cause_of[0, 21] == "Near-synonym"
    assert cause_of[1, 30] == "Too few examples"
    assert cause_of[2, 0] == "Suspect label"
    assert cause_of[3, 0] == "Unusual image"
    assert cause_of[4, 6] == "Just outside the top 5"
    assert cause_of[5, 7] == "Filling the top 5"
    errors = np.count_nonzero(predictions_from(logits, labels).chosen(5) != (labels.states == 1))
    assert len(cause_of) == sum(map(len, causes)) == errors
    unchecked = {cause.title for cause in find_causes(evaluation) if not cause.checked}
    assert unchecked == {
        "Suspect label",
        "Unusual image",
        "Usual in such scenes",
        "Rare in such scenes",
    }


def test_a_paired_interval_tells_a_real_difference_from_luck(labels, predictions):
    better = predictions_from(noisy_logits(labels, skill=2.7), labels)
    comparison = compare(labels, predictions, better)
    assert comparison.verdict("map") == "really better"
    # Unpaired, the two intervals overlap: it is the pairing that shows the difference.
    assert comparison.before.intervals["map"].high > comparison.after.intervals["map"].low
    assert compare(labels, predictions, predictions).verdict("f1") == "the same"
    equals = [predictions_from(noisy_logits(labels, seed), labels) for seed in range(40)]
    verdicts = [compare(labels, *equals[n : n + 2]).verdict("f1") for n in range(0, 40, 2)]
    assert verdicts.count("could be chance") >= 17


def test_a_comparison_lists_what_was_fixed_and_broken_among_shared_images(labels):
    right = noisy_logits(labels, skill=30) - 10
    before, after = right.copy(), right.copy()
    before[[3, 6], 0] *= -1
    before[6, 1] *= -1
    after[[9, 12], 2] *= -1
    sides = predictions_from(before, labels), predictions_from(after, labels)
    sides[0].ready[12] = False
    comparison = compare(labels, *sides, Scope(top=None))
    assert [rows.tolist() for rows in comparison.fixed_and_broken()] == [[6, 3], [9]]
    assert [rows.tolist() for rows in comparison.fixed_and_broken(1)] == [[6], []]


def test_the_map_keeps_topics_together_beyond_its_sample(world, monkeypatch):
    monkeypatch.setattr(embedding, "MAP_SAMPLE", 200)
    readable = np.arange(900) > 0
    places = embedding.Embedding(replace(world.vectors, readable=readable)).places()
    assert np.isnan(places[0]).all()
    distances = np.linalg.norm(places[1:, None] - places[1:], axis=2) + 1e9 * np.eye(899)
    assert (world.topics[1:][distances.argmin(axis=1)] == world.topics[1:]).mean() > 0.95


@pytest.mark.parametrize("images", [1, 2, 40])
@pytest.mark.parametrize("alike", [False, True])
def test_tiny_and_uniform_datasets_are_analysed(images, alike):
    world = make_world(images, tags=3)
    labels, vectors = world.dataset.labels, world.vectors
    if alike:
        vectors.values[:] = 1
    evaluation = evaluate(labels, predictions_from(noisy_logits(labels), labels))
    assert np.isfinite(embedding.Embedding(vectors).places()).all()
    assert find_weak_spots(evaluation, appearance_of(vectors)) == []
    assert len(find_confusions(evaluation)) == 0
    assert sum(map(len, find_causes(evaluation))) == evaluation.scores.per_tag.wrong.sum()


def test_building_on_an_earlier_evaluation_changes_no_figure(labels, predictions):
    earlier = evaluate(labels, predictions)
    writable(labels).states[0, :3] ^= 1
    writable(labels).states[3, 20] = -1
    writable(labels).states[:, 33] = 0
    other = predictions_from(noisy_logits(labels, seed=1), labels)
    scopes = Scope(), Scope(top=2), Scope(threshold=0.3), Scope(most_used=5), EVERYTHING
    for model, scope in product((predictions, other), scopes):
        fresh = evaluate(labels, model, scope)
        assert evaluate(labels, model, scope, earlier).as_dict() == fresh.as_dict()


def test_errors_that_look_alikes_explain_have_causes_of_their_own(world, labels):
    appearance = appearance_of(world.vectors)
    appearance.strangeness[:] = 0
    logits = noisy_logits(labels, skill=12) - 4
    usual, rare = (
        world.topics[0],
        next(
            c for c in range(TOPICS) if not labels.states[world.topics == world.topics[3], c].any()
        ),
    )
    writable(labels).states[0, usual], writable(labels).states[3, rare] = 0, 1
    logits[3, rare] = -20
    evaluation = evaluate(labels, predictions_from(logits, labels), Scope(top=None))
    causes = {
        cause.title: cause.rows.tolist() for cause in find_causes(evaluation, None, appearance)
    }
    assert causes["Usual in such scenes"] == [0]
    assert causes["Rare in such scenes"] == [3]


def test_a_map_can_be_cancelled_midway_and_is_drawn_only_once(capsys):
    class Impatient(Progress):
        def advance(self, amount=1):
            if amount == embedding.STEPS_PER_REMARK:
                raise InterruptedError

    vectors = make_world(120, seed=5).vectors
    with pytest.raises(InterruptedError):
        embedding.Embedding(vectors).places(Impatient())
    places = embedding.Embedding(vectors).places()
    np.testing.assert_array_equal(embedding.Embedding(vectors).places(Impatient()), places)
    assert not capsys.readouterr().out
