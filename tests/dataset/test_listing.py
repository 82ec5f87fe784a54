import os

import pytest

from annotator_gui.dataset.listing import list_files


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
