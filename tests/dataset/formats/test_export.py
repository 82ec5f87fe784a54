import csv
import json
import os

import numpy as np
import pytest

from annotator_gui.dataset.formats.export import plan_export, write_export
from annotator_gui.dataset.formats.writers.catalog import WRITERS
from annotator_gui.dataset.formats.xmp_packet import (
    EMPTY_PACKET,
    RDF,
    SUBJECT,
    keywords_in,
    with_keywords,
)
from annotator_gui.dataset.labels import NO, Origin
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import Answer, Editor, Exclude, RenameTag, SetTags
from annotator_gui.errors import UserError
from annotator_gui.progress import Cancelled, Progress

DC = SUBJECT.namespace


@pytest.fixture
def pets(abc):
    return abc.files({"labels.csv": "image,tags,split\na.jpg,cat|dog,train\nb.jpg,dog,test"})


def edited(folder, *edits):
    dataset = folder.open()
    Editor(dataset).apply(edits)
    return dataset


def export(dataset, format_, target, **options):
    plan = plan_export(dataset, format_, target, **options)
    write_export(plan)
    return plan


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_csv_says_how_fully_each_image_is_labelled(pets, tmp_path):
    dataset = edited(pets, Answer([1], "dog", NO), Answer([2], "cat"))
    plan = export(dataset, "csv", tmp_path / "out.csv")
    assert plan.target.read_text().splitlines() == [
        "image,tags,split,labelled,no",
        "a.jpg,cat|dog,train,full,",
        "b.jpg,,test,full,",
        "c.jpg,cat,,partial,",
    ]
    assert plan.losses[0].startswith("1 image only partly labelled")
    export(dataset, "one-hot", plan.target)
    assert plan.target.read_text().splitlines()[2:] == ["b.jpg,test,full,0,0", "c.jpg,,partial,1,"]


def test_what_a_format_cannot_hold_is_said_before_anything_is_written(pets, tmp_path):
    unseen = Answer([2], "dog", origin=Origin.BULK)
    edits = unseen, Answer([2], "cat"), Answer([1], "dog", NO), Exclude([0])
    said = " ".join(plan_export(edited(pets, *edits), "txt", tmp_path / "out").losses)
    for loss in (
        "1 image only partly",
        "1 image labelled with no tags",
        "1 label accepted in bulk",
    ):
        assert loss in said
    assert "1 excluded image" in said and "1 image in a split" in said
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("format_", ["csv", "one-hot", "changes"])
def test_a_formula_stays_text(folder, tmp_path, format_):
    dataset = edited(folder.images("@a.jpg"), SetTags([0], tags=["=1+1"]))
    plan = export(dataset, format_, tmp_path / "out.csv")
    with plan.target.open(newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "'@a.jpg"} <= cells and not {"=1+1", "@a.jpg"} & cells
    assert any("apostrophe" in loss and "=1+1" in loss for loss in plan.losses)


def rows_of(plan):
    with plan.target.open(newline="") as file:
        is_json = plan.format == "jsonl"
        return list(map(json.loads, file) if is_json else csv.DictReader(file))


def test_a_csv_has_every_answer_by_itself(pets, tmp_path):
    edits = [
        Answer([1], "eel"),
        Answer([2], "cat", NO),
        Answer([1, 2], "fox", origin=Origin.BULK),
        Answer([2], "dog", NO, Origin.BULK),
    ]
    stale = {"tags": ["cat", "dog", "eel"], "unknown": {"c.jpg": ["cat"]}, "no": {}}
    (tmp_path / "out.csv.partial.json").write_text(json.dumps(stale))
    plan = export(dataset := edited(pets, *edits), "csv", tmp_path / "out.csv")
    assert list(plan.files) == [plan.target]
    assert plan.target.read_text().splitlines() == [
        "image,tags,split,labelled,unknown,no,unconfirmed,unconfirmed_no",
        "a.jpg,cat|dog,train,partial,eel|fox,,,",
        "b.jpg,dog|eel,test,partial,fox,,fox,",
        "c.jpg,,,partial,,cat,fox,dog",
    ]
    read = open_dataset(pets.root, labels=plan.target, project=tmp_path / "other").labels
    assert read.tags == dataset.labels.tags and (read.states == dataset.labels.states).all()
    assert ((read.origins == Origin.BULK) == (dataset.labels.origins == Origin.BULK)).all()


@pytest.mark.parametrize(("format_", "name"), [("one-hot", "out.csv"), ("txt", ""), ("xmp", "")])
def test_unconfirmed_tags_are_left_out_where_they_cannot_be_marked(pets, tmp_path, format_, name):
    dataset = edited(pets, Answer([1, 2], "eel", origin=Origin.BULK))
    plan = export(dataset, format_, tmp_path / "out" / name)
    assert "2 labels accepted in bulk and not confirmed will be left out." in plan.losses
    read = open_dataset(pets.root, labels=plan.target, project=tmp_path / "other").labels
    assert [read.tags_of(row) for row in range(3)] == [["cat", "dog"], ["dog"], []]
    assert dataset.labels.tags_of(2) == ["eel"]


