"""Which columns name the images and hold the tags, and what becomes of the others."""

import pytest

from annotator_gui import api
from annotator_gui.dataset.fields import FieldType
from annotator_gui.dataset.formats.names import MISSING, ImageIndex
from annotator_gui.dataset.formats.reading import AmbiguousLabels, LabelSource
from annotator_gui.errors import UserError


@pytest.fixture
def numbered(folder):
    return folder.images("1.jpg", "2.jpg", "3.jpg")


@pytest.mark.parametrize("heading", ["image_id", "Photo no.", "file"])
@pytest.mark.parametrize("counter", ["id", "", "index"])
def test_a_count_of_the_rows_does_not_name_the_images(numbered, counter, heading):
    numbered.files({"labels.csv": f"{counter},{heading},tags\n1,3,cat\n2,1,dog\n3,2,eel"})
    assert numbered.tags() == {"3.jpg": {"cat"}, "1.jpg": {"dog"}, "2.jpg": {"eel"}}


@pytest.mark.parametrize("headings", ["id,Bild", "image_id,photo_id"])
def test_two_columns_that_may_name_the_images_are_a_question(numbered, headings):
    numbered.files({"labels.csv": f"{headings},tags\n1,3,cat\n2,1,dog\n3,2,eel"})
    first, second = headings.split(",")
    with pytest.raises(AmbiguousLabels, match=f"column {first} .*--image-column {second}"):
        numbered.open()
    assert numbered.tags(LabelSource(image_column=second))["3.jpg"] == {"cat"}


def test_a_row_may_describe_two_images_but_not_a_thumbnail(folder):
    folder.images("l.jpg", "r.jpg").files({"labels.csv": "Left,Right,tags,age\nl.jpg,r.jpg,cat,7"})
    assert folder.tags() == {"l.jpg": {"cat"}, "r.jpg": {"cat"}}
    assert folder.fields() == {"l.jpg": {"age": "7"}, "r.jpg": {"age": "7"}}
    assert "“Left” and “Right”" in folder.assumed()
    assert folder.files({"labels.csv": "thumb,big,tags\nl.jpg,r.jpg,cat"}).tags() == {
        "r.jpg": {"cat"}
    }


@pytest.mark.parametrize(
    ("name", "meant", "others"),
    [
        ("all/p{}/v1", ["p1/v1/front.jpg", "p1/v1/side.jpg"], ["p2/v1/front.jpg", "p1/v2/a.jpg"]),
        ("p{}", ["x/p1/v1/a.jpg", "x/p1/v2/a.jpg"], ["x/p2/v1/a.jpg", "x/p11/v1/a.jpg"]),
        ("s{}", ["s1_green.png", "s1_red.png"], ["s2_red.png", "s11_red.png"]),
        ("s{}", ["s1.jpg", "s1.tif"], ["s2.jpg"]),
        ("s{}", ["jpg/s1.jpg", "tif/s1.tif"], ["jpg/s2.jpg", "tif/s2.tif"]),
    ],
)
def test_a_name_may_stand_for_several_images(folder, name, meant, others):
    table = f"case,tags\n{name.format(1)},cat\n{name.format(2)},dog"
    tags = folder.images(*meant, *others).files({"labels.csv": table}).tags()
    assert [image for image in tags if tags[image] == {"cat"}] == meant
    assert tags[others[0]] == {"dog"}
    assert folder.assumed()


def test_namesakes_that_differ_in_format_by_chance_stay_ambiguous(folder):
    folder.images("x/1.jpg", "y/1.png", "x/2.jpg", "x/3.jpg")
    assert "x/1.jpg" not in folder.files({"labels.csv": "id,tags\n1,cat\n2,dog\n3,eel"}).tags()


@pytest.mark.parametrize(
    "table", ["class,big,wild\ncat,0,1\ndog,1,0", "kind,sound\ncat,mew\ndog,bark"]
)
def test_a_table_about_the_classes_does_not_replace_their_folders(folder, table):
    folder.images("cat/1.jpg", "dog/2.jpg").files({"about.csv": table})
    assert folder.tags() == {"cat/1.jpg": {"cat"}, "dog/2.jpg": {"dog"}}


def test_a_name_that_every_patient_has_is_found_by_its_folders(tmp_path):
    images = [f"train/p{n}/s1/view.jpg" for n in range(3000)]
    names = [f"set-v1/train/p{n}/s1/view.jpg" for n in range(3001)]
    assert ImageIndex(tmp_path, images).match(names) == [*range(3000), MISSING]


