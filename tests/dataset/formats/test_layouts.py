"""The formats that are spread over several files."""

import pytest

from annotator_gui.dataset.formats.reading import LabelSource

BOX = "0.5 0.5 0.2 0.2"


def voc(*names, file=""):
    objects = "".join(
        f"<object><name>{n}</name><part><name>paw</name></part></object>" for n in names
    )
    return f"<annotation><filename>{file}</filename>{objects}</annotation>"


def test_pascal_voc(folder):
    folder.images("JPEGImages/a.jpg", "JPEGImages/b.jpg", "SegmentationClass/a.png").files(
        {
            "Annotations/a.xml": voc("cat", "dog", file="a.jpg"),
            "Annotations/b.xml": voc("dog", file="before renaming.jpg"),
            "Annotations/broken.xml": "<annotation>",
            "ImageSets/Main/train.txt": "a",
            "ImageSets/Main/val.txt": "b",
            "ImageSets/Main/trainval.txt": "a\nb",
            "ImageSets/Main/cat_trainval.txt": "a  1\nb -1",
            "ImageSets/Main/dog_trainval.txt": "a  0\nb  1",
            "ImageSets/Segmentation/train.txt": "a",
        }
    )
    a, b = "JPEGImages/a.jpg", "JPEGImages/b.jpg"
    assert folder.tags() == {a: {"cat", "dog"}, b: {"dog"}}
    assert "broken.xml: it is not valid XML" in folder.problems()
    assert folder.tags("ImageSets") == {a: {"cat"}, b: {"dog"}}
    assert folder.denied("ImageSets") == {b: {"cat"}}
    assert folder.splits() == folder.splits("ImageSets") == {a: "train", b: "validation"}


def test_cvat(abc):
    labels = "".join(f"<label><name>{name}</name></label>" for name in ("cat", "dog", "eel"))
    images = (
        '<image name="a.jpg" subset="Test"><tag label="cat"/><box label="dog"/></image>'
        '<image name="b.jpg" subset="default"/>'
    )
    meta = f"<meta><task><labels>{labels}</labels></task></meta>"
    abc.files({"annotations.xml": f"<annotations>{meta}{images}</annotations>"})
    assert abc.tags() == {"a.jpg": {"cat", "dog"}}
    assert abc.denied() == {"a.jpg": {"eel"}, "b.jpg": {"cat", "dog", "eel"}}
    assert abc.splits() == {"a.jpg": "test"}


@pytest.mark.parametrize("layout", ["{kind}/{split}/{name}", "{split}/{kind}/{name}"])
@pytest.mark.parametrize("labels", [None, "data.yaml"])
def test_ultralytics(folder, layout, labels):
    def image(split, name):
        return layout.format(kind="images", split=split, name=f"{name}.jpg")

    boxes = {
        ("train", "a"): f"0 {BOX}\n1 {BOX} 0.1 0.1",
        ("val", "a"): f"1 {BOX}",
        ("val", "b"): "",
    }
    folder.images(*(image(*key) for key in boxes), image("train", "no file"))
    folder.files({"data.yaml": "names: [cat, no]", "README.txt": "Boxes"})
    for (split, name), text in boxes.items():
        folder.files({layout.format(kind="labels", split=split, name=f"{name}.txt"): text})
    assert folder.tags(labels) == {image("train", "a"): {"cat", "no"}, image("val", "a"): {"no"}}
    assert folder.denied(labels).keys() == {
        image("val", "a"),
        image("val", "b"),
        image("train", "no file"),
    }
    assert folder.splits(labels)[image("val", "a")] == "validation"


def test_yolo_boxes_beside_the_images_are_not_tags(abc):
    abc.files({"a.txt": f"1 {BOX}", "b.txt": f"0 {BOX}\noops"})
    assert abc.tags() == {"a.jpg": {"1"}, "b.jpg": {"0"}}
    assert "the tags are numbers" in abc.problems()
    abc.files({"classes.txt": "cat\ndog\n"})
    assert abc.tags() == {"a.jpg": {"dog"}, "b.jpg": {"cat"}}
    assert "b.jpg" not in abc.denied()


def test_open_images_keeps_negatives_and_drops_machine_labels(abc):
    rows = "a,verification,/m/0,1\nb,verification,/m/0,0\nc,machine,/m/1,1"
    abc.files(
        {
            "labels.csv": f"ImageID,Source,LabelName,Confidence\n{rows}",
            "class-descriptions.csv": '/m/0,"Paris, France"\n/m/1,Dog',
        }
    )
    assert abc.tags() == {"a.jpg": {"Paris, France"}}
    assert abc.denied() == {"b.jpg": {"Paris, France"}}


def test_word_numbers_and_matrices(abc):
    abc.files(
        {"old/words": "sun\nsea\n", "old/training_label": "a 1 2 \nb 2", "old/test_label": "c 1"}
    )
    assert abc.tags() == {"a.jpg": {"sun", "sea"}, "b.jpg": {"sea"}, "c.jpg": {"sun"}}
    assert abc.splits() == {"a.jpg": "train", "b.jpg": "train", "c.jpg": "test"}
    abc.files(
        {"new/dictionary.txt": "sun\nsea", "new/list.txt": "9/a\n9/b", "new/annot.txt": "1 0\n0 0"}
    )
    assert abc.denied("new") == {"a.jpg": {"sea"}, "b.jpg": {"sun", "sea"}}
    abc.files({"new/list.txt": "9/a"})
    assert "2 rows for a list of 1" in abc.problems()


@pytest.mark.parametrize(
    ("expected", "splits"),
    [
        ({"cat/1.jpg": {"cat"}, "dog/1.jpg": {"dog"}, "loose.jpg": None}, {}),
        ({"bus/1.jpg": {"bus"}, "train/1.jpg": {"train"}}, None),
        ({"x/train/bus/1.jpg": {"bus"}, "x/test/train/1.jpg": {"train"}}, {"train", "test"}),
        ({"0/1.jpg": {"0"}, "1/1.jpg": {"1"}}, {}),
        ({"train/1.jpg": None, "test/1.jpg": None}, {"train", "test"}),
        ({"2023/07/1.jpg": None, "2024-01-02/1.jpg": None, "100CANON/1.jpg": None}, {}),
        ({"val2017/1.jpg": None, "val2017/2.jpg": None}, {}),
    ],
)
def test_a_folder_for_each_class(folder, expected, splits):
    assert folder.images(*expected).tags() == {
        name: tags for name, tags in expected.items() if tags
    }
    assert splits is None or set(folder.splits().values()) == set(splits)
    assert folder.tags(LabelSource(format="none")) == {}
