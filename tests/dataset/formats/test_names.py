import unicodedata

import pytest


def test_namesakes_in_two_folders_keep_their_own_tags(folder):
    folder.images("a/1.jpg", "b/1.jpg")
    folder.files({"labels.csv": "image,tags\na/1.jpg,cat\nb\\1.jpg,dog\n1.jpg,bird"})
    assert folder.tags() == {"a/1.jpg": {"cat"}, "b/1.jpg": {"dog"}}
    assert "line 4: 1.jpg is ambiguous: it could be a/1.jpg or b/1.jpg" in folder.problems()


def test_folder_names_do_not_stand_in_for_a_table_that_failed(folder):
    folder.images("a/1.jpg", "b/1.jpg").files({"labels.csv": "image,tags\n1.jpg,cat"})
    assert folder.tags() == {}
    assert "ambiguous" in folder.problems()


@pytest.mark.parametrize(
    ("on_disk", "in_table"),
    [
        ("100%.jpg", "100%.jpg"),
        ("a%20b.jpg", "a%20b.jpg"),
        ("IMG.JPG", "img.jpg"),
        (unicodedata.normalize("NFD", "café.jpg"), "café.jpg"),
        ("café.jpg", unicodedata.normalize("NFD", "café")),
        ("007.jpg", "007"),
        ("images/v1.2.jpg", "v1.2"),
        ("images/a.jpg", "/home/me/old place/a.jpg"),
        ("images/a b.jpg", "https://example.org/images/a%20b.jpg?size=2"),
        ("a.png", "a.jpg"),
    ],
)
def test_names_that_match(folder, on_disk, in_table):
    folder.images(on_disk, "7.jpg").files({"labels.csv": f"image,tags\n{in_table},cat"})
    assert folder.tags() == {on_disk: {"cat"}}


@pytest.mark.parametrize(
    ("on_disk", "rows"),
    [
        ("a/1.jpg", "b/1.jpg,cat\na/2.jpg,dog"),
        ("1.jpg", "b/1.jpg,cat\na/2.jpg,dog"),
        ("train/1.jpg", "test/1.jpg,cat"),
        ("b/1.jpg", "a/1.jpg,cat"),
        ("1.png", "1.jpg,cat\na/2.jpg,dog"),
        ("x/1.jpg", "y/1.jpg,cat\nz/1.jpg,dog"),
    ],
)
def test_a_row_for_a_missing_image_does_not_land_on_its_namesake(folder, on_disk, rows):
    folder.images(on_disk, "a/2.jpg").files({"labels.csv": f"image,tags\n{rows}"})
    assert on_disk not in folder.tags()


def test_missing_images_and_missing_rows_are_counted_and_reported(abc):
    abc.files({"labels.csv": "image,tags\ngone.jpg,bird\na.jpg,cat\nb.jpg,dog"})
    dataset = abc.open()
    assert (dataset.imported.unmatched, dataset.imported.unlisted) == (1, 1)
    assert dataset.labels.states[2].tolist() == [-1, -1]
    assert abc.problems().splitlines() == [
        "labels.csv, line 2: there is no image gone.jpg",
        "labels.csv: 1 image has no entry, and is unlabelled: c.jpg",
    ]
