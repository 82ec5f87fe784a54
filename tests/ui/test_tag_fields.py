"""Lists, completion and Undo in the fields where tags are typed."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotator_gui.dataset.project import AddTag
from tests.ui.driving import click, dialog, press, type_text


def test_undo_in_the_tag_box_takes_back_the_typing_and_then_the_tag(demo_window):
    entry, labels = demo_window.work_area.inspector.entry, demo_window.state.document.labels
    click(entry)
    type_text("zebra")
    press("Return")
    type_text("okapi")
    press("Ctrl+Z")
    assert entry.text() == "" and "zebra" in labels.tags_of(0)
    type_text("gnu")
    press("Return", "Ctrl+Z")
    assert entry.hasFocus() and entry.text() == "" and "gnu" not in labels.tags_of(0)
    press("Ctrl+Shift+Z")
    assert "gnu" in labels.tags_of(0)


def test_undo_in_the_tags_dialog_takes_back_an_addition_and_a_renaming(demo_window):
    labels = demo_window.state.document.labels
    press("Ctrl+K")
    tags = dialog()
    type_text("zebra")
    press("Return")
    assert "zebra" in labels.tags
    press("Ctrl+Z")
    assert "zebra" not in labels.tags and tags.search.text() == ""

    type_text("water")
    press("Return")
    type_text("H2O")
    press("Return")
    assert "H2O" in labels.tags
    press("Ctrl+Z")
    assert "water" in labels.tags and tags.new_name.text() == ""


def test_the_tag_box_takes_a_list(demo_window):
    document = demo_window.state.document
    document.edit(AddTag("Paris, France"), "Add")
    before = set(document.labels.tags_of(0))
    for typed, added in {
        "red scarf, belt": {"red scarf", "belt"},
        "belt, underwat": {"belt", "underwater"},
        "belt,, hat, ": {"belt", "hat"},
        "hat, paris, fr": {"hat", "Paris, France"},
        "Paris, France, hat": {"Paris, France", "hat"},
        "Paris, Texas": {"Paris", "Texas"},
    }.items():
        type_text(typed)
        press("Return")
        assert set(document.labels.tags_of(0)) - before == added, typed
        press("Ctrl+Z")
        assert set(document.labels.tags_of(0)) == before, "a list is one step"

    QApplication.clipboard().setText("Paris, France")
    press("Ctrl+V")
    assert set(document.labels.tags_of(0)) - before == {"Paris, France"}


def test_edit_many_takes_a_list(demo_window):
    labels = demo_window.state.document.labels
    press("Ctrl+B")
    bulk = dialog()
    field = bulk.form.tags[0]
    QTest.keyClicks(field, "red scarf, underwat")
    QTest.keyClick(field.completer().popup(), Qt.Key.Key_Down)
    field.completer().popup().hide()
    assert field.text() == "red scarf, underwater"
    bulk.apply.click()
    assert {"red scarf", "underwater"} <= set(labels.tags_of(0))
