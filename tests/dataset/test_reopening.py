"""A large folder opens from the cache only while nothing in it has changed."""

import os

import numpy as np
import pytest

from annotator_gui.dataset import findings, project
from annotator_gui.dataset.formats import detection
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import Answer, DeleteTag, Editor, Revert, matching, playback

IMAGES = 40


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(findings, "LARGE", IMAGES - 1)
    monkeypatch.setattr("annotator_gui.cache.stamps.COARSEST_CLOCK", 0)
    (root := tmp_path / "photos").mkdir()
    for number in range(IMAGES):
        (root / f"{number}.jpg").write_text("x" * number)
        (root / f"{number}.txt").write_text(f"all, t{number % 3}")
    (root / "stray.txt").write_text("cat")
    return root


def age(path):
    """So that the next change shows, however coarse the disk's clock."""
    os.utime(path, (1, 1))


def test_an_unchanged_folder_is_neither_read_nor_matched_again(root, monkeypatch):
    Editor(dataset := open_dataset(root)).apply(Answer(np.arange(IMAGES), "seen"))
    project.record_images(dataset)
    monkeypatch.delattr(detection, "read_afresh")
    monkeypatch.delattr(matching, "_pair")
    again = open_dataset(root)
    assert again.labels.tags == dataset.labels.tags
    assert np.array_equal(again.labels.states, dataset.labels.states)
    assert again.problems == dataset.problems != []
    arrays = dict.fromkeys(["labels", "boxes", "unlisted_rows", "read_at"])
    assert vars(again.imported) | arrays == vars(dataset.imported) | arrays


def test_a_rewritten_sidecar_and_swapped_images_are_noticed(root):
    Editor(dataset := open_dataset(root)).apply([Answer([1], "one"), Answer([7], "seven")])
    age(root), age(root / "7.txt")
    project.record_images(dataset)
    open_dataset(root)

    (root / "7.txt").write_text("all, t2")
    assert open_dataset(root).labels.ordered_tags_of(7) == ["all", "t2", "seven"]
    (root / "7.txt").write_text("all, t1")
    open_dataset(root)
    for old, new in (("1", "x"), ("2", "1"), ("x", "2")):
        (root / f"{old}.jpg").rename(root / f"{new}.jpg")
    labels = open_dataset(root).labels
    assert np.flatnonzero(labels.states[:, labels.tags.index("one")] == 1).tolist() == [2]


def test_undo_reaches_past_the_steps_that_arrive_ready(root, monkeypatch):
    monkeypatch.setattr(playback, "READY_TO_UNDO", 2)
    editor, seen = Editor(open_dataset(root)), []
    everything = np.arange(IMAGES)
    for edit in (Answer(everything, "a"), DeleteTag("t1"), Answer([3], "b"), Revert(everything)):
        seen.append(editor.dataset.labels.copy())
        editor.apply(edit)
    editor = Editor(open_dataset(root))
    for before in reversed(seen):
        editor.undo()
        labels = editor.dataset.labels
        assert labels.tags == before.tags
        assert np.array_equal(labels.states, before.states)
        assert np.array_equal(labels.origins, before.origins)
