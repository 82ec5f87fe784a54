"""A model's answer never replaces a person's, nor becomes one without the user being told."""

import numpy as np
import pytest

from annotator_gui import api
from annotator_gui.analysis.duplicates import merging
from annotator_gui.dataset import bulk
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Origin
from annotator_gui.dataset.project import Answer, RenameTag, SetTags, database, steps

LABELS = "image,tags\na.jpg,cat\nb.jpg,dog\nc.jpg,dog\nd.jpg,\n"
SCORES = "image,cat,dog\na.jpg,.9,.1\nb.jpg,.8,.2\nc.jpg,.1,.9\nd.jpg,.9,.1\n"
EVERY_ROW = np.arange(4)


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "photos").mkdir()
    for name in "abcd":
        (root / f"{name}.jpg").write_text(name)
    (root / "labels.csv").write_text(LABELS)
    return root


@pytest.fixture
def tag(root, run_cli):
    (scores := root.with_name("scores.csv")).write_text(SCORES)
    return lambda *words: run_cli("tag", root, "--predictions", scores, "--where", *words).stderr


def edit(root, *edits):
    api.Editor(dataset := api.open_dataset(root)).apply(edits)
    return dataset


def column(root, tag):
    """A letter for each image: Y, N or ?, in lower case where it is unconfirmed."""
    labels = api.open_dataset(root).labels
    place = labels.tags.index(tag)
    return "".join(
        ("ny?" if origin == Origin.BULK else "NY?")[state]
        for state, origin in zip(labels.states[:, place], labels.origins[:, place], strict=True)
    )


def test_a_models_add_leaves_noes_and_so_its_own_score(root, tag):
    def f1():
        dataset = api.open_dataset(root)
        predictions, _ = api.read_predictions(root.with_name("scores.csv"), dataset)
        return api.evaluate(dataset, predictions, api.Scope(top=None)).scores.f1

    before, said = f1(), tag("score:cat>0.5", "--add", "cat")
    assert (column(root, "cat"), f1()) == ("YNNy", before)
    assert "leaves 1 answer that a person gave" in said and "--confirm" in said
    tag("score:cat>0.5", "--add", "cat", "--confirm")
    assert column(root, "cat") == "YYNY"


def test_a_models_remove_leaves_yeses(root, tag):
    edit(root, Answer([3], "dog", origin=Origin.BULK))
    assert "leaves 1 answer" in tag("score:dog<0.5", "--remove", "dog")
    assert column(root, "dog") == "NYYn"


def test_a_models_replacement_leaves_the_images_that_people_tagged(root):
    labels = edit(root, Answer([3], "dog", origin=Origin.BULK)).labels
    plan = bulk.replace_tag(labels, EVERY_ROW, "dog", "wolf", Origin.BULK)
    edit(root, *plan.edits)
    assert (column(root, "dog"), column(root, "wolf"), plan.spared) == ("NYYn", "???y", 2)


def test_replacing_an_unconfirmed_tag_does_not_overrule_a_no(root):
    labels = edit(root, Answer(EVERY_ROW, "kitten", origin=Origin.BULK)).labels
    edit(root, *bulk.replace_tag(labels, EVERY_ROW, "kitten", "cat").edits)
    assert column(root, "cat") == "YNNy"


def test_an_answer_given_elsewhere_since_the_plan_was_made_stays(root):
    editor = api.Editor(api.open_dataset(root))
    plan = bulk.retag(editor.dataset.labels, EVERY_ROW, ["cat"], [], Origin.BULK)
    edit(root, Answer([3], "cat", NO))
    editor.apply(plan.edits)
    assert column(root, "cat") == "YNNN"
    with pytest.raises(api.UserError, match="Only a person"):
        editor.apply(SetTags([0], Origin.BULK, tags=["dog"]))


@pytest.mark.parametrize(("old", "new"), [("kitten", "cat"), ("cat", "kitten")])
def test_peoples_answers_outweigh_unconfirmed_ones_in_a_merge(root, old, new):
    edit(root, Answer(EVERY_ROW, "kitten", origin=Origin.BULK))
    dataset = edit(root, RenameTag(old, new))
    assert column(root, new) == "YNNy"
    api.undo(dataset)
    assert (column(root, "cat"), column(root, "kitten")) == ("YNN?", "yyyy")


def test_steps_that_are_stored_already_replay_as_they_did(root):
    dataset = edit(root, Answer([2], "kitten", origin=Origin.BULK))
    overruling = [Answer([1], "cat", YES, Origin.BULK), RenameTag("kitten", "cat")]
    with database.writing(dataset.project_file) as file:
        steps.append(file, "From release 1", "", overruling, dataset.journal.image_ids)
    assert column(root, "cat") == "Yyy?"


@pytest.mark.parametrize("take_theirs", [False, True])
def test_a_colleagues_unconfirmed_answers_only_fill_gaps(root, take_theirs):
    edit(root, Answer([2], "cat", NO))
    rows = [f"{name}.jpg,tag,cat,no,yes,bulk" for name in "bcd"] + ["a.jpg,tag,cat,yes,no,bulk"]
    file = root.with_name("changes.csv")
    file.write_text("\n".join(["image,change,tags,before,after,origin", *rows]))
    plan = api.import_changes(api.open_dataset(root), file, take_theirs)
    assert column(root, "cat") == "YNNy"
    assert "leaves out 3 unconfirmed answers" in plan.summary()


@pytest.mark.parametrize(
    ("words", "told"),
    [
        (["", "--finish"], "makes 2 unconfirmed answers your own"),
        (["name:d.jpg", "--add", "cat"], "makes 1 unconfirmed answer your own"),
        (["tag:cat", "--add", "pet"], "on 1 image, a tag in the filter is unconfirmed"),
    ],
)
def test_a_command_that_builds_on_unconfirmed_answers_says_so(root, tag, words, told):
    edit(root, Answer([3], "cat", YES, Origin.BULK), Answer([3], "dog", NO, Origin.BULK))
    assert told in tag(*words)


@pytest.mark.parametrize("format_", ["csv", "one-hot", "txt", "xmp"])
def test_an_export_that_cannot_mark_an_unconfirmed_no_says_so(root, format_):
    dataset = edit(root, Answer([3], "dog", NO, Origin.BULK))
    losses = api.plan_export(dataset, format_, root.with_name("out")).losses
    assert any("1 label accepted in bulk" in loss for loss in losses)


def test_merging_copies_passes_no_unconfirmed_answer_on(root):
    labels = edit(
        root, Answer([3], "cat", YES, Origin.BULK), Answer([3], "eel", YES, Origin.BULK)
    ).labels
    labels = edit(root, *merging(labels, np.array([2, 3]))).labels
    assert (column(root, "cat"), column(root, "eel")) == ("YNNN", "???y")
    assert (labels.answers()[:, labels.tags.index("eel")] == UNKNOWN).all()
