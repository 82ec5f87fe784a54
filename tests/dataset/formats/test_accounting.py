import io
import os

import pytest
from PIL import Image

from annotator_gui.dataset import findings
from annotator_gui.dataset.formats.reading import AmbiguousLabels, LabelSource
from annotator_gui.errors import UserError

LABELS = "image,tags\na.jpg,cat\nb.jpg,dog\nc.jpg,cat"


def unused(folder, labels=None):
    return "\n".join(map(str, folder.open(labels).imported.unused))


def bmp(shade):
    """All of one size, and alike but for their last pixel."""
    file, image = io.BytesIO(), Image.new("L", (40, 40))
    image.putpixel((39, 0), shade)
    image.save(file, "BMP")
    return file.getvalue()


def test_skipped_files_make_one_line_for_each_cause(abc):
    raws = {f"{n}.{end}": "" for n in range(40) for end in ("NEF", "NEF.xmp")}
    abc.files(raws | {"labels.csv": LABELS, "clip.mp4": "", "more.tar.gz": "", "old.xls": ""})
    lines = sorted(abc.problems().splitlines())
    assert [line.partition(":")[0] for line in lines] == [
        "0.NEF, 1.NEF, 2.NEF…",
        "clip.mp4",
        "more.tar.gz",
        "old.xls",
    ]
    assert "40 files skipped: camera RAW" in lines[0]
    assert unused(abc).endswith("and 37 more: it is the sidecar of a file that was skipped")
    assert "camera RAW" in abc.problems(LabelSource(format="none"))


def test_a_folder_without_images_says_what_it_holds(folder):
    with pytest.raises(UserError, match=r"no images .* set.zip: .* unpack"):
        folder.files({"set.zip": ""}).open()


def test_files_that_were_not_needed_are_listed_but_are_no_problem(abc):
    others = {"sample_submission.csv": LABELS, "a.txt": "cat", "b.pts": "1 2", "run.py": ""}
    abc.files(others | {"labels.csv": LABELS, "notes.json": [1], "a.jpg.zip": ""})
    assert abc.problems() == ""
    listed = [line.partition(":")[0] for line in unused(abc).splitlines()]
    expected = ["a.jpg.zip", "b.pts", "notes.json", "sample_submission.csv", "tags in .txt files"]
    assert sorted(listed) == expected
    assert "a.txt: other labels were chosen" in unused(abc, "labels.csv")


@pytest.mark.parametrize("table", ["license_plates.csv", "truth.mat", "labels.npy"])
def test_folder_names_never_stand_in_for_a_table_in_silence(folder, table):
    folder.images("cat/a.jpg", "dog/b.jpg").files({table: "image,width\na.jpg,640\nb.jpg,480"})
    dataset = folder.open()
    assert dataset.problems[0].where == table
    assert dataset.problems[:1] == dataset.imported.doubts
    assert folder.open(LabelSource(format="folders")).imported.doubts == []


def test_a_picture_without_an_extension_gets_its_row(abc):
    abc.images("v1.2/bare").files({"labels.csv": LABELS + "\nbare,eel"})
    assert abc.tags()["v1.2/bare"] == {"eel"}


@pytest.mark.parametrize("large", [1, 5000])
def test_copies_in_class_folders_have_the_tags_of_each(folder, large, monkeypatch):
    monkeypatch.setattr(findings, "LARGE", large)
    monkeypatch.setattr("annotator_gui.cache.stamps.COARSEST_CLOCK", 0)
    shades = {"fern/a": 1, "moss/renamed": 1, "moss/b": 2, "reed/b": 3}
    shades |= {f"{tag}/failed {n}": 9 for tag in ("fern", "moss") for n in (1, 2)}
    folder.files({f"{name}.bmp": bmp(shade) for name, shade in shades.items()})
    for _ in range(2):
        assert {name for name, tags in folder.tags().items() if tags == {"fern", "moss"}} == {
            "fern/a.bmp",
            "moss/renamed.bmp",
        }
    folder.files({"reed/b.bmp": bmp(2)})
    os.utime(folder.root / "reed/b.bmp", (1, 1))
    assert folder.tags()["moss/b.bmp"] == {"moss", "reed"}


def test_a_column_of_unknown_meaning_beside_class_folders_is_a_question(folder):
    names = [f"{tag}/{tag}{n}.jpg" for tag in ("cat", "dog") for n in (1, 2)]
    rows = "".join(f"{name},{who}\n" for name, who in zip(names, ["Ann", "Bo"] * 2, strict=True))
    with pytest.raises(AmbiguousLabels, match="--labels-format folders for"):
        folder.images(*names).files({"shots.csv": "image,taken by whom\n" + rows}).open()


def test_a_table_of_tags_outweighs_captions(abc):
    captions = {f"{name}.txt": f"A photo of the letter {name} on a wall." for name in "abc"}
    assert abc.files(captions | {"labels.csv": LABELS}).tags()["b.jpg"] == {"dog"}
    assert "captions" in unused(abc)


@pytest.mark.parametrize(
    ("option", "source"),
    [
        ("--tag-column", LabelSource(tag_columns=("kind",))),
        ("--image-column", LabelSource(image_column="file")),
        ("--tag-separator", LabelSource(format="coco", separator=";")),
        ("--tag-separator", LabelSource(format="none", separator=";")),
        ("--encoding", LabelSource(format="folders", encoding="gbk")),
    ],
)
def test_an_option_that_cannot_be_obeyed_is_refused(folder, option, source):
    with pytest.raises(UserError, match=f"{option} does not apply"):
        folder.images("cat/a.jpg", "dog/b.jpg").open(source)


def test_an_option_chooses_the_format_that_obeys_it(abc):
    abc.files({"a.txt": "eel", "labels.csv": "image,tags,kind\na.jpg,cat,pet"})
    assert abc.tags(LabelSource(tag_columns=("kind",))) == {"a.jpg": {"pet"}}
    with pytest.raises(UserError, match="colour"):
        abc.open(LabelSource(tag_columns=("colour",)))
