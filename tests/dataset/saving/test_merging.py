"""What we wrote is never applied twice, and what others wrote is never lost."""

import re
import shutil
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest
from click.testing import CliRunner

from annotator_gui import api
from annotator_gui.cli import annotator
from annotator_gui.dataset import project
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Origin
from annotator_gui.dataset.project import Answer, DeleteTag, RenameTag, SetTags, database, home

TABLE = "image,tags,note\na.jpg,cat|sky,x\nb.jpg,dog,y\nc.jpg,,z\nd.jpg,dog|sky,w\n"
FIRST = {"a": {"cat", "sky"}, "b": {"dog"}, "c": set(), "d": {"dog", "sky"}}
SWAP = [RenameTag("cat", "spare"), RenameTag("dog", "cat"), RenameTag("spare", "dog")]
SWAPPED = {"a": {"dog", "sky"}, "b": {"cat"}, "c": set(), "d": {"cat", "sky"}}


@pytest.fixture
def bare(tmp_path):
    (root := tmp_path / "photos").mkdir()
    for name in FIRST:
        (root / f"{name}.jpg").write_text(name)
    return root


@pytest.fixture
def table(bare):
    (bare / "labels.csv").write_text(TABLE)
    return bare


@pytest.fixture
def captions(bare):
    for name, some in FIRST.items():
        if some:
            (bare / f"{name}.txt").write_text(", ".join(sorted(some)))
    return bare


def edited(root, *edits):
    api.Editor(dataset := api.open_dataset(root)).apply(edits)
    return dataset


def tags(root, **options):
    dataset = api.open_dataset(root, **options)
    return {Path(n).stem: set(dataset.labels.tags_of(row)) for row, n in enumerate(dataset.names)}


