import tracemalloc
import zipfile

import pytest

from annotator_gui.dataset.formats import files
from annotator_gui.dataset.formats.detection import find_candidates
from annotator_gui.dataset.formats.reading import AmbiguousLabels, LabelSource
from annotator_gui.dataset.listing import list_files
from annotator_gui.errors import UserError


def test_candidates_that_agree_just_open(abc):
    abc.files({"labels.csv": "image,tags\na.jpg,cat\nb.jpg,dog", "a.txt": "cat", "notes.json": [1]})
    assert abc.open().imported.description == "tags in labels.csv"


def test_candidates_that_differ_are_offered_and_each_can_be_opened(abc):
    abc.files(
        {"new.csv": "image,tags\na.jpg,cat", "old.csv": "image,tags\na.jpg,dog", "a.txt": "eel"}
    )
    with pytest.raises(
        AmbiguousLabels, match=r"--labels-format txt for .* --labels \S+new.csv for"
    ):
        abc.open()
    candidates, _ = find_candidates(list_files(abc.root), LabelSource())
    opened = [abc.tags(candidate.source)["a.jpg"].pop() for candidate in candidates]
    assert sorted(opened) == ["cat", "dog", "eel"]


def test_files_for_different_splits_join_and_a_leak_is_held_out(folder):
    folder.images(*(f"{n}.jpg" for n in range(6)))
    for name, numbers in {"train.csv": (0, 1, 2, 3), "test.csv": (3, 4, 5)}.items():
        folder.files({name: "image,tags\n" + "".join(f"{n}.jpg,cat\n" for n in numbers)})
    assert list(folder.splits().values()) == ["train"] * 3 + ["test"] * 3


def test_looking_creates_nothing(abc):
    abc.files({"labels.csv": "image,tags\na.jpg,cat"})
    before = set(abc.root.rglob("*"))
    abc.open()
    assert set(abc.root.rglob("*")) == before


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.xml", f'<!DOCTYPE x [<!ENTITY e0 "ha">{ENTITIES}]><x>&e9;</x>', "entities"),
        ("a.xmp", '<!DOCTYPE x [<!ENTITY e SYSTEM "b.jpg">]><x>&e;</x>', "entities"),
        ("a.xml", "<a>" * 100_000, "nested"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.jsonl", '{"a":' * 100_000, "nested"),
        ("a.xlsx", "not a workbook", "not a workbook"),
        ("a.csv", bytes(range(255, -1, -1)) * 2, "not text"),
    ],
    ids=lambda value: value[:8],
)
def test_refusals_take_little_memory(abc, name, content, cause):
    abc.files({name: content})
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=cause):
            abc.open(name)
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()


def test_files_past_the_size_limit_are_not_read(abc):
    for name, size in {
        "a.txt": files.MAX_SIDECAR_BYTES,
        "labels.csv": files.MAX_FILE_BYTES,
    }.items():
        with (abc.root / name).open("wb") as file:
            file.truncate(size + 1)
    assert "a.txt: it is over the limit of 10 MB" in abc.problems()
    assert "labels.csv: it is over the limit of 1,000 MB" in abc.problems()


def test_a_workbook_is_measured_unpacked(abc):
    with zipfile.ZipFile(abc.root / "labels.xlsx", "w") as archive:
        archive.writestr("sheet.xml", "x")
        archive.filelist[0].file_size = files.MAX_FILE_BYTES + 1
    assert "over the limit" in abc.problems()


@pytest.mark.parametrize("limit", ["assembly.MAX_TAGS", "detection.MAX_IMAGES"])
def test_too_many_images_or_tags_are_refused(abc, monkeypatch, limit):
    abc.files({"labels.csv": "image,tags\na.jpg,cat|dog|eel"})
    monkeypatch.setattr(f"annotator_gui.dataset.formats.{limit}", 3)
    assert abc.tags()
    monkeypatch.setattr(f"annotator_gui.dataset.formats.{limit}", 2)
    with pytest.raises(UserError, match=r"has 3 \w+, which is over the limit of 2"):
        abc.open()
