"""Save, and what other programs do to the folder while the window is open."""

import csv
import shutil

import numpy as np
from PySide6.QtWidgets import QApplication, QPushButton

from annotator_gui.dataset.project import Answer, SetTags
from annotator_gui.ui.plugins.saving.commands import SaveCommands
from tests.ui.driving import (
    click,
    click_tile,
    dialog,
    open_folder,
    pause,
    press,
    settle,
    type_text,
    wait_until,
)


def status(window):
    return next(each for each in window.plugins if isinstance(each, SaveCommands)).count.text()


def banner(window):
    return " ".join(notice.text for notice in window.state.notices.standing)


def choose(window, text):
    pause(1)  # a new button is shown in the next pass
    click(next(b for b in window.findChildren(QPushButton) if b.text() == text and b.isVisible()))


def photos(tmp_path, demo_folder, captions=True):
    (root := tmp_path / "photos").mkdir()
    for number, file in enumerate(
        sorted(demo_folder.rglob("*.jpg"))[:12] or sorted(demo_folder.rglob("*.png"))[:12]
    ):
        shutil.copy(file, root / f"{number:02}{file.suffix}")
        if captions and number:
            (root / f"{number:02}.txt").write_text(["ohwx, cat, sky", "ohwx, dog"][number % 2])
    return root


def test_an_edit_is_counted_saved_and_undone(window, tmp_path, demo_folder):
    open_folder(window, root := photos(tmp_path, demo_folder))
    assert status(window) == "Files up to date"
    click_tile(window, 1)
    type_text("sky")
    press("Return")
    assert status(window) == "● 1 unsaved"
    press("Ctrl+S")
    wait_until(lambda: status(window) == "Files up to date")
    assert (root / "01.txt").read_text() == "ohwx, dog, sky"
    press("Ctrl+Del")
    assert status(window) == "● 1 only in the project"
    press("Ctrl+Z", "Ctrl+Z")
    assert status(window) == "● 1 unsaved"
    press("Ctrl+S")
    window.close()
    assert (root / "01.txt").read_text() == "ohwx, dog"


def test_changed_sidecars_and_new_images_appear_by_themselves(window, tmp_path, demo_folder):
    document = open_folder(window, root := photos(tmp_path, demo_folder)).state.document
    opened = document.dataset
    (root / "03.txt").write_text("ohwx, owl")
    wait_until(lambda: "owl" in document.labels.tags_of(3))
    assert not (root / ".annotator").exists()
    document.edit([Answer([3], "sky"), SetTags([0], tags=["cat"])], "Mine")
    (root / "03.txt").write_text("ohwx, fox")
    (root / "00.txt").write_text("ohwx, cat")
    wait_until(lambda: document.labels.ordered_tags_of(3) == ["ohwx", "fox", "sky"])
    assert document.dataset is opened
    assert "disagree with your edits on 1 image" in banner(window)
    choose(window, "Use theirs")
    assert (set(document.labels.tags_of(0)), banner(window)) == ({"ohwx", "cat"}, "")
    assert np.flatnonzero(document.unsaved).tolist() == [3]

    picture = sorted(demo_folder.rglob(f"*{opened.path(0).suffix}"))[20]
    shutil.copy(picture, root / f"12{picture.suffix}")
    (root / "12.txt").write_text("ohwx, sky")
    wait_until(lambda: len(document.dataset) == 13)
    assert document.labels.ordered_tags_of(12) == ["ohwx", "sky"]


def test_a_table_that_is_damaged_meanwhile_is_not_taken_in(window, tmp_path, demo_folder):
    root = photos(tmp_path, demo_folder, captions=False)
    lines = [f"{file.name},{['cat|sky', 'dog'][n % 2]}" for n, file in enumerate(root.iterdir())]
    (root / "labels.csv").write_text("\n".join(["image,tags", *lines]))
    document = open_folder(window, root).state.document
    (root / "labels.csv").write_text("")
    wait_until(lambda: "were not taken in" in banner(window))
    assert document.labels.complete.all()


def test_a_folder_with_no_labels_is_asked_once(window, tmp_path, demo_folder):
    root = photos(tmp_path, demo_folder, captions=False)
    window.state.opener.open(root)
    wait_until(lambda: window.state.document.is_open)
    window.state.document.edit(SetTags([0], tags=["cat"]), "First")
    press("Ctrl+S")
    choose(dialog(), "Save")
    wait_until(lambda: status(window) == "Files up to date")
    window.state.document.edit(SetTags([1], tags=["cat", "dog"]), "Second")
    window.state.actions["save"].trigger()
    settle(window)
    assert (QApplication.activeModalWidget(), status(window)) == (None, "Files up to date")
    with (root / "labels.csv").open() as file:
        assert [row["tags"] for row in csv.DictReader(file)][:3] == ["cat", "cat|dog", ""]


def test_boxes_lead_to_an_export(window, tmp_path, demo_folder):
    root = photos(tmp_path, demo_folder, captions=False)
    (root / "classes.txt").write_text("cat\ndog")
    for number in range(12):
        (root / f"{number:02}.txt").write_text(f"{number % 2} 0.5 0.5 0.2 0.2")
    open_folder(window, root).state.document.edit(Answer([0], "dog"), "Mine")
    press("Ctrl+S")
    wait_until(lambda: "cannot be saved" in banner(window))
    choose(window, "Export…")
    assert dialog().windowTitle() == "Export labels"
    choose(dialog(), "Cancel")