def rewrite(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def run(*words):
    return CliRunner().invoke(annotator, list(map(str, words)))


def stamps(root):
    return {file: (file.stat().st_ctime_ns, file.stat().st_size) for file in root.rglob("*")}


def test_a_save_with_no_edits_touches_nothing(table):
    before = stamps(table)
    assert "up to date" in run("save", table).output
    assert stamps(table) == before
    api.save(edited(table, Answer([1], "sky")))
    before = stamps(table)
    assert "up to date" in run("save", table).output
    assert stamps(table) == before


def test_the_command_says_first_and_then_changes_one_line(table):
    run("tag", table, "--where", "name:b", "--add", "sky")
    assert "Saves 1 image to labels.csv" in run("save", table, "--dry-run").output
    assert (table / "labels.csv").read_text() == TABLE
    assert "Saved 1 image to labels.csv" in run("save", table).output
    assert (table / "labels.csv").read_text() == TABLE.replace("b.jpg,dog", "b.jpg,dog|sky")
    assert [file.read_text() for file in table.glob(".annotator/backups/*/*")] == [TABLE]


@pytest.mark.parametrize("format_", ["csv", "one-hot"])
def test_a_swap_exported_over_the_source_stays_and_can_be_undone(table, format_):
    api.export(edited(table, *SWAP), format_, table / "labels.csv")
    assert tags(table) == SWAPPED
    assert api.open_dataset(table).imported.fields.of_image(0) == {"note": "x"}
    assert "Undid" in run("undo", table).output
    assert tags(table) == FIRST
    run("save", table)
    assert tags(table, project=table.parent / "new.sqlite") == FIRST


def test_a_copy_of_a_saved_file_is_not_renamed_again(table):
    api.save(edited(table, *SWAP))
    (table / "labels.csv").rename(table / "final.csv")
    assert tags(table) == SWAPPED


def test_an_image_that_is_away_during_a_save_returns_with_the_renames(table):
    edited(table, *SWAP)
    (table / "b.jpg").rename(table / ".b.jpg")
    run("save", table)
    (table / ".b.jpg").rename(table / "b.jpg")
    assert tags(table) == SWAPPED
    run("save", table)
    assert tags(table, project=table.parent / "new.sqlite") == SWAPPED


@pytest.mark.parametrize("renames", [SWAP, [RenameTag("dog", "wolf"), RenameTag("cat", "dog")]])
def test_an_export_that_is_copied_over_the_source_is_not_renamed_again(table, renames):
    api.export(edited(table, *renames, Answer([2], "sky")), "csv", copy := table.parent / "new.csv")
    seen = tags(table)
    shutil.copy(copy, table / "labels.csv")
    assert (tags(table), api.unsaved(api.open_dataset(table)).any()) == (seen, False)


def test_an_image_that_left_after_an_edit_is_renamed_once(table):
    edited(table, Answer([3], "sea"))
    (table / "a.jpg").rename(table / ".a.jpg")
    api.save(edited(table, *SWAP))
    (table / ".a.jpg").rename(table / "a.jpg")
    assert tags(table)["a"] == SWAPPED["a"]
    assert len(api.history(api.open_dataset(table))) == 2


def test_an_old_copy_that_undoes_saved_answers_is_reported(table):
    api.save(edited(table, Answer([1], "sky")))
    (table / "labels.csv").write_text(TABLE)
    assert "changed 1 answer that you had saved" in run("info", table).output
    run("undo", table)
    (table / "~$labels.csv").touch()
    assert "open in a spreadsheet" in run("save", table).output
    assert tags(table)["b"] == {"dog", "sky"}


@pytest.mark.parametrize("edit", [DeleteTag("cat"), RenameTag("cat", "sky")])
@pytest.mark.parametrize("text", ["(cat:1.4), sky ||| dog", "cat, dog, sky, dog"])
def test_undo_across_a_save_gives_a_caption_back(captions, text, edit):
    (captions / "a.txt").write_text(text)
    api.save(dataset := edited(captions, edit))
    api.undo(dataset)
    api.save(dataset)
    assert (captions / "a.txt").read_text().startswith(text[:8])
    assert tags(captions, project=captions.parent / "new.sqlite")["a"] == {"cat", "dog", "sky"}


@pytest.mark.parametrize(
    "fields", [("subject", "hierarchicalSubject"), ("subject",), ("TagsList",)]
)
def test_a_keyword_that_a_program_removes_from_its_own_fields_is_gone(bare, fields):
    api.save(edited(bare, SetTags([0, 1], tags=["Ann", "sky"])), "xmp")
    text = (file := bare / "a.jpg.xmp").read_text()
    for name in fields:
        text = re.sub(rf"(?s)(:{name}>.*?)<rdf:li>Ann</rdf:li>", r"\1", text, count=1)
    file.write_text(text)
    assert (tags(bare)["a"], tags(bare)["b"]) == ({"sky"}, {"Ann", "sky"})
    api.save(edited(bare, Answer([0], "sea")))
    assert "Ann" not in file.read_text()


def test_an_export_elsewhere_leaves_a_read_only_project_where_it_is(table):
    edited(table, Answer([1], "sky"))
    table.chmod(0o555)
    api.export(dataset := api.open_dataset(table), "csv", table.parent / "copy.csv")
    assert api.open_dataset(table).project_file == dataset.project_file
    assert dataset.project_file.is_relative_to(table)
    table.chmod(0o755)


def test_an_outside_change_is_a_step(table):
    edited(table, Answer([0], "dog"))
    rewrite(table / "labels.csv", "b.jpg,dog", "b.jpg,cat")
    before = stamps(table)
    assert run("history", table).output.splitlines()[1].endswith("Take in 1 image from labels.csv")
    assert (tags(table)["b"], stamps(table)) == ({"cat"}, before)
    run("undo", table)
    assert tags(table) == FIRST | {"a": {"cat", "sky", "dog"}}
    run("redo", table)
    assert tags(table)["b"] == {"cat"}


def test_an_outside_change_leaves_undone_steps_to_be_redone(table):
    api.undo(edited(table, Answer([0], "dog")))
    rewrite(table / "labels.csv", "b.jpg,dog", "b.jpg,cat")
    api.redo(api.open_dataset(table))
    assert tags(table) == FIRST | {"a": {"cat", "sky", "dog"}, "b": {"cat"}}


@pytest.mark.parametrize("write", [api.save, lambda d: api.export(d, "txt", d.root)])
def test_a_sidecar_corrected_meanwhile_is_not_reverted(captions, write):
    dataset = edited(captions, Answer([0, 1], "sea"))
    (captions / "a.txt").write_text("fox, sky")
    (captions / "d.txt").write_text("dog")
    write(dataset)
    texts = [(captions / f"{name}.txt").read_text().strip() for name in "abd"]
    assert texts == ["fox, sky, sea", "dog, sea", "dog"]
    assert api.conflicts(api.open_dataset(captions)) == []


def test_only_a_real_disagreement_is_a_conflict_and_neither_side_gives_way(table):
    edited(table, SetTags([2], tags=["cat"]), Answer([1], "sky"))
    rewrite(table / "labels.csv", "c.jpg,,", "c.jpg,dog,")
    rewrite(table / "labels.csv", "b.jpg,dog", "b.jpg,dog|cat")
    assert api.conflicts(api.open_dataset(table)) == [project.Conflict(2, {"dog": YES})]
    assert "1 conflict" in run("save", table).output
    assert "b.jpg,dog|cat|sky,y\nc.jpg,dog|cat,z" in (table / "labels.csv").read_text()
    assert tags(table)["c"] == {"cat"}
    run("save", table, "--keep-mine")
    assert "c.jpg,cat,z" in (table / "labels.csv").read_text()
    assert api.conflicts(api.open_dataset(table)) == []


def test_an_answer_that_was_saved_may_be_corrected_elsewhere(table):
    api.export(dataset := edited(table, Answer([1], "sky")), "csv", table / "labels.csv")
    api.Editor(dataset).apply(Answer([1], "cat"))
    assert api.open_dataset(table).problems == []
    rewrite(table / "labels.csv", "b.jpg,dog|sky", "b.jpg,dog")
    assert (tags(table)["b"], api.conflicts(api.open_dataset(table))) == ({"dog", "cat"}, [])


def test_a_new_image_has_a_deleted_tag_and_undo_leaves_its_tags(captions):
    api.export(edited(captions, DeleteTag("sky")), "txt", captions)
    (captions / "e.jpg").write_text("e")
    (captions / "e.txt").write_text("sky, dog")
    assert tags(captions)["e"] == {"sky", "dog"}
    run("undo", captions, "--steps", 9)
    assert tags(captions) == FIRST | {"e": {"sky", "dog"}}


def test_saving_neither_invents_noes_nor_passes_on_unconfirmed_tags(captions):
    dataset = edited(captions, Answer([0], "fox"), Answer([2], "cat", origin=Origin.BULK))
    assert "1 unconfirmed tag will be left out" in " ".join(api.save(dataset).losses)
    assert not (captions / "c.txt").exists()
    labels = (dataset := api.open_dataset(captions)).labels
    assert labels.column(labels.vocabulary.column("fox")).tolist() == [YES, *[UNKNOWN] * 3]
    assert len(api.history(dataset)) == 1
    assert np.flatnonzero(api.where(dataset, "is:edited")).size <= 1


def test_a_replaced_first_tag_stays_first(captions):
    run("tag", captions, "--where", "tag:dog", "--add", "puppy", "--remove", "dog")
    run("save", captions)
    assert (captions / "d.txt").read_text() == "puppy, sky"
    run("undo", captions)
    run("save", captions)
    assert (captions / "d.txt").read_text() == "dog, sky"


def test_the_labels_before_any_edit_outlast_a_save(table):
    api.save(edited(table, Answer([0], "sky", NO), SetTags([2], tags=["dog"])))
    first = project.unedited_labels(api.open_dataset(table))
    assert [set(first.tags_of(row)) for row in range(4)] == list(FIRST.values())
    assert first.complete.tolist() == [True, True, False, True]


def test_a_label_file_that_is_away_for_a_while_costs_nothing(table):
    api.save(edited(table, Answer([1], "fox"), *SWAP))
    (table / "labels.csv").rename(away := table.parent / "away.csv")
    edited(table, Answer([2], "sea"))
    away.rename(table / "labels.csv")
    assert tags(table) == SWAPPED | {"b": {"cat", "fox"}, "c": {"sea"}}


def test_other_labels_can_be_opened_and_left_again(table):
    edited(table, Answer([1], "sky"))
    (other := table.parent / "other.csv").write_text("image,tags\na.jpg,owl\nb.jpg,sky|owl\n")
    api.Editor(api.open_dataset(table, labels=other)).apply(Answer([2], "sky"))
    assert tags(table, labels=other) == {
        "a": {"owl"},
        "b": {"sky", "owl"},
        "c": {"sky"},
        "d": set(),
    }
    assert tags(table) == FIRST | {"b": {"dog", "sky"}, "c": {"sky"}}
    assert sorted((labels := api.open_dataset(table).labels).tags) == ["cat", "dog", "sky"]
    assert labels.at(0, labels.vocabulary.column("dog")) == NO


def test_sidecars_exported_to_a_bare_folder_are_its_labels(bare):
    api.export(edited(bare, SetTags([0, 1], tags=["cat", "sky"])), "txt", bare)
    (bare / "a.txt").write_text("dog, sky")
    (bare / "c.txt").write_text("owl, sky")
    assert tags(bare) == {"a": {"dog", "sky"}, "b": {"cat", "sky"}, "c": {"owl", "sky"}, "d": set()}


def test_of_two_exports_the_latest_is_read(bare):
    api.export(edited(bare, SetTags([0], tags=["cat"])), "csv", bare / "v1.csv")
    api.export(edited(bare, SetTags([1], tags=["dog"])), "csv", bare / "v2.csv")
    rewrite(bare / "v2.csv", "b.jpg,dog", "b.jpg,cat")
    assert tags(bare) == {"a": {"cat"}, "b": {"cat"}, "c": set(), "d": set()}


@pytest.mark.parametrize("format_", ["csv", "one-hot", "jsonl", "txt", "xmp"])
def test_a_folder_with_no_labels_is_asked_for_a_format_once(bare, format_):
    dataset = edited(bare, SetTags([0], tags=["cat", "sky"]), Answer([1], "dog"))
    assert "--format" in run("save", bare).output
    api.save(dataset, format_)
    api.Editor(dataset).apply(Answer([3], "dog"))
    api.save(dataset)
    expected = {"a": {"cat", "sky"}, "b": {"dog"}, "c": set(), "d": {"dog"}}
    assert tags(bare) == tags(bare, project=bare.parent / "new.sqlite") == expected
    assert np.array_equal(api.open_dataset(bare).labels.states, dataset.labels.states)
    assert dataset.labels.row(1).tolist() == [UNKNOWN, UNKNOWN, YES]


def test_boxes_cannot_hold_an_edit(bare):
    (bare / "classes.txt").write_text("cat\ndog")
    for name in "ab":
        (bare / f"{name}.txt").write_text("0 0.5 0.5 0.2 0.2")
    edited(bare, Answer([0], "dog"))
    result = run("save", bare)
    assert (
        result.exit_code == 1 and "cannot be saved" in result.output and "Export" in result.output
    )


def test_an_interrupted_save_says_where_and_the_next_finishes(captions, monkeypatch):
    edited(captions, *SWAP)
    replace, replaced = Path.replace, []

    def replace_one(draft, target):
        if replaced:
            raise KeyboardInterrupt
        replaced.append(replace(draft, target))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace_one)
        assert (
            "stopped after 1 of 3 files"
            in run("export", captions, "--format", "txt", "--out", captions).output
        )
    assert tags(captions) == SWAPPED
    (captions / f".{'0' * 32}.txt").write_text("left by a kill")
    assert "Saved 2 images" in run("save", captions).output
    assert tags(captions, project=captions.parent / "new.sqlite") == SWAPPED
    assert [file.name for file in captions.glob(".*")] == [".annotator"]


