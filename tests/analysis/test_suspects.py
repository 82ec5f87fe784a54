import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from annotator_gui import api
from annotator_gui.analysis.suspects import learners
from annotator_gui.analysis.suspects.finding import find_suspects
from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.journal_state import KEPT
from annotator_gui.dataset.labels import UNKNOWN, YES, Labels, Origin, Split
from annotator_gui.dataset.project import Editor, Mark
from annotator_gui.predictions import Predictions, ScoreMatrix
from tests.writable import writable


def made_up(images, tags=24, noise=1.5, held_out=True):
    """Tags that come in threes, a middling model, and one flipped pair on every tenth image."""
    random = np.random.default_rng(0)
    truth = np.arange(tags) // 3 == random.integers(max(2, tags // 3), size=(images, 1))
    scores = expit(4 * truth - 3 + random.normal(0, noise, truth.shape)).astype(np.float32)
    flipped = np.zeros_like(truth)
    for turn, row in enumerate(range(0, images, 10)):
        choices = np.flatnonzero(truth[row] == turn % 2)
        flipped[row, random.choice(choices) if len(choices) else 0] = True
    labels = Labels.unlabelled(images, [f"tag {number}" for number in range(tags)])
    writable(labels).states[:], labels.complete[:] = truth ^ flipped, True
    names = [f"{row}.jpg" for row in range(images)]
    dataset = Dataset(Path(), names, Imported(labels.copy()), labels, Path("none"))
    ready, thresholds = np.ones(images, bool), np.full(tags, 0.5)
    predictions = Predictions(
        "made up", labels.tags, ScoreMatrix.of(scores), thresholds, ready, held_out
    )
    return dataset, predictions, flipped


def precision(suspects, flipped):
    scores = np.zeros(flipped.shape)
    scores[suspects.rows, suspects.columns] = suspects.score
    return average_precision_score(flipped.ravel(), scores.ravel())


def test_it_finds_far_more_than_the_models_disagreement_does():
    dataset, predictions, flipped = made_up(400)
    suspects = find_suspects(dataset, predictions)
    disagreement = np.abs(dataset.labels.states - predictions.probability)
    assert average_precision_score(flipped.ravel(), disagreement.ravel()) < 0.5
    assert precision(suspects, flipped) > 0.9
    assert (np.diff(suspects.score) <= 0).all()
    assert (suspects.wrong == (dataset.labels.states[suspects.rows, suspects.columns] == YES)).all()
    assert not (suspects.similar == suspects.rows[:, None]).any()


def test_sound_labels_raise_few_suspicions():
    dataset, predictions, flipped = made_up(400)
    writable(dataset.labels).states[:] ^= flipped
    assert len(find_suspects(dataset, predictions).likely()) <= 4


@pytest.mark.parametrize(("images", "tags"), [(12, 6), (60, 6), (100, 1), (100, 2), (120, 24)])
def test_a_users_file_on_a_small_test_split(images, tags):
    dataset, predictions, flipped = made_up(images, tags, noise=0.2, held_out=False)
    dataset.labels.splits[:] = Split.TEST
    assert precision(find_suspects(dataset, predictions), flipped) > 0.9


def test_only_answers_that_a_person_stands_behind_are_suspected():
    dataset, predictions, flipped = made_up(200)
    labels = dataset.labels
    writable(labels).states[0], labels.complete[0] = UNKNOWN, False
    writable(labels).origins[10], labels.excluded[20], predictions.ready[30] = (
        Origin.BULK,
        True,
        False,
    )
    writable(labels).states[40, flipped[40]] = UNKNOWN
    suspects = find_suspects(dataset, predictions)
    assert not {0, 10, 20, 30} & set(suspects.rows)
    assert (labels.states[suspects.rows, suspects.columns] != UNKNOWN).all()
    assert 50 in suspects.likely().rows


def test_no_labels_give_no_suspects():
    dataset, predictions, _ = made_up(60)
    dataset.labels = Labels.unlabelled(60, dataset.labels.tags)
    assert len(find_suspects(dataset, predictions)) == 0


def test_audit_writes_the_worst_first_and_leaves_out_what_was_kept(run_cli, demo_folder, tmp_path):
    def audit(*options):
        result = run_cli("audit", demo_folder, "--out", tmp_path / "out.csv", *options)
        assert result.exit_code == 0, result.stderr
        return list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))

    labels = demo_folder / "labels.csv"
    rows = list(csv.reader(labels.read_text().splitlines()))
    reef = next(row for row in rows if "underwater" in row[1])
    reef[1] += "|mountains"
    labels.write_text("\n".join(map(",".join, rows)))

    header, *found = audit("--limit", 5)
    assert header == ["image", "tag", "problem", "score"] and len(found) == 5
    assert [reef[0], "mountains", "wrong"] in [line[:3] for line in found]
    assert {line[0] for line in audit("--where", f"name:{reef[0]}")[1:]} == {reef[0]}

    dataset = api.open_dataset(demo_folder)
    likely = {dataset.names.index(line[0]) for line in audit()[1:] if float(line[3]) >= 0.25}
    assert set(api.where(dataset, "is:suspect")) == likely
    Editor(dataset).apply(Mark([dataset.names.index(reef[0])], KEPT, "mountains"), "Keep")
    assert [reef[0], "mountains"] not in [line[:2] for line in audit()]

    mistake = run_cli("audit", demo_folder, "--out", tmp_path / "x.csv", "--where", "tag:watr")
    assert mistake.exit_code and "Did you mean 'water'" in mistake.stderr


def test_scores_for_images_that_the_model_trained_on_do_not_make_the_rest_look_wrong():
    dataset, predictions, flipped = made_up(600, noise=1.5, held_out=False)
    labels = dataset.labels
    writable(labels).states[:] ^= flipped
    labels.splits[400:] = Split.TEST
    memorised = np.r_[0.01 + 0.98 * labels.states[:400], predictions.probability[400:]]
    predictions = replace(predictions, scores=ScoreMatrix.of(memorised))
    assert len(find_suspects(dataset, predictions).likely()) <= 4


def test_the_linear_learner_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    measures, weights = random.normal(size=(4, 2000)), random.random(2000)
    kinds = (measures[:3] + random.gumbel(size=(3, 2000))).argmax(axis=0)
    peer = LogisticRegression(C=1 / learners.RIDGE).fit(measures.T, kinds, weights)
    linear, with_ones = learners.Linear(5, 3), np.vstack([measures, np.ones(2000)])
    linear.fit(with_ones, kinds, weights)
    np.testing.assert_allclose(
        np.exp(linear(with_ones)).T, peer.predict_proba(measures.T), atol=0.01
    )


def test_the_network_learns_a_curve_and_allows_for_thinning():
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, 20_000)
    chance, measures = expit(x * x - 3), np.array([x, np.ones_like(x)], np.float32)
    kinds = (random.random(len(x)) < chance).astype(int)
    thinning = np.array([np.where(abs(x) < 1, 0.2, 1), np.ones_like(x)], np.float32)
    network = learners.SmallNetwork(measures, kinds, np.ones(len(x)), thinning)
    assert abs(np.exp(network(measures)[1]) - chance).mean() < 0.015
