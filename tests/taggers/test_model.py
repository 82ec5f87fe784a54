"""The rules of the data, for every method."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

from annotator_gui import api
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Origin, Split
from annotator_gui.dataset.project import RenameTag
from annotator_gui.errors import UserError
from annotator_gui.taggers.catalog import METHODS
from annotator_gui.taggers.predictor import Predictor
from tests.taggers.ridge.worlds import World
from tests.writable import writable

every_method = pytest.mark.parametrize("method", METHODS)


@every_method
def test_test_images_and_bulk_labels_teach_nothing(method):
    world = World(60)
    labels = world.labels
    labels.splits[40:45], labels.splits[45:50] = Split.TEST, Split.VALIDATION
    labels.excluded[50:55], writable(labels).origins[55:] = True, Origin.BULK
    before = world.fit(method).predict()
    writable(labels).states[40:] ^= 1
    world.vectors.values[40:55] += 1
    after = world.fit(method).predict()
    np.testing.assert_allclose(after.probability[:40], before.probability[:40], atol=1e-5)
    np.testing.assert_array_equal(after.thresholds, before.thresholds)


@every_method
def test_a_test_image_is_held_out_with_its_copy_in_training(method):
    world = World(60)
    world.copy_image(0, 59)
    world.labels.splits[59] = Split.TEST
    model = world.fit(method)
    before = model.scores(np.arange(60))
    writable(world.labels).states[0] ^= 1
    assert model.follow(world.labels)
    after = model.scores(np.arange(60))
    np.testing.assert_allclose(after[[0, 59]], before[[0, 59]], atol=1e-4)
    assert not np.allclose(after, before, atol=1e-3)


@every_method
def test_the_top_five_are_the_five_likeliest(method):
    predictions = World(200, 30, np.geomspace(0.5, 0.01, 30)).fit(method).predict()
    fifth = np.sort(predictions.probability, axis=1)[:, -5]
    assert np.array_equal(predictions.probability[np.arange(200), predictions.top()[:, 4]], fifth)


@every_method
def test_an_unreadable_image_has_no_prediction(method):
    world = World(40)
    world.vectors.readable[3], world.vectors.values[3] = False, 0
    model = world.fit(method)
    predictions = model.predict()
    assert np.flatnonzero(~predictions.ready).tolist() == [3]
    assert not predictions.chosen(5)[3].any()
    with pytest.raises(UserError, match="cannot be read"):
        model.explain(3)


@every_method
def test_with_nothing_to_learn_from_the_user_is_told_what_to_do(method):
    world = World(20)
    writable(world.labels).states[:] = UNKNOWN
    model = world.fit(method)
    assert not model.predict().ready.any()
    assert "Tag a few images" in model.predict().advice
    with pytest.raises(UserError, match="Tag a few images"):
        model.explain(0)
    writable(world.labels).states[0, 0] = YES
    assert model.update(world.labels) is None


@pytest.mark.parametrize("method", ["ridge", "mbrm", "two-level"])
def test_with_shuffled_labels_nothing_shown_is_better_than_chance(method):
    rates = np.r_[0.3, 0.1, np.full(80, 0.006)]  # most tags have one or two examples
    world = World(300, len(rates), rates)
    writable(world.labels).states[:] = truth = np.random.default_rng(1).permutation(world.truth)
    predictions = world.fit(method).predict()
    rare, has = predictions.probability[:, 2:], truth[:, 2:] == YES
    beaten = (rare[:, None] > rare).mean(axis=1)  # the share of images below, for the same tag
    assert beaten[has].mean() < 0.58
    assert (predictions.chosen(None)[:, 2:] & has).sum() <= 3
    assert predictions.probability.mean() == pytest.approx(truth.mean(), rel=0.3)


def test_what_takes_a_new_model():
    def follows(change):
        world = World(300)
        model = world.fit()
        change(world.labels)
        return model.follow(world.labels)

    assert follows(lambda labels: labels.excluded.put(3, True))
    assert not follows(lambda labels: labels.splits.put(3, Split.TEST))
    assert follows(lambda labels: labels.add_tags(["new"]))
    assert not follows(lambda labels: writable(labels).states.fill(NO))
    assert not follows(lambda labels: writable(labels).states.fill(YES))


def test_a_refit_falls_due_as_a_tags_answers_grow():
    world = World(100)
    model = world.fit()
    writable(world.labels).states[0] ^= 1
    model.follow(world.labels)
    assert not model.refit_due
    writable(world.labels).states[:30, 1] ^= 1
    model.follow(world.labels)
    assert model.refit_due


@pytest.fixture
def untagged_folder(pristine_demo, tmp_path):
    """Some of the demo's test images, under other names and without labels."""
    demo = api.open_dataset(pristine_demo)
    rows = np.flatnonzero(demo.labels.splits == Split.TEST)
    (folder := tmp_path / "new").mkdir()
    for number, row in enumerate(rows):
        shutil.copy(demo.path(row), folder / f"{number}.jpg")
    return folder, demo, rows