def test_a_read_only_folder_keeps_its_edits_when_moved_and_made_writable(table):
    table.chmod(0o555)
    edited(table, Answer([2], "dog"))
    table.chmod(0o755)
    assert tags(table.rename(table.with_name("moved")))["c"] == {"dog"}


def test_the_edits_of_a_sub_folder_are_offered_once(captions):
    edited(captions, Answer([2], "dog"))
    (parent := captions.parent / "all").mkdir()
    inner = captions.rename(parent / "trip")
    assert "trip/: it has edits of its own" in run("info", parent).output
    run("import", parent, inner)
    assert tags(parent)["c"] == {"dog"}
    assert "edits of its own" not in run("info", parent).output


def test_no_edit_goes_to_the_mount_point_of_a_drive_that_is_gone(table):
    dataset = api.open_dataset(table)
    shutil.rmtree(table)
    table.mkdir()
    with pytest.raises(api.UserError, match="are gone"):
        api.tag(dataset, "", add=["owl"])
    assert list(table.iterdir()) == []


def test_a_protected_folder_that_claims_to_be_writable(table, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr(home.tempfile, "TemporaryFile", refuse)
    assert not edited(table, Answer([2], "dog")).project_file.is_relative_to(table)
    assert tags(table)["c"] == {"dog"}


@pytest.mark.parametrize(
    ("path", "address"),
    [(r"\\nas\my photos\p#1", "file:////nas/my%20photos/p%231"), (r"D:\p", "file:///D:/p")],
)
def test_windows_paths_have_no_host_in_their_address(path, address):
    assert database.address_of(PureWindowsPath(path), "rw") == f"{address}?mode=rw"
