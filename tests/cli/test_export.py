import shutil

import pytest
from PIL import Image

from annotator_gui import api
from annotator_gui.dataset.labels import NO, UNKNOWN, YES


@pytest.fixture
def photos(tmp_path):
    (root := tmp_path / "photos").mkdir()
    for name, colour in {"a": "red", "b": "blue"}.items():
        Image.new("RGB", (8, 8), colour).save(root / f"{name}.jpg")
    (root / "labels.csv").write_text("image,tags\na.jpg,cat\nb.jpg,dog")
    return root


def test_export_with_a_filter_says_first_what_it_overwrites(run_cli, photos):
    (out := photos / "out.csv").write_text("precious")
    command = "export", photos, "--format", "csv", "--out", out, "--where", "tag:dog"
    assert "Overwrites out.csv" in run_cli(*command, "--dry-run").stderr
    assert out.read_text() == "precious"
    assert run_cli(*command).exit_code == 0
    assert out.read_text().split() == ["image,tags,split,labelled", "b.jpg,dog,,full"]
    assert (photos / "out.csv.bak").read_text() == "precious"
    assert run_cli("info", photos).exit_code == 0


def test_an_export_that_overwrote_an_earlier_table_is_no_rival(run_cli, photos):
    shutil.copy(photos / "labels.csv", photos / "copy.csv")
    labels = "--labels", photos / "labels.csv"
    run_cli("tag", photos, *labels, "--where", "tag:dog", "--add", "cat")
    run_cli("export", photos, *labels, "--out", photos / "copy.csv")
    assert "tags in labels.csv" in run_cli("info", photos).stdout


def test_changes_reach_a_colleague(run_cli, photos, tmp_path):
    theirs, changes = shutil.copytree(photos, tmp_path / "theirs"), tmp_path / "changes.csv"
    run_cli("tag", theirs, "--where", "", "--add", "pet")
    run_cli("export", theirs, "--format", "changes", "--out", changes)
    run_cli("tag", photos, "--where", "tag:dog", "--add", "pet")
    run_cli("tag", photos, "--where", "tag:dog", "--remove", "pet")
    assert (
        run_cli("import", photos, changes).stdout
        == "b.jpg: pet is “no” here and “yes” in the file\n"
    )
    run_cli("export", photos, "--out", out := tmp_path / "out.csv")
    assert out.read_text().split()[1:] == ["a.jpg,cat|pet,,full", "b.jpg,dog,,full"]
    run_cli("import", photos, changes, "--take-theirs")
    run_cli("export", photos, "--out", out)
    assert "b.jpg,dog|pet" in out.read_text()


def test_an_ambiguous_folder_names_options_that_work(run_cli, photos):
    (photos / "a.txt").write_text("eel")
    refusal = run_cli("info", photos)
    assert refusal.exit_code and "--labels-format txt" in refusal.stderr
    assert ".txt files" in run_cli("info", photos, "--labels-format", "txt").stdout


def test_a_new_tag_goes_through_csv_with_every_yes_no_and_unknown(run_cli, photos, tmp_path):
    out = tmp_path / "out.csv"

    def read_back():
        labels = api.open_dataset(photos, labels=out, project=tmp_path / "none.sqlite").labels
        return dict(zip(labels.tags, labels.states.T.tolist(), strict=True))

    run_cli("tag", photos, "--where", "tag:dog", "--add", "new")
    assert "only partly labelled" in run_cli("export", photos, "--out", out).stderr
    assert out.read_text().split()[1:] == ["a.jpg,cat,,partial,new", "b.jpg,dog|new,,full,"]
    assert read_back() == {"cat": [YES, NO], "dog": [NO, YES], "new": [UNKNOWN, YES]}

    # What is typed into the table counts.
    out.write_text(out.read_text().replace("cat,", "cat|dog|new,"))
    assert (read_back()["dog"], read_back()["new"]) == ([YES, YES], [YES, YES])

    run_cli("tag", photos, "--where", "", "--finish")
    run_cli("export", photos, "--out", out)
    assert read_back()["new"] == [NO, YES]
    assert not list(tmp_path.glob("*.json"))


def test_tags_that_are_spelt_alike_are_pointed_out(run_cli, photos):
    (photos / "labels.csv").write_text("image,tags\na.jpg,cat\nb.jpg,CAT.|dog")
    assert "merged: cat and CAT." in run_cli("info", photos).stderr
