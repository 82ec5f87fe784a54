"""Predictions against a plain matrix, whether they lie in memory or in a file."""

import os
import pickle
from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest

from annotator_gui.cache import clear_cache
from annotator_gui.locations import cache_folder
from annotator_gui.predictions import Predictions, ScoreMatrix, sheet
from annotator_gui.predictions.sheet import Sheet

IMAGES, TAGS = 1000, [f"tag{number}" for number in range(60)]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path))
    monkeypatch.setattr(sheet, "MOST_BYTES_SENT", 100_000)


def made_up(images=IMAGES, tags=TAGS, seed=0):
    """With ties, and with rows that have few scores or many."""
    random = np.random.default_rng(seed)
    values = (random.random((images, len(tags)), np.float32) ** 8).round(2)
    values[random.random(values.shape) > random.random((images, 1))] = 0
    scores = ScoreMatrix.of(Sheet.computed(images, len(tags), values.__getitem__))
    thresholds = random.choice(np.float32([0.2, 0.5]), len(tags))
    return Predictions("made up", tags, scores, thresholds, np.arange(images) != 1), values


def sent(predictions, most_bytes=30_000):
    message = ForkingPickler.dumps(predictions)
    assert len(message) < most_bytes
    return pickle.loads(message)


def check(predictions, values):
    rows, columns = np.random.default_rng(0).integers(len(values), size=50), np.array([7, 3, 7])
    scores, ready = predictions.scores, predictions.ready[:, None]
    assert np.array_equal(predictions.probability, values)
    assert np.array_equal(scores.block(rows, columns), values[np.ix_(rows, columns)])
    assert np.array_equal(scores.at(rows, len(values.T) - 1), values[rows, -1])
    for count in (5, 12):
        order = np.argsort(-values, axis=1, kind="stable")[:, :count]
        scored = np.take_along_axis(values, order, axis=1) > 0
        assert np.array_equal(predictions.top(count), np.where(scored, order, -1))
        np.put_along_axis(mask := np.zeros(values.shape, bool), order, scored, axis=1)
        assert np.array_equal(
            predictions.chosen(count, rows, columns), (mask & ready)[rows][:, columns]
        )
    assert np.array_equal(predictions.chosen(None), (values >= predictions.thresholds) & ready)
    low = scores.at_least(0.05, rows)
    assert sorted(zip(*low[:2], strict=True)) == list(
        zip(*np.nonzero(values[rows] >= 0.05), strict=True)
    )


@pytest.mark.parametrize("images", [20, IMAGES])
def test_patches_and_other_vocabularies_leave_the_original_as_it_was(images):
    original, values = made_up(images)
    changed, expected, random = original, values.copy(), np.random.default_rng(1)
    for step in range(6):
        kept = np.sort(random.permutation(len(changed.tags))[:-4])
        changed = changed.for_tags([*np.array(changed.tags)[kept].tolist(), f"new{step}"])
        expected = np.pad(expected[:, kept], ((0, 0), (0, 1)))
        check(changed, expected)
        rows = random.permutation(images)[:7]
        part, expected[rows] = made_up(7, changed.tags, step)
        changed = sent(changed.patched(rows, part), 50_000)
        check(changed, expected)
    check(original, values)


def test_big_predictions_are_sent_as_the_name_of_one_file():
    original, values = made_up()
    check(sent(sent(original)), values)
    assert len(list(cache_folder(sheet.FOLDER).iterdir())) == 1
    with pytest.raises(ValueError, match="read-only"):
        original.probability[0, 0] = 1


def test_they_outlive_the_cache():
    original, values = made_up()
    shown = sent(original)
    saved = pickle.dumps(shown)
    clear_cache()
    check(pickle.loads(saved), values)
    check(sent(shown), values)
    assert sent(shown).scores.sheet.file == sent(shown).scores.sheet.file


def test_an_old_file_makes_way_for_a_new_one():
    os.utime(made_up()[0].scores.sheet.file.path, (0, 0))
    new = made_up()[0].scores.sheet.file.path
    assert list(cache_folder(sheet.FOLDER).iterdir()) == [new]


def test_no_scores_cost_nothing_to_send_or_to_patch():
    part, _ = made_up(2)
    patched = sent(Predictions.none("none", TAGS, IMAGES)).patched(np.array([9, 4]), part)
    assert np.flatnonzero(patched.ready).tolist() == [9]
    assert np.array_equal(sent(patched).chosen(5)[9], part.chosen(5)[0])
    assert patched.chosen(5).sum() == part.chosen(5).sum()
