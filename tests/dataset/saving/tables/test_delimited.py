"""Each case is a file, some edits, and the file as it must be afterwards, byte for byte."""

import codecs
import csv
import io
import random

import pytest

from annotator_gui import api
from annotator_gui.dataset.dataset import Holds
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.errors import UserError

LISTS = [
    ("cat|dog", "dog|cat", "a +owl", "cat|dog|owl"),
    ("cat", "dog ; cat", "a +owl", "cat ; owl"),
    ("cat;dog;", "dog;cat;", "a -dog", "cat;"),
    ("cat", '"dog, cat"', "a +dog", '"cat, dog"'),
    ('"cat, dog"', "dog", "a -dog", "cat"),
    ('"cat"', '"dog|cat"', "a +owl", '"cat|owl"'),
    ("cat big_dog", "big_dog cat", "a +owl", "cat big_dog owl"),
    ('"cat\ndog"', '"dog\ncat"', "a +owl", '"cat\ndog\nowl"'),
    ("['cat']", "\"['dog', 'cat']\"", "a +it's", '"[\'cat\', ""it\'s""]"'),
    ("['cat' 'dog']", "['dog']", "a +owl", "['cat' 'dog' 'owl']"),
    ("[]", '"[""dog"",""cat""]"', "a +owl", '"[""owl""]"'),
    ("['cat']", "['dog']", "a -cat", "[]"),
    ("[cat]", '"[dog, cat]"', "a +owl", '"[cat, owl]"'),
    ("", "dog|cat", "a +cat", "cat"),
    ("NaN", "dog|cat", "a +cat", "cat"),
    ("cat", "dog|cat", "a -cat", ""),
    ("cat|dog|owl", "dog", "cat > lion", "lion|dog|owl"),
    ("cat|dog|owl", "dog", "cat > owl", "owl|dog"),
    ("red car|big bus", "red bus", "a -big bus", "red car|"),
    ("cat|+_+", "dog|cat", "a -cat", "+_+"),
    ("'+_+|cat", "dog|cat", "a +dog", "'+_+|cat|dog"),
]


@pytest.mark.parametrize(("cell", "other", "edit", "expected"), LISTS)
def test_a_list_keeps_its_style(abc, cell, other, edit, expected):
    table = "image,tags,note\r\na.jpg,{},x\r\nb.jpg,{},y\r\n"
    after = abc.saved("labels.csv", table.format(cell, other), edit)
    assert after == table.format(expected, other)


