"""Relabelling in the real window, by its real keys."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotator_gui import api
from annotator_gui.analysis.verdicts import verdicts
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Origin, Split
from annotator_gui.dataset.project import Answer
from annotator_gui.predictions import ScoreMatrix
from annotator_gui.ui.action_table import GROUPS
from annotator_gui.ui.plugins.editing import bulk_forms
from annotator_gui.ui.plugins.editing.commands import EditCommands
from annotator_gui.ui.plugins.editing.history import HistoryPanel
from tests.benchmarks.curator import Curator
from tests.ui.driving import (
    activated,
    click,
    dialog,
    open_folder,
    pause,
    press,
    settle,
    type_text,
    wait_until,
)


def answer_with_return():
    """Only the press: a dialog that has closed takes no release, of which QTest would warn."""
    QTest.keyPress(dialog().focusWidget(), Qt.Key.Key_Return)
    pause(1)


def saved_tags(folder, row):
    return set(api.open_dataset(folder).labels.tags_of(row))


def without_labels(folder, count):
    """Blanks the first images' cells, and returns their names with the tags that they had."""
    dataset = api.open_dataset(folder)
    truth = {name: set(dataset.labels.tags_of(row)) for row, name in enumerate(dataset.names)}
    lines = [f"{n},{'|'.join(sorted(t)) * (i >= count)}" for i, (n, t) in enumerate(truth.items())]
    (folder / "labels.csv").write_text("\n".join(["image,tags", *lines]))
    return list(truth.values())[:count]


def test_no_key_has_two_meanings():
    actions = [action for group in GROUPS.values() for action in group if action]
    shared = [key for a in actions if not a.local for key in a.keys.split(" | ") if key]
    local = {key for a in actions if a.local for key in a.keys.split(" | ")}
    assert len(shared) == len(set(shared) - local)


def test_labelling_by_keyboard(window, demo_folder):
    truths = without_labels(demo_folder, 8)
    open_folder(window, demo_folder)
    document, view, inspector = window.state.document, window.state.view, window.work_area.inspector
    labels = document.labels
    pause(1)

    # Looking writes nothing, and one answer says nothing of the other tags.
    press("Right", "Left")
    assert not document.dataset.project_file.exists()
    offered = [line.tag for line in inspector.top.lines]
    press("9")
    assert saved_tags(demo_folder, 0) == {offered[8]}
    assert np.count_nonzero(labels.states[0] != UNKNOWN) == 1

    # The numbers hold still, whatever the model now thinks.
    settle(window)
    document.set_predictions(
        replace(document.predictions, scores=ScoreMatrix.of(1 - document.predictions.probability))
    )
    press("9")
    assert [line.tag for line in inspector.top.lines] == offered
    assert labels.states[0, labels.tags.index(offered[8])] == NO

    curator = Curator(window)
    for wanted in truths[:5]:
        curator.label(wanted)
    assert [saved_tags(demo_folder, row) for row in range(5)] == truths[:5]
    assert labels.complete[:6].tolist() == [True] * 5 + [False]
    assert Origin.ACCEPTED in labels.origins[:5][labels.states[:5] == YES]

    press("Ctrl+Z")
    assert (view.current, labels.complete[4]) == (4, False)
    press("Ctrl+Shift+Z", "End", "Space")
    assert (view.current, labels.complete[4]) == (5, True)

    # A new tag is unknown on the images that were labelled before it.
    view.select(20)
    before = saved_tags(demo_folder, 20)
    type_text("r2 <b>d2")
    press("Return")
    assert saved_tags(demo_folder, 20) == before | {"r2 <b>d2"}
    assert (np.delete(labels.states[:, -1], 20) == UNKNOWN).all()
    assert inspector.changes.summary.text() == "Edited: +r2 <b>d2"
    press("Ctrl+C", "Del")
    assert saved_tags(demo_folder, 20) == before
    type_text("abandoned")
    press("Esc", "Right")
    neighbour = saved_tags(demo_folder, 21)
    press("Ctrl+V")
    assert saved_tags(demo_folder, 21) == neighbour | before | {"r2 <b>d2"}
    press("Ctrl+Backspace")
    assert saved_tags(demo_folder, 21) == neighbour

    # A typed tag goes to the whole selection.
    press("Shift+Right", "Shift+Right", "Ins")
    type_text("3d")
    assert "3 selected images" in inspector.entry.placeholderText()
    press("Return")
    assert np.flatnonzero(labels.states[:, labels.tags.index("3d")] == YES).tolist() == [21, 22, 23]

    view.select(30)
    pause(1)
    line = inspector.top.lines[8]
    click(inspector.top, inspector.top.button_area(8).center())
    assert (line.tag in labels.tags_of(30)) != line.ticked

    # Wherever the switch stands, the inspector marks the tags after its top 5 as the grid does.
    for _ in range(2):
        press("Ctrl+T")
        settle(window)
        for row in range(40, 50):
            view.select(row)
            pause(1)
            marked = {(t.tag, t.verdict) for t in inspector.top.lines + inspector.truth.lines}
            chips = verdicts(labels, document.predictions, row, document.top)
            top_five = {line.tag for line in inspector.top.lines[:5]}
            assert {pair for pair in marked if pair[1] and pair[0] not in top_five} == {
                pair for pair in chips if pair[0] not in top_five
            }

    view.select(30)
    press("Ctrl+Del")
    assert np.flatnonzero(labels.excluded).tolist() == [30]
    QApplication.clipboard().clear()


