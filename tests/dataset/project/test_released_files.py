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

from annotator_gui import api
from annotator_gui.dataset import bulk, project
from annotator_gui.dataset.journal_state import KEPT
from annotator_gui.dataset.labels import YES, Split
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


TAGS_2 = ["cat", "sea", "sky"]
SAVED_LABELS = """image,tags,split
a.bmp,cat|sky,train
b.bmp,sea,train
c.bmp,cat|sea,
d.bmp,cat,test
e.bmp,sea,
f.bmp,sky,train
g.bmp,sky,train
h.bmp,sea,train
i.bmp,sea,train
j.bmp,sky,train
trip/été.bmp,,
"""
EXPECTED_2 = {
    "a.bmp": "Yt Nt Yi complete train",
    "b.bmp": "Yt Yi Ni complete train",
    "c.bmp": "Yt Nt Nt complete",
    "d.bmp": "Yi Ni Ni complete test",
    "e.bmp": "Ni Yi Ni complete",
    "f.bmp": "Ni Ni Yi complete train",
    "g.bmp": "Ni Ni Yi complete train",
    "h.bmp": "Ni Yi Ni complete train",
    "i.bmp": "Ni Yi Ni complete train",
    "j.bmp": "Ni Ni Yi complete train",
    "trip/été.bmp": "?i ?i ?i",
}


def draw(root, labels):
    """Pictures of one pixel, made byte by byte: the project knows them by their digests."""
    (root / "trip").mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(NAMES):
        header = struct.pack("<2sI4xIIiiHH24x", b"BM", 58, 54, 40, 1, 1, 1, 24)
        (root / name).write_bytes(header + bytes([20 * number, 99, 200, 0]))
    (root / "labels.csv").write_bytes(labels.encode())


def described(dataset, tags=TAGS):
    labels, lines = dataset.labels, {}
    order = [labels.tags.index(tag) for tag in tags]
    for row, name in enumerate(dataset.names):
        words = [STATES[labels.states[row, c]] + ORIGINS[labels.origins[row, c]] for c in order]
        words += ["complete"] * int(labels.complete[row]) + [Split(labels.splits[row]).word]
        lines[name] = " ".join(filter(None, words + ["excluded"] * int(labels.excluded[row])))
    return lines


def test_format_1_opens_undoes_and_carries_on(tmp_path):
    draw(root := tmp_path / "photos", LATER_LABELS.replace("été", "renamed"))
    (root / NAMES[-1]).rename(root / "trip/renamed.bmp")
    (root / ".annotator").mkdir()
    shutil.copyfile(RELEASED / "format-1.sqlite", root / ".annotator/project.sqlite")

    dataset = open_dataset(root)
    assert sorted(dataset.labels.tags) == TAGS
    assert described(dataset) == EXPECTED
    assert dataset.journal.kept_pairs() == {(3, "cat")}
    assert dataset.journal.dismissed_groups() == {frozenset({5, 6})}
    assert project.conflicts(dataset) == []
    assert dataset.labels.ordered_tags_of(8) == ["sea", "cat"]
    assert project.kept(dataset, "a result") == b"\0\1\2"

    editor = project.Editor(dataset, author="Sam")
    assert dataset.project_file.read_bytes() == (RELEASED / "format-1.sqlite").read_bytes()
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


def test_format_2_keeps_what_its_files_said(tmp_path):
    draw(root := tmp_path / "photos", SAVED_LABELS)
    shutil.copyfile(RELEASED / "format-2.sqlite", file := tmp_path / "project.sqlite")
    dataset = open_dataset(root, project=file)
    assert (sorted(dataset.labels.tags), described(dataset, TAGS_2)) == (TAGS_2, EXPECTED_2)
    assert dataset.labels.ordered_tags_of(0) == ["cat", "sky"]
    assert dataset.labels.vocabulary.ancestors("cat") == ["sky"]
    assert project.conflicts(dataset) == [project.Conflict(2, {"sea": YES})]
    assert dataset.journal.kept_pairs() == {(3, "cat")}
    assert np.flatnonzero(project.unsaved(dataset)).tolist() == [1]

    editor = project.Editor(dataset)
    assert {step.author for step in editor.history()} == {"Sam", ""}
    editor.undo(len(editor.history()))
    first = [line.split(",")[1] for line in FIRST_LABELS.splitlines()[1:]]
    assert ["|".join(dataset.labels.ordered_tags_of(row)) for row in range(11)] == first
    editor.redo(len(editor.history()))
    assert described(open_dataset(root, project=file), TAGS_2) == EXPECTED_2


def test_the_released_projects_hold_every_kind_of_edit():
    written = b"".join(file.read_bytes() for file in RELEASED.glob("format-*.sqlite"))
    assert (RELEASED / f"format-{database.VERSION}.sqlite").exists()
    assert [op for op in edits.KINDS if f'"op":"{op}"'.encode() not in written] == []


def write_fixture(root, file):
    """Prints what the label file ends as."""

    def editor_after(*changes):
        for old, new in changes:
            (root / "labels.csv").write_text((root / "labels.csv").read_text().replace(old, new))
        return project.Editor(open_dataset(root, project=file), author="Sam")

    draw(root, FIRST_LABELS)
    (root / "j.bmp").rename(root / ".j.bmp")
    editor = editor_after()
    for edit in (
        [project.RenameTag("Sky", "sky"), project.RenameTag("kitten", "cat")],
        bulk.replace_tag(editor.dataset.labels, np.array([0]), "sky", "cat").edits,
        [project.RenameTag(*pair) for pair in (("sky", "x"), ("sea", "sky"), ("x", "sea"))],
        [edits.SetParent("cat", "sky"), project.Mark([3], KEPT, "cat")],
    ):
        editor.apply(edit)
    api.save(editor.dataset)
    editor.apply(project.SetTags([2, 4], vocabulary=TAGS_2, tags=["cat"]))
    (root / ".j.bmp").rename(root / "j.bmp")
    editor = editor_after(
        ("j.bmp,sea", "j.bmp,sky"),
        ("|junk", ""),
        ("c.bmp,", "c.bmp,cat|sea"),
        ("e.bmp,", "e.bmp,sea"),
    )
    editor.apply(project.Revert([4]))
    editor.apply(project.Answer([1], "cat"))
    project.record_images(editor.dataset)
    print((root / "labels.csv").read_text(), described(editor.dataset, TAGS_2))
    with closing(sqlite3.connect(file, isolation_level=None)) as written:
        written.execute("UPDATE project SET root = ?", (b"/photos",))
        written.execute("VACUUM")


if __name__ == "__main__":
    if (fixture := RELEASED / f"format-{database.VERSION}.sqlite").exists():
        raise SystemExit(f"{fixture} exists, and must stay as it was released.")
    with tempfile.TemporaryDirectory() as scratch:
        write_fixture(Path(scratch), fixture)
