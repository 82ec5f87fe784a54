"""Project files that releases have written, which every later release must open.

Never rewrite one, nor the folder or the expectations below. For a new version of the format, add
a file with `python -m tests.dataset.project.test_released_files`.
"""

import shutil
import sqlite3
import struct
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from annotator_gui.dataset import project
from annotator_gui.dataset.journal_state import DISMISSED, KEPT, SETTLED
from annotator_gui.dataset.labels import NO, UNKNOWN, Origin, Split
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import database, edits

RELEASED = Path(__file__).with_name("released")
NAMES = [*(f"{letter}.bmp" for letter in "abcdefghij"), "trip/été.bmp"]
FIRST_LABELS = """image,tags,split
a.bmp,sky|sea,train
b.bmp,Sky|junk,train
c.bmp,,
d.bmp,kitten,test
e.bmp,,
f.bmp,sea,train
g.bmp,sea,train
h.bmp,sky,train
i.bmp,sky,train
j.bmp,sea,train
trip/été.bmp,,
"""
LATER_LABELS = FIRST_LABELS.replace("h.bmp,sky", "h.bmp,sea").replace("i.bmp,sky", "i.bmp,sea")

# A letter for each tag: yes, no or unknown, and then how the answer came.
TAGS = ["cat", "sea", "sky", "unused", "猫"]
STATES, ORIGINS = {1: "Y", 0: "N", -1: "?"}, {0: "i", 1: "t", 2: "a", 3: "b"}
EXPECTED = {
    "a.bmp": "Ni Nt Yi ?i ?i complete train",
    "b.bmp": "Ni Ni Yi ?i ?i complete validation",
    "c.bmp": "Nt Nt Ya ?i ?i complete",
    "d.bmp": "Yi ?i Ni ?i ?i complete test",
    "e.bmp": "?i Yb ?i ?i ?i",
    "f.bmp": "Ni Yi Ni ?i ?i complete train excluded",
    "g.bmp": "Ni Yi Ni ?i ?i complete train",
    "h.bmp": "Yt Yi Ni ?i ?i complete train",
    "i.bmp": "Yt Yi Ni ?i ?i complete train",
    "j.bmp": "Ni Yi Ni ?i ?i complete train",
    "trip/renamed.bmp": "Nt Yt Nt ?i Yt complete",
}


def draw(root, labels):
    """Pictures of one pixel, made byte by byte: the project knows them by their digests."""
    (root / "trip").mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(NAMES):
        header = struct.pack("<2sI4xIIiiHH24x", b"BM", 58, 54, 40, 1, 1, 1, 24)
        (root / name).write_bytes(header + bytes([20 * number, 99, 200, 0]))
    (root / "labels.csv").write_bytes(labels.encode())


def described(dataset):
    labels, lines = dataset.labels, {}
    order = [labels.tags.index(tag) for tag in TAGS]
    for row, name in enumerate(dataset.names):
        words = [STATES[labels.states[row, c]] + ORIGINS[labels.origins[row, c]] for c in order]
        words += ["complete"] * int(labels.complete[row]) + [Split(labels.splits[row]).word]
        lines[name] = " ".join(filter(None, words + ["excluded"] * int(labels.excluded[row])))
    return lines


@pytest.mark.parametrize("version", range(1, database.VERSION + 1))
def test_a_released_project_opens_undoes_and_carries_on(version, tmp_path):
    draw(root := tmp_path / "photos", LATER_LABELS.replace("été", "renamed"))
    (root / NAMES[-1]).rename(root / "trip/renamed.bmp")
    (root / ".annotator").mkdir()
    shutil.copyfile(RELEASED / f"format-{version}.sqlite", root / ".annotator/project.sqlite")

    dataset = open_dataset(root)
    assert sorted(dataset.labels.tags) == TAGS
    assert described(dataset) == EXPECTED
    assert dataset.journal.kept_pairs() == {(3, "cat")}
    assert dataset.journal.dismissed_groups() == {frozenset({5, 6})}
    assert project.conflicts(dataset) == [project.Conflict(8, ["sky"], ["sea"], ["cat", "sea"])]
    assert project.kept(dataset, "a result") == b"\0\1\2"

    editor = project.Editor(dataset, author="Sam")
    assert dataset.project_file.read_bytes() == (RELEASED / f"format-{version}.sqlite").read_bytes()
    assert [step.done for step in editor.history()] == [True] * 17 + [False]
    assert editor.redo().name == "Undone"
    assert dataset.labels.tags_of(9) == ["sea", "sky"]
    editor.undo(18)
    assert dataset.labels.tags == dataset.imported.labels.tags
    assert np.array_equal(dataset.labels.states, dataset.imported.labels.states)
    editor.redo(17)
    editor.apply(project.Exclude([5], False))
    assert described(open_dataset(root)) == EXPECTED | {"f.bmp": EXPECTED["g.bmp"]}
    assert [step.author for step in editor.history()] == [""] * 17 + ["Sam"]


def test_the_newest_released_project_holds_every_kind_of_edit():
    written = (RELEASED / f"format-{database.VERSION}.sqlite").read_bytes()
    assert [op for op in edits.KINDS if f'"op":"{op}"'.encode() not in written] == []


def write_fixture(root, file):
    draw(root, FIRST_LABELS)
    editor = project.Editor(open_dataset(root, project=file))
    for edit in (
        project.Answer([0], "sea", NO),
        [project.Answer([2], "sky", origin=Origin.ACCEPTED), project.Complete([2])],
        project.SetTags([10], tags=["sea", "猫"]),
        project.Answer([4], "sea", origin=Origin.BULK),
        project.Answer([3], "sea", UNKNOWN),
        project.Exclude([5, 6]),
        project.Answer([6], "sky"),
        project.Revert([6]),
        project.AssignSplit([1], Split.VALIDATION),
        project.Mark([3], KEPT, "kitten"),
        project.Mark([5, 6], DISMISSED),
        project.RenameTag("Sky", "sky"),
        project.RenameTag("kitten", "cat"),
        project.DeleteTag("junk"),
        project.AddTag("unused"),
        project.Answer([7, 8], "cat"),
    ):
        editor.apply(edit)
    project.record_images(editor.dataset)
    project.keep(editor.dataset, "a result", b"\0\1\2")

    draw(root, LATER_LABELS)
    editor = project.Editor(open_dataset(root, project=file))
    editor.apply(project.Exclude([0]), "Abandoned")
    editor.undo()
    editor.apply(project.Mark([7], SETTLED, project.conflicts(editor.dataset)[0].version))
    editor.apply(project.Answer([9], "sky"), "Undone")
    editor.undo()
    with closing(sqlite3.connect(file, isolation_level=None)) as written:
        written.execute("UPDATE project SET root = ?", (b"/photos",))
        written.execute("VACUUM")


if __name__ == "__main__":
    if (fixture := RELEASED / f"format-{database.VERSION}.sqlite").exists():
        raise SystemExit(f"{fixture} exists, and must stay as it was released.")
    with tempfile.TemporaryDirectory() as scratch:
        write_fixture(Path(scratch), fixture)
