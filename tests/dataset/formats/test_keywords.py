import io
import random
import struct
from html import escape

import pytest
from PIL import Image

from annotator_gui import api
from annotator_gui.dataset import findings
from annotator_gui.dataset.formats import image_keywords
from annotator_gui.dataset.formats.keyword_tree import levels_of
from annotator_gui.dataset.formats.reading import AmbiguousLabels, LabelSource
from annotator_gui.dataset.formats.xmp_packet import RDF, keywords_in, with_keywords
from annotator_gui.dataset.labels import NO, UNKNOWN
from annotator_gui.dataset.project import Answer, Editor, RenameTag

NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
}
CATEGORIES = (
    '<Categories><Category Assigned="0">Places<Category Assigned="1">France</Category></Category>'
    '<Category Assigned="1">R&D</Category></Categories>'
)
FRENCH, TEXAN = "Places|France|Paris", "Places|USA|Paris"


def xmp(categories="", **fields):
    """`dc_subject=[...]` is that field's list."""
    body = ""
    for key, items in fields.items():
        name, bag = key.replace("_", ":"), "".join(f"<rdf:li>{escape(i)}</rdf:li>" for i in items)
        body += f"<{name}><rdf:Bag>{bag}</rdf:Bag></{name}>"
    declared = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
    attribute = f'acdsee:categories="{escape(categories)}"' if categories else ""
    description = f"<rdf:Description {declared} {attribute}>{body}</rdf:Description>"
    return f'<rdf:RDF xmlns:rdf="{RDF}">{description}</rdf:RDF>'


def lightroom(*paths):
    levels = dict.fromkeys(level for path in paths for level in path.split("|"))
    return xmp(dc_subject=levels, lr_hierarchicalSubject=paths)


def jpeg(packet="", iptc=(), windows=""):
    file, exif = io.BytesIO(), Image.Exif()
    if windows:
        exif[0x9C9E] = f"{windows}\0".encode("utf-16-le")
    Image.new("RGB", (4, 4)).save(file, "JPEG", xmp=packet.encode(), exif=exif)
    records = b"".join(struct.pack(">3sH", b"\x1c\2\x19", len(word)) + word for word in iptc)
    block = b"Photoshop 3.0\08BIM\4\4\0\0" + struct.pack(">I", len(records)) + records
    segment = b"\xff\xed" + struct.pack(">H", len(block) + 2) + block if iptc else b""
    return file.getvalue()[:2] + segment + file.getvalue()[2:]


@pytest.mark.parametrize(
    ("packet", "tags"),
    [
        (xmp(dc_subject=["cat"], digiKam_TagsList=["cat", "Pets/dog"]), {"cat", "dog"}),
        (xmp(dc_subject=[], digiKam_TagsList=["dog"]), {"dog"}),
        (xmp(dc_subject=["new"], lr_hierarchicalSubject=["Pets|dog"]), {"new", "dog"}),
        (xmp(dc_subject=["Pets/dog"], MicrosoftPhoto_LastKeywordXMP=["Pets/dog"]), {"dog"}),
        (xmp(dc_subject=["AC/DC"], digiKam_TagsList=["Bands/AC\\DC"]), {"AC/DC"}),
        (xmp(lr_hierarchicalSubject=["AC/DC"], digiKam_TagsList=["AC/DC"]), {"AC/DC"}),
        (xmp(acdsee_keywords=["Pets|dog"]), {"dog"}),
        (xmp(CATEGORIES), {"France", "R&D"}),
        (lightroom("darktable|format|jpg", "darktable|changed", "fern"), {"fern"}),
        (lightroom("darktable|format|jpg", "format"), {"format"}),
        (xmp(digiKam_TagsList=["_Digikam_Internal_Tags_/Pick Label None", "fern"]), {"fern"}),
    ],
)
def test_a_keyword_counts_in_any_programs_field(abc, packet, tags):
    abc.files({"a.jpg.xmp": packet, "b.jpg": jpeg(packet)})
    assert abc.tags() == {"a.jpg": tags, "b.jpg": tags}


def test_bookkeeping_alone_leaves_an_image_unlabelled(abc):
    abc.files({"a.xmp": lightroom("darktable|format|jpg"), "b.xmp": lightroom("fern")})
    labels = abc.open().labels
    assert (labels.tags, labels.complete.tolist()) == (["fern"], [False, True, False])


def test_keywords_inside_images(folder):
    long = "a keyword that is longer than the sixty-four bytes which IPTC has room for"
    gif = io.BytesIO()
    Image.new("P", (4, 4)).save(gif, "GIF")
    trailer = bytes([1, *range(255, -1, -1), 0])
    extension = b"\x21\xff\x0bXMP DataXMP" + xmp(dc_subject=["loop"]).encode() + trailer
    poor_copies = [long.encode()[:64], "Spaß".encode("mac-roman"), b"moss"]
    folder.files(
        {
            "both.jpg": jpeg(xmp(dc_subject=[long, "Spaß"]), poor_copies),
            "windows.jpg": jpeg(windows="fern; 猫"),
            "moving.gif": gif.getvalue()[:-1] + extension + b";",
            "broken.jpg": jpeg("<dc:subject>", [b"reed"]),
        }
    )
    assert folder.tags() == {
        "both.jpg": {long, "Spaß", "moss"},
        "windows.jpg": {"fern", "猫"},
        "moving.gif": {"loop"},
        "broken.jpg": {"reed"},
    }
    assert "broken.jpg: its XMP cannot be read" in folder.problems()


