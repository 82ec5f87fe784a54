"""Save to `.txt` and `.caption` sidecars, checked byte for byte."""

import codecs
import os
import random

import pytest

from annotator_gui import api
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.labels import NO
from annotator_gui.dataset.project import Answer, DeleteTag, Editor, RenameTag
from tests.dataset.formats.conftest import Folder

ADD, REMOVE, RENAME = Answer([0], "new"), Answer([0], "cat", NO), RenameTag("cat", "kit")


@pytest.fixture
def abc(tmp_path):
    return Folder(tmp_path / "photos").images("a.jpg", "b.jpg", "c.jpg")


def saved(folder, *edits, labels=None):
    Editor(dataset := folder.open(labels)).apply(list(edits))
    return api.save(dataset)


def content(folder, name="a.txt"):
    return (folder.root / name).read_bytes()


def in_files(folder, labels=None):
    """The tags as someone without the project file would read them."""
    labels = folder.root / labels if isinstance(labels, str) else labels
    dataset = api.open_dataset(folder.root, labels=labels, project=f"{folder.root}.other")
    return [set(dataset.labels.tags_of(row)) for row in range(len(dataset))]


@pytest.mark.parametrize(
    ("before", "edits", "after"),
    [
        ("cat, dog", [RENAME], "kit, dog"),
        ("( cat :1.2), dog,\n", [RENAME], "( kit :1.2), dog,\n"),
        ("cat, dog, cat, dog", [RENAME], "kit, dog, kit, dog"),
        ("cat, dog, cat, dog", [REMOVE], "dog, dog"),
        ("(cat:2), ox, dog", [RenameTag("cat", "dog")], "(dog:2), ox"),
        ("cat,dog,", [ADD], "cat,dog,new,"),
        ("dog, cat,\r\n", [REMOVE], "dog,\r\n"),
        ("  cat ,  dog  \n\n", [REMOVE], "  dog  \n\n"),
        ("me, cat\nsky, sea\n", [ADD], "me, cat\nsky, sea, new\n"),
        ("me, cat\nsky, sea\n", [REMOVE], "me\nsky, sea\n"),
        ("me\r\ncat\r\n\r\nsea", [REMOVE, ADD], "me\r\n\r\nsea\r\nnew"),
        ("A crowd of 1,000 people", [ADD], "A crowd of 1,000 people, new"),
        ("me, cat ||| (dog:1.2)", [REMOVE, ADD], "me ||| (dog:1.2), new"),
        ("me ||| cat ||| end", [REMOVE], "me ||| ||| end"),
        ("me ||| cat\nsea", [REMOVE], "me |||\nsea"),
        ("cat ||| dog", [REMOVE], "||| dog"),
        ("me ||| cat\n", [REMOVE], "me |||\n"),
        ("me |||\n", [ADD], "me ||| new\n"),
        ("cat", [REMOVE], "\n"),
        ("cat,\r\n", [DeleteTag("cat")], "\r\n"),
        ("", [ADD], "new\n"),
        ("dog", [Answer([0], "Paris, France")], 'dog, "Paris, France"'),
        ("Paris, France\ncat\n", [REMOVE], '"Paris, France"\n'),
        ("cat", [RenameTag("cat", "0 0.5 0.5 0.1 0.1")], '"0 0.5 0.5 0.1 0.1"'),
    ],
)
@pytest.mark.parametrize("suffix", [".txt", ".caption"])
def test_only_the_change_is_made(abc, before, edits, after, suffix):
    abc.files({f"a{suffix}": before, f"b{suffix}": "ant, bee"})
    assert list(saved(abc, *edits).files) == [abc.root / f"a{suffix}"]
    assert content(abc, f"a{suffix}").decode() == after


def test_random_captions_lose_only_the_tag_and_one_of_its_marks(abc):
    choose, words = random.Random(0), ["me", "(dog:1.2)", "red fox", "1,000 ants", '"a, b"', "猫"]
    expected = {}
    for number in range(60):
        joint = choose.choice([", ", ",", " , ", "\n", ",\r\n"])
        start, end = choose.choice(["", " "]), choose.choice(["", ",", "\n", " \r\n\r\n"])
        kept = choose.choices(words, k=choose.randint(1, 5))
        place = choose.randint(0, len(kept))
        text = start + joint.join([*kept[:place], "(cat:0.9)", *kept[place:]]) + end
        abc.images(f"{number}.jpg").files({f"{number}.txt": text})
        expected[f"{number}.txt"] = start + joint.join(kept) + end
    saved(abc, DeleteTag("cat"))
    assert {name: content(abc, name).decode() for name in expected} == expected


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (b"", "cp1252"),
    ],
)
def test_the_encoding_stays(abc, mark, encoding):
    abc.files({"a.txt": mark + "cat, forêt, été, île\r\n".encode(encoding)})
    saved(abc, RenameTag("cat", "café"))
    assert content(abc) == mark + "café, forêt, été, île\r\n".encode(encoding)


@pytest.mark.parametrize(
    ("rest", "encoding"),
    [("猫, été, d".encode() + b"\xa0og, e\xffl", ""), (b"\x87\x90, \xfb\xfc", "cp932")],
)
def test_bytes_that_decoding_would_not_give_back_stay(abc, rest, encoding):
    abc.files({"a.txt": b"cat, " + rest})
    saved(abc, RENAME, labels=LabelSource(encoding=encoding))
    assert content(abc) == b"kit, " + rest


def test_a_file_becomes_utf8_only_for_a_tag_outside_its_code_page(abc):
    abc.files({"a.txt": "forêt, été, île".encode("cp1252"), "b.txt": "cat, dog"})
    plan = saved(abc, Answer([0], "猫"), Answer([1], "été"), labels=LabelSource(encoding="cp1252"))
    assert content(abc) == "forêt, été, île, 猫".encode()
    assert content(abc, "b.txt") == "cat, dog, été".encode("cp1252")
    assert any("1 file will be in UTF-8" in loss and "a.txt" in loss for loss in plan.losses)


