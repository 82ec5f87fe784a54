import io

import pytest
from PIL import Image

from annotator_gui.dataset.formats.xmp_packet import EMPTY_PACKET, with_keywords


@pytest.mark.parametrize(
    ("content", "tags"),
    [
        ("poster (object), cat, cat", {"poster (object)", "cat"}),
        ("cat\r\nblue sky\r\n\r\n", {"cat", "blue sky"}),
        ("cat, dog,\nbird", {"cat", "dog", "bird"}),
        ("Paris, France\ntower", {"Paris, France", "tower"}),
        ('"Paris, France", 12" record', {"Paris, France", '12" record'}),
        ("猫, 5”".encode("utf-8-sig"), {"猫", "5”"}),
        ("猫, 5”".encode("utf-16"), {"猫", "5”"}),
        ("café, 5”".encode("cp1252"), {"café", "5”"}),
        ("é".encode("cp1252"), {"é"}),
        ("cafe\u0301, café", {"café"}),
    ],
)
def test_text_files(abc, content, tags):
    abc.files({"a.txt": content, "b.txt": "", "README.txt": "About these photos"})
    assert abc.tags() == {"a.jpg": tags}
    assert abc.denied() == {}
    assert abc.problems() == ""


def test_one_text_file_for_two_images_is_reported(folder):
    folder.images("a.jpg", "a.png", "b.jpg").files({"a.txt": "cat", "b.txt": "dog", "c.txt": "eel"})
    assert folder.tags() == {"b.jpg": {"dog"}}
    assert "a.txt: a is ambiguous: it could be a.jpg or a.png" in folder.problems()
    assert "c.txt: there is no image c" in folder.problems()
    folder.files({"a.jpg.txt": "cat", "a.png.txt": "eel"})
    assert folder.tags() == {"a.jpg": {"cat"}, "a.png": {"eel"}, "b.jpg": {"dog"}}
    assert "ambiguous" not in folder.problems()


def test_text_files_in_a_folder_of_their_own(folder):
    folder.images("images/a.jpg", "images/notes.jpg").files(
        {"tags/a.txt": "cat", "tags/notes.txt": "dog"}
    )
    assert (
        folder.tags()
        == folder.tags("tags")
        == {"images/a.jpg": {"cat"}, "images/notes.jpg": {"dog"}}
    )


def photo(*keywords):
    file = io.BytesIO()
    Image.new("RGB", (4, 4)).save(
        file, "JPEG", xmp=with_keywords(EMPTY_PACKET, [*keywords]).encode()
    )
    return file.getvalue()


def test_a_sidecar_with_keywords_replaces_those_in_the_image(folder):
    folder.files({f"{name}.jpg": photo("inside") for name in "abcd"})
    assert folder.tags() == {f"{name}.jpg": {"inside"} for name in "abcd"}
    folder.files(
        {
            "a.xmp": with_keywords(EMPTY_PACKET, ["R&D"]),
            "b.jpg.xmp": with_keywords(EMPTY_PACKET, []),
            "c.jpg.xmp": EMPTY_PACKET,
        }
    )
    assert folder.tags() == {"a.jpg": {"R&D"}, "c.jpg": {"inside"}, "d.jpg": {"inside"}}


def test_a_stray_keyword_does_not_hide_class_folders(folder):
    folder.images("cat/1.jpg", "cat/2.jpg", "dog/1.jpg", "dog/2.jpg")
    assert folder.files({"dog/3.jpg": photo("stock")}).tags()["dog/3.jpg"] == {"dog"}
