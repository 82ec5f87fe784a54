"""An edit never lands on content that it was not made on, unless the user is told."""

import os
import random
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from annotator_gui import api
from annotator_gui.dataset import findings, project
from annotator_gui.dataset.project import Answer, Editor, Exclude

IMAGES = 12


@pytest.fixture
def root(tmp_path):
    """Files of one size, as uncompressed pictures are. Each holds its first number."""
    (root := tmp_path / "photos").mkdir()
    for number in range(IMAGES):
        (root / f"{number}.tif").write_text(f"{number:04}")
    return root


def edit(root, *edits):
    Editor(api.open_dataset(root)).apply(edits)


def renumber(root, files):
    """The files become 0.tif, 1.tif and so on."""
    aside = [file.rename(root / f".{place}") for place, file in enumerate(files)]
    for place, file in enumerate(aside):
        file.rename(root / f"{place}.tif")


def delete_and_renumber(root, number):
    (root / f"{number}.tif").unlink()
    renumber(root, sorted(root.glob("*.tif"), key=lambda file: int(file.stem)))


def tagged(root):
    """The tags on each content that has any."""
    dataset = api.open_dataset(root)
    found = {
        int(dataset.path(row).read_text()): dataset.labels.tags_of(row)
        for row in range(len(dataset))
    }
    return {content: tags for content, tags in found.items() if tags}


def problems(root):
    """Without the doubt that a tag of its own for each image raises."""
    dataset = api.open_dataset(root)
    return "\n".join(str(each) for each in dataset.problems if each not in dataset.imported.doubts)


def as_release_1_left_it(root, statement):
    with closing(sqlite3.connect(root / ".annotator/project.sqlite", isolation_level=None)) as file:
        file.execute(statement)


FORGET_UNEDITED = (
    "UPDATE images SET digest = NULL WHERE id NOT IN (SELECT image.value FROM steps,"
    " json_each(steps.edits) AS edit, json_each(edit.value, '$.images') AS image)"
)


@pytest.mark.parametrize("from_release_1", [False, True])
@pytest.mark.parametrize("edited", [5, IMAGES - 1])
def test_an_edit_follows_a_shift(root, edited, from_release_1):
    edit(root, Answer([edited], "cat"))
    if from_release_1:
        as_release_1_left_it(root, FORGET_UNEDITED)
    delete_and_renumber(root, 0)
    assert (tagged(root), problems(root)) == ({edited: ["cat"]}, "")


def test_a_bulk_edit_from_python_follows_a_shuffle(root):
    edit(root, Answer(np.arange(10), "cat"))
    renumber(root, [root / f"{number}.tif" for number in reversed(range(IMAGES))])
    assert tagged(root) == {content: ["cat"] for content in range(10)}


@pytest.mark.parametrize("of_one_size", [True, False])
def test_the_image_that_takes_a_deleted_ones_name_does_not_take_its_edits(root, of_one_size):
    for number in () if of_one_size else range(IMAGES):
        (root / f"{number}.tif").write_text(str(number).zfill(number + 2))
    edit(root, Answer([3], "cat"))
    delete_and_renumber(root, 3)
    for _ in range(2):
        assert tagged(root) == {}
        assert "3.tif: is missing, and another image has its name" in problems(root)
        edit(root, Exclude([0]))


@pytest.mark.parametrize("from_release_1", [False, True])
def test_the_twin_of_a_deleted_duplicate_is_not_quietly_excluded(root, from_release_1):
    (root / "7.tif").write_text("0002")
    edit(root, Exclude([7]))
    if from_release_1:
        as_release_1_left_it(root, FORGET_UNEDITED)
    (root / "7.tif").unlink()
    assert not api.open_dataset(root).labels.excluded.any()
    delete_and_renumber(root, 0)
    assert api.open_dataset(root).labels.excluded.any() == from_release_1
    assert ("1.tif: is excluded" in problems(root)) == from_release_1


@pytest.mark.parametrize("settling", [["name:3.tif", "--confirm"], ["name:5.tif", "--exclude"]])
def test_a_replaced_picture_is_reported_until_it_is_settled(root, run_cli, settling):
    edit(root, Answer([3], "cat"))
    (root / "3.tif").write_text("0099")
    assert "3.tif: has other content" in problems(root)
    assert "3.tif: has other content" in run_cli("tag", root, "--where", *settling).stderr
    assert (tagged(root), problems(root)) == ({99: ["cat"]}, "")


