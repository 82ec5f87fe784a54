"""JSON sidecars, and what FiftyOne and Label Studio export."""

import csv
import io
import json

import numpy as np
import pytest

from annotator_gui.dataset.formats.reading import AmbiguousLabels, LabelSource

PETS = {"a.jpg": {"cat", "dog"}, "b.jpg": {"dog"}}


@pytest.mark.parametrize(
    "sidecar",
    [
        lambda tags: {"tags": tags, "tag_string": " ".join(tags), "category": "booru"},
        lambda tags: {"tag_string": " ".join(tags), "score": 12, "filename": "other"},
        lambda tags: {"tags": {"species": tags[:1], "general": tags[1:], "lore": []}},
        lambda tags: {"objects": [{"label": tag, "tags": ["blurred"]} for tag in tags]},
        lambda tags: tags,
    ],
)
@pytest.mark.parametrize("name", ["{}.json", "{}.jpg.json", "ann/{}.json"])
def test_json_sidecars(abc, sidecar, name):
    abc.files({name.format(image[0]): sidecar(sorted(tags)) for image, tags in PETS.items()})
    assert abc.tags() == PETS
    assert abc.denied() == {"b.jpg": {"cat"}}


def test_a_sidecars_other_keys_are_fields_and_a_bad_one_costs_only_itself(abc):
    abc.files({"a.json": {"tags": ["cat"], "rating": "g", "by": {"id": 7}}, "b.json": "{oops"})
    assert abc.fields() == {"a.jpg": {"rating": "g", "by.id": "7"}}
    assert "b.json: it is not valid JSON" in abc.problems()


def test_sidecars_without_tags_are_not_guessed_at(abc):
    abc.files(
        {
            f"{name}.json": {"place": name * 3, "id": 5, "n": 7, "ok": True, "hot": False}
            for name in "ab"
        }
    )
    assert abc.tags() == {}
    assert "--tag-column" in abc.problems()
    assert abc.tags(LabelSource(tag_columns=("place",))) == {"a.jpg": {"aaa"}, "b.jpg": {"bbb"}}


def test_labelme(abc):
    def drawn(shapes, **flags):
        size = {"imageWidth": 200, "imageHeight": 100}
        return {"imagePath": "x.jpg", "imageData": "AAAA", "shapes": shapes, "flags": flags, **size}

    shapes = [
        {"label": "cat", "shape_type": "rectangle", "points": [[100, 50], [20, 10]]},
        {"label": "dog", "shape_type": "circle", "points": [[100, 50], [120, 50]]},
    ]
    abc.files(
        {"a.json": drawn(shapes), "b.json": drawn([], dog=True, eel=False), "c.json": drawn([])}
    )
    assert abc.tags() == PETS
    assert abc.denied()["c.jpg"] == {"cat", "dog", "eel"}
    expected = [[0.1, 0.1, 0.5, 0.5], [0.4, 0.3, 0.6, 0.7]]
    np.testing.assert_allclose(abc.open().imported.boxes.sides, expected)
    assert abc.fields() == {}


def detections(tags, **more):
    found = [{"label": tag, "bounding_box": [0.1, 0.2, 0.3, 0.4], **more} for tag in sorted(tags)]
    return {"_cls": "Detections", "detections": found}


def fiftyone_samples(**more):
    return [
        {
            "_id": {"$oid": "5f"},
            "filepath": f"data/{image}",
            "tags": [split, "night"],
            "uniqueness": 0.5,
            "truth_v2": detections(tags),
            "yolo": detections(["eel"], confidence=0.7),
            **more,
        }
        for (image, tags), split in zip(PETS.items(), ["train", "test"], strict=True)
    ]


@pytest.mark.parametrize("in_one_file", [True, False])
def test_fiftyone(folder, in_one_file):
    samples = fiftyone_samples()
    files = {f"samples/00000{n}-5f.json": sample for n, sample in enumerate(samples)}
    folder.images("data/a.jpg", "data/b.jpg").files({"metadata.json": {"name": "pets"}})
    folder.files({"samples.json": {"samples": samples}} if in_one_file else files)
    assert folder.tags() == {f"data/{image}": tags for image, tags in PETS.items()}
    assert folder.splits() == {"data/a.jpg": "train", "data/b.jpg": "test"}
    assert folder.fields()["data/a.jpg"] == {"tags": "night", "uniqueness": "0.5"}
    np.testing.assert_allclose(folder.open().imported.boxes.sides, [[0.1, 0.2, 0.4, 0.6]] * 3)
    assert folder.problems() == ""
    assert folder.tags(LabelSource(tag_columns=("yolo",)))["data/a.jpg"] == {"eel"}


def test_two_fields_of_labels_in_fiftyone_are_a_question(folder):
    samples = fiftyone_samples(weather={"_cls": "Classification", "label": "rain"})
    folder.images("data/a.jpg", "data/b.jpg").files({"samples.json": {"samples": samples}})
    with pytest.raises(AmbiguousLabels, match="--tag-column weather"):
        folder.open()


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0])
    writer.writeheader()
    for row in rows:
        writer.writerow({k: v if isinstance(v, str) else json.dumps(v) for k, v in row.items()})
    return text.getvalue()


@pytest.mark.parametrize("on_disk", ["{}.jpg", "0a1b2c3d-{}.jpg"])
@pytest.mark.parametrize("name", ["export.csv", "export.json"])
def test_label_studios_flat_exports(folder, name, on_disk):
    made = [("a", {"choices": ["cat", "dog"]}, 3), ("b", "hot dog, large", 2), ("b", "eel", 1)]
    rows = [
        {
            "annotation_id": number,
            "annotator": 1,
            "id": ord(image),
            "image": f"/data/upload/4/0a1b2c3d-{image}.jpg",
            "kind": choice,
            "updated_at": f"2024-01-0{day}T10:00:00Z",
        }
        for number, (image, choice, day) in enumerate(made)
    ]
    a, b = map(on_disk.format, "ab")
    folder.images(a, b).files({name: as_csv(rows) if name.endswith("csv") else rows})
    assert folder.tags() == {a: {"cat", "dog"}, b: {"hot dog, large"}}
    assert "the latest annotation counts, in 1 task" in folder.assumed()


def test_label_studios_latest_annotation_counts_with_its_boxes(abc):
    def made(day, **values):
        results = [{"from_name": name, "value": value} for name, value in values.items()]
        return {"result": results, "updated_at": f"2024-01-0{day}T10:00:00Z"}

    box = {"x": 50, "y": 10, "width": 20, "height": 40, "rotation": 90, "rectanglelabels": ["cat"]}
    annotations = [made(2, box=box, mood={"choices": ["calm"]}), made(1, mood={"choices": ["sad"]})]
    tasks = [
        {"data": {"image": "a.jpg", "site": "roof"}, "annotations": annotations},
        {"data": {"image": "b.jpg"}, "annotations": [made(1)]},
        {"data": {"image": "c.jpg"}, "annotations": [made(1) | {"was_cancelled": True}]},
    ]
    abc.files({"export.json": tasks})
    assert abc.tags() == {"a.jpg": {"cat", "calm"}}
    assert abc.denied() == {"b.jpg": {"cat", "calm"}}
    assert abc.fields() == {"a.jpg": {"site": "roof"}}
    np.testing.assert_allclose(abc.open().imported.boxes.sides, [[0.1, 0.1, 0.5, 0.3]], rtol=1e-6)
    assert abc.tags(LabelSource(tag_columns=("mood",))) == {"a.jpg": {"calm"}}
