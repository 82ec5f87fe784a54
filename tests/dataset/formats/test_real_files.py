"""Label files as their own tools wrote them. Most come without images, so names stand in."""

import csv
import json

import pytest

from annotator_gui.dataset.formats.detection import find_candidates, read_labels
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.labels import NO
from annotator_gui.dataset.listing import list_files
from annotator_gui.errors import UserError


@pytest.fixture
def files(shared_data):
    return shared_data / "label-files"


def tags(root, labels=None, stand_ins=()):
    listing = list_files(root)
    listing.images += stand_ins
    found = read_labels(listing, labels).labels
    return {
        n: set(found.tags_of(row)) for row, n in enumerate(listing.images) if found.tags_of(row)
    }


def test_four_formats_give_the_same_pairs(shared_data):
    root = shared_data / "voc100"
    detected = tags(root)
    assert sum(map(len, detected.values())) == 164
    for name in ("voc", "coco.json", "cvat.xml", "darknet"):
        assert tags(root, root / name) == detected
    assert len(find_candidates(list_files(root), LabelSource())[0]) == 4


def test_corel_in_each_of_its_layouts(shared_data, files):
    root = shared_data / "corel5k"
    with (root / "labels.csv").open() as file:
        truth = {r["image"]: set(r["tags"].split("|")) for r in csv.DictReader(file) if r["tags"]}
    assert tags(root) == truth
    test = {name: said for name, said in truth.items() if name.startswith("test/")}
    assert tags(root, files / "lear_text") == test
    assert tags(root, files / "samples_json/corel5k_test.json") == test
    vocabulary, words = set().union(*truth.values()), tags(root, files / "corel_words")
    assert {name: words[name] & vocabulary for name in truth} == truth


def test_scenes_as_lists_and_as_columns(shared_data, files):
    root = shared_data / "scenes"
    for name in ("miml_labels_1.csv", "miml_labels_2.csv"):
        assert tags(root, files / "miml_csv" / name) == tags(root)


def test_kaggle_and_roboflow(files):
    found = tags(files / "kaggle_csv", None, [f"train-jpg/train_{n}.jpg" for n in range(1000)])
    assert found["train-jpg/train_1.jpg"] == {"agriculture", "clear", "primary", "water"}
    assert len(set().union(*found.values())) == 17
    root, expected = files / "roboflow_classes_csv", {}
    for split in ("valid", "test"):
        with (root / split / "_classes.csv").open() as file:
            for row in csv.DictReader(file, skipinitialspace=True):
                expected[f"{split}/{row['filename']}"] = {t for t in row if row[t] == "1"}
    assert tags(root, None, list(expected)) == {name: t for name, t in expected.items() if t}


def test_json(files):
    coco = json.loads((files / "coco/instances_val2017.json").read_bytes())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    expected = {
        image["file_name"]: {
            names[a["category_id"]] for a in coco["annotations"] if a["image_id"] == image["id"]
        }
        for image in coco["images"]
    }
    assert tags(files / "coco", None, list(expected)) == expected
    iapr = json.loads((files / "samples_json/iaprtc12_test.json").read_bytes())["samples"]
    expected = {s["image_name"]: set(s["image_labels"]) for s in iapr if s["image_labels"]}
    assert (
        tags(files / "coco", files / "samples_json/iaprtc12_test.json", list(expected)) == expected
    )
    assert tags(files / "label_studio", None, ["image1.png"]) == {
        "image1.png": {"parasites", "white"}
    }


def test_detection_datasets(files):
    bear = "images/val2017/000000000285.jpg"
    assert tags(files / "yolo", None, [bear]) == {bear: {"bear"}}
    root, photo = files / "voc_imagesets", "JPEGImages/2007_000001.jpg"
    assert tags(root, root / "Annotations", [photo]) == {photo: {"cat", "person"}}
    lists = (root / "ImageSets/Main").glob("*_train.txt")
    present = {path.stem.removesuffix("_train") for path in lists if " 1" in path.read_text()}
    assert tags(root, root / "ImageSets", [photo]) == {photo: present}
    listing = list_files(files / "open_images")
    listing.images += ["a.jpg", "b.jpg", "c.jpg"]
    found = read_labels(listing).labels
    assert (found.tags_of(0), found.states[1, 0]) == (["Generic label #0"], NO)
    assert found.splits.tolist() == [1, 1, 3]


@pytest.mark.parametrize(
    ("image", "keywords"),
    [
        ("embedded_keywords/Chars.jpg", {"æÆøØåÅéÉüÜäÄöÖïÏñÑ", "abcdefghijklmnopqrstuvwxyz"}),
        ("embedded_keywords/digikam.jpg", {"Æske Øllegård", "æÆøØåÅéÉüÜäÄöÖïÏñÑ"}),
        ("embedded_keywords/png_with_faces_and_dates.png", {"leaf", "raspberry"}),
        ("embedded_keywords/xmp_subject.jpg", {"Max", "Spaß", "Yanik"}),
        (
            "embedded_keywords/wild-1-small.jpg",
            {
                "Akela the wolf",
                "Balu the bear",
                "Bearizona",
                "Hugin the raven",
                "USA",
                "USA Road trip",
            },
        ),
        (
            "xmp_darktable/aurora.jpg",
            {
                "Aurora",
                "Iceland",
                "Nature",
                "Places",
                "Reykjavik",
            },
        ),
        ("xmp_digikam/20240121_102400.JPG", {"Travel"}),
        ("xmp_lightroom/IMG_5910.jpg", {"Alvin the Squirrel", "Berkley", "USA", "test"}),
        ("xmp_lightroom/flatxmp.jpg", {"Person1", "Person2", "Thing3"}),
        ("xmp_other/metadata_v2.jpg", {"first", "second"}),
    ],
)
def test_keywords(files, image, keywords):
    path = files / image
    assert tags(path.parent, None, [] if path.exists() else [path.name])[path.name] == keywords


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("hf_metadata_jsonl/metadata.jsonl", "captions"),
        ("label_studio/csv_test2.json", "not about images"),
        ("label_studio/csv_test_history.json", "not about images"),
        ("open_images/image_ids_and_rotation.csv", "has no tags"),
        ("open_images/oidv6-class-descriptions.csv", "give the file of annotations"),
    ],
)
def test_files_without_tags_say_why(files, name, cause):
    with pytest.raises(UserError, match=cause):
        tags(files / "coco", files / name, ["下載 (1).jpg", "a.jpg"])
