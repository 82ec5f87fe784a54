import pytest

from annotator_gui.dataset.formats.changes import plan_import
from annotator_gui.dataset.formats.export import plan_export, write_export
from annotator_gui.dataset.labels import NO, Origin, Split
from annotator_gui.dataset.project import Answer, AssignSplit, Editor, Exclude, RenameTag, SetTags
from annotator_gui.errors import UserError


@pytest.fixture
def copy(new_folder):
    def make(*edits):
        folder = new_folder().images("a.jpg", "b.jpg", "c.jpg")
        dataset = folder.files({"labels.csv": "image,tags\na.jpg,cat\nb.jpg,dog"}).open()
        Editor(dataset).apply(edits)
        return folder

    return make


def changes_of(folder):
    plan = plan_export(folder.open(), "changes", folder.root.with_name("changes.csv"))
    write_export(plan)
    return plan.target


def test_changes_are_taken_in_as_one_step(copy):
    theirs = copy(
        RenameTag("cat", "kitten"),
        Answer([1], "kitten"),
        SetTags([2], tags=["eel"]),
        AssignSplit([0], Split.TEST),
        Exclude([1]),
    )
    mine, file = copy(), changes_of(theirs)
    before, dataset = mine.tags(), mine.open()
    plan = plan_import(dataset, file)
    assert plan.summary() == "changes.csv: 3 images to change; “cat” becomes “kitten”."
    Editor(dataset).apply(plan.edits())
    assert (mine.tags(), mine.denied()) == (theirs.tags(), theirs.denied())
    assert mine.splits() == {"a.jpg": "test"} and dataset.labels.excluded[1]
    assert plan_import(dataset, file).edits() == []
    Editor(mine.open()).undo()
    assert mine.tags() == before


def test_conflicts_stay_as_they_are_unless_taken(copy):
    file = changes_of(copy(SetTags([2], tags=["cat"]), Answer([0], "cat", NO), Answer([0], "dog")))
    mine = copy(Answer([2], "cat", NO), Answer([2], "dog", origin=Origin.BULK), Answer([0], "cat"))
    dataset = mine.open()
    plan = plan_import(dataset, file)
    assert list(map(str, plan.conflicts)) == [
        "a.jpg: cat is “yes” here and “no” in the file",
        "c.jpg: cat is “no” here and “yes” in the file",
    ]
    Editor(dataset).apply(plan.edits(plan.conflicts[1:]))
    assert mine.tags() == {"a.jpg": {"cat", "dog"}, "b.jpg": {"dog"}, "c.jpg": {"cat"}}


def test_bad_rows_and_other_files(copy):
    rows = "x.jpg,tag,cat,no,yes,\na.jpg,tag,dog,no,maybe,\nb.jpg,tag,cat,no,yes,"
    mine = copy().files({"c.csv": f"image,change,tags,before,after,origin\n{rows}"})
    plan = plan_import(mine.open(), mine.root / "c.csv")
    assert [problem.where for problem in plan.problems] == ["c.csv, line 2", "c.csv, line 3"]
    assert plan.rows == {1}
    with pytest.raises(UserError, match="not a file of changes"):
        plan_import(mine.open(), mine.root / "labels.csv")
