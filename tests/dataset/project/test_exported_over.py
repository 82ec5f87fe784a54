"""Projects that release 1 exported over open as their users last saw them.

`python -m tests.dataset.project.test_exported_over FILE`, with release 1 first on the path, wrote
the archive: each folder as that release left it, and what its window then showed.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from annotator_gui import api
from annotator_gui.dataset.project import Answer, DeleteTag, RenameTag, SetTags

ARCHIVE = Path(__file__).with_name("released") / "exported-over-1.zip"
FIRST = {"a": "cat, sky", "b": "dog", "c": "", "d": "dog, sky", "e": "kitten, cat", "f": "kitten"}
SWAP = [RenameTag("cat", "spare"), RenameTag("dog", "cat"), RenameTag("spare", "dog")]
CHAIN = [RenameTag("dog", "hound"), RenameTag("cat", "dog")]
EXPORT, REOPEN = "export", "reopen"
STORIES = {
    "swap": [*SWAP, EXPORT],
    "swap-unexported": SWAP,
    "chain": [*CHAIN, EXPORT],
    "export-then-swap": [Answer([1], "sky"), EXPORT, *SWAP],
    "edits-around": [
        Answer([1], "cat"),
        *SWAP,
        SetTags([2], tags=["dog"]),
        EXPORT,
        Answer([3], "owl"),
    ],
    "twice": [*SWAP, EXPORT, RenameTag("sky", "air"), EXPORT, RenameTag("cat", "sky")],
    "merge": [Answer([4], "cat", 0), RenameTag("kitten", "cat"), DeleteTag("sky"), EXPORT],
    "edit-again": [Answer([1], "sky"), EXPORT, Answer([1], "sky", 0)],
    "went-on": [Answer([1], "sky"), *SWAP, EXPORT, REOPEN, Answer([0], "owl")],
}
KINDS = ("csv", "txt")


def tags(dataset):
    return {name: sorted(dataset.labels.tags_of(row)) for row, name in enumerate(dataset.names)}


@pytest.fixture
def left(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    return lambda name: (tmp_path / name, json.loads((tmp_path / f"{name}.json").read_text()))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("story", STORIES)
def test_it_opens_as_last_seen_and_then_saves(left, story, kind):
    root, seen = left(f"{story}-{kind}")
    dataset = api.open_dataset(root)
    assert tags(dataset) == seen
    assert api.conflicts(dataset) == []
    api.save(dataset)
    assert tags(api.open_dataset(root)) == seen
    assert tags(api.open_dataset(root, project=root.parent / "new.sqlite")) == seen


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("story", ["swap", "chain", "edits-around", "merge", "edit-again"])
def test_undo_goes_back_past_the_export(left, story, kind):
    root, _ = left(f"{story}-{kind}")
    api.undo(api.open_dataset(root), steps=99)
    first = {f"{name}.jpg": sorted(filter(None, text.split(", "))) for name, text in FIRST.items()}
    assert tags(api.open_dataset(root)) == first


@pytest.mark.parametrize("story", ["chain", "edits-around"])
def test_it_can_be_told_without_the_backup(left, story):
    root, seen = left(f"{story}-csv")
    (root / "labels.csv.bak").unlink()
    assert tags(api.open_dataset(root)) == seen


def act_out(root, kind, story):
    root.mkdir()
    for name, text in FIRST.items():
        (root / f"{name}.jpg").write_text(name)
        if kind == "txt" and text:
            (root / f"{name}.txt").write_text(text)
    if kind == "csv":
        lines = [f"{name}.jpg,{text.replace(', ', '|')}" for name, text in FIRST.items()]
        (root / "labels.csv").write_text("\n".join(["image,tags", *lines]))
    editor = api.Editor(api.open_dataset(root))
    for event in story:
        if event == EXPORT:
            api.export(editor.dataset, kind, root / "labels.csv" if kind == "csv" else root)
        elif event == REOPEN:
            editor = api.Editor(api.open_dataset(root))
        else:
            editor.apply(event)
    with closing(sqlite3.connect(editor.dataset.project_file, isolation_level=None)) as written:
        written.execute("UPDATE project SET root = ?", (b"/photos",))
        written.execute("VACUUM")
    root.with_name(f"{root.name}.json").write_text(json.dumps(tags(editor.dataset)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for each_name, each_story in STORIES.items():
            for each_kind in KINDS:
                act_out(Path(scratch, f"{each_name}-{each_kind}"), each_kind, each_story)
        shutil.make_archive(sys.argv[1].removesuffix(".zip"), "zip", scratch)