@pytest.mark.parametrize("format_", ["csv", "one-hot", "jsonl"])
def test_other_columns_are_carried_as_they_were(abc, tmp_path, format_):
    table = [
        "image,tags,code,version,height,cat,blurred,note,taken,origin",
        'a.jpg,cat,007,1.10,-3,Tom,1," x, ""y""",2024-06-01T10:00,web',
        "b.jpg,dog,12,1.1,4,,0,z,2024-06-02,",
    ]
    abc.files({"labels.csv": "\n".join(table)})
    plan = export(abc.open(), format_, tmp_path / f"out{WRITERS[format_].suffix}")
    expected = {
        "code": "007",
        "version": "1.10",
        "height": -3 if format_ == "jsonl" else "-3",
        "field:cat": "Tom",
        "field:blurred" if format_ == "one-hot" else "blurred": 1 if format_ == "jsonl" else "1",
        "note": 'x, "y"',
        "taken": "2024-06-01T10:00",
        "field:origin" if format_ == "jsonl" else "origin": "web",
    }
    assert list(rows_of(plan)[0].items())[-len(expected) :] == list(expected.items())
    assert abc.tags(plan.target) == abc.tags() and abc.fields(plan.target) == abc.fields()


def test_tags_keep_their_order_and_a_renamed_one_its_place_and_weight(abc, tmp_path):
    abc.files({"a.txt": "(zebra:1.2), cat,\nant", "b.txt": "cat, zebra"})
    dataset = edited(abc, RenameTag("zebra", "horse"), Answer([0], "bee"))
    export(dataset, "txt", tmp_path / "out")
    assert (tmp_path / "out/a.txt").read_bytes() == b"(horse:1.2), cat,\nant, bee"
    assert rows_of(export(dataset, "csv", tmp_path / "o.csv"))[0]["tags"] == "horse|cat|ant|bee"
    assert rows_of(export(dataset, "jsonl", tmp_path / "o.jsonl"))[1]["tags"] == ["cat", "horse"]


def test_an_exported_caption_is_never_empty(pets, tmp_path):
    export(edited(pets, Answer([1], "dog", NO)), "txt", tmp_path / "out")
    assert (tmp_path / "out/b.txt").read_bytes() == b"\n"


def test_predictions_are_written_on_request_and_never_read_as_labels(pets, tmp_path):
    predicted = np.ones((3, 2), bool)
    for format_ in ("csv", "jsonl"):
        target = tmp_path / f"out.{format_}"
        assert "predicted" not in export(pets.open(), format_, target).target.read_text()
        export(pets.open(), format_, target, predicted=predicted)
        assert "predicted_tags" in target.read_text()
        assert pets.tags(target) == pets.tags()
    with pytest.raises(UserError, match="cannot mark predictions"):
        plan_export(pets.open(), "txt", tmp_path, predicted=predicted)


def test_every_overwritten_version_is_kept(pets):
    original = (target := pets.root / "labels.csv").read_bytes()
    plan = plan_export(pets.open(), "csv", target, rows=[0])
    assert plan.overwrites() == "Overwrites labels.csv, keeping it as labels.csv.bak."
    assert "2 images will no longer be in it" in plan.losses[0]
    first = write_export(plan)
    second = write_export(plan_export(pets.open(), "csv", target))
    assert first.read_bytes() == original and second not in (first, None)
    assert write_export(plan_export(pets.open(), "csv", target)) is None


def test_text_files_keep_their_order_and_style_and_unchanged_ones_are_untouched(abc):
    abc.files(
        {
            "a.txt": "zebra, cat, ant",
            "b.txt": "zebra\r\ncat\r\n",
            "c.txt": "cat,zebra,cat".encode("utf-16"),
        }
    )
    untouched = (abc.root / "c.txt").stat()
    dataset = edited(abc, Answer([0], "cat", NO), Answer([0, 1], "bee"))
    plan = plan_export(dataset, "txt", abc.root)
    assert "Overwrites 2 files (a.txt, b.txt)" in plan.overwrites()
    backup = write_export(plan)
    assert (abc.root / "a.txt").read_bytes() == b"zebra, ant, bee"
    assert (abc.root / "b.txt").read_bytes() == b"zebra\r\ncat\r\nbee\r\n"
    assert (abc.root / "c.txt").stat().st_ino == untouched.st_ino
    assert (backup / "a.txt").read_text() == "zebra, cat, ant"


def test_two_images_never_share_a_sidecar(folder):
    folder.images("a.jpg", "a.png").files({"a.txt": "whose?"})
    export(
        edited(folder, SetTags([0], tags=["cat"]), SetTags([1], tags=["dog"])), "txt", folder.root
    )
    written = {path.name: path.read_text().strip() for path in folder.root.glob("*.txt")}
    assert written == {"a.jpg.txt": "cat", "a.png.txt": "dog", "a.txt": "whose?"}


