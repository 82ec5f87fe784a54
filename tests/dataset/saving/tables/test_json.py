import json

import pytest

from annotator_gui import api
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.errors import UserError


def sample(image, tags, **others):
    return {"file": f"{image}.jpg", "tags": tags, **others}


DOCUMENTS = {
    "a list": (
        [sample("a", ["cat", "dog"], n=1.5), sample("b", ["dog"], n={"x": None})],
        ["a -cat", "b +owl", "c +cat"],
        [
            sample("a", ["dog"], n=1.5),
            sample("b", ["dog", "owl"], n={"x": None}),
            sample("c", ["cat"]),
        ],
    ),
    "tags under each name": (
        {"a.jpg": ["cat", "dog"], "b.jpg": ["dog"]},
        ["b -dog", "c +owl"],
        {"a.jpg": ["cat", "dog"], "b.jpg": [], "c.jpg": ["owl"]},
    ),
    "objects under each name": (
        {"a": {"tags": "cat, dog", "n": 1}, "b": {"n": 2}},
        ["b +dog", "b +cat", "c +owl"],
        {
            "a": {"tags": "cat, dog", "n": 1},
            "b": {"n": 2, "tags": "dog, cat"},
            "c": {"tags": "owl"},
        },
    ),
    "pairs": (
        {"labels": [["a.jpg", "cat"], ["b.jpg", "dog"]]},
        ["cat > lion", "c +dog"],
        {"labels": [["a.jpg", "lion"], ["b.jpg", "dog"], ["c.jpg", "dog"]]},
    ),
    "a list for each split": (
        {"train": [sample("a", ["cat"])], "test": [sample("b", ["dog"])]},
        ["c +cat"],
        {"train": [sample("a", ["cat"]), sample("c", ["cat"])], "test": [sample("b", ["dog"])]},
    ),
    "a list of all tags": (
        {"labels": ["cat", "dog", "bat"], "samples": [sample("a", ["cat"]), sample("b", ["dog"])]},
        ["cat > lion", "bat >", "b +owl"],
        {
            "labels": ["lion", "dog", "owl"],
            "samples": [sample("a", ["lion"]), sample("b", ["dog", "owl"])],
        },
    ),
    "class numbers": (
        {"classes": ["bat", "cat", "dog"], "samples": [sample("a", [0, 1]), sample("b", [2])]},
        ["cat > lion", "bat >", "b +owl"],
        {
            "classes": ["bat", "lion", "dog", "owl"],
            "samples": [sample("a", [1]), sample("b", [2, 3])],
        },
    ),
    "a key for each tag": (
        [sample("a", {"cat": True, "dog": False}), sample("b", {"cat": False, "dog": True})],
        ["a +dog", "cat > lion", "b +owl"],
        [
            sample("a", {"lion": True, "dog": True}),
            sample("b", {"lion": False, "dog": True, "owl": True}),
        ],
    ),
    "a sample for each tag": (
        [{"image": image, "tag": tag} for image in "ab" for tag in ("cat", "dog")],
        ["a -cat", "a +owl", "a +bat", "b -dog"],
        [{"image": i, "tag": t} for i, t in zip("aaab", ("owl", "dog", "bat", "cat"), strict=True)],
    ),
}


@pytest.mark.parametrize("style", [{}, {"indent": 2}, {"indent": "\t"}, {"separators": (",", ":")}])
@pytest.mark.parametrize("case", DOCUMENTS)
def test_the_text_is_what_the_same_program_would_write(abc, case, style):
    before, edits, after = DOCUMENTS[case]
    assert abc.saved("labels.json", json.dumps(before, **style), *edits) == json.dumps(
        after, **style
    )


def test_lines_keep_their_escapes_and_their_faults(abc):
    lines = [
        '{"file_name": "a.jpg", "tags": ["caf\\u00e9"], "n": 1.10, "url": "a\\/b"}',
        "{broken",
        '{ "file_name" : "b.jpg", "tags" : [ "dog" ], "n": 1e3 }',
    ]
    after = abc.saved("metadata.jsonl", "\r\n".join(lines), "a +thé", "c +dog")
    lines[0] = lines[0].replace('"]', '", "th\\u00e9"]')
    assert after.split("\r\n") == [*lines, '{ "file_name" : "c.jpg", "tags" : [ "dog" ] }']


def test_a_single_line_gains_a_second(abc):
    after = abc.saved("metadata.jsonl", json.dumps(sample("a", ["cat"])) + "\n", "b +cat")
    assert list(map(json.loads, after.splitlines())) == [sample("a", ["cat"]), sample("b", ["cat"])]


def test_one_number_takes_no_second_tag(abc):
    before = {"classes": ["cat", "dog"], "samples": [sample("a", 0), sample("b", 1)]}
    after = abc.saved("labels.json", json.dumps(before), "a +dog", "b -dog", "b +cat")
    assert json.loads(after)["samples"] == [sample("a", 0), sample("b", 0)]
    assert "“dog” cannot be saved: the column holds one number" in abc.said


def test_tags_within_objects_are_left(abc):
    before = json.dumps(
        [sample("a", [{"name": "cat", "by": "Al"}]), sample("b", [{"name": "dog"}])]
    )
    assert abc.saved("labels.json", before, "a +dog") == before
    assert "within objects" in abc.said


def test_images_under_each_tag_cannot_be_written(abc):
    with pytest.raises(UserError, match="images under each tag"):
        abc.saved("labels.json", json.dumps({"cat": ["a.jpg"], "dog": ["b.jpg"]}), "a +dog")


def test_only_the_edited_sidecars_are_touched(abc):
    def text(**members):
        return json.dumps(members, indent=4) + "\n"

    abc.files(
        {"a.jpg.json": text(id=1, tags=["cat", "dog"]), "b.jpg.json": text(tags=["dog"], id=2)}
    )
    plan = api.save(abc.edited("b +owl", "c +cat"))
    assert sorted(file.name for file in plan.files) == ["b.jpg.json", "c.jpg.json"]
    assert abc.text("b.jpg.json") == text(tags=["dog", "owl"], id=2)
    assert abc.text("c.jpg.json") == text(tags=["cat"])


def test_sidecars_keep_the_key_that_was_asked_for(abc):
    abc.files(
        {"a.json": {"tags": ["x"], "seen": "cat; dog"}, "b.json": {"tags": [], "seen": "dog"}}
    )
    abc.save("b +cat", "dog > fox", labels=LabelSource(tag_columns=("seen",)))
    assert json.loads(abc.text("a.json")) == {"tags": ["x"], "seen": "cat; fox"}
    assert json.loads(abc.text("b.json")) == {"tags": [], "seen": "fox; cat"}


def test_sidecars_that_are_bare_lists(abc):
    abc.files({"a.json": ["cat", "dog"], "b.json": ["dog"], "c.json": "{broken"})
    assert "could not be read" in abc.save("a -cat", "c +cat")
    assert (abc.text("a.json"), abc.text("c.json")) == ('["dog"]', "{broken")


def test_labelme_cannot_be_written(abc):
    abc.files({f"{n}.json": {"imagePath": "", "shapes": [{"label": n}]} for n in "ab"})
    with pytest.raises(UserError, match="labelme"):
        abc.save("a +b")