@pytest.mark.parametrize("method", METHODS)
def test_learning_from_another_dataset_tags_a_folder_as_that_would(untagged_folder, method):
    folder, demo, rows = untagged_folder
    taught = api.predict(api.open_dataset(folder, learn_from=demo.root), method, "builtin")
    assert taught.tags == demo.labels.tags
    expected = api.predict(demo, method, "builtin").probability[rows]
    np.testing.assert_allclose(taught.probability, expected, atol=1e-3)


@every_method
def test_a_predictor_tags_new_images_after_its_model_has_moved_on(method, tmp_path):
    world, rest = World(200), slice(150, None)
    writable(world.labels).states[rest] = UNKNOWN
    model = world.fit(method)
    expected = model.predict()
    predictor = model.predictor()
    writable(world.labels).states[:20] ^= 1
    assert model.follow(world.labels)
    predictor.save(tmp_path / "model")
    found = Predictor.load(tmp_path / "model").predict(world.vectors)
    np.testing.assert_allclose(found.probability[rest], expected.probability[rest], atol=2e-3)
    np.testing.assert_array_equal(found.thresholds, expected.thresholds)
    with pytest.raises(UserError, match="features that the model was fitted on"):
        predictor.predict(replace(world.vectors, key="another"))
    predictor.save(tmp_path / "model")
    (labels := tmp_path / "labels.csv").write_text("image,tags")
    with pytest.raises(UserError, match="is not replaced"):
        predictor.save(labels)
    assert labels.read_text() == "image,tags"


@pytest.mark.parametrize("method", ["ridge", "two-level"])
def test_a_labelled_copy_of_a_teachers_image_is_held_out(pristine_demo, demo_folder, method):
    taught = api.predict(api.open_dataset(demo_folder, learn_from=pristine_demo), method, "builtin")
    dataset = api.open_dataset(pristine_demo)
    rows, expected = dataset.labels.complete, api.predict(dataset, method, "builtin")
    np.testing.assert_allclose(taught.probability[rows], expected.probability[rows], atol=5e-3)


def test_a_teachers_tags_follow_the_pupils_renames_and_are_counted_as_examples(
    pristine_demo, demo_folder
):
    pupil = api.open_dataset(demo_folder, learn_from=pristine_demo)
    water = pupil.labels.tags.index("water")
    before = api.predict(pupil, features="builtin")
    examples = api.evaluate(pupil, before).examples[water]
    api.Editor(pupil).apply(RenameTag("water", "aqua"), "Rename")
    after = api.predict(pupil, features="builtin")
    np.testing.assert_allclose(after.probability, before.probability, atol=1e-3)
    api.tag(pupil, "", remove=["aqua"])
    assert api.evaluate(pupil, after).examples[water] == examples > 0


def test_learn_from_on_the_command_line(untagged_folder, run_cli, tmp_path):
    folder, demo, rows = untagged_folder
    out = tmp_path / "tags.csv"
    assert run_cli("predict", folder, "--learn-from", demo.root, "--out", out).exit_code == 0
    with out.open(encoding="utf-8-sig") as file:
        best = [line["tag"] for line in csv.DictReader(file) if line["rank"] == "1"]
    assert (
        np.mean([tag in demo.labels.tags_of(row) for tag, row in zip(best, rows, strict=True)])
        > 0.7
    )
    assert not (folder / ".annotator").exists()
    for teacher, cause in ((folder, "no tagged training"), (tmp_path / "gone", "does not exist")):
        refused = run_cli("predict", demo.root, "--learn-from", teacher, "--out", out)
        assert refused.exit_code
        assert cause in refused.stderr
