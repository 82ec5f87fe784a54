import openpyxl
import pytest

from annotator_gui.dataset.formats.reading import AmbiguousLabels, LabelSource
from annotator_gui.errors import UserError

PETS = {"a.jpg": {"cat", "dog"}, "b.jpg": {"dog"}, "c.jpg": {"cat"}}


@pytest.mark.parametrize(
    "text",
    [
        "image,tags\na.jpg,cat|dog\nb.jpg,dog\nc.jpg,cat",
        "image,tags\na.jpg,cat; dog\nb.jpg,dog\nc.jpg,cat",
        'image,tags\na.jpg,"cat, dog"\nb.jpg,dog\nc.jpg,cat',
        "image,tags\na.jpg,cat,dog\nb.jpg,dog\nc.jpg,cat",
        "image_name,tags\na,cat dog\nb,dog\nc,cat",
        'image,tags\na.jpg,"cat\ndog"\nb.jpg,dog\nc.jpg,cat',
        'image,tags\na.jpg,"[""cat"", ""dog""]"\nb.jpg,"[""dog""]"\nc.jpg,cat',
        "image,tags\na.jpg,\"['cat', 'dog']\"\nb.jpg,['dog']\nc.jpg,\"('cat',)\"",
        "image,tags\na.jpg,['cat' 'dog']\nb.jpg,['dog']\nc.jpg,['cat']",
        'image,tags\na.jpg,"[cat, dog]"\nb.jpg,[dog]\nc.jpg,[cat]',
        "image;tags\ra.jpg;cat,dog\rb.jpg;dog\rc.jpg;cat",
        "Tags \tFILE NAME \ncat|dog\tA.JPG\n\n\t\ndog\t.\\b.jpg\ncat\tC:\\x\\photos\\c.jpg",
        "sep=;\nimage;tags\na.jpg;cat|dog\nb.jpg;dog\nc.jpg;cat",
        "My image labels,,\n\nimage,tags,author\na.jpg,cat|dog,Al\nb.jpg,dog,Bo\nc.jpg,cat,Al",
        "a.jpg,cat|dog\nb.jpg,dog\nc.jpg,cat",
        "a.jpg,cat,dog\nb.jpg,dog\nc.jpg,cat",
        "Bild;Schlagwörter\na.jpg;cat|dog\nb.jpg;dog\nc.jpg;cat",
        ",image,tags,rating\n0,a.jpg,cat|dog,5\n1,b.jpg,dog,3\n2,c.jpg,cat,1",
        "image,tag1,tag2\na.jpg,cat,dog\nb.jpg,dog,\nc.jpg,cat,",
        "image,tag\na.jpg,cat\na.jpg,dog\nb.jpg,dog\nc.jpg,cat",
        "image,label,label_name\na.jpg,2,cat\na.jpg,3,dog\nb.jpg,3,dog\nc.jpg,2,cat",
        "filename,width,class,xmin\na.jpg,9,cat,0\na.jpg,9,dog,4\nb.jpg,9,dog,1\nc.jpg,9,cat,2",
        "image,cat,dog\na.jpg,1,1\nb.jpg,0,1\nc.jpg,1,0",
        "filename, cat, dog\na.jpg, 1.0, TRUE\nb.jpg, 0.0, yes\nc.jpg, 1e0, FALSE",
        "image,cat,dog\na.jpg,x,x\nb.jpg,,x\nc.jpg,x,",
        "image,cat,dog\na.jpg,1,1\nb.jpg,-1,1\nc.jpg,1,-1",
        "id,cat,dog,file,fold\n0,1,1,a.jpg,0\n1,0,1,b.jpg,1\n2,1,0,c.jpg,0",
        ",Animals,\nimage,cat,dog\na.jpg,1,1\nb.jpg,0,1\nc.jpg,1,0",
        "Id,Genre,cat,dog\na,\"['cat', 'dog']\",1,1\nb,['dog'],0,1\nc,['cat'],1,0",
    ],
)
def test_every_layout_gives_the_same_labels(abc, text):
    abc.files({"labels.csv": text})
    assert abc.tags() == PETS
    assert abc.denied() == {"b.jpg": {"cat"}, "c.jpg": {"dog"}}
    assert abc.problems() == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(abc, encoding):
    abc.files({"labels.csv": "image,tags\na.jpg,café|señor|€".encode(encoding)})
    assert abc.tags() == {"a.jpg": {"café", "señor", "€"}}


def test_a_workbook_is_read_from_the_sheet_that_names_images(folder):
    book = openpyxl.Workbook()
    book.active.append(["About", "this file"])
    sheet = book.create_sheet()
    for row in [["Survey"], [], ["id", "cat", "dog"], [7, 1.0, True], [12, 0, 1]]:
        sheet.append(row)
    book.save(folder.root / "labels.xlsx")
    assert folder.images("007.jpg", "12.jpg").tags() == {
        "007.jpg": {"cat", "dog"},
        "12.jpg": {"dog"},
    }


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (['"Paris, France|tower"', "tower", '"Paris, France"'], {"Paris, France", "tower"}),
        (['"Paris, France"', "Rome", '"Lyon, France"'], {"Paris, France"}),
        (['"Cat, Dog"', "Dog", "Bird"], {"Cat", "Dog"}),
        (["traffic light", "car", "bus"], {"traffic light"}),
        (["hot dog", "dog", "cat"], {"hot dog"}),
        (["golden retriever", "labrador retriever", "pug"], {"golden retriever"}),
        (["long_hair blue_eyes", "short_hair", "hat"], {"long_hair", "blue_eyes"}),
        (["16 0", "7 1 2", "5"], {"16", "0"}),
    ],
)
def test_a_tag_may_hold_commas_and_spaces(abc, cells, first):
    rows = [f"{name}.jpg,{cell}" for name, cell in zip("abc", cells, strict=True)]
    assert abc.files({"labels.csv": "\n".join(["image,tags", *rows])}).tags()["a.jpg"] == first


