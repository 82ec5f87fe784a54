"""The formats of boxes, each by its own meaning."""

import numpy as np
import pytest

from annotator_gui.dataset.formats.reading import AmbiguousLabels
from annotator_gui.dataset.labels import IS_UNCONFIRMED

BOX = "0.5 0.5 0.2 0.2"
SIDES = [0.1, 0.2, 0.5, 0.8]  # of a picture of 200 × 100


def boxes(folder, labels=None):
    """For each image that has any: the tag and the sides of each."""
    dataset, found = folder.open(labels), {}
    each = dataset.imported.boxes
    for row, tag_id, sides in zip(each.rows, each.tag_ids, each.sides.astype(float), strict=True):
        tag = dataset.labels.tags[dataset.labels.vocabulary.column_of_id[tag_id]]
        found.setdefault(dataset.names[row], []).append((tag, np.round(sides, 3).tolist()))
    return found


@pytest.fixture
def days(folder):
    for day in "123":
        folder.images(f"images/day{day}/{day}.jpg")
        folder.files({f"labels/day{day}/{day}.txt": f"{int(day) % 2} {BOX}"})
    return folder


@pytest.mark.parametrize(
    "paths",
    [
        "train: [images/day1, images/day2]\nval: images/day3",
        "path: images\ntrain:\n- day1/\n- ./day2\nvalidation: day3\ntest:",
        "train: ../images\nval: ../images/day3\ntest: ../images/day3",
        "path: /content/drive/pets\ntrain: first.txt\nval: [lists/second.txt]",
        "train: C:\\pets\\images\nval: C:\\pets\\images\\day3",
    ],
)
def test_yolo_splits_in_every_form(days, paths):
    days.files({"pets.yaml": f"{paths}\nnames: [cat, dog]"})
    days.files({"first.txt": "./images/day1/1.jpg\n/content/drive/pets/images/day2/2.jpg"})
    days.files({"lists/second.txt": "./../images/day3/3.jpg"})
    assert list(days.splits().values()) == ["train", "train", "validation"]


def test_yolo_validating_on_the_training_images_is_no_split(days):
    assert days.files({"data.yaml": "train: images\nval: images\nnames: [a, b]"}).splits() == {}


def test_yolo_classes_by_the_nearest_file_and_splits_from_above(days):
    days.files({f"labels/day{day}/classes.txt": "cat\ndog" for day in "123"})
    days.files({"data.yaml": "train: images\nval: images/day3\nnc: 2"})
    assert days.tags()["images/day2/2.jpg"] == {"cat"}
    assert days.splits()["images/day3/3.jpg"] == "validation"


def test_of_two_yolo_settings_the_one_that_fits_is_used_or_else_the_user_is_asked(days):
    days.files({"coco8.yaml": "path: ../coco8\ntrain: images\nnames: [person, bicycle]"})
    days.files({"few.yaml": "train: images\nnames: [ant]"})
    days.files({"pets.yaml": "train: images\nnames: [cat, dog]"})
    assert days.tags()["images/day1/1.jpg"] == {"dog"}
    assert days.tags("coco8.yaml")["images/day1/1.jpg"] == {"bicycle"}
    days.files({"farm.yaml": "train: images\nnames: [cow, pig]"})
    with pytest.raises(AmbiguousLabels, match=r"--labels \S*farm.yaml.*--labels \S*pets.yaml"):
        days.open()
    assert days.tags("farm.yaml")["images/day1/1.jpg"] == {"pig"}


def test_yolo_backgrounds_are_not_the_unlabelled_or_the_unreadable(days):
    days.images("images/empty/x.jpg", "images/new/y.jpg", "images/day1/bad.jpg", "plots/z.jpg")
    days.files({"labels/day1/bad.txt": b"\x80\0\x81\0\0\x82\xff"})
    listed = "train: [images/day1, images/day2, images/empty]\nval: images/day3\ntest: images/new"
    dataset = days.files({"data.yaml": f"{listed}\nnames: [cat, dog]"}).open()
    unlabelled = {dataset.names[row] for row in np.flatnonzero(~dataset.labels.complete)}
    assert unlabelled == {"images/new/y.jpg", "images/day1/bad.jpg", "plots/z.jpg"}
    assert days.denied()["images/empty/x.jpg"] == {"cat", "dog"}
    assert days.splits()["images/new/y.jpg"] == "test"


def test_yolo_files_that_were_not_asked_for_make_no_backgrounds(days):
    days.files({"data.yaml": "train: images\nnames: [cat, dog]"})
    assert days.denied("labels/day1").keys() == {"images/day1/1.jpg"}


def test_a_yolo_folder_that_is_still_being_labelled_has_no_backgrounds(abc):
    abc.files({"classes.txt": "cat\ndog", "a.txt": f"0 {BOX}"})
    assert abc.denied().keys() == {"a.jpg"}
    assert abc.files({"b.txt": f"0 {BOX}"}).denied().keys() == {"a.jpg", "b.jpg", "c.jpg"}


@pytest.mark.parametrize(
    ("settings", "numbers"),
    [
        ("", "0.3 0.5 0.4 0.6"),
        ("", "0.1 0.2 0.5 0.3 0.2 0.8"),
        ("", "0.3 0.2 0.5 0.5 0.3 0.8 0.1 0.5"),
        ("", "0.3 0.5 0.4 0.6 0.3 0.3 2 0.4 0.4 2"),
        ("kpt_shape: [2, 2]", "0.3 0.5 0.4 0.6 0.3 0.3 0.4 0.4"),
    ],
)
def test_yolo_boxes_outlines_and_poses(abc, settings, numbers):
    abc.files({"data.yaml": f"names: [cat]\n{settings}", "a.txt": f"0 {numbers}"})
    assert boxes(abc) == {"a.jpg": [("cat", SIDES)]}


