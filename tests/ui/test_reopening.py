"""Closing, and reading a folder again after its files or the choice of labels have changed."""

import shutil

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel

from annotator_gui import api
from annotator_gui.dataset.formats.choice import choose_source
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.project import Answer
from annotator_gui.ui.plugins.editing import watching
from annotator_gui.ui.plugins.filtering.facets import FacetList
from annotator_gui.ui.widgets import waiting
from tests.ui.driving import click, dialog, open_folder, pause, press, type_text, wait_until


def read_again(window):
    before = window.state.document.dataset
    press("Ctrl+Shift+R")
    wait_until(lambda: window.state.document.dataset is not before)


def with_table(folder, headings, cells):
    rows = [f"{name},{cells(row)}" for row, name in enumerate(api.open_dataset(folder).names)]
    (folder / "labels.csv").write_text("\n".join([f"image,{headings}", *rows]))
    return folder


def test_a_bulk_edit_is_not_doubted_after_a_prompt_reading_or_closing(
    window, demo_folder, monkeypatch
):
    watcher = window.findChild(watching.FileWatcher)
    for timer in watcher.findChildren(QTimer):
        timer.setInterval(600_000)
    monkeypatch.setattr(waiting, "UNANNOUNCED", 0)
    state = open_folder(window, demo_folder).state
    for rows, leave in ((range(20), read_again), (range(20, 60), type(window).close)):
        window.activateWindow()
        wait_until(window.isActiveWindow)
        state.view.show_rows(list(rows), "Some")
        press("Ctrl+A")
        type_text("zebra")
        press("Return")
        leave(window)
        saved = api.open_dataset(demo_folder)
        assert "zebra" in saved.labels.tags_of(rows[-1])
        assert saved.journal.unverified == [] and not state.notices.standing


def test_reading_again_counts_the_images_and_keeps_the_facets_open(window, demo_folder):
    with_table(
        demo_folder, "tags,id,site,day", lambda n: f"t{n % 5},{n},s{n % 3},2024-06-0{n % 9 + 1}"
    )
    dataset = open_folder(window, demo_folder).state.document.dataset
    tree = window.findChild(FacetList).tree

    def fields():
        pause(20)
        return {
            tree.topLevelItem(n).text(0): tree.topLevelItem(n)
            for n in range(tree.topLevelItemCount())
        }

    def opened():
        return {name for name, item in fields().items() if item.isExpanded()} - {"folder"}

    press("Ctrl+D")
    assert "site" in opened() and not opened() & {"id", "width"}
    for name in ("site", "id"):
        click(tree.viewport(), QPointF(tree.visualItemRect(fields()[name]).center()))
    before, said = opened(), []
    window.state.notices.said.connect(said.append)
    for number in range(2):
        shutil.copy(dataset.path(0), demo_folder / f"new {number}{dataset.path(0).suffix}")
    dataset.path(1).unlink()
    read_again(window)
    assert "Read the folder again: 2 new, 1 gone." in said
    assert opened() == before and "id" in before and "site" not in before


def test_a_choice_that_no_longer_fits_leads_to_ticking_columns(window, demo_folder):
    state = window.state
    with_table(demo_folder, "sea,sky,sun,reviewed", lambda n: ",".join(f"{n % 16:04b}"))
    choose_source(demo_folder.resolve(), LabelSource(tag_columns=("Befund",)))
    state.opener.open(demo_folder)
    wait_until(lambda: window.banner.buttons)
    assert "Befund" in window.banner.text.text()
    click(window.banner.buttons[0])
    chooser = dialog()
    wait_until(chooser.confirm.isEnabled)
    ticks = chooser.options.ticks
    ticks.setFocus()
    assert ticks.findItems("reviewed", Qt.MatchFlag.MatchExactly)[0].checkState().value
    press("End", "Space")
    wait_until(lambda: "3 tags" in chooser.choices.currentItem().text())
    click(chooser.confirm)
    wait_until(lambda: state.document.is_open)
    assert state.document.labels.tags == ["sea", "sky", "sun"]

    state.actions["choose-labels"].trigger()
    chooser = dialog()
    wait_until(chooser.confirm.isEnabled)
    chooser.choices.setFocus()
    press("End")
    click(chooser.confirm)
    wait_until(lambda: "as you chose" in window.status.summary.text())


def test_the_window_keeps_its_size_and_its_own_words(window, demo_folder):
    with_table(demo_folder, "tags,patient", lambda n: f"{f't{n % 12}' * (n > 0)},p{n // 2}")
    state = open_folder(window, demo_folder, group="patient").state
    state.document.edit(Answer([0], "t0", 0), "Not t0")
    press("Ctrl+Shift+D")
    with_table(demo_folder, "tags,patient", lambda n: f"t{n % 12},p{n // 2}")
    read_again(window)
    state.view.select(0)
    wait_until(lambda: window.work_area.inspector.top.lines)
    pause(50)
    assert window.banner.isVisible() and window.work_area.inspector.changes.keep_mine.isVisible()
    assert window.height() == 720

    state.notices.post("Some tags look garbled. Give their --encoding first.")
    assert "--" not in window.banner.text.text()
    state.actions["bulk-split"].trigger()
    assert "same patient" in dialog().form.together.text()
    QApplication.activeModalWidget().reject()


def test_a_filter_names_its_mistake_or_finds_the_tag(window, demo_folder):
    def cells(row):
        weight = "ca. 5" if row == 7 else f"{row}.5"
        return f"{'rating:general' if row < 4 else 'sky'},{2022 + row % 2}-05-06,{weight}"

    view = open_folder(window, with_table(demo_folder, "tags,Datum,kg", cells)).state.view
    wait_until(lambda: "rating" in window.state.document.dataset.fields)
    press("Ctrl+F")
    bar = QApplication.focusWidget()
    type_text("rating:general")
    wait_until(lambda: len(view.rows) == 4)
    for query, words in {
        "date:2023": "No image has the field 'date'. Did you mean datum:2023?",
        "kg:>3": "such as 'ca. 5'",
    }.items():
        bar.setFocus()
        press("Ctrl+A")
        type_text(query)
        press("Return")
        wait_until(lambda words=words: any(words in text for text in texts_in(window)), 10)


def texts_in(window):
    return [each.text() for each in window.findChildren(QLabel) if each.isVisible()]
