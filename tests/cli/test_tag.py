import numpy as np
import pytest

from annotator_gui import api
from annotator_gui.dataset.labels import UNKNOWN, YES, Origin, Split
from annotator_gui.predictions import ScoreMatrix


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "photos"
    root.mkdir()
    for name in "abc":
        (root / f"{name}.jpg").write_text(name)
    (root / "labels.csv").write_text("image,tags\na.jpg,sky|sea\nb.jpg,sky\nc.jpg,\n")
    return root


def tags(root):
    labels = api.open_dataset(root).labels
    return [set(labels.tags_of(row)) for row in range(3)]


def test_tag_is_one_step_that_can_be_listed_undone_and_redone(root, run_cli):
    before, file = tags(root), (root / "labels.csv").read_bytes()
    done = run_cli("tag", root, "--where", "tag:sea", "--add", "boat", "--remove", "sky")
    assert done.stdout == "Done: Add “boat” and remove “sky” on 1 image.\n"
    assert tags(root) == [{"sea", "boat"}, {"sky"}, set()]
    assert "Undid: Add “boat”" in run_cli("undo", root).stdout
    assert tags(root) == before
    assert run_cli("history", root).stdout.endswith("1 image (undone)\n")
    assert run_cli("undo", root).stdout == "Nothing to undo.\n"
    run_cli("redo", root)
    assert tags(root)[0] == {"sea", "boat"}
    assert (root / "labels.csv").read_bytes() == file


def test_a_dry_run_and_a_change_of_nothing_write_nothing(root, run_cli):
    assert "2 images" in run_cli("tag", root, "--where", "", "--add", "sea", "--dry-run").stdout
    assert "0 images" in run_cli("tag", root, "--where", "tag:sky", "--add", "sky").stdout
    assert not (root / ".annotator").exists()


def test_splits_and_exclusions(root, run_cli):
    run_cli("tag", root, "--where", "is:unlabelled", "--split", "test", "--exclude")
    labels = api.open_dataset(root).labels
    assert labels.splits.tolist() == [0, 0, Split.TEST]
    assert labels.excluded.tolist() == [False, False, True]
    run_cli("tag", root, "--where", "is:excluded", "--include")
    assert not api.open_dataset(root).labels.excluded.any()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--where", "tag:skye", "--add", "x"], "no tag 'skye'"),
        (["--where", "", "--remove", "skye"], "no tag “skye”"),
        (["--where", "", "--add", " "], "cannot be empty"),
        (["--where", "", "--add", "sky", "--remove", "sky"], "both added and removed"),
        (["--where", ""], "Give --add"),
    ],
)
def test_a_mistake_is_named(root, run_cli, words, cause):
    result = run_cli("tag", root, *words)
    assert result.exit_code != 0
    assert cause in result.stderr


def test_tags_that_a_model_chose_do_not_count_until_they_are_confirmed(root):
    dataset = api.open_dataset(root)
    scores = np.full((3, 2), 0.9, np.float32)
    model = api.Predictions(
        "mine", dataset.labels.tags, ScoreMatrix.of(scores), np.zeros(2), np.ones(3, bool)
    )
    api.tag(dataset, "score:sky>0.8", add=["sky"], predictions=model)
    labels, sky = dataset.labels, dataset.labels.tags.index("sky")
    assert labels.origins[:, sky].tolist() == [Origin.IMPORTED, Origin.IMPORTED, Origin.BULK]
    assert labels.answers()[2, sky] == UNKNOWN
    api.tag(dataset, "is:unconfirmed", confirm=True)
    assert api.open_dataset(root).labels.answers()[2, sky] == YES


def test_one_answer_does_not_make_an_image_labelled_even_if_it_is_the_only_tag(root, run_cli):
    (root / "labels.csv").unlink()
    run_cli("tag", root, "--where", "name:a.jpg", "--add", "sky")
    run_cli("export", root, "--format", "csv", "--out", out := root.with_name("out.csv"))
    assert out.read_text(encoding="utf-8-sig").splitlines()[1:3] == [
        "a.jpg,sky,,partial,",
        "b.jpg,,,none,",
    ]
