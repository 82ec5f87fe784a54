"""Fields, from the files to the filter and the sort order."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageFilter
from PIL.ExifTags import IFD, Base

from annotator_gui import api
from annotator_gui.analysis.ordering import Order
from annotator_gui.dataset import picture_facts
from annotator_gui.dataset.boxes import Boxes
from annotator_gui.dataset.fields import Field, Fields
from annotator_gui.dataset.query import complete, narrowed

NAMES = ["2024/july/d.jpg", "2024/june/b.jpg", "2024/june/c.jpg", "2024b/e.jpg", "a.jpg"]
COLUMNS = {  # in the order of `NAMES`
    "site": ["roof", "roof top", "", "Yard 10", "yard 9"],
    "Patient ID": ["P10", "P1", "P1", "P2", ""],
    "年齢": ["-3", "40", "41.5", "", "7"],
    "Size (cm)": ["1", "2", "3", "4", "5"],
    "score": ["1", "1", "2", "2", "2"],
    "height": ["tall", "short", "", "", ""],
}
XMP = '<x xmlns:xmp="http://ns.adobe.com/xap/1.0/" {}</x>'


def write_photo(path, size=(60, 40), date="", camera=("", ""), turn=1, blur=0, level=255, **more):
    exif = Image.Exif()
    exif[Base.Make], exif[Base.Model], exif[Base.Orientation] = *camera, turn
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = date
    if "stars" in more:
        exif[Base.Rating] = more.pop("stars")
    noise = np.random.default_rng(0).integers(0, level, size[::-1], np.uint8, endpoint=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(noise).filter(ImageFilter.GaussianBlur(blur)).save(path, exif=exif, **more)


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOTATOR_CACHE", str(tmp_path / "cache"))
    d, b, c, e, a = (tmp_path / "photos" / name for name in NAMES)
    write_photo(a, date="2024:06:30 23:59:59", camera=("Canon", "Canon EOS 5D"), stars=4)
    rated = XMP.format("><xmp:Rating>5</xmp:Rating>").encode()
    write_photo(b, date="2024:07:01 00:00:00", camera=("Apple", "iPhone 12"), turn=6, xmp=rated)
    write_photo(c, (50, 50), date="0000:00:00 00:00:00", blur=4, stars=5)
    c.with_suffix(".XMP").write_text(XMP.format('xmp:Rating="2">'))
    write_photo(d, date="2023:06:01 12:00:00", level=20)
    e.parent.mkdir()
    e.write_bytes(b"not a picture")
    opened = api.open_dataset(a.parent, labels=api.LabelSource(format="none"), tags=["cat", "16:9"])
    assert opened.names == NAMES
    columns = {name: Field.of_cells(5, np.arange(5), cells) for name, cells in COLUMNS.items()}
    opened.fields = opened.imported.fields = Fields(columns)
    sides = np.float32([[0, 0, 0.5, 0.5], [0, 0, 0.1, 0.1], [0.8, 0.8, 1, 1]])
    opened.imported.boxes = Boxes(np.int32([1, 1, 4]), np.int32([0, 0, 0]), sides)
    return opened


def found(dataset, query):
    return "".join(sorted(dataset.names[row][-5] for row in api.where(dataset, query)))


MATCHES = {
    "site:roof": "d",
    "site:ROOF*": "bd",
    "site:yard": "ae",
    "site:!=roof": "abe",
    "site:*": "abde",
    "-site:*": "c",
    '"patient id":p1': "bc",
    "patient_id:P10 OR Patient_ID:=P2": "de",
    "年齢:>=40": "bc",
    "年齢:-3": "d",
    "年齢:-5..40": "abd",
    "年齢:!=7": "bcd",
    '"size (cm)":<2': "d",
    "column.score:1": "bd",
    "height:tall": "d",
    "derived.height:60": "b",
    "width:60": "ad",
    "shape:portrait OR shape:square": "bc",
    "date:2024-06": "a",
    "date:2024": "ab",
    "date:>2024-06": "b",
    "date:<=2024-06-30": "ad",
    "date:2023-06..2024-06": "ad",
    "date:2024-06-30T23:59": "a",
    "NOT date:*": "ce",
    "camera:canon": "a",
    'camera:"apple iphone 12"': "b",
    "rating:>=4": "ab",
    "rating:2": "c",
    "sharpness:<100": "c",
    "brightness:<10": "d",
    "folder:2024": "bcd",
    "folder:2024/june/": "bc",
    "folder:july": "d",
    "-folder:*": "a",
    "objects:2": "b",
    "size.cat:25": "b",
    "size.cat:<5": "a",
}


def test_terms(dataset):
    assert {query: found(dataset, query) for query in MATCHES} == MATCHES


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("site:rof", "Did you mean 'roof'"),
        ("patient_id:P", "There is no Patient ID 'P'"),
        ("patient_ib:P1", "Did you mean 'patient_id'"),
        ("site:>3", "holds text"),
        ("rating:good", "takes a number"),
        ("date:2024-13", "takes a date"),
        ("score:1", "Give a tag and a score"),
    ],
)
def test_mistakes(dataset, query, words):
    with pytest.raises(api.UserError, match=words):
        api.where(dataset, query)


def test_a_tag_with_a_colon_is_still_a_bare_word(dataset):
    api.tag(dataset, "site:roof", add=["16:9"])
    assert found(dataset, "16:9") == "d"


def test_a_parent_finds_the_tags_beneath_it(dataset):
    for tag, site in (("Paris", "roof"), ("France", "yard"), ("Places", '"roof top"')):
        api.tag(dataset, f"site:{site}", add=[tag])
    vocabulary = dataset.labels.vocabulary.related("Paris", "France").related("France", "Places")
    dataset.labels.vocabulary = vocabulary
    queries = ("tag:Paris", "France", "tag:places")
    assert [found(dataset, query) for query in queries] == ["d", "ade", "abde"]
    dataset.labels.vocabulary = vocabulary.renamed("Paris", "Places|France|Paris")
    assert found(dataset, "tag:paris") == found(dataset, "tag:Places|France|Paris") == "d"


def test_pictures_are_read_only_when_asked_about_and_known_again_by_content(dataset, monkeypatch):
    read, opened = picture_facts.open_image, []
    monkeypatch.setattr(picture_facts, "open_image", lambda p: opened.append(p.name) or read(p))
    monkeypatch.setattr(picture_facts, "load_image", None)
    assert found(dataset, "site:roof folder:2024") and not opened
    assert api.field_named(dataset, "Camera").values.tolist() == ["Apple iPhone 12", "Canon EOS 5D"]
    assert len(opened) == 5
    (dataset.root / "a.jpg").rename(dataset.root / "z.jpg")
    write_photo(dataset.root / NAMES[0], (30, 40))
    again = api.open_dataset(dataset.root, labels=api.LabelSource(format="none"))
    assert found(again, "camera:canon OR width:30") == "dz"
    assert sorted(opened[5:]) == ["d.jpg", "e.jpg"]


def test_sorting_puts_missing_values_last(dataset):
    def letters(order):
        rows = Order.named(order.name).sort(np.arange(5), api.facts_about(dataset))
        return "".join(NAMES[row][-5] for row in rows)

    by_site = Order("field", "site")
    assert (letters(by_site), letters(replace(by_site, reverse=True))) == ("dbaec", "eabdc")
    assert letters(Order("field", "date")) == "dabce"


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("pati", "patient_id:"),
        ("年", "年齢:"),
        ('"size (', '"size_(cm)":'),
        ("col", "column.score:"),
        ("site:y", 'site:"Yard 10"'),
        ("folder:2", "folder:2024"),
        ('"Patient ID":p2', "patient_id:P2"),
    ],
)
def test_completion(dataset, typed, first):
    options = complete(typed, len(typed), api.facts_about(dataset).fields).options
    assert next(iter(options)) == first


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "site:a"),
        ("cat AND NOT site:* AND rating:>3", "cat rating:>3 site:a"),
        ("cat OR site:b", "(cat OR site:b) site:a"),
        ("NOT (cat dog) (SITE:b)", "-(cat dog) site:a"),
    ],
)
def test_narrowing_replaces_only_what_must_hold_of_that_field(before, after):
    assert narrowed(before, "site", "site:a") == after
