"""Save to XMP sidecars, checked by the rules by which photo managers read them."""

import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from annotator_gui import api
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.labels import NO
from annotator_gui.dataset.project import Answer, Editor, RenameTag
from tests.dataset.formats.conftest import Folder
from tests.dataset.formats.test_keywords import CATEGORIES, NAMESPACES, jpeg, lightroom, xmp
from tests.dataset.saving.test_captions import content, in_files, saved

SUBJECT, HIERARCHY, TAGS_LIST = "dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList"
WINDOWS = "MicrosoftPhoto:LastKeywordXMP"


@pytest.fixture
def abc(tmp_path):
    return Folder(tmp_path / "photos").images("a.jpg", "b.jpg", "c.jpg")


def items(packet, field):
    found = ElementTree.fromstring(packet).find(f".//{field}", NAMESPACES)
    return [] if found is None else [item.text for item in found[0]]


def immich(packet):
    """`getTagList` in metadata.service.ts, which never looks at `dc:subject`."""
    swap = str.maketrans("|/", "/|")
    paths = items(packet, TAGS_LIST) or [p.translate(swap) for p in items(packet, HIERARCHY)]
    return {tuple(path.split("/")) for path in paths}


def digikam(packet):
    """`DMetadata::getItemTagsPath`: the first of its fields that is not empty."""
    for field, mark in ((TAGS_LIST, "/"), (WINDOWS, "/"), (HIERARCHY, "|"), (SUBJECT, "/")):
        if paths := items(packet, field):
            return {tuple(name.replace("/", "\\") for name in path.split(mark)) for path in paths}
    return set()


def darktable(packet):
    """`_exif_decode_xmp_data` and `_exif_import_tags` in exif.cc."""
    paths = items(packet, HIERARCHY) or items(packet, SUBJECT)
    return {tuple(path.split("|")) for listed in paths for path in listed.split(",")}


@pytest.mark.parametrize("program", [immich, digikam, darktable])
@pytest.mark.parametrize(
    "packet",
    [
        xmp(dc_subject=["cat", "dog"]),
        xmp(digiKam_TagsList=["cat", "dog"]),
        xmp(dc_subject=["cat"], MicrosoftPhoto_LastKeywordXMP=["cat", "dog"]),
        lightroom("cat", "dog"),
    ],
)
def test_each_program_sees_the_correction(abc, program, packet):
    abc.files({"a.jpg.xmp": packet, "b.xmp": packet, "c.xmp": lightroom("Pets|Fish|eel")})
    saved(abc, Answer([0, 1], "cat", NO), Answer([0], "eel"), Answer([1], "dog", NO))
    assert program(content(abc, "a.jpg.xmp")) == {("dog",), ("Pets", "Fish", "eel")}
    assert program(content(abc, "b.xmp")) == set()


def test_a_mark_inside_a_name_makes_no_level(abc):
    names = {"AC/DC", "either|or"}
    saved(abc.files({"a.xmp": lightroom("cat")}), *(Answer([1], name) for name in names))
    packet = content(abc, "b.jpg.xmp")
    assert immich(packet) == digikam(packet) == {("AC\\DC",), ("either|or",)}
    assert darktable(packet) == {("AC/DC",), ("either/or",)}
    assert set(items(packet, SUBJECT)) == in_files(abc)[1] == names


def test_names_that_differ_only_in_a_mark_stay_apart(abc):
    names = {"a/b", "a|b", "a\\b"}
    saved(abc.files({"a.xmp": lightroom("cat")}), *(Answer([1], name) for name in names))
    assert in_files(abc)[1] == names


@pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is not installed")
def test_exiftool_reads_the_same(abc):
    abc.files({"a.jpg": jpeg(lightroom("Pets|cat", "R&D")), "b.jpg": jpeg(lightroom("R&D"))})
    saved(abc, Answer([0], "猫"), Answer([1], "R&D", NO))
    command = ["exiftool", "-json", "-struct", abc.root / "a.jpg.xmp", abc.root / "b.jpg.xmp"]
    a, b = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert a["TagsList"] == ["Pets/cat", "R&D", "猫"] and a["Subject"] == ["cat", "R&D", "猫"]
    assert a["HierarchicalSubject"] == ["Pets|cat", "R&D", "猫"] and "Warning" not in a
    assert not (b["TagsList"] or b["HierarchicalSubject"] or b["Subject"])


def test_all_else_stays_and_other_fields_keep_step(abc):
    packet = xmp(
        CATEGORIES,
        dc_creator=["Me"],
        lr_hierarchicalSubject=["darktable|format|jpg"],
        MicrosoftPhoto_LastKeywordXMP=["R&D"],
    )
    packet = "\ufeff" + packet.replace("</rdf:Description>", "<!-- mine -->\r\n</rdf:Description>")
    saved(abc.files({"a.xmp": packet}), RenameTag("R&D", "lab"))
    new = content(abc, "a.xmp")
    assert new.startswith("\ufeff".encode()) and b"<!-- mine -->" in new and b"R&amp;" not in new
    assert new.count(b"\n") == new.count(b"\r\n") and items(new, "dc:creator") == ["Me"]
    assert set(items(new, WINDOWS)) == set(items(new, TAGS_LIST)) == {"Places/France", "lab"}
    assert set(items(new, HIERARCHY)) == {"darktable|format|jpg", "Places|France", "lab"}
    assert ">lab<" in ElementTree.fromstring(new).findtext(".//acdsee:categories", "", NAMESPACES)