TABLES = {
    "titles, totals and no last line end": (
        "Survey\n\nfile;labels;n\na.jpg;cat|dog;1,5\n\nb.jpg;dog;2\nTotal;;3,5",
        ["b +cat", "c +owl"],
        "Survey\n\nfile;labels;n\na.jpg;cat|dog;1,5\n\nb.jpg;dog|cat;2\nc.jpg;owl;\nTotal;;3,5",
    ),
    "all quoted": (
        '"image","tags","n"\r"a","cat|dog",""\r"b","dog","2"',
        ["c +owl"],
        '"image","tags","n"\r"a","cat|dog",""\r"b","dog","2"\r"c","owl",""',
    ),
    "spaces after commas": (
        "image, tags\na.jpg, cat|dog\nb.jpg, dog\n",
        ["b +cat", "c +cat"],
        "image, tags\na.jpg, cat|dog\nb.jpg, dog|cat\nc.jpg, cat\n",
    ),
    "a line that cannot be read": (
        'image,tags\nc.jpg,"owl\na.jpg,cat|dog\nb.jpg,dog\n',
        ["a -cat"],
        'image,tags\nc.jpg,"owl\na.jpg,dog\nb.jpg,dog\n',
    ),
    "numbered columns": (
        "image,tag1,tag2,note\na.jpg,cat,dog,x\nb.jpg,dog,,y\n",
        ["a -cat", "b +owl"],
        "image,tag1,tag2,note\na.jpg,dog,,x\nb.jpg,dog,owl,y\n",
    ),
    "numbered columns that are empty": (
        "image,tag1,tag2\na.jpg,cat,\nb.jpg,dog,\n",
        ["a +owl"],
        "image,tag1,tag2\na.jpg,cat,owl\nb.jpg,dog,\n",
    ),
    "numbered columns that are full": (
        "image,tag1,tag2,note\na.jpg,cat,dog,x\nb.jpg,dog,,y\n",
        ["a +owl"],
        "image,tag1,tag2,tag3,note\na.jpg,cat,dog,owl,x\nb.jpg,dog,,,y\n",
    ),
    "ragged rows": (
        "a.jpg,cat,dog\nb.jpg,dog\n",
        ["a -cat", "b +owl", "b +cat", "c +cat"],
        "a.jpg,dog\nb.jpg,dog,owl,cat\nc.jpg,cat\n",
    ),
    "commas that nobody quoted": (
        "image,tags\na.jpg,cat,dog\nb.jpg,dog\nc.jpg,cat\n",
        ["b +owl", "a -dog"],
        "image,tags\na.jpg,cat\nb.jpg,dog,owl\nc.jpg,cat\n",
    ),
    "a row for each tag": (
        "image,tag,site\na.jpg,cat,N\na.jpg,dog,N\nb.jpg,dog,S\nb.jpg,owl,S\nc.jpg,owl,E\n",
        ["a +owl", "b -dog", "c -owl"],
        "image,tag,site\na.jpg,cat,N\na.jpg,dog,N\na.jpg,owl,N\nb.jpg,owl,S\nc.jpg,,E\n",
    ),
    "rows that say yes or no": (
        "image,tag,present\na.jpg,cat,TRUE\na.jpg,dog,FALSE\nb.jpg,dog,TRUE\nb.jpg,owl,FALSE\n",
        ["a -cat", "a +owl", "b ?dog", "c -cat", "owl > bat"],
        "image,tag,present\na.jpg,cat,FALSE\na.jpg,dog,FALSE\na.jpg,bat,TRUE\nb.jpg,bat,FALSE\n"
        "c.jpg,cat,FALSE\n",
    ),
    "rows that all say yes": (
        "image,tag,present\na.jpg,cat,1\na.jpg,dog,1\nb.jpg,dog,1\n",
        ["a -cat", "c +cat"],
        "image,tag,present\na.jpg,dog,1\nb.jpg,dog,1\nc.jpg,cat,1\n",
    ),
    "a heading is renamed": (
        "image,cat,dog\na.jpg,1,0\nb.jpg,0,1\n",
        ["cat > x", "dog > cat", "x > dog"],
        "image,dog,cat\na.jpg,1,0\nb.jpg,0,1\n",
    ),
    "a new tag gains a column": (
        "Title\nimage,cat,dog,note\na.jpg,1.0,0.0,p\nb.jpg,0.0,1.0,q\nTotal,1,1,\n",
        ["a +owl"],
        "Title\nimage,cat,dog,owl,note\na.jpg,1.0,0.0,1.0,p\nb.jpg,0.0,1.0,,q\nTotal,1,1,,\n",
    ),
    "even on a row that is only a name": (
        "image,cat,dog\na.jpg,1,0\nb.jpg\n",
        ["b +owl", "c +cat"],
        "image,cat,dog,owl\na.jpg,1,0,\nb.jpg,,,1\nc.jpg,1,,\n",
    ),
    "merged and deleted tags lose theirs": (
        'image,cat,dog,owl,bat,note\na.jpg,1,0,0,1,"x\ny"\nb.jpg,0,1,1,0,z\n',
        ["cat > dog", "owl >"],
        'image,dog,bat,note\na.jpg,1,1,"x\ny"\nb.jpg,1,0,z\n',
    ),
    "lists of missing images": (
        "image,tags\ngone.jpg,cat|owl\na.jpg,cat|dog\nlost.jpg,owl\nb.jpg,dog\n",
        ["cat > lion", "b +bat"],
        "image,tags\ngone.jpg,lion|owl\na.jpg,lion|dog\nlost.jpg,owl\nb.jpg,dog|bat\n",
    ),
    "a missing image's yes outlasts a merge": (
        "image,cat,dog,owl\ngone.jpg,1,0,0\na.jpg,1,0,1\nb.jpg,0,0,1\n",
        ["cat > dog"],
        "image,dog,owl\ngone.jpg,1,0\na.jpg,1,1\nb.jpg,0,1\n",
    ),
    "as it does among rows": (
        "image,tag,present\ngone.jpg,dog,0\ngone.jpg,cat,1\na.jpg,cat,1\na.jpg,dog,1\nb.jpg,owl,0\n",
        ["cat > dog"],
        "image,tag,present\ngone.jpg,dog,1\na.jpg,dog,1\nb.jpg,owl,0\n",
    ),
    "no heading above the names": (
        '"cat","dog"\n"a.jpg",1,0\n"b.jpg",0,1\n',
        ["dog > fox", "b +cat", "b +owl"],
        '"cat","owl","fox"\n"a.jpg",1,,0\n"b.jpg",1,1,1\n',
    ),
    "splits in the table's own words": (
        "image,tags,set\na.jpg,cat|dog,Train\nb.jpg,dog,Valid\n",
        ["a @validation", "b @test", "c +cat", "c @train"],
        "image,tags,set\na.jpg,cat|dog,Valid\nb.jpg,dog,Test\nc.jpg,cat,Train\n",
    ),
}


@pytest.mark.parametrize("case", TABLES)
def test_only_the_changed_cells_change(abc, case):
    before, edits, after = TABLES[case]
    assert abc.saved("labels.csv", before, *edits) == after
    assert not api.plan_save(abc.open()).files


