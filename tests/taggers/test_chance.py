"""A model that knows nothing about a tag says so, and neither accuses nor suggests."""

import csv
import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from annotator_gui import api
from annotator_gui.analysis.acceptance import Acceptance, doubtful
from annotator_gui.analysis.causes import GUESS, find_causes
from annotator_gui.analysis.confusions import find_confusions
from annotator_gui.analysis.evaluation import Scope, evaluate
from annotator_gui.analysis.suspects.finding import find_suspects
from annotator_gui.dataset.labels import UNKNOWN
from annotator_gui.taggers.catalog import METHODS
from annotator_gui.taggers.ridge import live_scoring
from annotator_gui.taggers.ridge.tagger import Ridge
from tests.taggers.ridge.worlds import World
from tests.writable import writable


def with_invisible_tags(images, rates=(0.3, 0.5), seed=0):
    """The last two of its five tags have nothing to do with the vectors."""
    world = World(images, 5, 0.3, seed=seed)
    writable(world.labels).states[:, 3:] = (
        np.random.default_rng(seed + 50).random((images, 2)) < rates
    )
    world.labels.complete[:] = True
    return world


@pytest.mark.parametrize("method", METHODS)
def test_a_tag_that_pictures_cannot_show_scores_its_base_rate(method):
    world = with_invisible_tags(240)
    writable(world.labels).states[200:] = UNKNOWN
    predictions = world.fit(method).predict()
    assert predictions.at_chance.tolist() == [False, False, False, True, True]
    rates = world.labels.states[:200, 3:].mean(axis=0)
    assert np.abs(predictions.probability[:, 3:] - rates).max() < 0.03
    assert predictions.chosen(None).any(axis=0).tolist() == [True, True, True, False, False]
    accepted = Acceptance(world.labels, predictions, np.arange(200, 240)).plan(0.3)
    assert {edit.tag for edit in accepted.edits} == {"tag0", "tag1", "tag2"}
    assert doubtful(world.labels, predictions, np.arange(200, 240)).all()
    assert "“tag3”, “tag4”" in predictions.caution


def test_errors_on_such_a_tag_have_no_other_cause_and_confuse_nothing():
    world = with_invisible_tags(240)
    evaluation = evaluate(world.labels, world.fit().predict(), Scope(top=2))
    for cause in find_causes(evaluation):
        assert set(cause.columns) <= ({3, 4} if cause.title == GUESS else {0, 1, 2})
    confusions = find_confusions(evaluation)
    assert {*confusions.missed, *confusions.given} <= {0, 1, 2}


def test_only_labels_that_the_model_can_judge_are_suspected():
    world = with_invisible_tags(300)
    writable(world.labels).states[:5, 0] ^= 1
    suspects = find_suspects(world.dataset(), world.fit().predict(), world.vectors)
    assert set(suspects.columns) <= {0, 1, 2}
    assert len(set(suspects.rows[:10]) & set(range(5))) >= 4
    assert suspects.unjudged == ["tag3", "tag4"]


@pytest.mark.parametrize(("images", "tags", "rate"), [(40, 3, 0.5), (24, 5, 0.3), (200, 50, 0.03)])
def test_noise_accuses_nobody(images, tags, rate):
    for seed in range(5):
        world = World(images, tags, rate, seed=seed)
        world.vectors.values[:] = np.random.default_rng(seed).permutation(world.vectors.values)
        world.labels.complete[:] = True
        assert not len(find_suspects(world.dataset(), world.fit().predict(), world.vectors))


def test_a_large_model_notices_without_a_refit_that_a_tag_has_become_learnable(monkeypatch):
    monkeypatch.setattr(live_scoring, "QUICK_REFIT_PAIRS", 10)
    world = with_invisible_tags(200)
    model = world.fit()
    assert model.predict().at_chance[3]
    writable(world.labels).states[:, 3] = world.truth[:, 3]
    assert not model.update(world.labels).at_chance[3]
    assert not model.refit_due


def test_the_commands_say_so_and_still_give_their_numbers(demo_folder, tmp_path, run_cli):
    names = api.open_dataset(demo_folder).names
    answers = np.random.default_rng(0).integers(2, size=(len(names), 3))
    lines = [",".join(map(str, [name, *row])) for name, row in zip(names, answers, strict=True)]
    (labels := tmp_path / "noise.csv").write_text("\n".join(["image,a,b,c", *lines]))
    out, options = tmp_path / "out.csv", (demo_folder, "--labels", labels)

    def written(*words):
        result = run_cli(*words, *options, "--out", out)
        assert "better than chance" in result.stderr
        with out.open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    assert written("audit") == []
    assert len(written("predict", "--top", "0")) == answers.size
    figures = json.loads(run_cli("evaluate", *options, "--json").stdout)
    assert figures["map"] == pytest.approx(0.5, abs=0.1)
    assert "better than chance" in figures["cautions"][0]


@pytest.mark.parametrize("copies", [1, 20])
def test_a_handful_of_pictures_do_not_give_away_their_own_random_tags(copies):
    random, areas = np.random.default_rng(0), []
    for _ in range(10):
        vectors = random.standard_normal((5, 64)).repeat(copies, axis=0)
        vectors += 0.1 * random.standard_normal(vectors.shape)
        answers = (random.random((5, 8)) < 0.3).astype(np.int8).repeat(copies, axis=0)
        ridge = Ridge().fit(vectors, answers, groups=np.arange(5).repeat(copies))
        tags = zip(answers.T, ridge.held_out_scores().T, strict=True)
        areas += [roc_auc_score(truth, scores) for truth, scores in tags if np.ptp(truth)]
    assert np.mean(areas) < 0.6