def test_spaces_that_could_go_either_way_are_put_to_the_user(abc):
    abc.files({"labels.csv": "image,tags\na.jpg,red fox\nb.jpg,sun sea"})
    with pytest.raises(AmbiguousLabels, match=r"--tag-separator space .* --tag-separator none"):
        abc.open()
    assert abc.tags(LabelSource(separator="none"))["a.jpg"] == {"red fox"}


def test_columns_that_could_go_either_way_are_put_to_the_user(abc):
    abc.files({"labels.csv": "image,animal,place\na.jpg,cat,home\nb.jpg,dog,park"})
    with pytest.raises(AmbiguousLabels, match="--tag-column animal"):
        abc.open()
    assert abc.tags(LabelSource(tag_columns=("animal", "Place")))["a.jpg"] == {"cat", "home"}


def test_unknown_is_not_no(abc):
    abc.files({"lists.csv": "image,tags\na.jpg,cat\nb.jpg,\nc.jpg,NaN"})
    assert abc.open("lists.csv").labels.complete.tolist() == [True, False, False]
    assert abc.denied("lists.csv") == {}
    abc.files({"hot.csv": "image,cat,dog\na.jpg,0,0\nb.jpg,1,\nc.jpg,-1,0"})
    assert abc.open("hot.csv").labels.states.tolist() == [[0, 0], [1, -1], [-1, 0]]
    assert abc.open("hot.csv").labels.complete.tolist() == [True, False, False]
    abc.files({"long.csv": "image,tag,present\na.jpg,cat,1\nb.jpg,dog,0"})
    assert abc.open("long.csv").labels.states.tolist() == [[1, -1], [-1, 0], [-1, -1]]


def test_a_bad_cell_or_row_costs_only_itself(abc):
    abc.files({"hot.csv": "image,cat,dog\na.jpg,1,#REF!\nb.jpg,0,1\nc.jpg,1,0,1\nTotal,2,1"})
    assert abc.open("hot.csv").labels.states.tolist() == [[1, -1], [0, 1], [-1, -1]]
    assert "line 2: “#REF!” under dog" in abc.problems("hot.csv")
    assert "line 4: skipped" in abc.problems("hot.csv")
    abc.files({"lists.csv": 'image,tags\na.jpg,"cat\nb.jpg,dog\nc.jpg,cat'})
    assert abc.tags("lists.csv") == {"b.jpg": {"dog"}, "c.jpg": {"cat"}}
    assert "line 2: skipped: its quotes" in abc.problems("lists.csv")


def test_rows_that_contradict_each_other_leave_the_answer_unknown(abc):
    abc.files({"labels.csv": "image,cat,dog\na.jpg,1,1\nb.jpg,1,0\na.jpg,0,1"})
    assert abc.open().labels.states[0].tolist() == [-1, 1]
    assert "a.jpg: the labels say both yes and no to “cat”" in abc.problems()


def test_splits(abc):
    abc.files({"labels.csv": "image,tags,Split\na.jpg,x,TRAIN\nb.jpg,x,valid\nc.jpg,x,later"})
    assert abc.splits() == {"a.jpg": "train", "b.jpg": "validation"}
    assert "line 4: the split “later”" in abc.problems()
    abc.files({"labels.csv": "fname,labels,is_valid\na.jpg,x,False\nb.jpg,y,True"})
    assert abc.splits() == {"a.jpg": "train", "b.jpg": "validation"}


def test_kaggle(folder):
    folder.images("train/1.jpg", "train/2.jpg", "test/1.jpg").files(
        {
            "train.csv": "id,labels\n1,cat dog\n2,dog\n3,cat",
            "test.csv": "id\n1",
            "sample_submission.csv": "id,labels\n1,cat",
        }
    )
    assert folder.tags() == {"train/1.jpg": {"cat", "dog"}, "train/2.jpg": {"dog"}}
    assert folder.splits()["test/1.jpg"] == "test"


def test_roboflow(folder):
    folder.images("train/a.jpg", "valid/a.jpg", "train/b.jpg").files(
        {
            "train/_classes.csv": "filename, cat, dog\na.jpg, 1, 0",
            "valid/_classes.csv": "filename, dog\na.jpg, 1\nb.jpg, 1",
        }
    )
    assert folder.tags() == {"train/a.jpg": {"cat"}, "valid/a.jpg": {"dog"}}
    assert folder.denied() == {"train/a.jpg": {"dog"}}
    assert folder.splits()["valid/a.jpg"] == "validation"
    assert "there is no image b.jpg" in folder.problems()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("image,tags\n", "no rows"),
        ("image,caption\na.jpg,A cat on a mat.", "captions"),
        ("image,rank,tag,score\na.jpg,1,cat,0.9", "--predictions"),
        ("image,tag,problem,score\na.jpg,cat,wrong,0.9", "--predictions"),
        ("image,cat,dog\na.jpg,0.9,0.1\nb.jpg,0.2,0.7", "--predictions"),
        ("image,tags\nx.jpg,cat\ny.jpg,dog", "none of its 2 names"),
        ("day,rain\nMonday,heavy", "--image-column"),
    ],
)
def test_a_table_without_labels_says_why(abc, text, cause):
    abc.files({"table.csv": text})
    assert abc.tags() == {}
    assert cause in abc.problems()
    with pytest.raises(UserError, match=cause):
        abc.open("table.csv")
