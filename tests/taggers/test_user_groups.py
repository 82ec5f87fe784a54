"""`--group`: images that share a field's value are held out together, and never split."""

import json

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score

from annotator_gui import api
from annotator_gui.dataset.fields import Field
from annotator_gui.dataset.labels import Labels, Split
from annotator_gui.dataset.stratify import stratified_split
from annotator_gui.dataset.user_groups import remember_group
from annotator_gui.features import grouping
from annotator_gui.jobs.remembered import recall, remember
from annotator_gui.taggers.catalog import METHODS
from annotator_gui.taggers.ridge import tagger as ridge
from annotator_gui.taggers.settings import Recipe
from tests.taggers.ridge.worlds import World

PATIENTS, VISITS = 40, 4
TRUTH = (np.random.default_rng(0).random((PATIENTS, 4)) < 0.4)[np.arange(160) % PATIENTS]


def write_clinic(folder, seed):
    """Each patient has colours of their own, laid out anew in each image, and random tags."""
    palettes = np.random.default_rng(1).integers(0, 256, (PATIENTS, 2, 3), np.uint8)
    random, lines = np.random.default_rng(seed), ["image,patient,ward,tags"]
    for row, tags in enumerate(TRUTH):
        cells = palettes[row % PATIENTS, random.integers(0, 2, (12, 12))]
        Image.fromarray(cells).resize((96, 96), Image.Resampling.NEAREST).save(
            folder / f"{row}.png"
        )
        named = "|".join(["scan", *np.array(list("abcd"))[tags]])
        lines.append(f"{row}.png,P{row % PATIENTS},east,{named}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    return write_clinic(tmp_path_factory.mktemp("clinic"), 2)


def auc(dataset, method="ridge"):
    predictions = api.predict(dataset, method, "regions").for_tags(list("abcd"))
    return roc_auc_score(TRUTH, predictions.probability)


@pytest.mark.parametrize("method", METHODS)
def test_tags_that_are_random_for_each_patient_fall_to_chance(clinic, method):
    assert auc(api.open_dataset(clinic), method) > 0.8
    assert auc(api.open_dataset(clinic, group="Patient"), method) < 0.62


def test_a_teachers_images_of_the_same_patient_are_held_out(clinic, tmp_path):
    teacher = write_clinic(tmp_path, 3)
    assert auc(api.open_dataset(clinic, learn_from=teacher)) > 0.8
    assert auc(api.open_dataset(clinic, learn_from=teacher, group="patient")) < 0.62


def test_commands_take_the_option_or_the_windows_choice(clinic, run_cli):
    def mean_precision(*options):
        result = run_cli("evaluate", clinic, "--json", "--features", "regions", *options)
        return json.loads(result.stdout)["map"]

    apart, together = mean_precision(), mean_precision("--group", "patient")
    assert together < apart - 0.25
    remember_group(api.open_dataset(clinic), "patient")
    assert (mean_precision(), mean_precision("--group", "none")) == (together, apart)
    for field, words in (("patent", "Did you mean 'patient'"), ("ward", "the same value")):
        with pytest.raises(api.UserError, match=words):
            api.predict(api.open_dataset(clinic, group=field))


def test_predictions_made_without_the_group_are_not_recalled_with_it(clinic):
    plain, recipe = api.open_dataset(clinic), Recipe(features="regions")
    remember(plain, recipe, api.predict(plain, features="regions"))
    assert recall(api.open_dataset(clinic), recipe)
    assert not recall(api.open_dataset(clinic, group="patient"), recipe)


def test_a_copy_joins_two_patients_and_a_missing_value_joins_nobody():
    patients = Field.of_texts(["ann", "ann", "bo", "bo", "", "", "cy"])
    groups = grouping.joined_by(np.array([0, 1, 1, 2, 3, 4, 5]), patients)
    assert groups.tolist() == [0, 0, 0, 0, 1, 2, 3]


def test_a_group_past_the_limit_is_refused_by_name():
    videos = Field.of_texts(["short"] + ["long"] * (grouping.MOST_HELD_OUT + 1))
    with pytest.raises(api.UserError, match="“long” has 3,001 images"):
        grouping.check_group_sizes(videos, "video")


def test_scattered_groups_score_the_same_in_batches(monkeypatch):
    world = World(700)
    tagger = ridge.Ridge().fit(world.vectors.values, world.truth, groups=np.arange(700) % 23)
    whole = tagger.held_out_scores()
    monkeypatch.setattr(ridge, "SCORES_AT_A_TIME", 1)
    np.testing.assert_allclose(tagger.held_out_scores(), whole, atol=1e-5)


def test_a_drawn_split_keeps_each_patient_whole_and_its_shares(clinic):
    groups = grouping.split_groups(api.open_dataset(clinic, group="patient"))
    patients = np.arange(len(groups)) % PATIENTS
    own_tags = Labels.from_states(
        np.eye(PATIENTS, dtype=np.int8)[patients], list(map(str, range(40)))
    )
    shares = {Split.TRAIN: 70, Split.VALIDATION: 10, Split.TEST: 20}
    splits = stratified_split(own_tags, np.arange(len(groups)), groups, shares, seed=0)
    assert (splits.reshape(VISITS, PATIENTS) == splits[:PATIENTS]).all()
    assert np.bincount(splits)[1:].tolist() == [112, 16, 32]