def test_garbled_text_is_never_made_permanent(abc):
    original = "forêt, été, crème, cafÃ©".encode("cp1252")
    plan = saved(abc.files({"a.txt": original, "b.txt": original}), Answer([1], "猫"), ADD)
    assert (content(abc), content(abc, "b.txt")) == (original + b", new", original)
    assert any("look garbled" in loss for loss in plan.losses)


@pytest.mark.parametrize(
    ("old", "image", "new"),
    [
        ({"x/a.jpg": "x/a.txt"}, "y/b.jpg", "y/b.txt"),
        ({"a.jpg": "a.jpg.caption"}, "b.jpg", "b.jpg.caption"),
        ({"a.jpg": "a.txt", "b.png": "b.png.txt"}, "b.jpg", "b.jpg.txt"),
        ({"images/a.jpg": "tags/a.txt"}, "images/b.jpg", "tags/b.txt"),
        ({"images/x/a.jpg": "tags/x/a.txt"}, "images/y/b.jpg", "tags/y/b.txt"),
        ({"x/a.jpg": "tags/a.txt"}, "y/b.jpg", "tags/b.txt"),
    ],
)
def test_a_new_sidecar_is_named_and_placed_as_the_others(tmp_path, old, image, new):
    folder = Folder(tmp_path / "photos").images(*old, image)
    row = folder.files(dict.fromkeys(old.values(), "cat, dog")).open().names.index(image)
    assert list(saved(folder, Answer([row], "cat")).files) == [folder.root / new]
    assert content(folder, new) == b"cat\n" and in_files(folder)[row] == {"cat"}


def test_sidecars_outside_the_dataset_get_the_new_one(abc, tmp_path):
    tags = Folder(tmp_path / "tags").files({"a.txt": "cat, dog"})
    saved(abc, Answer([0, 1], "eel"), labels=tags.root)
    assert (content(tags), content(tags, "b.txt")) == (b"cat, dog, eel", b"eel\n")


def test_a_file_that_could_not_be_read_is_left_alone(abc):
    abc.files({"a.txt": "cat, dog", "b.txt": b"\x89\0\xff\xfe\x80"})
    plan = saved(abc, Answer([0, 1], "new"))
    assert list(plan.files) == [abc.root / "a.txt"] and "not text" in " ".join(plan.losses)


def test_lone_tags_with_spaces_still_read_whole(abc):
    abc.files({"a.txt": "red fox, cat", "b.txt": "red hat", "c.txt": "fox hat"})
    saved(abc, REMOVE)
    assert content(abc) == b"red fox,"
    assert in_files(abc) == [{"red fox"}, {"red hat"}, {"fox hat"}]


@pytest.mark.parametrize("tag", ["red fox", ";d", "Paris, France"])
def test_spaces_still_separate(abc, tag):
    abc.files({"a.txt": "long_hair cat", "b.txt": "long_hair o_x", "c.txt": "cat o_x"})
    saved(abc, Answer([0], tag))
    assert content(abc).decode() == f'long_hair cat "{tag}"'
    assert in_files(abc)[:2] == [{"long_hair", "cat", tag}, {"long_hair", "o_x"}]


def test_edits_that_would_hide_the_separator_are_refused(abc):
    abc.files({"a.txt": "cat dog", "b.txt": "dog cat"})
    with pytest.raises(api.UserError, match="--tag-separator 'space'"):
        saved(abc, Answer([1], "dog", NO), Answer([1], "cat", NO), Answer([1], "eel"))
    assert content(abc, "b.txt") == b"dog cat"


def test_a_sidecar_of_one_tag_gets_no_second(abc):
    abc.files({"a.txt": "cat, asleep\n", "b.txt": "dog\n"})
    edits = RenameTag("cat, asleep", "cat, awake"), Answer([1], "new")
    plan = saved(abc, *edits, labels=LabelSource(separator="none"))
    assert (content(abc), content(abc, "b.txt")) == (b"cat, awake\n", b"dog\n")
    assert "read as one tag" in " ".join(plan.losses)


def test_no_sidecar_is_made_where_it_would_not_be_read(abc):
    plan = saved(abc.files({"a.txt": "cat, dog"}), Answer([0, 1], "new"), labels="a.txt")
    assert list(plan.files) == [abc.root / "a.txt"] and "give their folder" in " ".join(plan.losses)


def test_a_replaced_trigger_word_stays_first(abc):
    dataset = abc.files({"a.txt": "(sks:1.2), dog", "b.txt": "dog, sks, ox"}).open()
    api.tag(dataset, "tag:sks", add="ohwx", remove="sks")
    api.save(dataset)
    assert (content(abc), content(abc, "b.txt")) == (b"(ohwx:1.2), dog", b"dog, ohwx, ox")


def test_in_a_large_folder_only_the_edited_files_are_opened(abc, monkeypatch):
    monkeypatch.setattr("annotator_gui.dataset.findings.LARGE", 1)
    monkeypatch.setattr("annotator_gui.dataset.saving.plan.COARSEST_CLOCK", 0)
    abc.files({f"{name}.txt": "cat, dog" for name in "abc"})
    Editor(dataset := abc.open()).apply([ADD])
    opened, real = set(), os.open
    monkeypatch.setattr(os, "open", lambda path, *a, **k: opened.add(path) or real(path, *a, **k))
    api.plan_save(dataset)
    assert {str(path) for path in opened if str(path).endswith(".txt")} == {str(abc.root / "a.txt")}