@pytest.mark.parametrize(
    ("yes", "no", "holds_noes"),
    [
        ("1", "0", True),
        ("TRUE", "FALSE", True),
        ("Y", "N", True),
        ("1", "-1", True),
        ("x", "", False),
    ],
)
def test_a_column_for_each_tag_keeps_its_spelling(abc, yes, no, holds_noes):
    before = f"image\tcat\tdog\na.jpg\t{yes}\t{no}\nb.jpg\t{yes}\t{yes}\n"
    after = abc.saved("labels.tsv", before, "a +dog", "a -cat", "b ?cat", "c +dog")
    assert after == f"image\tcat\tdog\na.jpg\t{no}\t{yes}\nb.jpg\t\t{yes}\nc.jpg\t\t{yes}\n"
    assert (Holds.NOES in abc.open().imported.holds) == holds_noes


def test_columns_between_spaces(abc):
    before = "2\ncat dog \na.jpg -1  1\nb.jpg  1 -1\n"
    assert abc.saved("list_attr.txt", before, "b +dog") == "2\ncat dog \na.jpg -1  1\nb.jpg  1  1\n"


def test_a_wide_table(folder):
    names = [f"{n}.jpg" for n in range(80)]
    rows = [
        [name, *("1.0" if n == t else "0.0" for t in range(90))] for n, name in enumerate(names)
    ]
    rows.insert(0, ["image", *(f"kind{chr(97 + t % 26)}{t}" for t in range(90))])
    before = "".join(",".join(row) + "\n" for row in rows)
    after = folder.images(*names).saved("labels.csv", before, f"70 +{rows[0][41]}")
    rows[71][41] = "1.0"
    assert list(csv.reader(io.StringIO(after))) == rows


def test_class_numbers(abc):
    abc.files({"classes.txt": "0 cat\n1 dog\n2 owl\n"})
    after = abc.saved("train.csv", "image,labels\na.jpg,0 2\nb.jpg,1\n", "b +owl", "a +bat")
    assert after == "image,labels\na.jpg,0 2\nb.jpg,1 2\n"
    assert "“bat” cannot be saved: the table has class numbers" in abc.said


def test_a_tag_joins_the_column_of_its_kind(abc):
    abc.files({"labels.csv": "image,colour,shape\na.jpg,red,\nb.jpg,,round\nc.jpg,blue,flat\n"})
    abc.save("a +flat", "b +blue", labels=LabelSource(tag_columns=("colour", "shape")))
    assert abc.text("labels.csv").split()[1:3] == ["a.jpg,red,flat", "b.jpg,blue,round"]


def test_a_second_tag_brings_a_separator(abc):
    after = abc.saved("labels.csv", "image,label\na.jpg,cat\nb.jpg,dog\n", "a +dog")
    assert after == "image,label\na.jpg,cat|dog\nb.jpg,dog\n"
    assert "now has | between tags" in abc.said


def test_a_tag_with_the_separator_is_withheld_and_a_replacement_skipped(abc):
    before = "image,tags\na.jpg,cat;dog\nb.jpg,dog;owl\n"
    after = abc.saved("labels.csv", before, "a +;)", "a +bat", "owl > x;y")
    assert after == "image,tags\na.jpg,cat;dog;bat\nb.jpg,dog;owl\n"
    assert "“;)” cannot be saved" in abc.said
    assert "1 image (b.jpg) cannot be saved: “x;y”" in abc.said


def test_only_a_new_tag_is_guarded_as_a_formula(abc):
    before = "image,tags\na.jpg,\nb.jpg,dog|@_@\nc.jpg,\n"
    after = abc.saved("labels.csv", before, "a +=1+1", "c +@_@")
    assert after == "image,tags\na.jpg,'=1+1\nb.jpg,dog|@_@\nc.jpg,@_@\n"
    assert "apostrophe" in abc.said


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_unicode_keeps_its_form(abc, mark, encoding):
    before, after = (
        mark + f"a.jpg,café|{end}\nb.jpg,x|y".encode(encoding) for end in ("x", "x|猫")
    )
    assert abc.saved("labels.csv", before, "a +猫") == after


def test_stray_bytes_stay(abc):
    before = codecs.BOM_UTF8 + b"image,tags\na.jpg,cat|th\xe9\nb.jpg,x\xff|dog\n"
    after = abc.saved("labels.csv", before, "a -cat", "b -x\ufffd")
    assert after == codecs.BOM_UTF8 + b"image,tags\na.jpg,th\xe9\nb.jpg,dog\n"