def test_edits_whose_content_was_never_noted_are_reported(root):
    edit(root, Answer(np.arange(10), "cat"))
    as_release_1_left_it(root, "UPDATE images SET size = NULL, digest = NULL, imported = NULL")
    delete_and_renumber(root, 0)
    assert "the content of 10 edited images was never noted" in problems(root)
    api.tag(api.open_dataset(root), "", confirm=True)
    assert problems(root) == ""


@pytest.mark.parametrize("rows", [[3], np.arange(10)])
def test_an_edit_of_a_file_that_was_renamed_since_opening_is_refused(root, rows):
    editor = Editor(api.open_dataset(root))
    editor.apply(Answer([3], "cat"))
    delete_and_renumber(root, 0)
    with pytest.raises(api.UserError, match="changed on disk"):
        editor.apply(Answer(rows, "dog"))
    assert tagged(root) == {3: ["cat"]}


def test_a_hurried_edit_notes_no_content_that_came_after_it(root):
    editor = Editor(dataset := api.open_dataset(root), hurried=True)
    editor.apply(Answer(np.arange(10), "cat"))
    delete_and_renumber(root, 0)
    project.record_images(dataset)
    assert "never noted" in problems(root)


def test_one_overwritten_image_of_a_large_dataset_is_noticed(root, monkeypatch):
    monkeypatch.setattr(findings, "LARGE", IMAGES)
    monkeypatch.setattr("annotator_gui.cache.stamps.COARSEST_CLOCK", 0)
    for number in range(IMAGES, 250):
        (root / f"{number}.tif").write_text(f"{number:04}")
    edit(root, Answer([1], "cat"))
    assert problems(root) == ""
    before = (file := root / "1.tif").stat()
    file.write_text("0999")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "1.tif: has other content" in problems(root)


@pytest.mark.parametrize("seed", range(12))
def test_random_edits_and_file_moves_against_a_plain_model(root, seed):
    """The model is the set of tags given to each content."""
    chance, model = random.Random(seed), {}
    new_contents = (str(number).zfill(chance.choice([4, 4, 5])) for number in range(100, 999))

    def disturb():
        files = sorted(root.glob("*.tif"), key=lambda file: int(file.stem))
        one, other = chance.sample(range(len(files)), 2)
        move = chance.choice(["swap", "shuffle", "insert", "replace", "delete"])
        if move == "swap":
            files[one], files[other] = files[other], files[one]
        elif move == "shuffle":
            chance.shuffle(files)
        elif move == "insert":
            files.insert(one, root / "new")
        elif move == "delete":
            files.pop(one).unlink()
        if move in ("insert", "replace"):
            files[one].write_text(next(new_contents))
        renumber(root, files)

    for step in range(8):
        dataset = api.open_dataset(root)
        contents = [dataset.path(row).read_text() for row in range(len(dataset))]
        told = {problem.where for problem in dataset.problems if "other content" in problem.cause}
        for row, content in enumerate(contents):
            tags = set(dataset.labels.tags_of(row))
            if dataset.names[row] in told:
                assert content not in model
                # It takes the place of the picture that is gone, which never returns here.
                model[content] = tags
            assert tags == model.get(content, set())
        rows = chance.sample(range(len(dataset)), min(chance.choice([1, 2, 9]), len(dataset)))
        Editor(dataset).apply(Answer(rows, f"tag {step}"))
        for row in rows:
            model.setdefault(contents[row], set()).add(f"tag {step}")
        disturb()


@pytest.mark.parametrize("edited", [5, IMAGES - 1])
@pytest.mark.parametrize("label_file_updated", [False, True])
def test_imported_tags_that_stay_with_the_names_are_reported(root, edited, label_file_updated):
    def write_labels(contents):
        lines = [f"{number}.tif,tag {content}" for number, content in enumerate(contents)]
        (root / "labels.csv").write_text("\n".join(["image,tags", *lines]))

    write_labels(range(IMAGES))
    edit(root, Answer([edited], "cat"))
    delete_and_renumber(root, 0)
    if label_file_updated:
        write_labels(range(1, IMAGES))
        assert not problems(root)
    else:
        assert "0.tif (was 1.tif), 1.tif (was 2.tif), 2.tif (was 3.tif)…: renamed, but" in problems(
            root
        )
