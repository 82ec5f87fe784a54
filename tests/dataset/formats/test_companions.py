"""Labels that are spread over several files, or that have to be put into shape first."""

import pytest

from annotator_gui.dataset.formats.reading import AmbiguousLabels, LabelSource
from annotator_gui.dataset.formats.splits import split_named

PETS = {"a.jpg": {"cat"}, "b.jpg": {"sea lion"}, "c.jpg": {"cat"}}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("kind_class.txt", "1 cat\n2 dog\n5 sea lion\n"),
        ("labels.csv", 'label_id,label_name\n5,"sea lion"\n2,dog\n1,cat\n'),
    ],
)
@pytest.mark.parametrize("headings", ["", "image,label\n"])
def test_a_numbered_list_names_the_classes(abc, name, text, headings):
    abc.files({"kind.csv": f"{headings}a.jpg,1\nb.jpg,5\nc.jpg,1", name: text})
    assert abc.tags() == abc.tags("kind.csv") == PETS
    assert list(abc.open().labels.tags) == ["cat", "dog", "sea lion"]


def test_of_several_lists_only_one_that_is_named_like_the_table_is_used(abc):
    abc.files({"kind_class.txt": "0 cat\n1 sea lion\n2 dog", "age_class.txt": "0 young\n1 old"})
    abc.files(dict.fromkeys(["kind.csv", "other.csv"], "a.jpg,0\nb.jpg,1\nc.jpg,0"))
    assert abc.tags("kind.csv") == PETS
    assert abc.tags("other.csv")["b.jpg"] == {"1"}


@pytest.mark.parametrize("rows", ["a.jpg,0,1,1\nb.jpg,1,0,0", "a.jpg,0 1 1\nb.jpg,1 0 0"])
def test_ones_and_zeros_for_each_tag_are_no_class_numbers(abc, rows):
    abc.files({"marks.csv": rows, "classes.txt": "0 day\n1 night"})
    assert [len(tags) for tags in abc.tags().values()] == [2, 1]
    assert "the tags have no names" in abc.assumed()


@pytest.mark.parametrize("ids", [["1", "2", "3"], ["f-0e", "f-1e", "f-2e"]])
def test_text_files_that_share_ids_give_tags_and_splits(abc, ids):
    def by_id(*cells):
        return "".join(f"{id_} {cell}\n" for id_, cell in zip(ids, cells, strict=True))

    files = {
        "images.txt": by_id("c.jpg", "a.jpg", "b.jpg"),
        "image_class_labels.txt": by_id(1, 1, 2),
        "train_test_split.txt": by_id(1, 0, 1),
        "bounding_boxes.txt": by_id(*["1.0 1.0 2.0 2.0"] * 3),
        "parts/part_locs.txt": by_id(*["1 0.0 0.0 0"] * 3),
        "classes.txt": "1 cat\n2 sea lion\n",
    }
    assert abc.files(files).tags() == abc.tags("image_class_labels.txt") == PETS
    assert abc.splits() == {"a.jpg": "test", "b.jpg": "train", "c.jpg": "train"}
    assert not abc.problems()


def test_a_table_refers_to_a_list_of_images_by_their_id_and_not_by_its_own(abc):
    abc.files({"images.csv": "id,file,site\n1,a.jpg,north\n2,b.jpg,south\n3,c.jpg,north"})
    abc.files({"objects.csv": "id,image_id,label\n1,2,sea lion\n2,3,cat\n3,1,cat"})
    assert abc.tags() == PETS
    assert abc.fields()["b.jpg"]["site"] == "south"


def test_one_flag_among_empty_columns_does_not_pass_for_the_tags(abc):
    rows = "".join(f"m{n},{n}.jpg,true,,\n" for n in "abc")
    abc.files({"media.csv": f"mediaID,fileName,public,exif,favorite\n{rows}"})
    abc.files({"seen.csv": "mediaID,species,sex\nma,cat,male\nmb,sea lion,female\nmc,cat,female"})
    with pytest.raises(AmbiguousLabels, match="--tag-column species"):
        abc.open()
    assert abc.tags(LabelSource((abc.root / "seen.csv",), tag_columns=("species",))) == PETS


