"""No edit is lost, and no project file is overwritten."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from annotator_gui.dataset import project
from annotator_gui.dataset.opening import open_dataset
from annotator_gui.dataset.project import Answer, Editor, database
from annotator_gui.errors import UserError
from tests.benchmarks import kills


@pytest.fixture
def editor(root):
    editor = Editor(open_dataset(root))
    editor.apply(Answer([2], "dog"), "Add dog")
    return editor


def run_sql(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda file: file.write_text("not a database, just some words" * 9), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:9000]), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes().replace(b'"dog"', b'"dig"')), "checksum"),
        (lambda file: run_sql(file, "PRAGMA application_id = 7"), "other database"),
        (lambda file: run_sql(file, "PRAGMA user_version = 99"), "newer Annotator"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_untouched(root, editor, harm, message):
    file = editor.dataset.project_file
    harm(file)
    harmed = file.read_bytes()
    with pytest.raises(UserError, match=message) as refusal:
        open_dataset(root)
    assert str(file) in str(refusal.value)
    if message != "checksum":
        with pytest.raises(UserError, match=message):
            editor.apply(Answer([0], "dog"))
    assert file.read_bytes() == harmed


def test_a_full_disk_changes_nothing_and_editing_goes_on_afterwards(root, editor, monkeypatch):
    connect = database._connect

    def with_no_room(*arguments):
        connection = connect(*arguments)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    before = editor.dataset.labels.copy()
    with monkeypatch.context() as patch:
        patch.setattr(database, "_connect", with_no_room)
        with pytest.raises(UserError, match="the disk is full"):
            editor.apply([Answer([0], f"tag{number}") for number in range(200)])
    assert editor.dataset.labels.tags == before.tags
    assert np.array_equal(editor.dataset.labels.states, before.states)
    editor.apply(Answer([2], "sea"))
    assert set(open_dataset(root).labels.tags_of(2)) == {"dog", "sea"}


def test_editors_that_write_at_once_lose_nothing(root):
    def add_tags(writer):
        editor = Editor(open_dataset(root))
        for number in range(5):
            editor.apply(Answer([2], f"{writer}{number}"))

    with ThreadPoolExecutor() as threads:
        list(threads.map(add_tags, "xyz"))
    assert len(open_dataset(root).labels.tags_of(2)) == 15


def test_undo_never_takes_back_a_step_that_the_user_has_not_seen(root, editor):
    Editor(open_dataset(root)).apply(Answer([0], "dog"), "Theirs")
    with pytest.raises(UserError, match="Another window"):
        editor.undo()
    assert editor.refresh().rows.tolist() == [0]
    assert editor.undo().name == "Theirs"


def test_a_project_file_that_vanishes_is_not_quietly_started_again(editor):
    editor.dataset.project_file.unlink()
    with pytest.raises(UserError, match="moved or replaced"):
        editor.apply(Answer([0], "dog"))
    assert not editor.dataset.project_file.exists()


def test_results_are_kept_with_the_project(root):
    editor = Editor(open_dataset(root))
    project.keep(editor.dataset, "selection", b"\x00\x01")
    editor.apply(Answer([0], "dog"))
    editor.undo()
    assert project.kept(open_dataset(root), "selection") == b"\x00\x01"


def test_a_killed_process_loses_no_edit_that_it_had_shown(tmp_path):
    lost, _, _ = kills.run(tmp_path, kills=8)
    assert lost == 0