def test_edits_on_a_picture_that_was_replaced_are_announced(window, demo_folder):
    dataset = api.open_dataset(demo_folder)
    api.Editor(dataset).apply(Answer([3], "eel"))
    with Image.open(dataset.path(4)) as other:
        other.rotate(180).save(dataset.path(3))
    state = open_folder(window, demo_folder).state
    (notice,) = (each for each in state.notices.standing if "another picture" in each.text)
    dict(notice.choices)["Show"]()
    wait_until(lambda: state.view.rows.tolist() == [3], 10)
    dict(notice.choices)["Keep the edits"]()
    assert api.open_dataset(demo_folder).journal.unverified == []


def test_a_models_choice_overrules_nobody_until_the_user_has_looked(demo_window):
    state = demo_window.state
    labels = state.document.labels
    tag = labels.tags[column := labels.counts().argmax()]
    state.view.show_query(f'score:"{tag}">=0')
    settle(demo_window)
    state.view.select(0, state.view.rows[:-1])
    noes = np.count_nonzero(labels.states[state.view.selected, column] == NO)
    press("Ctrl+B")
    adding = dialog()
    adding.form.tags[0].setText(tag)
    assert f"leaves {noes} answers that a person gave" in adding.remarks.text()
    adding.form.seen.setChecked(True)
    assert not adding.remarks.isVisible()
    click(adding.apply)
    assert (labels.answers()[state.view.rows[:-1], column] == YES).all()


