"""Projects that release 1 wrote for folders which it read otherwise than they are read now.

Never rewrite a fixture, nor its folder or edits below. Each was made by running this file with
release 1 installed.
"""

import shutil
import sqlite3
import struct
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from annotator_gui.dataset.labels import NO, UNKNOWN
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import (
    Answer,
    Complete,
    DeleteTag,
    Editor,
    Exclude,
    Mark,
    RenameTag,
    SetTags,
    conflicts,
    record_images,
)

RELEASED = Path(__file__).with_name("released")
FRENCH, TEXAN = "Places|France|Paris", "Places|USA|Paris"
CARD = """---
dataset_info:
  features:
  - name: label
    dtype: {class_label: {names: [cat, dog, fish]}}
---
"""


def xmp(*paths):
    """As darktable writes it: each level among the plain keywords, and a note of its own."""
    paths = [*paths, "darktable|format|bmp"]
    levels = dict.fromkeys(level for path in paths for level in path.split("|"))
    words, tree = ("".join(f"<r:li>{item}</r:li>" for item in each) for each in (levels, paths))
    return (
        "<r:RDF xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><r:Description "
        "xmlns:dc='http://purl.org/dc/elements/1.1/' xmlns:lr='http://ns.adobe.com/lightroom/1.0/'>"
        f"<dc:subject><r:Bag>{words}</r:Bag></dc:subject>"
        f"<lr:hierarchicalSubject><r:Bag>{tree}</r:Bag></lr:hierarchicalSubject>"
        "</r:Description></r:RDF>"
    ).encode()


def garbled(text):
    return text.encode("cp1251").decode("cp1252")


# For each: its images in order, its label files, and its steps. The last of them was undone.
FOLDERS = {
    "keywords": (
        "a b c d e f",
        {
            "a.xmp": xmp(FRENCH, "cat"),
            "b.xmp": xmp(TEXAN),
            "c.xmp": xmp(TEXAN, "Pets|Rex"),
            "d.xmp": xmp("cat", "People|Rex"),
            "e.xmp": xmp(FRENCH),
            "f.xmp": xmp(FRENCH),
        },
        [
            Answer([0], "Paris", NO),
            SetTags([1], tags=["Paris", "darktable", "bmp", "dog"]),
            Answer([3], "Paris"),
            [Answer([4], "format", NO), Complete([4]), Mark([4], "kept", "Paris")],
            RenameTag("Rex", "King"),
            DeleteTag("darktable"),
            Answer([5], "Paris", NO),
        ],
    ),
    "captions": (
        "a b c d masks/a masks/b",
        {
            "a.txt": b"moss ||| fern, reed",
            "b.txt": b"moss ||| fern, (pond:1.2)",
            "c.txt": "кошка, собака, зелёная трава, reed".encode("cp1251"),
            "d.txt": "кошка, город Москва, pond ||| reed".encode("cp1251"),
        },
        [
            Answer([0], "moss"),
            Answer([0], "moss ||| fern", NO),
            SetTags([1], tags=["moss ||| fern", "(pond:1.2)", "moss reed"]),
            Answer([2], garbled("собака"), NO),
            RenameTag(garbled("кошка"), "cat"),
            RenameTag("pond ||| reed", "marsh"),
            Exclude([4, 5]),
            Answer([3], garbled("собака")),
        ],
    ),
    "table": (
        "1 2 3",
        {"labels.csv": b"id,image_id,tags\n1,3,fern\n2,1,moss\n3,2,reed"},
        [[Answer([0], "fern", NO), Answer([0], "moss")], Answer([1], "pond"), Exclude([2])],
    ),
    "numbers": (
        "a b c",
        {
            "metadata.csv": b"file_name,label\na.bmp,0\nb.bmp,1\nc.bmp,2",
            "README.md": CARD.encode(),
        },
        [SetTags([0], tags=["1"]), RenameTag("1", "dog"), RenameTag("2", "eel"), Exclude([0])],
    ),
}


def draw(root, kind):
    """Pictures of one pixel, made byte by byte: the project knows them by their digests."""
    images, files, _ = FOLDERS[kind]
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 58, 54, 40, 1, 1, 1, 24)
    pictures = {
        f"{name}.bmp": header + bytes([n, 9, 9, 0]) for n, name in enumerate(images.split())
    }
    for name, content in (pictures | files).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def tags(dataset):
    return {name[:-4]: set(dataset.labels.tags_of(row)) for row, name in enumerate(dataset.names)}


@pytest.fixture
def released(tmp_path):
    def opener(kind):
        draw(root := tmp_path / kind, kind)
        shutil.copyfile(RELEASED / f"{kind}-1.sqlite", file := tmp_path / "project.sqlite")
        return lambda: open_dataset(root, project=file)

    return opener


def assert_it_carries_on(reopen, redone):
    """Redo, undo and further edits leave the old edits where they were put."""
    editor = Editor(dataset := reopen())
    before = tags(dataset)
    editor.redo()
    assert tags(dataset) == before | redone
    editor.undo(len(editor.history()))
    assert dataset.labels.tags == dataset.imported.labels.tags
    editor.redo(len(editor.history()))
    editor.apply(Exclude([0]))
    assert tags(reopen()) == tags(dataset) == before | redone


