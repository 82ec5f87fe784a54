"""Near copies are held out together, by every method."""

import json

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score

from annotator_gui import api
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Split
from annotator_gui.features import grouping
from annotator_gui.taggers.catalog import METHODS, make_tagger
from annotator_gui.taggers.settings import Recipe
from tests.taggers.ridge.worlds import World
from tests.writable import writable

every_method = pytest.mark.parametrize("method", METHODS)
SIZES = (256, 180, 128)
TAGS = ("a", "b", "c", "d")


def write_versions(pristine_demo, folder, photos, sizes, splits=None):
    """Each photo with random tags, at several sizes. Returns the truth (images, tags)."""
    truth = np.random.default_rng(0).random((photos, len(TAGS))) < 0.4
    lines = [f"image,split,{','.join(TAGS)}"]
    for number, file in enumerate(sorted(pristine_demo.glob("scene_*.jpg"))[:photos]):
        for version, width in enumerate(sizes):
            name = f"{number:02}-{version:02}.jpg"
            Image.open(file).resize((width, width * 3 // 4)).save(folder / name)
            split = splits(number, version) if splits else "train"
            lines.append(",".join([name, split, *map(str, truth[number].astype(int))]))
    (folder / "labels.csv").write_text("\n".join(lines))
    return truth.repeat(len(sizes), axis=0)


@pytest.fixture(scope="module")
def resized(pristine_demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("resized")
    return folder, write_versions(pristine_demo, folder, 50, SIZES)


@every_method
def test_random_tags_cannot_be_learnt_from_resized_copies(resized, method):
    folder, truth = resized
    predictions = api.predict(api.open_dataset(folder), method, "regions")
    assert roc_auc_score(truth, predictions.probability) < 0.62


def test_many_versions_of_a_picture_are_one_group(pristine_demo, tmp_path):
    write_versions(pristine_demo, tmp_path, 8, range(120, 260, 8))
    groups = api.index(api.open_dataset(tmp_path), "regions").groups.reshape(8, -1)
    assert (groups == groups[:, :1]).all()
    assert len(set(groups[:, 0])) == 8


def test_a_leak_across_the_split_is_scored_without_too(pristine_demo, tmp_path, run_cli):
    def splits(number, version):
        return "test" if number >= 20 or (number < 10 and version) else "train"

    (folder := tmp_path / "photos").mkdir()
    truth = write_versions(pristine_demo, folder, 30, SIZES[:2], splits)
    dataset, leaked = api.open_dataset(folder), np.arange(60) < 20
    scores = np.where(leaked[:, None], truth, ~truth) * 0.8 + 0.1  # right on the leaks alone
    np.savez(tmp_path / "mine.npz", images=dataset.names, tags=TAGS, scores=scores)
    result = run_cli(
        "evaluate", folder, "--predictions", tmp_path / "mine.npz", "--suggested", "--json"
    )
    figures = json.loads(result.stdout)
    assert (figures["leaked_images"], figures["without_leaks"]["images"]) == (10, 20)
    assert figures["f1"] > 0.15
    assert figures["without_leaks"]["f1"] == 0
    assert "10 of the 30 test images have a copy" in result.stderr


@every_method
def test_a_group_of_different_images_is_held_out_together_and_all_learnt_from(method):
    world, groups = World(300, 3, 0.3), np.arange(300) // 10
    X, Y = world.vectors.values, world.truth
    tagger = make_tagger(Recipe(method)).fit(X, Y, groups=groups)
    before = tagger.held_out_scores()
    assert roc_auc_score(Y, before) > 0.9
    np.testing.assert_allclose(tagger.scores_without(X[:3], np.full(3, 9)), before[:3], atol=1e-3)
    tagger.relabel(np.arange(10), 1 - Y[:10])
    np.testing.assert_allclose(tagger.held_out_scores(np.arange(10)), before[:10], atol=1e-3)


@every_method
def test_a_copy_is_scored_by_its_own_looks_and_learns_from_its_twin_until_labelled(method):
    world, rows = World(60), np.array([58, 59])
    world.group([0, 58, 59])
    (
        world.labels.splits[59],
        writable(world.labels).states[58],
        writable(world.labels).states[0, 0],
    ) = (
        Split.TEST,
        UNKNOWN,
        NO,
    )
    model = world.fit(method)
    before = model.scores(rows)
    assert not np.allclose(before[1], model.scores(np.array([0]))[0], atol=1e-3)
    writable(world.labels).states[0, 0] = YES
    assert model.follow(world.labels)
    unlabelled, tested = model.scores(rows)[:, 0] - before[:, 0]
    assert unlabelled > 0.02
    assert tested == pytest.approx(0, abs=1e-4)


def test_frames_of_one_scene_stay_together_only_where_their_vectors_are_alike(monkeypatch):
    monkeypatch.setattr(grouping, "LARGEST_GROUP", 20)
    world = World(200)
    world.group(list(range(10, 40)))
    chain = np.c_[np.arange(199), np.arange(1, 200)]
    groups = grouping.hold_out_groups(world.vectors, np.zeros(200, int), chain)
    assert len(set(groups[40:])) > 150
    assert 2 <= len(set(groups[10:40])) <= 3
    assert np.bincount(groups).max() <= 20