@pytest.mark.parametrize(
    ("table", "rival"),
    [
        ("image,kind,Tags\na,hat,shop\nb,cap,shop\nc,hat,shop", "kind"),
        ("image,species,checked\na,cat,1\nb,dog,0\nc,cat,1", "species"),
        ("image,tags,labels\na,cat,big\nb,dog,big\nc,cat,small", "labels"),
    ],
)
def test_two_columns_that_may_hold_the_tags_are_a_question(abc, table, rival):
    with pytest.raises(AmbiguousLabels, match=f"--tag-column {rival}"):
        abc.files({"labels.csv": table}).open()


@pytest.mark.parametrize(
    "table",
    [
        "image,tags,kind\na,train,cat|dog\nb,test,dog\nc,train,cat",
        "image,y_true,y_pred\na,cat|dog,cat\nb,dog,cat\nc,cat,dog",
        "image,sex,cat,dog\na,F,1,1\nb,F,0,1\nc,M,1,0",
        "image,tags,keywords\na,cat|dog,\nb,,dog\nc,cat,",
        "image,tags\na,cat|dog\nimage,tags\nb,dog\nc,cat",
        'image,tags\na,"cat,\ndog"\nb,"dog,"\nc,"cat, cat"',
        "TRAIN,gs://x/a.jpg,cat,dog\nTEST,gs://x/b.jpg,dog\nTRAIN,gs://x/c.jpg,cat",
        "0,cat|dog,a.jpg\n1,dog,b.jpg\n2,cat,c.jpg",
        "cat,dog\na,1,1\nb,0,1\nc,1,0",
        "image,tags\na,\"{'cat': 1, 'dog': 1}\"\nb,\"[{'name': 'dog'}]\"\nc,\"{'cat': True}\"",
    ],
)
def test_tables_that_could_mislead(abc, table):
    abc.files({"labels.csv": table})
    assert abc.tags() == {"a.jpg": {"cat", "dog"}, "b.jpg": {"dog"}, "c.jpg": {"cat"}}
    assert abc.problems() == ""


@pytest.mark.parametrize("form", ["[{} {} {}]", '"[{}.0, {}.0, {}.0]"', "{} {} {}", "{},{},{}"])
def test_a_vector_has_a_place_for_each_tag(abc, form):
    rows = f"a,{form.format(1, 0, 1)}\nb,{form.format(0, 0, 0)}\nc,"
    dataset = abc.files({"labels.csv": f"image,labels\n{rows}"}).open()
    assert dataset.labels.tags == ["0", "1", "2"]
    assert dataset.labels.states.tolist() == [[1, 0, 1], [0, 0, 0], [-1, -1, -1]]


def test_a_code_for_unknown_costs_only_its_cell_and_an_empty_list_is_an_answer(abc):
    abc.files({"hot.csv": "image,cat,dog\na,1,-100\nb,0,1\nc,-999,0"})
    assert abc.open("hot.csv").labels.states.tolist() == [[1, -1], [0, 1], [-1, 0]]
    assert "-100 means unknown" in abc.assumed("hot.csv")
    abc.files({"lists.csv": "image,tags\na,['cat']\nb,[]\nc,"})
    assert abc.open("lists.csv").labels.states.tolist() == [[1], [0], [-1]]


def test_a_matrix_below_its_count_with_the_splits_in_another_file(folder):
    folder.images(*(f"img/00000{n}.jpg" for n in range(1, 5)))
    marks = [" 1 -1", "-1  1", " 1  1", "-1 -1"]
    folder.files(
        {
            "Anno/list_attr.txt": "4\r\nBald Young \r\n"
            + "".join(f"00000{n}.jpg {mark}\r\n" for n, mark in enumerate(marks, 1)),
            "Anno/identity.txt": "".join(f"00000{n}.jpg {n + 70}\n" for n in range(1, 5)),
            "Eval/partition.txt": "".join(f"00000{n}.jpg {s}\n" for n, s in enumerate("0012", 1)),
        }
    )
    dataset = folder.open()
    assert dataset.labels.tags == ["Bald", "Young"]
    assert dataset.labels.states.tolist() == [[1, 0], [0, 1], [1, 1], [0, 0]]
    assert list(folder.splits().values()) == ["train", "train", "validation", "test"]


@pytest.mark.parametrize(
    "files",
    [
        {"splits.csv": "image,split\na,train\nb,test"},
        {"sets.txt": "a.jpg train\nb.jpg test"},
        {"train_val_list.txt": "a.jpg", "test_list.txt": "b.jpg"},
    ],
)
def test_splits_in_files_of_their_own(abc, files):
    abc.files({"labels.csv": "image,tags\na,cat\nb,dog\nc,eel", **files})
    assert abc.splits() == {"a.jpg": "train", "b.jpg": "test"}
    assert abc.tags()["b.jpg"] == {"dog"}


