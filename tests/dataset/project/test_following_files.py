"""Edits stay with their images, whatever happens to the folder."""

import shutil

import numpy as np
import pytest

from annotator_gui.dataset import project
from annotator_gui.dataset.labels import NO, UNKNOWN, YES
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import (
    Answer,
    Editor,
    Exclude,
    RenameTag,
    Revert,
    SetTags,
    Settle,
)


def edit(root, *edits):
    editor = Editor(open_dataset(root))
    editor.apply(edits)
    project.record_images(editor.dataset)


def tags(root):
    dataset = open_dataset(root)
    return {name: set(dataset.labels.tags_of(row)) for row, name in enumerate(dataset.names)}


def rewrite_labels(root, old, new):
    (root / "labels.csv").write_text((root / "labels.csv").read_text().replace(old, new))


def test_looking_creates_nothing(root):
    before = set(root.rglob("*"))
    editor = Editor(open_dataset(root))
    assert not any([editor.undo(), editor.redo(), editor.refresh(), editor.history()])
    assert not editor.apply(Answer([], "sky"))
    assert project.kept(editor.dataset, "anything") is None
    project.record_images(editor.dataset)
    assert set(root.rglob("*")) == before


def test_edits_follow_an_image_through_two_renames(root):
    edit(root, Answer([2], "dog"))
    (root / "c.jpg").rename(root / "z.jpg")
    edit(root, Answer([3], "sea"))
    (root / "sub").mkdir()
    (root / "z.jpg").rename(root / "sub/y.jpg")
    assert tags(root)["sub/y.jpg"] == {"dog", "sea"}


def test_a_bulk_edit_follows_files_that_are_renumbered(root):
    for number in range(20):
        (root / f"n{number}.jpg").write_text(f"{number:02}")
    edit(root, Answer(np.arange(4, 24, 2), "even"), Answer(np.arange(5, 24, 2), "odd"))
    for number in range(1, 20):
        (root / f"n{number}.jpg").replace(root / f"n{number - 1}.jpg")
    found = tags(root)
    assert [found[f"n{number}.jpg"] for number in range(19)] == ([{"odd"}, {"even"}] * 10)[:19]


def test_a_retouched_image_keeps_its_edits_and_can_then_be_renamed(root):
    edit(root, Answer([2], "dog"))
    (root / "c.jpg").write_text("retouched")
    edit(root, Answer([0], "dog"))
    (root / "c.jpg").rename(root / "z.jpg")
    assert tags(root)["z.jpg"] == {"dog"}


def test_edits_outlast_a_missing_image(root, tmp_path):
    edit(root, Answer([1, 2], "dog"))
    (root / "c.jpg").rename(tmp_path / "c.jpg")
    assert any(problem.where == "c.jpg" for problem in open_dataset(root).problems)
    edit(root, RenameTag("dog", "hound"))
    (tmp_path / "c.jpg").rename(root / "c.jpg")
    assert tags(root)["c.jpg"] == {"hound"}


def test_deleting_an_excluded_copy_does_not_exclude_its_twin(root):
    shutil.copy(root / "a.jpg", root / "twin.jpg")
    edit(root, Exclude([4]))
    (root / "twin.jpg").unlink()
    assert not open_dataset(root).labels.excluded.any()


def test_a_read_only_dataset_is_left_alone_and_keeps_its_edits_when_moved(root):
    root.chmod(0o555)
    edit(root, Answer([2], "dog"))
    assert not (root / ".annotator").exists()
    root.chmod(0o755)
    moved = root.rename(root.with_name("moved"))
    moved.chmod(0o555)
    assert tags(moved)["c.jpg"] == {"dog"}
    moved.chmod(0o755)


def test_a_project_that_became_read_only_is_continued_in_a_copy(root):
    edit(root, Answer([2], "dog"))
    original = (root / ".annotator/project.sqlite").read_bytes()
    root.chmod(0o555)
    edit(root, Answer([2], "sea"))
    assert tags(root)["c.jpg"] == {"dog", "sea"}
    assert (root / ".annotator/project.sqlite").read_bytes() == original
    root.chmod(0o755)


@pytest.mark.parametrize("take_the_file", [True, False])
def test_edits_stay_on_top_of_a_changed_label_file_until_settled(root, take_the_file):
    edit(root, SetTags([2], tags=["sea"]))
    rewrite_labels(root, "c.jpg,", "c.jpg,cat")
    rewrite_labels(root, "b.jpg,sky", "b.jpg,sea")
    assert (tags(root)["b.jpg"], tags(root)["c.jpg"]) == ({"sea"}, {"sea"})
    edit(root, Answer([0], "dog"))
    (conflict,) = project.conflicts(open_dataset(root))
    assert conflict == project.Conflict(2, {"cat": YES})

    edit(root, Revert([2]) if take_the_file else Settle([2]))
    assert project.conflicts(open_dataset(root)) == []
    assert tags(root)["c.jpg"] == ({"cat"} if take_the_file else {"sea"})


def test_a_label_file_that_comes_to_agree_is_no_conflict(root):
    edit(root, Answer([0], "sea", NO))
    rewrite_labels(root, "sky|sea", "sky\ne.jpg,sea")
    (root / "e.jpg").write_text("e")
    assert project.conflicts(open_dataset(root)) == []


def test_a_tag_that_the_label_file_gains_is_unknown_on_images_confirmed_before(root):
    edit(root, SetTags([2], tags=["sea"]))
    rewrite_labels(root, "d.jpg,cat", "d.jpg,cat|dog")
    labels = open_dataset(root).labels
    assert labels.states[2, labels.tags.index("dog")] == UNKNOWN
    assert labels.states[2, labels.tags.index("cat")] == NO