def test_boxes_are_never_overwritten_with_tags(abc):
    before = contents(abc.files({"a.txt": "0 0.5 0.5 0.1 0.1", "classes.txt": "cat"}).root)
    assert "it holds YOLO boxes" in export(abc.open(), "txt", abc.root).losses[0]
    assert contents(abc.root) == before


@pytest.mark.parametrize(
    "subject", ["", "<d:subject><r:Seq><r:li>old</r:li></r:Seq></d:subject>", "<d:subject/>"]
)
def test_all_else_in_an_xmp_file_stays(abc, subject):
    head = f"<?xpacket?><r:RDF xmlns:r='{RDF}' xmlns:d='{DC}'><r:Description d:x='a&#xA;b'><!--c-->"
    tail = "<d:rights>Me</d:rights></r:Description>"
    abc.files({"a.xmp": f"{head}{subject}{tail}</r:RDF>"})
    export(edited(abc, SetTags([0], tags=["<new>"])), "xmp", abc.root)
    text = (abc.root / "a.xmp").read_text()
    assert text.startswith(head) and tail in text
    assert abc.open().imported.labels.tags == ["<new>"]


@pytest.mark.parametrize("source", ["labels.csv", "txt", "folders", "none"])
def test_exports_into_the_folder_do_not_change_how_it_opens(folder, source):
    folder.images(*(("cat/a.jpg", "dog/b.jpg") if source == "folders" else ("a.jpg", "b.jpg")))
    folder.files(
        {"labels.csv": {source: "image,tags\na.jpg,cat"}, "txt": {"a.txt": "cat"}}.get(source, {})
    )
    before = folder.open().imported.format
    for number, (format_, writer) in enumerate(WRITERS.items()):
        dataset = edited(folder, SetTags([0, 1], tags=[f"tag {number}"]))
        export(dataset, format_, folder.root / (writer.suffix and format_ + writer.suffix))
        assert folder.tags() == {name: {f"tag {number}"} for name in dataset.names}
        assert source == "none" or folder.open().imported.format == before


def test_an_interrupted_export_replaces_nothing(abc):
    class GivesUp(Progress):
        done = 0

        def advance(self, steps=1):
            self.done += 1
            if self.done == 3:
                raise Cancelled

    abc.files({"a.txt": "cat", "b.txt": "cat"})
    plan = plan_export(edited(abc, Answer([0, 1, 2], "dog")), "txt", abc.root)
    before = contents(abc.root)
    with pytest.raises(Cancelled):
        write_export(plan, GivesUp())
    assert contents(abc.root) == before


def test_a_target_that_cannot_be_written_is_a_plain_error(pets):
    for format_, target in [
        ("csv", "a.jpg"),
        ("csv", ""),
        ("txt", "labels.csv"),
        ("csv", "a.jpg/x"),
    ]:
        with pytest.raises(UserError):
            export(pets.open(), format_, pets.root / target)


@pytest.mark.parametrize("format_", ["txt", "xmp"])
def test_paths_in_a_label_file_lead_no_export_astray(abc, tmp_path, format_):
    names = ["../a.jpg", "..\\..\\b.jpg", str(tmp_path / "out" / ".." / "x.jpg")]
    abc.files({"labels.json": json.dumps({name: ["cat"] for name in names})})
    before = contents(tmp_path)
    export(abc.open(), format_, tmp_path / "out")
    assert {path.parent for path in contents(tmp_path).keys() - before} == {tmp_path / "out"}


@pytest.mark.skipif(os.name != "posix", reason="only POSIX has links for everyone")
def test_a_sidecar_that_links_to_an_image_is_not_written_through(abc):
    before = (image := abc.root / "b.jpg").read_bytes()
    (abc.root / "a.txt").symlink_to(image)
    export(edited(abc, Answer([0], "cat")), "txt", abc.root)
    assert image.read_bytes() == before


def test_sidecars_that_the_labels_did_not_come_from(pets):
    pets.files({"a.xmp": with_keywords(EMPTY_PACKET, ["family"]), "a.txt": "own", "c.txt": "own"})
    dataset = pets.open("labels.csv")
    export(dataset, "xmp", pets.root)
    assert keywords_in((pets.root / "a.xmp").read_text()) == [("family",), ("cat",), ("dog",)]
    assert "will be removed: own" in export(dataset, "txt", pets.root).losses[-1]
    assert (pets.root / "c.txt").read_text() == "own"


def test_other_columns_keep_their_spelling_through_the_cache(abc, tmp_path, monkeypatch):
    monkeypatch.setattr("annotator_gui.dataset.findings.LARGE", 1)
    monkeypatch.setattr("annotator_gui.cache.stamps.COARSEST_CLOCK", 0)
    abc.files({"labels.csv": "image,tags,version\na.jpg,cat,1.10\nb.jpg,dog,1.1"}).open()
    monkeypatch.delattr("annotator_gui.dataset.formats.detection.read_afresh")
    rows = rows_of(export(abc.open(), "csv", tmp_path / "out.csv"))
    assert [row["version"] for row in rows] == ["1.10", "1.1", ""]