def test_iptc_keywords_in_a_code_page_are_decoded_together(folder):
    words = ["кошка", "собака", "зелёная трава", "город Москва"]
    folder.files({f"{n}.jpg": jpeg(iptc=[word.encode("cp1251")]) for n, word in enumerate(words)})
    assert folder.tags() == {f"{n}.jpg": {word} for n, word in enumerate(words)}
    assert folder.open().imported.assumed == ["the text is in Windows-1251"]


def test_a_large_folders_keywords_are_read_again_only_when_an_image_changes(folder, monkeypatch):
    monkeypatch.setattr(findings, "LARGE", 1)
    monkeypatch.setattr("annotator_gui.cache.stamps.COARSEST_CLOCK", 0)
    folder.files({"a.jpg": jpeg(lightroom(FRENCH)), "b.jpg": jpeg(iptc=["café".encode("cp1252")])})
    first = folder.tags()
    with monkeypatch.context() as patch:
        patch.delattr(image_keywords, "open_image")
        assert folder.tags() == first
        assert folder.open().labels.vocabulary.ancestors("Paris") == ["France", "Places"]
    assert folder.files({"b.jpg": jpeg(windows="tea")}).tags() == first | {"b.jpg": {"tea"}}


def test_keywords_in_every_second_image_are_found(folder):
    tagged, plain = jpeg(xmp(dc_subject=["fern"])), jpeg()
    folder.files({f"{n}.jpg": tagged if n % 2 else plain for n in range(600)})
    assert len(folder.tags()) == 300


def test_a_few_keywords_among_many_images_are_a_question(folder):
    folder.images(*(f"{n}.jpg" for n in range(39))).files({"stock.jpg": jpeg(windows="sale")})
    with pytest.raises(AmbiguousLabels, match=r"1 of the 40 .* embedded for .* none for"):
        folder.open()
    assert folder.tags(LabelSource(format="embedded")) == {"stock.jpg": {"sale"}}


def test_a_raw_files_sidecar_hides_no_keyword_and_is_not_written_to(folder):
    sidecar = xmp(dc_subject=["sunset"])
    folder.files({"a.jpg": jpeg(xmp(dc_subject=["cat"])), "a.CR2": "raw", "a.xmp": sidecar})
    assert folder.tags() == {"a.jpg": {"cat", "sunset"}}
    Editor(dataset := folder.open()).apply(Answer([0], "cat", NO))
    api.export(dataset, "xmp", folder.root)
    assert (folder.root / "a.xmp").read_text() == sidecar
    assert folder.open().imported.labels.tags == ["sunset"]


@pytest.fixture
def places(abc):
    return abc.images("d.jpg").files(
        {
            "a.xmp": lightroom(FRENCH, "darktable|format|jpg"),
            "b.xmp": xmp(
                dc_subject=["Paris", "dog"], digiKam_TagsList=["Places/USA/Paris", "Pets/dog"]
            ),
            "c.xmp": lightroom("Places|France"),
            "d.xmp": xmp(dc_subject=["dog"]),
        }
    )


def test_trees_become_parents_and_only_namesakes_are_named_by_path(places):
    expected = {"a.jpg": {FRENCH}, "b.jpg": {TEXAN, "dog"}, "c.jpg": {"France"}, "d.jpg": {"dog"}}
    assert places.tags() == expected
    vocabulary = places.open().labels.vocabulary
    assert vocabulary.ancestors(TEXAN) == ["USA", "Places"]
    assert vocabulary.path("dog") == ("Pets", "dog")
    assert places.tags(state=UNKNOWN) == {"a.jpg": {"France"}}


@pytest.mark.parametrize("format_", ["csv", "one-hot", "jsonl", "txt", "xmp"])
def test_exports_keep_the_tags_of_a_tree(places, new_folder, format_):
    expected, other = places.tags(), new_folder().images("a.jpg", "b.jpg", "c.jpg", "d.jpg")
    file = {"csv": "out.csv", "one-hot": "out.csv", "jsonl": "out.jsonl"}.get(format_, "")
    api.export(places.open(), format_, other.root / file)
    assert other.tags() == expected


def test_an_export_changes_each_tree_and_keeps_the_bookkeeping(places):
    edits = [Answer([1], TEXAN, NO), Answer([1], FRENCH), RenameTag("France", "Gaul")]
    Editor(dataset := places.open()).apply(edits)
    api.export(dataset, "xmp", places.root)
    a, b = ((places.root / f"{name}.xmp").read_text() for name in "ab")
    assert keywords_in(a) == [("darktable", "format", "jpg"), ("Places", "Gaul", "Paris")]
    assert "USA" not in b and "Places/Gaul/Paris" in b and "Places|Gaul|Paris" in b


def test_any_keywords_can_replace_any_others():
    choose, words = random.Random(0), ["Places", "France", "R&D", "AC/DC", "猫", "<b>"]
    for _ in range(100):
        packet = xmp(CATEGORIES, digiKam_TagsList=["x/y"], MicrosoftPhoto_LastKeywordXMP=["z"])
        for _ in range(3):
            paths = {tuple(choose.sample(words, choose.randint(1, 3))) for _ in range(3)}
            packet = with_keywords(packet, sorted(paths))
            assert set(map(levels_of, keywords_in(packet))) == paths


@pytest.mark.parametrize(("format_", "is_lost"), [("xmp", False), ("txt", True)])
def test_a_branch_is_said_to_be_lost_only_without_paths(places, new_folder, format_, is_lost):
    losses = api.export(places.open(), format_, new_folder().root).losses
    assert any("will not appear" in loss for loss in losses) == is_lost