def test_namesakes_and_bookkeeping(released):
    dataset = (reopen := released("keywords"))()
    assert tags(dataset) == {
        "a": {"cat"},
        "b": {TEXAN, "dog"},
        "c": {TEXAN, "King"},
        "d": {"cat", "King", "Paris (which?)"},
        "e": {FRENCH},
        "f": {FRENCH},
    }
    labels = dataset.labels
    assert not {"Paris", "darktable", "format", "bmp"} & set(labels.tags)
    assert labels.at(3, labels.vocabulary.column(FRENCH)) == UNKNOWN
    assert (4, FRENCH) in dataset.journal.kept_pairs()
    assert [problem.where for problem in dataset.problems] == ["d.bmp"]
    assert FRENCH in dataset.problems[0].cause
    assert_it_carries_on(reopen, {"f": set()})
    Editor(reopen()).apply(RenameTag("Paris (which?)", TEXAN))
    assert reopen().problems == []


def test_a_tag_typed_today_is_never_taken_for_a_former_one(released):
    Editor(dataset := (reopen := released("keywords"))()).apply(Answer([2], "Paris"))
    assert tags(reopen()) == tags(dataset)
    assert "Paris" in tags(dataset)["c"]


def test_old_edits_pass_a_namesake_at_the_top_of_the_tree(released):
    ((reopen := released("keywords"))().root / "f.xmp").write_bytes(xmp("Paris"))
    Editor(dataset := reopen()).apply([Answer([4], "Paris", NO), SetTags([2], tags=["Paris"])])
    assert [tags(dataset)[name] for name in "abcef"] == [
        {"cat"},
        {TEXAN, "dog"},
        {"Paris"},
        {FRENCH},
        {"Paris"},
    ]
    assert tags(reopen()) == tags(dataset)


def test_captions_that_are_split_and_decoded_and_masks(released):
    dataset = (reopen := released("captions"))()
    assert tags(dataset) == {
        "a": {"moss", "reed"},
        "b": {"moss", "fern", "pond", "moss reed"},
        "c": {"cat", "зелёная трава", "reed"},
        "d": {"cat", "город Москва", "pond", "reed"},
    }
    assert len(dataset.labels.tags) == 9
    assert not dataset.labels.excluded.any()
    assert conflicts(dataset) == []
    problems = "\n".join(map(str, dataset.problems))
    assert "“pond ||| reed”: the label files no longer give this tag" in problems
    assert "masks/a.bmp, masks/b.bmp: left out of the images now" in problems
    assert_it_carries_on(reopen, {"d": tags(dataset)["d"] | {"собака"}})


def test_a_table_whose_image_column_was_misread(released):
    dataset = released("table")()
    assert tags(dataset) == {"1": {"moss"}, "2": {"reed", "pond"}, "3": {"fern"}}
    assert conflicts(dataset) == []


def test_class_numbers_that_have_names_now(released):
    dataset = (reopen := released("numbers"))()
    assert tags(dataset) == {"a": {"dog"}, "b": {"dog"}, "c": {"eel"}}
    assert (dataset.labels.tags, dataset.problems) == (["cat", "dog", "eel"], [])
    Editor(dataset).apply([RenameTag("eel", "0"), Answer([0], "(cat)"), RenameTag("(cat)", "pet")])
    assert tags(reopen()) == tags(dataset) == {"a": {"dog", "pet"}, "b": {"dog"}, "c": {"0"}}
    assert reopen().problems == []


def test_edits_follow_a_keyword_as_namesakes_come_and_go(tmp_path):
    draw(root := tmp_path / "photos", "keywords")
    for name in "bc":
        (root / f"{name}.xmp").unlink()
    Editor(open_dataset(root)).apply(Answer([0], "Paris", NO))
    draw(root, "keywords")
    Editor(dataset := open_dataset(root)).apply(Answer([4], FRENCH, NO))
    assert [tags(dataset)[name] for name in "abef"] == [{"cat"}, {TEXAN}, set(), {FRENCH}]
    for name in "bc":
        (root / f"{name}.xmp").unlink()
    assert [tags(open_dataset(root))[name] for name in "aef"] == [{"cat"}, set(), {"Paris"}]


def write_fixture(root, kind, file):
    draw(root, kind)
    editor = Editor(open_dataset(root, project=file))
    for step in FOLDERS[kind][2]:
        editor.apply(step)
    record_images(editor.dataset)
    editor.undo()
    with closing(sqlite3.connect(file, isolation_level=None)) as written:
        written.execute("UPDATE project SET root = ?", (b"/photos",))
        written.execute("VACUUM")


if __name__ == "__main__":
    for each_kind in FOLDERS:
        if not (fixture := RELEASED / f"{each_kind}-1.sqlite").exists():
            with tempfile.TemporaryDirectory() as scratch:
                write_fixture(Path(scratch), each_kind, fixture)
