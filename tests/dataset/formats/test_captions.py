"""Sidecars of tags as image generators' trainers have them, and text in legacy code pages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_gui import api
from annotator_gui.dataset.formats.captions import parse_tags, rewritten
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.formats.savers.list_change import ListChange


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("long_hair cat dog", "dog"),
        ("long_hair; cat; dog", "dog"),
        ("long_hair, cat ||| dog", "||| dog"),
        ("(long_hair:0.91), (cat:1), dog", "(dog: .5)"),
    ],
)
@pytest.mark.parametrize("suffix", [".txt", ".caption"])
def test_every_spelling_gives_the_same_tags(abc, first, second, suffix):
    abc.files(
        {f"a{suffix}": first, f"b{suffix}": second, f"c{suffix}": first.replace("cat", "o_x")}
    )
    tags = abc.tags()
    assert (tags["a.jpg"], tags["b.jpg"]) == ({"long_hair", "cat", "dog"}, {"dog"})


def test_prose_and_names_are_not_cut_at_spaces_unless_asked(abc):
    abc.files({"a.txt": "a cat on a mat", "b.txt": "a mat on a cat"})
    assert abc.tags()["a.jpg"] == {"a cat on a mat"}
    abc.files({"a.txt": "traffic light", "b.txt": "car"})
    assert abc.tags()["a.jpg"] == {"traffic light"}
    assert abc.tags(LabelSource(separator="space"))["a.jpg"] == {"traffic", "light"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("me, cat ||| (dog:1.2), ox\n", "me ||| (dog:1.2), ox, new\n"),
        ("me_x cat dog o_x", "me_x dog o_x new"),
        ("me\r\ncat\r\ndog\r\n", "me\r\ndog\r\nnew\r\n"),
    ],
)
def test_an_export_keeps_weights_and_separators(abc, before, after):
    dataset = abc.files({"a.txt": before, "b.txt": before.replace("dog", "e_l")}).open()
    api.tag(dataset, "name:a.jpg", remove="cat")
    api.tag(dataset, "name:a.jpg", add="new")
    api.export(dataset, "txt", abc.root)
    assert (abc.root / "a.txt").read_bytes().decode() == after


def test_lone_tags_with_spaces_come_back_whole(abc, tmp_path):
    abc.files({"labels.csv": "image,tags\na,red fox|\nb,red hat\nc,fox hat"})
    api.export(abc.open(), "txt", tmp_path / "out")
    assert abc.tags(tmp_path / "out") == abc.tags()


PIECES = st.lists(st.sampled_from([*'ab,; "\n|():1', "|||", "Paris, France"]), max_size=9).map(
    "".join
)


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(PIECES, st.lists(PIECES.map(str.strip).filter(bool), max_size=2), st.sampled_from(", ;"))
def test_a_rewritten_text_has_exactly_the_tags_asked_for(text, new, separator):
    old = list(dict.fromkeys(parse_tags(text, separator)))
    tags = list(dict.fromkeys([*new[:1], *old[::2], *new]))
    change = ListChange.between(old, tags, {})
    assert set(parse_tags(rewritten(text, change, separator), separator)) == set(tags)


@pytest.mark.parametrize(
    ("encoding", "name", "words"),
    [
        ("cp932", "Shift-JIS", ["ポスト", "ねこ", "建物"]),
        ("gbk", "GBK", ["草地", "天空", "汽车"]),
        ("cp1251", "Windows-1251", ["кошка", "собака", "небо"]),
        ("cp1252", "Windows-1252", ["forêt", "été", "île"]),
    ],
)
@pytest.mark.parametrize("as_table", [True, False])
def test_a_code_page_is_found_from_all_the_text_and_shown(abc, encoding, name, words, as_table):
    rows = list(zip("abc", words, strict=True))
    table = {"labels.csv": "\n".join(["image,tags", *map(",".join, rows)])}
    files = table if as_table else {f"{image}.txt": word for image, word in rows}
    abc.files({file: text.encode(encoding) for file, text in files.items()})
    assert abc.tags() == {f"{image}.jpg": {word} for image, word in rows}
    assert name in abc.assumed()


def test_an_encoding_that_is_given_is_for_the_files_that_are_not_unicode(abc):
    abc.files({"a.txt": "ağaç".encode("cp857"), "b.txt": "kuş"})
    assert abc.tags(LabelSource(encoding="cp857")) == {"a.jpg": {"ağaç"}, "b.jpg": {"kuş"}}
    with pytest.raises(api.UserError, match="no encoding “klingon”"):
        abc.open(LabelSource(encoding="klingon"))


def test_a_wrong_guess_is_never_written_back(abc):
    original = "ağaç, kuş".encode("cp1254")
    dataset = abc.files({"a.txt": original}).open()
    assert dataset.imported.encoding != "cp1254"
    api.tag(dataset, "name:a.jpg", add="cat")
    assert "is a guess" in api.export(dataset, "txt", abc.root).losses[-1]
    assert (abc.root / "a.txt").read_bytes() == original + b", cat"
    api.tag(dataset := abc.open(LabelSource(encoding="cp1254")), "name:a.jpg", add="猫")
    api.export(dataset, "txt", abc.root)
    assert (abc.root / "a.txt").read_bytes().decode() == "ağaç, kuş, cat, 猫"


def test_tags_that_look_garbled_are_not_exported_into_the_dataset(abc):
    dataset = abc.files({"a.txt": "forêt, été, crème, cafÃ©".encode("cp1252")}).open()
    with pytest.raises(api.UserError, match="look garbled"):
        api.export(dataset, "xmp", abc.root)


def test_a_stray_byte_amid_utf8_costs_only_its_own_cell(abc):
    text = "image,tags\na.jpg,café|猫\nb.jpg,d?og|été\nc.jpg,forêt".encode()
    abc.files({"labels.csv": text.replace(b"?", b"\xa0")})
    expected = {"a.jpg": {"café", "猫"}, "b.jpg": {"d\ufffdog", "été"}, "c.jpg": {"forêt"}}
    assert abc.tags() == expected
    assert "labels.csv, line 3: the text is UTF-8 but for a stray byte" in abc.problems()