def test_a_text_table_is_read_when_named_and_beside_sidecars(abc):
    abc.files({"site_labels.txt": "image\tcat\tdog\na\t1\t1\nb\t0\t1"})
    assert abc.tags("site_labels.txt") == {"a.jpg": {"cat", "dog"}, "b.jpg": {"dog"}}
    assert abc.files({"b.txt": "dog"}).open().imported.format == "csv"


def test_a_separator_is_refused_where_it_cannot_apply(abc):
    abc.files({"labels.csv": "image,cat,dog\na,1,0"})
    with pytest.raises(UserError, match="--tag-separator cannot apply"):
        abc.open(LabelSource(separator=";"))


def test_other_columns_are_fields_unless_they_describe_the_row(abc):
    abc.files({"labels.csv": ",image,tag,camera,xmin\n0,a,cat,roof,1\n1,a,dog,roof,5\n2,b,dog,,2"})
    assert abc.fields() == {"a.jpg": {"camera": "roof"}}


NUMBERS, DATES = ["1234.5", "0.25"], ["2024-06-13", "2024-01-02 15:04:00"]


@pytest.mark.parametrize(
    ("cells", "clean"),
    [
        (["1234,5", "0,25"], NUMBERS),
        (["1.234,50", "0,25"], NUMBERS),
        (["１２３４．５", "0.25"], NUMBERS),
        (["45456", "45293,6277778"], DATES),
        (["1,234.5", "0.25"], NUMBERS),
        (["1\u202f234,5", "0,250"], NUMBERS),
        (["13.06.2024", "02.01.2024 15:04"], DATES),
        (["13/06/24", "02/01/24 15:04:00"], DATES),
        (["6/13/2024", "1/2/2024 3:04 PM"], DATES),
        (["13-Jun-24", "2-Jan-24 15:04"], DATES),
        (["2024:06:13 00:00:00", "2024:01:02 15:04:00"], DATES),
        (["2024-06-13T00:00:00Z", "2024-01-02T15:04:00.25+02:00"], DATES),
    ],
)
def test_numbers_and_dates_as_spreadsheets_save_them(abc, cells, clean):
    abc.files({"labels.csv": f"image;tags;date\na;cat;{cells[0]}\nb;dog;{cells[1]}\nc;e;#REF!"})
    assert abc.fields() == {"a.jpg": {"date": clean[0]}, "b.jpg": {"date": clean[1]}}
    assert abc.open().fields["date"].type is not FieldType.TEXT


@pytest.mark.parametrize("cell", ["01/02/2024", "1,234"])
def test_what_has_two_meanings_stays_text_and_says_so(abc, cell):
    abc.files({"labels.csv": f"image;tags;x\na;cat;{cell}"})
    assert abc.fields() == {"a.jpg": {"x": cell}}
    assert f"{cell} can be read in two ways" in abc.assumed()


WORDS = ["sea", "sunset", "sea|sunset", "desert", "desert|sunset", "sea|desert"] * 5


def table_of(folder, headings, cells_of):
    names = [f"p{row}.jpg" for row in range(len(WORDS))]
    lines = [f"{name};{cells_of(row)}" for row, name in enumerate(names)]
    return folder.images(*names).files({"data.csv": "\n".join([f"file;{headings}", *lines])})


def test_lists_of_words_beside_a_single_label_are_a_question(folder):
    table_of(folder, "label;contents", lambda row: f"{['ok', 'redo'][row % 2]};{WORDS[row]}")
    with pytest.raises(UserError, match=r"--tag-column contents .* --tag-column label"):
        folder.open()


def test_slashes_between_tags_are_a_question(folder):
    table_of(folder, "labels", lambda row: WORDS[row].replace("|", "/"))
    with pytest.raises(UserError, match="--tag-separator /"):
        folder.open()
    assert folder.open(LabelSource(separator="/")).labels.tags == ["desert", "sea", "sunset"]


def test_a_few_words_for_none_leave_a_column_its_numbers(folder):
    weights = ["k.A.", "-", *(f"{60 + row},5" for row in range(2, len(WORDS)))]
    table_of(folder, "Gewicht;Befund", lambda row: f"{weights[row]};{WORDS[row]}")
    dataset = folder.open()
    assert dataset.labels.tags == ["desert", "sea", "sunset"]
    weight = dataset.fields["Gewicht"]
    assert [weight.text(code) for code in weight.codes[:3]] == ["", "", "62.5"]


def test_an_export_over_the_table_keeps_its_other_columns(folder):
    table_of(folder, "tags;patient", lambda row: f"{WORDS[row]};P{row // 2}")
    before = folder.fields()
    api.export(folder.open(), "csv", folder.root / "data.csv")
    assert folder.fields() == before != {}
