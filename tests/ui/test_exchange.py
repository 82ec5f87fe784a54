import shutil

from PySide6.QtWidgets import QApplication, QFileDialog

from annotator_gui import api
from annotator_gui.dataset.labels import NO, YES
from annotator_gui.dataset.project import Answer, Editor
from tests.ui.driving import click, open_folder, press, wait_until


def dialog():
    wait_until(QApplication.activeModalWidget)
    found = QApplication.activeModalWidget()
    wait_until(found.confirm.isEnabled)
    return found


def test_choosing_labels_importing_and_exporting(window, demo_folder, tmp_path, monkeypatch):
    state, document = window.state, window.state.document
    theirs = api.open_dataset(shutil.copytree(demo_folder, tmp_path / "theirs"))
    Editor(theirs).apply(Answer([0, 1, 2], "<b>new"))
    changes = api.export(theirs, "changes", tmp_path / "changes.csv").target
    (demo_folder / "old.csv").write_text(f"image,tags,place\n{theirs.names[0]},other,park")

    state.opener.open(demo_folder)
    chooser = dialog()
    chooser.choices.setFocus()
    press("Down")
    ours, rival = dict(chooser.table.rows.rows)[theirs.names[0]].split("\n")
    assert ours == "other" and rival.startswith("≠ tags in labels.csv: ")
    chooser.options.column.setFocus()
    press("End")
    wait_until(lambda: dict(chooser.table.rows.rows)[theirs.names[0]].startswith("park"))
    chooser.choices.setFocus()
    press("Up")
    click(chooser.confirm)
    wait_until(lambda: document.is_open)
    assert document.dataset.imported.description == "tags in labels.csv"
    assert api.open_dataset(demo_folder).imported.description == "tags in labels.csv"

    document.edit(Answer([0, 1], "<b>new", NO), "Mine")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(changes), ""))
    state.actions["import"].trigger()
    importing = dialog()
    importing.table.setFocus()
    press("End", "Space")
    click(importing.confirm)
    assert document.labels.states[:3, -1].tolist() == [NO, YES, YES]
    assert state.view.rows.tolist() == [1, 2]

    (target := tmp_path / "out.csv").write_text("precious")
    state.actions["export"].trigger()
    exporting = dialog()
    click(exporting.scope.buttons[1])
    exporting.target.setText(str(target))
    wait_until(exporting.confirm.isEnabled)
    assert "out.csv.bak" in exporting.overwrites.text()
    assert target.read_text() == "precious"
    click(exporting.confirm)
    wait_until(lambda: not QApplication.activeModalWidget())
    assert [line.split(",")[0] for line in target.read_text().splitlines()[1:]] == theirs.names[1:3]

    state.actions["undo"].trigger()
    assert YES not in document.labels.states[:3, -1]


def test_a_dataset_that_fails_to_open_is_not_kept_for_next_time(window, tmp_path):
    window.state.opener.open(tmp_path)
    wait_until(lambda: window.state.notices.standing)
    assert "no images" in window.state.notices.standing[0].text
    assert window.state.opener.recent() == []


def relabelled(folder, heading, cells, encoding="utf-8"):
    names = api.open_dataset(folder).names
    rows = "".join(f"{name},{cells[row % len(cells)]}\n" for row, name in enumerate(names))
    (folder / "labels.csv").write_text(f"image,{heading}\n{rows}", encoding)
    return folder


def test_a_doubtful_reading_is_shown_once_and_can_be_changed(window, demo_folder):
    state = window.state
    state.opener.open(relabelled(demo_folder, "tags,width", ["cafÃ©,640", "tea,480"]))
    chooser = dialog()
    assert "garbled" in chooser.doubts.text()
    before = state.document.dataset
    assert before.imported.doubts[0] in state.document.problems
    click(chooser.confirm)
    assert state.document.dataset is before and not QApplication.activeModalWidget()
    assert not state.document.problems
    open_folder(window, demo_folder)
    assert not QApplication.activeModalWidget() and not window.status.problems.isVisible()

    state.actions["choose-labels"].trigger()
    chooser = dialog()
    chooser.options.column.setFocus()
    press("End")
    wait_until(lambda: chooser.confirm.isEnabled() and not chooser.doubts.isVisible())
    click(chooser.confirm)
    wait_until(lambda: state.document.labels.tags == ["480", "640"])


def test_an_assumption_gets_a_banner_that_leads_to_its_control(window, demo_folder):
    cells = ["кошка|зелёная трава", "собака|город Москва"]
    state = open_folder(window, relabelled(demo_folder, "tags", cells, "cp1251")).state
    assert not QApplication.activeModalWidget()
    assert "Windows-1251" in window.banner.text.text()
    click(window.banner.buttons[0])
    chooser = dialog()
    assert "Windows-1251" in chooser.assumed.text()
    chooser.options.encoding.setFocus()
    press("K")
    wait_until(lambda: "KOI8-R" in chooser.choices.currentItem().text())
    click(chooser.confirm)
    wait_until(lambda: state.document.dataset.imported.encoding == "koi8-r")


def test_a_plain_reading_asks_nothing(demo_window):
    assert not (QApplication.activeModalWidget() or demo_window.state.notices.standing)
