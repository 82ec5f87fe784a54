import os
import pickle
from dataclasses import replace
from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest

from annotator_gui.cache import clear_cache
from annotator_gui.locations import cache_folder
from annotator_gui.taggers import predictions as module
from annotator_gui.taggers import score_file
from annotator_gui.taggers.predictions import Predictions

IMAGES, TAGS = 3000, [f"tag{number}" for number in range(200)]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path))
    monkeypatch.setattr(module, "MANY_PAIRS", 100_000)


def made_up(images=IMAGES, tags=TAGS, seed=0):
    random = np.random.default_rng(seed)
    probability = random.random((images, len(tags)), np.float32)
    probability[random.random(probability.shape) > 0.03] = 0
    thresholds, ready = np.full(len(tags), 0.9), np.arange(images) != 1
    return Predictions("made up", tags, probability, thresholds, ready)


def sent(predictions, most_bytes=50_000):
    message = ForkingPickler.dumps(predictions)
    assert len(message) < most_bytes
    return pickle.loads(message)


def check(predictions, probability):
    """Against a plain sort, in the rows that are ready."""
    ready = predictions.ready
    assert np.array_equal(predictions.probability[ready], probability[ready])
    order = np.argsort(-probability, axis=1, kind="stable")[:, :5]
    assert np.array_equal(predictions.top()[ready], order[ready])
    mask = np.zeros(probability.shape, bool)
    np.put_along_axis(mask, order, True, axis=1)
    mask &= (probability > 0) & ready[:, None]
    assert np.array_equal(predictions.chosen(5), mask)
    columns = np.array([7, 3, 7])
    assert np.array_equal(predictions.chosen(5, slice(5, 90), columns), mask[5:90, columns])


def test_large_predictions_are_sent_as_the_name_of_a_file():
    original = made_up()
    arrived = sent(sent(original))
    check(arrived, original.probability)
    assert len(list(cache_folder(score_file.FOLDER).iterdir())) == 1
    check(replace(arrived, probability=1 - original.probability), 1 - original.probability)


def test_a_patch_travels_along_but_reaches_no_other_holder_of_the_file():
    original, rows, part = made_up(), np.array([1, 40]), made_up(2, seed=1)
    shown = sent(original)
    other_window, kept = sent(shown), shown.snapshot()
    patched = shown.patched(rows, part)
    assert patched.probability is shown.probability
    expected = original.probability.copy()
    expected[rows] = part.probability
    check(sent(patched), expected)
    check(other_window, original.probability)
    check(kept, original.probability)


def test_they_outlive_the_cache():
    original = made_up()
    shown = sent(original)
    saved = pickle.dumps(shown)
    clear_cache()
    check(pickle.loads(saved), original.probability)
    check(sent(shown), original.probability)
    assert sent(shown).file.cached.path == sent(shown).file.cached.path


def test_an_old_file_makes_way_for_a_new_one():
    old = sent(made_up()).file.cached.path
    os.utime(old, (0, 0))
    new = sent(made_up()).file.cached.path
    assert list(cache_folder(score_file.FOLDER).iterdir()) == [new]


def test_no_scores_cost_nothing_to_send_or_to_patch():
    part = made_up(2)
    patched = sent(Predictions.none("none", TAGS, IMAGES)).patched(np.array([9, 4]), part)
    assert np.flatnonzero(patched.ready).tolist() == [9]
    assert np.array_equal(sent(patched).chosen(5)[9], part.chosen(5)[0])
    assert patched.chosen(5).sum() == part.chosen(5).sum()


def test_the_vocabulary_changes_without_a_copy():
    original = made_up()
    shown = sent(original)
    part = replace(made_up(1, [*TAGS, "new"]), probability=np.arange(201.0)[None])
    wider = shown.following([*TAGS, "new"]).patched(np.array([0]), part)
    assert wider.top()[0, 0] == 200
    expected = np.pad(
        original.probability,
        ((0, 0), (0, 1)),
    )
    expected[0, :200] = np.arange(200)
    undone = wider.following(TAGS)
    check(undone, expected[:, :200])
    check(undone.following(TAGS[:-1]), expected[:, :199])
    another = undone.following([*TAGS, "another"])
    check(another, expected)  # nothing is left of the tag that had this column
    renamed = another.following(["first", *another.tags[1:]])
    assert np.shares_memory(renamed.probability, shown.probability)
    assert not another.following(TAGS[1:]).ready.any()
    check(another.for_tags(TAGS[1:]), expected[:, 1:200])