def test_a_code_page_stays_until_a_tag_does_not_fit(abc):
    text, source = "image,tags\na.jpg,café|thé\nb.jpg,thé{}\n", LabelSource(encoding="cp1252")
    abc.files({"labels.csv": text.format("").encode("cp1252")}).save("b +crème", labels=source)
    assert (abc.root / "labels.csv").read_bytes() == text.format("|crème").encode("cp1252")
    assert "will be in UTF-8" in abc.save("b +猫", labels=source)
    assert (abc.root / "labels.csv").read_bytes() == text.format("|crème|猫").encode("utf-8-sig")


def test_garbled_text_is_not_converted(abc):
    before = "image,tags\na.jpg,cafÃ©|thé\nb.jpg,crème|pâté\nc.jpg,forêt\n".encode("cp1252")
    with pytest.raises(UserError, match="garbled"):
        abc.saved("labels.csv", before, "b +猫")
    assert (abc.root / "labels.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("a", "b"),
        ("a.jpg", "b.jpg"),
        ("x/a", "x/b"),
        ("pics/x/a.jpg", "pics/x/b.jpg"),
        ("C:\\data\\pics\\x\\a.jpg", "C:\\data\\pics\\x\\b.jpg"),
        ("./pics/x/a.jpg", "./pics/x/b.jpg"),
    ],
)
def test_a_new_row_names_its_image_as_the_others_do(folder, written, expected):
    before = f"image,tags\n{written},cat|dog\n"
    after = folder.images("pics/x/a.jpg", "pics/x/b.jpg").saved(
        "labels.csv", before, "pics/x/b +cat"
    )
    assert after == f"{before}{expected},cat\n"


def test_a_new_row_has_its_folder_where_the_name_is_not_enough(folder):
    folder.images("x/a.jpg", "x/b.jpg", "y/b.jpg")
    after = folder.saved("labels.csv", "image,tags\na.jpg,cat|dog\n", "y/b +cat")
    assert after.split()[2:] == ["y/b.jpg,cat"]


def test_a_new_row_joins_the_file_of_its_split(folder):
    files = {"train.csv": "image,tags\na,cat|dog\nb,dog\n", "test.csv": "image,tags\nc,dog|cat\n"}
    folder.images("train/a.jpg", "train/b.jpg", "test/c.jpg", "test/d.jpg").files(files)
    folder.save("test/d +owl")
    assert folder.text("train.csv") == files["train.csv"]
    assert folder.text("test.csv") == files["test.csv"] + "d,owl\n"


def test_a_row_for_two_images_changes_only_for_both(folder):
    folder.images("1l.jpg", "1r.jpg", "2l.jpg", "2r.jpg")
    before = "left,right,tags\n1l.jpg,1r.jpg,cat|dog\n2l.jpg,2r.jpg,dog\n"
    after = folder.saved("labels.csv", before, "1l -cat", "2l +owl", "2r +owl")
    assert after == before.replace(",dog\n", ",dog|owl\n")
    assert "1 image (1l.jpg) cannot be saved: a row or a file is for several images" in folder.said


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("image,class,xmin\na.jpg,cat,1\na.jpg,dog,5\nb.jpg,cat,3\n", "boxes"),
        ("image,tag,by\na.jpg,cat,Al\na.jpg,dog,Bo\nb.jpg,cat,Al\n", "its own “by”"),
        ("tag,a.jpg,b.jpg\ncat,1,0\ndog,0,1\n", "along the top"),
        ("image,labels\na.jpg,[1 0 1]\nb.jpg,[0 1 1]\n", "vector"),
    ],
)
def test_layouts_that_cannot_be_written_say_why(abc, table, cause):
    with pytest.raises(UserError, match=cause):
        abc.saved("labels.csv", table, "b +owl")
    assert abc.text("labels.csv") == table


@pytest.mark.parametrize("seed", range(12))
def test_the_csv_module_reads_what_was_meant(folder, seed):
    rng, tags = random.Random(seed), ["cat", "a, b", 'say "hi"', "é", "x;y", "dog"]
    names = [f"{n}.jpg" for n in range(6)]
    notes = ["", "two\nlines", 'a "quote"', "a,b;c\td"]
    rows = [[name, rng.sample(tags, 2), rng.choice(notes)] for name in names]
    dialect = {
        "delimiter": rng.choice(",;\t"),
        "quoting": rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
        "lineterminator": rng.choice(["\n", "\r\n"]),
    }

    def text():
        writer = csv.writer(file := io.StringIO(), **dialect)
        writer.writerows([["image", "tags", "note"], *([n, "|".join(t), c] for n, t, c in rows)])
        return file.getvalue()

    before, edits = text(), []
    for number in rng.sample(range(6), 3):
        own, tag = rows[number][1], rng.choice(tags)
        edits.append(f"{number} {'-' if tag in own else '+'}{tag}")
        own.remove(tag) if tag in own else own.append(tag)
    assert folder.images(*names).saved("labels.csv", before, *edits) == text()