def test_renaming_a_branch_changes_the_images_beneath_it_and_no_other(abc):
    abc.files({"a.xmp": lightroom("Places|France|Lyon"), "b.xmp": xmp(dc_subject=["dog"])})
    assert list(saved(abc, RenameTag("France", "Gaul")).files) == [abc.root / "a.xmp"]
    assert darktable(content(abc, "a.xmp")) == {("Places", "Gaul", "Lyon")}
    assert b"France" not in content(abc, "a.xmp")


@pytest.mark.parametrize("labels", [None, LabelSource(format="embedded")])
def test_only_edited_photos_get_sidecars_and_later_changes_inside_are_read(tmp_path, labels):
    photo, folder = jpeg(xmp(dc_subject=["cat", "dog", "eel"])), Folder(tmp_path / "photos")
    folder.files({f"{number}.jpg": photo for number in range(60)})
    saved(folder, Answer(range(4), "cat", NO), Answer(range(4), "new"), labels=labels)
    assert {path.name for path in folder.root.glob("*.xmp")} == {f"{n}.jpg.xmp" for n in range(4)}
    assert {path.read_bytes() for path in folder.root.glob("*.jpg")} == {photo}
    assert in_files(folder, labels)[3:5] == [{"dog", "eel", "new"}, {"cat", "dog", "eel"}]

    folder.files({"0.jpg": jpeg(xmp(dc_subject=["cat", "dog", "fox"])), "1.jpg": jpeg()})
    assert in_files(folder, labels)[:2] == [{"dog", "fox", "new"}, {"new"}]
    saved(folder, Answer([0], "fox", NO), labels=labels)
    assert in_files(folder, labels)[0] == {"dog", "new"}


def test_a_plain_word_that_a_photo_loses_leaves_its_sidecars_tree(abc):
    abc.files({"a.jpg": jpeg(windows="dog; cat"), "b.jpg": jpeg(lightroom("Pets|dog"))})
    saved(abc, Answer([0], "new"))
    assert in_files(abc.files({"a.jpg": jpeg(windows="cat")}))[0] == {"cat", "new"}


def test_a_keyword_in_a_code_page_stays_removed(abc):
    words = ["кошка", "собака", "зелёная трава", "город Москва"]
    abc.files({"a.jpg": jpeg(iptc=[word.encode("cp1251") for word in words])})
    saved(abc, Answer([0], words[0], NO))
    saved(abc, Answer([0], words[1], NO))
    assert in_files(abc)[0] == set(words[2:])


@pytest.mark.parametrize("sidecar", [xmp(dc_subject=["sunset"]), xmp(dc_creator=["Me"])])
def test_a_raw_files_sidecar_is_never_written(abc, sidecar):
    abc.files({"a.jpg": jpeg(windows="cat"), "a.Cr2": "raw", "a.xmp": sidecar})
    before = in_files(abc)[0]
    assert list(saved(abc, Answer([0], "new")).files) == [abc.root / "a.jpg.xmp"]
    assert in_files(abc)[0] == before | {"new"}


def test_a_sidecar_without_keywords_takes_them(abc):
    abc.files({"a.jpg": jpeg(windows="cat"), "a.xmp": xmp(dc_creator=["Me"])})
    assert list(saved(abc, Answer([0], "new")).files) == [abc.root / "a.xmp"]
    assert immich(content(abc, "a.xmp")) == {("cat",), ("new",)}


def test_sidecars_that_were_not_read_are_left_alone(abc):
    abc.files({"a.jpg": jpeg(windows="cat"), "a.xmp": lightroom("dog"), "b.jpg.xmp": "<broken"})
    plan = saved(
        abc, Answer([0, 1, 2], "cat"), Answer([0], "new"), labels=LabelSource(format="embedded")
    )
    assert list(plan.files) == [abc.root / "c.jpg.xmp"]
    assert "were not read" in (said := " ".join(plan.losses)) and "not valid XML" in said


def test_a_tag_that_xml_forbids_costs_no_other(abc):
    abc.files({"a.xmp": lightroom("cat"), "b.xmp": lightroom("dog")})
    plan = saved(abc, Answer([0], "a\x01b"), Answer([0], "new"), RenameTag("dog", "d\x02g"))
    assert in_files(abc)[:2] == [{"cat", "new"}, {"dog"}]
    assert "XML forbids" in " ".join(plan.losses)


def test_an_export_from_a_table_keeps_the_keywords_inside_an_image(abc):
    photo = jpeg(lightroom("People|Ann", "dog"))
    abc.files({"a.jpg": photo, "labels.csv": "image,tags\na.jpg,cat\nb.jpg,dog"})
    Editor(dataset := abc.open()).apply(Answer([0], "new"))
    api.export(dataset, "xmp", abc.root)
    assert digikam(content(abc, "a.jpg.xmp")) == {("cat",), ("new",), ("People", "Ann")}
