import json

import pytest

from annotator_gui.errors import UserError

PETS = {"a.jpg": {"cat", "dog"}, "b.jpg": {"dog"}}
SAMPLES = [{"image": "a.jpg", "tags": ["cat", "dog"]}, {"image": "b.jpg", "tags": ["dog"]}]
NAMES = ["cat", "dog", "eel"]


def samples(first, second, key="labels"):
    return [{"file_name": "a.jpg", key: first}, {"file_name": "b.jpg", key: second}]


@pytest.mark.parametrize(
    "document",
    [
        SAMPLES,
        "\n".join(map(json.dumps, SAMPLES)),
        {"version": 2, "data": SAMPLES, "authors": [{"name": "A"}, {"name": "B"}, {"name": "C"}]},
        {"train": SAMPLES[:1], "test": SAMPLES[1:]},
        {"a.jpg": ["cat", "dog"], "b": "dog"},
        {"a.jpg": {"cat": True, "dog": True}, "b.jpg": {"cat": False, "dog": True}},
        {"classes": NAMES, "labels": {"a.jpg": [0, 1], "b.jpg": [1]}},
        {"image": {"0": "a.jpg", "1": "b.jpg"}, "tags": {"0": ["cat", "dog"], "1": ["dog"]}},
        {"image": ["a.jpg", "b.jpg"], "tags": ["cat|dog", "dog"]},
        {"columns": ["id", "image", "tags"], "data": [[0, "a", "cat|dog"], [1, "b", "dog"]]},
        {"classes": NAMES, "images": ["a.jpg", "b.jpg"], "labels": [[0, 1], [1]]},
        {"cat": ["a.jpg"], "dog": ["a.jpg", "b.jpg"]},
        samples({"class-name": "cat|dog"}, {"class-name": "dog"}, "job-metadata"),
        samples("cat|dog", "dog"),
        samples({"cat": 1, "dog": 1.0}, {"cat": 0, "dog": 1}),
        samples([{"id": 3, "name": "cat"}, {"label": "dog"}], [{"name": "dog"}]),
        samples({"bbox": [[0], [1]], "category": ["cat", "dog"]}, {"category": ["dog"]}, "objects"),
        {"labels": NAMES, "samples": samples([0, 1], [1])},
        {"labels": NAMES, "samples": samples([1, 1, 0], [0, 1, 0])},
        [
            {"image": "a.jpg", "choice": {"choices": ["cat", "dog"]}},
            {"image": "b.jpg", "choice": "dog"},
        ],
    ],
)
def test_lists_of_samples(abc, document):
    abc.files({"metadata.json": document})
    assert abc.tags() == PETS
    assert "cat" in abc.denied()["b.jpg"]


def test_hugging_face_with_a_bad_line(folder):
    lines = '{"file_name": "a.jpg", "labels": ["%s"]}\n{"file_name": oops}\n'
    folder.images("train/a.jpg", "test/a.jpg")
    folder.files({"train/metadata.jsonl": lines % "cat", "test/metadata.jsonl": lines % "dog"})
    assert folder.tags() == {"train/a.jpg": {"cat"}, "test/a.jpg": {"dog"}}
    assert "train/metadata.jsonl, line 2: it is not valid JSON" in folder.problems()


def coco(images, annotations):
    return {
        "images": [{"id": n, "file_name": name} for n, name in enumerate(images)],
        "annotations": [{"image_id": n, "category_id": c} for n, c in annotations],
        "categories": [{"id": 1, "name": "cat"}, {"id": 5, "name": "dog"}],
    }


def test_coco_with_splits_and_captions(folder):
    folder.images("train2017/a.jpg", "val2017/a.jpg", "val2017/empty.jpg").files(
        {
            "annotations/instances_train2017.json": coco(["a.jpg"], [(0, 1), (0, 1), (0, "5")]),
            "annotations/instances_val2017.json": coco(["a.jpg", "empty.jpg"], [(0, 5)]),
            "annotations/captions_val2017.json": coco(["a.jpg"], [(0, 1)]) | {"categories": []},
        }
    )
    assert folder.tags() == {"train2017/a.jpg": {"cat", "dog"}, "val2017/a.jpg": {"dog"}}
    assert folder.denied()["val2017/empty.jpg"] == {"cat", "dog"}
    assert folder.problems() == ""


def test_lvis_says_no_only_where_it_checked(abc):
    document = coco(["a.jpg", "b.jpg"], [(0, 1)])
    document["images"][0]["neg_category_ids"], document["images"][1]["neg_category_ids"] = [], [5]
    assert abc.files({"lvis.json": document}).denied() == {"b.jpg": {"dog"}}


def test_coco_that_lacks_a_field_says_which(abc):
    abc.files({"coco.json": coco(["a.jpg"], []) | {"annotations": [{"image_id": 0}]}})
    with pytest.raises(UserError, match="'category_id' is missing"):
        abc.open("coco.json")


def test_label_studio_takes_annotations_and_never_predictions(abc):
    def made(value, **more):
        return {"result": [{"value": value}], **more}

    tasks = [
        {
            "data": {"image": "/data/upload/3/0a1b2c3d-a.jpg"},
            "annotations": [
                made({"choices": ["cat", "dog"]}, ground_truth=True),
                made({"choices": ["eel"]}),
            ],
        },
        {
            "data": {"photo": "/data/local-files/?d=photos%2Fb.jpg"},
            "annotations": [
                made({"taxonomy": [["pet", "dog"]]}),
                made({"choices": ["eel"]}, was_cancelled=True),
            ],
        },
        {
            "data": {"image": "c.jpg"},
            "annotations": [],
            "predictions": [made({"choices": ["eel"]})],
        },
    ]
    assert abc.files({"export.json": tasks}).tags() == PETS
    assert "c.jpg" not in abc.denied()
