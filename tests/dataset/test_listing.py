import os
import random

import numpy as np
import pytest
from PIL import Image

from annotator_gui.dataset import listing as listing_module
from annotator_gui.dataset.listing import in_natural_order, list_files, natural_order
from annotator_gui.dataset.masks import without_masks
from annotator_gui.progress import Progress


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).touch()


def test_images_come_in_natural_order_without_the_litter(tmp_path):
    touch(tmp_path, "10.jpg", "2.PNG", "B.heic", "a/1.jpg", "x.zip")
    touch(tmp_path, "._2.PNG", "Thumbs.db", "__MACOSX/2.PNG", ".annotator/3.jpg")
    listing = list_files(tmp_path)
    assert listing.images == ["2.PNG", "10.jpg", "a/1.jpg", "B.heic"]
    assert (listing.others, listing.problems) == (["x.zip"], [])


@pytest.mark.skipif(os.name != "posix", reason="only POSIX has links for everyone")
def test_links_are_followed_once_and_bad_ones_are_reported(tmp_path):
    touch(tmp_path, "photos/a.jpg", "elsewhere/b.jpg")
    links = {"more": "../elsewhere", "loop": ".", "self.jpg": "self.jpg", "gone.jpg": "nothing"}
    for name, target in links.items():
        (tmp_path / "photos" / name).symlink_to(target)
    listing = list_files(tmp_path / "photos")
    assert listing.images == ["a.jpg", "more/b.jpg"]
    assert {problem.where for problem in listing.problems} == {"loop/", "self.jpg", "gone.jpg"}


def test_the_quick_order_is_the_natural_one():
    choose = random.Random(0)
    pieces = [
        "0",
        "00",
        "7",
        "19",
        "9" * 21,
        "a",
        "B",
        "İ",
        "é",
        "猫",
        "\udcff",
        "/",
        ".",
        "-",
        "\n",
    ]
    for count in [0, 1, *[40] * 50]:
        names = ["".join(choose.choices(pieces, k=choose.randint(1, 5))) for _ in range(count)]
        assert in_natural_order(names) == sorted(names, key=natural_order)


def test_a_large_folder_shows_its_first_images_before_the_walk_ends(tmp_path, monkeypatch):
    monkeypatch.setattr(listing_module, "SLOW_TO_OPEN", 2)
    touch(tmp_path, *(f"{folder}/{number}.jpg" for folder in (10, 9, 11) for number in (10, 2)))
    shown, progress = [], Progress()
    monkeypatch.setattr(progress, "partial", shown.append)
    list_files(tmp_path, progress, show_first=True)
    first = [tmp_path / "9/2.jpg", tmp_path / "9/10.jpg"]
    assert [(each.paths, each.total) for each in shown] == [(first, 0), (first, 6)]


def test_pictures_without_a_suffix_are_known_by_their_content(tmp_path):
    for name, format_ in {"bare": "JPEG", "1.2.840.7": "PNG", "old.jpg.bak": "JPEG"}.items():
        Image.new("RGB", (2, 2)).save(tmp_path / name, format_)
    (tmp_path / "LICENSE").write_text("BMW owners only")
    listing = list_files(tmp_path)
    assert listing.images == ["1.2.840.7", "bare"]
    assert listing.others_by_suffix == {"": ["LICENSE"], ".bak": ["old.jpg.bak"]}


@pytest.mark.parametrize(
    ("photo", "other", "is_flat", "is_mask"),
    [
        ("VOC/JPEGImages/{}.jpg", "VOC/SegmentationClass/{}.png", True, True),
        ("val2017/{}.jpg", "annotations/panoptic_val2017/{}.png", True, True),
        ("leftImg8bit/{}_leftImg8bit.png", "gtFine/{}_gtFine_labelIds.png", True, True),
        ("segmentation/images/{}.jpg", "segmentation/masks/{}.jpg", True, True),
        ("train/{}.jpg", "train_masks/{}_mask.gif", True, True),
        ("{}_sat.jpg", "{}_mask.png", True, True),
        ("no_mask/{}.png", "mask/{}.png", True, False),
        ("hat/{}.png", "mask/{}.png", False, False),
        ("logos/logo{}.png", "labels/label{}.png", True, False),
    ],
)
def test_masks_are_left_out_and_counted(tmp_path, photo, other, is_flat, is_mask):
    noise = np.random.default_rng(0).integers(0, 256, (32, 32), np.uint8)
    patches = np.kron([[0, 255], [1, 0]], np.ones((16, 16))).astype(np.uint8)
    for number in range(3):
        for name, pixels in ((photo, noise), (other, patches if is_flat else noise)):
            (path := tmp_path / name.format(number)).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(path)
    listing = without_masks(list_files(tmp_path))
    kept = [photo] if is_mask else [photo, other]
    assert set(listing.images) == {name.format(number) for name in kept for number in range(3)}
    assert ["3 segmentation masks" in p.cause for p in listing.problems] == [True] * is_mask