@pytest.mark.parametrize(("yes", "no"), [(" ".join(["29102 12"] * 30), ""), ("1", "0")])
def test_a_key_of_image_and_tag_is_parted(abc, yes, no):
    cells = {"a.jpg_cat": yes, "a.jpg_sea_lion": yes, "b.jpg_cat": no, "b.jpg_sea_lion": no}
    abc.files({"train.csv": "Image_Label,Pixels\n" + "\n".join(map(",".join, cells.items()))})
    assert abc.tags() == {"a.jpg": {"cat", "sea_lion"}}
    assert abc.denied() == {"b.jpg": {"cat", "sea_lion"}}


def test_a_cell_of_many_numbers_is_no_split():
    assert not split_named(" ".join(["29102"] * 1000))


def test_images_may_run_along_the_top(abc):
    abc.files({"labels.csv": "tag,a.jpg,b.jpg,c.jpg\ncat,1,0,1\nsea lion,0,1,0"})
    assert abc.tags() == PETS


def test_a_folders_one_json_file_tags_all_its_images(folder):
    folder.images("s1/s1_B01.jpg", "s1/s1_B02.jpg", "s2/s2_B01.jpg")
    folder.files({"s1/s1_meta.json": {"labels": ["Bog, raised", "Lake"], "tile": "x"}})
    folder.files({"s2/s2_meta.json": {"labels": ["Lake"], "tile": "y"}})
    both = {"Bog, raised", "Lake"}
    assert folder.tags() == {
        "s1/s1_B01.jpg": both,
        "s1/s1_B02.jpg": both,
        "s2/s2_B01.jpg": {"Lake"},
    }


def test_a_folders_json_file_that_names_its_images_is_a_table(folder):
    for site in ("x", "y"):
        names = [f"{site}1.jpg", f"{site}2.jpg"]
        folder.images(*(f"{site}/{name}" for name in names))
        folder.files({f"{site}/meta.json": {"image": names, "labels": ["cat", "dog"]}})
    assert list(folder.tags().values()) == [{"cat"}, {"dog"}] * 2


@pytest.mark.parametrize("is_project", [False, True])
def test_vias_regions_give_tags(abc, is_project):
    def file(name, *kinds):
        regions = [{"shape_attributes": {}, "region_attributes": {"name": k}} for k in kinds]
        return {"filename": name, "size": 9, "regions": regions, "file_attributes": {}}

    files = {
        "a.jpg9": file("a.jpg", "cat", "cat"),
        "b.jpg9": file("b.jpg", {"sea lion": True, "cat": False}),
        "c.jpg9": file("c.jpg", "cat"),
    }
    abc.files(
        {"via.json": {"_via_settings": {}, "_via_img_metadata": files} if is_project else files}
    )
    assert abc.tags() == PETS


@pytest.mark.parametrize(
    "facts",
    [
        {"patients.csv": "image,age\na.jpg,31\nb.jpg,47"},
        {"patients.csv": "image,age,sex\na.jpg,31,female\nb.jpg,47,male"},
        {"a.json": {"age": 31}, "b.json": {"age": 47}},
        {"a.json": {"age": 31, "site": "north"}, "b.json": {"age": 47, "site": "south"}},
    ],
)
def test_files_without_tags_give_fields_to_labels_from_elsewhere(abc, facts):
    abc.files({"a.txt": "cat", "b.txt": "sea lion", "c.txt": "cat"} | facts)
    assert abc.tags() == PETS
    assert {name: of["age"] for name, of in abc.fields().items()} == {"a.jpg": "31", "b.jpg": "47"}


def test_a_models_scores_give_no_fields(abc):
    abc.files({"a.txt": "cat", "run.csv": "image,cat,dog\na.jpg,0.9,0.2\nb.jpg,0.1,0.7"})
    assert not abc.fields()