def test_bulk_actions_vocabulary_and_history(window, demo_folder):
    without_labels(demo_folder, 20)
    open_folder(window, demo_folder)
    document, view = window.state.document, window.state.view
    labels, imported = document.labels, document.labels.copy()
    commands = next(each for each in window.plugins if isinstance(each, EditCommands))

    def bulk(form):
        activated(window)
        press("Ctrl+B")
        opened = dialog()
        opened.choices.setCurrentRow(bulk_forms.FORMS.index(form))
        return opened

    def changed_by(opened):
        wait_until(opened.apply.isEnabled)
        promised, before = opened.apply.text(), labels.copy()
        click(opened.apply)
        before.add_tags(labels.tags)
        differs = (labels.origins != before.origins).any(axis=1) | (labels.splits != before.splits)
        assert promised == f"Change {differs.sum()} images"
        return np.flatnonzero(differs)

    view.select(40, np.arange(40, 50))
    adding = bulk(bulk_forms.AddForm)
    common = labels.tags[labels.counts().argmax()]
    type_text(common.upper() + "_")
    adding.form.tags[0].completer().popup().hide()
    assert changed_by(adding).tolist() == list(range(40, 50))

    view.select(0)
    accepting = bulk(bulk_forms.AcceptForm)
    accepting.form.confidence.setValue(50)
    wait_until(lambda: "to be right" in accepting.form.outcome.text(), 10)
    answered = labels.states != UNKNOWN
    changed_by(accepting)
    assert not (labels.origins[answered] == Origin.BULK).any()
    count = np.count_nonzero(labels.origins == Origin.BULK)
    assert commands.unconfirmed.text() == f"~ {count} unconfirmed tags"
    changed_by(bulk(bulk_forms.ConfirmForm))
    assert not commands.unconfirmed.isVisible()
    assert commands.unlabelled.text() == f"{np.count_nonzero(~labels.complete)} to label"
    finishing = bulk(bulk_forms.FinishForm)
    finishing.form.careful.setChecked(False)
    changed_by(finishing)
    assert np.array_equal(labels.complete, (labels.states == YES).any(axis=1))

    splitting = bulk(bulk_forms.StratifyForm)
    changed_by(splitting)
    assert abs(np.mean(labels.splits == Split.TEST) - 0.2) < 0.05

    activated(window)
    press("Ctrl+K")
    vocabulary = dialog()
    assert vocabulary.duplicates.currentItem().text(2) == "case or spacing"
    ours_is_rarer = vocabulary.duplicates.currentItem().text(0).startswith(common.upper())
    click(vocabulary.merge if ours_is_rarer else vocabulary.merge_back)
    assert labels.tags == imported.tags
    assert (labels.states[40:50, labels.tags.index(common)] == YES).all()
    vocabulary.search.setFocus()
    type_text(common)
    press("Return")
    type_text("zzz")
    press("Return")
    assert "zzz" in labels.tags and common not in labels.tags
    click(vocabulary.delete)
    wait_until(lambda: QApplication.activeModalWidget() is not vocabulary, 10)
    answer_with_return()
    assert "zzz" not in labels.tags
    activated(vocabulary).search.setFocus()
    press("Ctrl+A")
    type_text("yak, zebu")
    press("Return")
    assert labels.tags[-2:] == ["yak", "zebu"]
    vocabulary.accept()

    for row in range(6):
        document.edit(Answer([row], "filler"), "Filler")
    activated(window)
    press("Ctrl+Shift+H")
    history = activated(window.findChild(HistoryPanel))
    wait_until(lambda: len(history.page.steps.steps) == 15, 10)
    history.page.list.setFocus()
    press("End", "Return")
    assert labels.tags == imported.tags
    assert np.array_equal(labels.states, imported.states)
    history.close()

    # So much undone work is not dropped by a stray key.
    activated(window)
    press("9")
    answer_with_return()
    assert document.editor.redoable() == 15
    assert np.array_equal(labels.states, imported.states)


def test_changes_on_disk(window, demo_folder):
    without_labels(demo_folder, 2)
    open_folder(window, demo_folder)
    document, inspector = window.state.document, window.work_area.inspector
    first = document.dataset.names[0]
    type_text("mine")
    press("Return")

    api.tag(api.open_dataset(demo_folder), "is:partial", add=["theirs"])
    wait_until(lambda: "theirs" in document.labels.tags_of(0), 10)

    document.edit(Answer([0], "filed", NO), "Not filed")
    file = demo_folder / "labels.csv"
    file.write_text(file.read_text().replace(f"{first},", f"{first},filed"))
    wait_until(lambda: "disagree with your edits on 1 image" in window.banner.text.text())
    assert set(document.labels.tags_of(0)) == {"mine", "theirs"}
    click(window.banner.buttons[0])
    wait_until(inspector.changes.take_theirs.isVisible, 10)
    assert "1 problem" in window.status.problems.text()
    click(inspector.changes.take_theirs)
    assert not window.status.problems.isVisible()
    assert saved_tags(demo_folder, 0) == {"mine", "theirs", "filed"}
    assert not inspector.changes.take_theirs.isVisible()

    # An edit that cannot be saved is not shown.
    settle(window)
    window.work_area.browse.setFocus()
    with closing(sqlite3.connect(document.dataset.project_file)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        press("Del")
    assert set(document.labels.tags_of(0)) == {"mine", "theirs", "filed"}
    assert "locked" in window.banner.text.text()
    document.dataset.project_file.write_text("damaged beyond repair" * 10)
    press("Del")
    assert set(document.labels.tags_of(0)) == {"mine", "theirs", "filed"}
    assert "is damaged" in window.banner.text.text()


def test_an_edit_made_while_the_dataset_is_read_again_is_on_show_at_once(demo_window, demo_folder):
    document = demo_window.state.document
    read_before_the_edit = api.open_dataset(demo_folder)
    document.edit(Answer([3], "zebu"), "Add")
    document.open(read_before_the_edit)
    assert "zebu" in document.labels.tags_of(3)