def coco(*objects, categories=None, **image):
    return {
        "licenses": [{"id": 3, "name": "CC BY"}],
        "images": [{"id": 1, "file_name": "a.jpg", **image}, {"id": 2, "file_name": "b.jpg"}],
        "categories": categories or [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
        "annotations": [{"image_id": 1, "category_id": 1} | each for each in objects],
    }


def test_coco_boxes_and_facts(abc):
    objects = {"bbox": [20, 20, 80, 60]}, {"bbox": None}, {"image_id": 2, "bbox": [1, 2, 1, 2]}
    facts = {"width": 200, "height": 100, "license": 3, "video": "v", "date_captured": 0}
    abc.files({"coco.json": coco(*objects, **facts)})
    # The file gives no size for the second picture, which is 4 × 4.
    assert boxes(abc) == {"a.jpg": [("cat", SIDES)], "b.jpg": [("cat", [0.25, 0.5, 0.5, 1])]}
    expected = {"width": "200", "height": "100", "license": "CC BY", "video": "v"}
    assert abc.open().fields.of_image(0) == expected


def test_coco_scores_mark_a_models_work_only_where_they_are_chances(abc):
    guess = {"category_id": 2, "score": 0.6}
    abc.files({"coco.json": coco({"score": None}, {"score": 1.0}, guess)})
    assert abc.open().labels.block(np.array([0]), view=IS_UNCONFIRMED).tolist() == [[False, True]]
    abc.files({"coco.json": coco({"score": 0.9}, guess)})
    assert abc.tags() == {} and "scored detections" in abc.problems()


@pytest.mark.parametrize(("used", "tags"), [(1, ["cat"]), (0, ["pets", "cat"])])
def test_roboflows_first_category_is_no_tag_unless_it_has_objects(abc, used, tags):
    project = {"id": 0, "name": "pets", "supercategory": "none"}
    categories = [project, {"id": 1, "name": "cat", "supercategory": "pets"}]
    abc.files({"coco.json": coco({"category_id": used}, categories=categories)})
    assert abc.open().labels.tags == tags


def test_voc_boxes_and_facts(abc):
    sides = "<xmin>20</xmin><ymin>20.0</ymin><xmax>100</xmax><ymax>80</ymax>"
    part = "<part><bndbox><xmin>1</xmin></bndbox></part>"
    thing = (
        f"<object><name>cat</name>{part}<difficult>1</difficult><bndbox>{sides}</bndbox></object>"
    )
    size = "<size><width>200</width><height>100</height></size>"
    abc.files({"a.xml": f"<annotation>{size}{thing}</annotation>"})
    assert boxes(abc) == {"a.jpg": [("cat", SIDES)]}
    assert abc.open().fields.of_image(0)["difficult objects"] == "1"


def test_cvat_shapes_and_attributes(abc):
    shapes = (
        '<box label="cat" xtl="20" ytl="20" xbr="100" ybr="80"/>',
        '<box label="cat" xtl="30" ytl="10" xbr="90" ybr="90" rotation="90"/>',
        '<ellipse label="cat" cx="60" cy="50" rx="40" ry="30"/>',
        '<polygon label="cat" points="20,20;100,30;40,80"/>',
        '<mask label="cat" left="20" top="20" width="80" height="60"/>',
        '<skeleton label="cat"><points points="20,20"/><points points="100,80"/></skeleton>',
        '<tag label="outdoors"><attribute name="weather">rain</attribute></tag>',
    )
    image = f'<image name="a.jpg" width="200" height="100">{"".join(shapes)}</image>'
    abc.files({"annotations.xml": f"<annotations>{image}</annotations>"})
    assert boxes(abc) == {"a.jpg": [("cat", SIDES)] * 6}
    assert abc.open().fields.of_image(0)["weather"] == "rain"


def test_cvat_video_frames_are_labelled_within_the_task_and_between_key_frames(folder):
    def box(frame, left, outside=0):
        return (
            f'<box frame="{frame}" outside="{outside}" xtl="{left}" ytl="20" xbr="100" ybr="80"/>'
        )

    task = (
        "<start_frame>2</start_frame><stop_frame>12</stop_frame><frame_filter>step=2</frame_filter>"
        "<original_size><width>200</width><height>100</height></original_size>"
    )
    track = f'<track label="cat">{box(2, 0)}{box(6, 40)}{box(8, 40, 1)}</track>'
    folder.images(*(f"frame_{frame:06}.jpg" for frame in range(11)))
    folder.files({"a.xml": f"<annotations><meta><task>{task}</task></meta>{track}</annotations>"})
    assert np.flatnonzero(folder.open().labels.complete).tolist() == [2, 4, 6, 8, 10]
    assert folder.denied().keys() == {"frame_000008.jpg", "frame_000010.jpg"}
    assert boxes(folder)["frame_000004.jpg"] == [("cat", SIDES)]
    assert "there is no image" not in folder.problems()


def test_four_real_formats_give_the_same_boxes(shared_data, tmp_path):
    from annotator_gui import api

    def sorted_boxes(labels):
        root = shared_data / "voc100"
        dataset = api.open_dataset(root, labels=root / labels, project=tmp_path / "p.sqlite")
        found = dataset.imported.boxes
        return np.sort(found.rows[:, None] * 2 + found.sides, axis=0)

    first, *others = map(sorted_boxes, ("voc", "coco.json", "cvat.xml", "darknet"))
    for other in others:
        np.testing.assert_allclose(other, first, atol=0.01)
