"""Our own CSV and JSON Lines, which must say all that the project does after every save."""

import json
import random

import pytest

from annotator_gui import api
from annotator_gui.dataset.labels import IS_UNCONFIRMED

HEAD = "image,tags,split,labelled"


def answers(dataset):
    labels = dataset.labels
    return {
        (name, tag): (int(state), bool(is_bulk))
        for row, name in enumerate(dataset.names)
        for tag, state, is_bulk in zip(
            labels.tags, labels.row(row), labels.row(row, IS_UNCONFIRMED), strict=True
        )
        if state >= 0
    }


def test_the_further_lists_are_read_and_are_no_fields(abc):
    rows = [
        f"{HEAD},unknown,no,unconfirmed,unconfirmed_no,field:no,category",
        "a.jpg,cat,,partial,owl,,,,1,x",
        "b.jpg,,,partial,,cat,dog,owl,0,y",
    ]
    assert answers(abc.files({"labels.csv": "\n".join(rows)}).open()) == {
        ("a.jpg", "cat"): (1, False),
        ("a.jpg", "dog"): (0, False),
        ("b.jpg", "cat"): (0, False),
        ("b.jpg", "dog"): (1, True),
        ("b.jpg", "owl"): (0, True),
    }
    assert abc.fields()["a.jpg"] == {"no": "1", "category": "x"}


def test_a_column_for_each_tag_may_have_a_tag_called_no(abc):
    abc.files({"labels.csv": "image,split,labelled,no,field:flash\na.jpg,,full,1,1\n"})
    assert (abc.tags(), abc.fields()) == ({"a.jpg": {"no"}}, {"a.jpg": {"flash": "1"}})


def test_partial_rows_without_their_noes_raise_a_doubt(abc):
    abc.files({"labels.csv": f"{HEAD}\na.jpg,cat,,partial\nb.jpg,dog,,full\n"})
    assert "labels.csv.partial.json is missing" in abc.open().imported.doubts[0].cause


def test_noes_from_a_file_beside_the_table_move_into_it(abc):
    noes = {"tags": ["cat", "dog"], "unknown": {}, "no": {"a.jpg": ["dog"], "b.jpg": ["cat"]}}
    abc.files({"labels.csv.partial.json": noes})
    before = f"{HEAD}\na.jpg,cat,,partial\nb.jpg,dog,,partial\n"
    after = abc.saved("labels.csv", before, "a ?dog")
    assert after == f"{HEAD},no\na.jpg,cat,,partial,\nb.jpg,dog,,partial,cat\n"
    assert ("a.jpg", "dog") not in answers(abc.afresh())


def test_a_new_tag_is_unknown_on_the_other_rows(abc):
    before = f"{HEAD},site\na.jpg,cat,,full,N\nb.jpg,dog,,full,S\n"
    after = abc.saved("labels.csv", before, "a +owl")
    assert after == f"{HEAD},unknown,site\na.jpg,cat|owl,,full,,N\nb.jpg,dog,,partial,owl,S\n"


def test_one_edit_changes_one_line_of_json_lines(abc, tmp_path):
    abc.files({"old.csv": "image,tags,site\na.jpg,cat|dog,N\nb.jpg,dog,S\n"})
    api.export(abc.afresh(), "jsonl", tmp_path / "labels.jsonl")
    (abc.root / "old.csv").unlink()
    before = (tmp_path / "labels.jsonl").read_text()
    old, new = before.splitlines(), abc.saved("labels.jsonl", before, "b +cat").splitlines()
    assert (new[0], new[2]) == (old[0], old[2])
    assert json.loads(new[1])["tags"] == ["dog", "cat"]
    assert json.loads(new[1])["site"] == "S"


@pytest.mark.parametrize(("format_", "name"), [("csv", "labels.csv"), ("jsonl", "labels.jsonl")])
def test_a_rename_reaches_the_rows_of_missing_images(abc, tmp_path, format_, name):
    abc.files({"old.csv": "image,tags\na.jpg,cat|dog\nb.jpg,cat\n"})
    api.export(abc.afresh(), format_, tmp_path / name)
    for gone in ("old.csv", "a.jpg"):
        (abc.root / gone).unlink()
    abc.saved(name, (tmp_path / name).read_bytes(), "cat > lion")
    assert abc.images("a.jpg").afresh().labels.ordered_tags_of(0) == ["lion", "dog"]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("format_", ["csv", "one-hot", "jsonl"])
def test_the_file_alone_says_what_the_project_does(folder, tmp_path, format_, seed):
    rng, name = random.Random(seed), f"labels.{'jsonl' if format_ == 'jsonl' else 'csv'}"
    folder.images(*(f"{image}.jpg" for image in "abcz"))
    folder.files({"old.csv": "image,tags\na.jpg,cat|dog\nb.jpg,dog\nz.jpg,cat|dog\n"})
    api.export(folder.afresh(), format_, tmp_path / name)
    (folder.root / "old.csv").unlink()
    (tmp_path / "photos-other.sqlite").unlink(missing_ok=True)
    folder.files({name: (tmp_path / name).read_bytes()}).images("d.jpg")
    tags, signs = ["cat", "dog"], "+-?" if format_ == "one-hot" else "+-?~"
    for turn in range(4):
        image, old, new = rng.choice("abcd"), rng.choice(tags), f"new|{turn}"
        edits = [f"{rng.choice('abcd')} {rng.choice(signs)}{rng.choice(tags)}" for _ in range(2)]
        edits.append(rng.choice([f"{image} .", f"{image} @test", f"z +{new}", f"{old} > {new}"]))
        if new in edits[-1]:
            tags = [new, *(tag for tag in tags if f"{tag} >" not in edits[-1])]
        api.save(dataset := folder.edited(*edits))
        assert answers(alone := folder.afresh()) == answers(dataset), edits
        assert alone.labels.splits.tolist() == dataset.labels.splits.tolist()
