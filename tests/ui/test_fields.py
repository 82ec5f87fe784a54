import json

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QTreeWidgetItemIterator

from annotator_gui import api
from annotator_gui.dataset.box_view import upright_boxes
from annotator_gui.dataset.images import load_image
from annotator_gui.jobs.lanes import Lane
from annotator_gui.ui.plugins.filtering.facets import FacetList
from annotator_gui.ui.plugins.filtering.sort_menu import SortButton
from annotator_gui.ui.plugins.grouping import GroupMenu
from annotator_gui.ui.state import live_fields
from annotator_gui.ui.widgets.count_bars import COUNT
from tests.ui.driving import click, open_folder, pause, press, type_text, wait_until

IMAGES = 12


def write_coco(folder, images, boxes):
    objects = [{"image_id": n, "category_id": 1, "bbox": box} for n, box in enumerate(boxes)]
    document = {"images": images, "categories": [{"id": 1, "name": "cat"}], "annotations": objects}
    (folder / "coco.json").write_text(json.dumps(document))
    return folder


@pytest.fixture
def photos(tmp_path):
    """Darker and darker, in three folders, from two sites. The first has no site."""
    images = []
    for row in range(IMAGES):
        name = f"{'a/x' if row < 3 else 'a/y' if row < 8 else 'b'}/{row}.png"
        (file := tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (80, 60), 240 - 20 * row).save(file)
        site = ("<b>roof</b>", "yard")[row % 2] if row else None
        images.append({"id": row, "file_name": name, "width": 80, "height": 60, "site": site})
    return write_coco(tmp_path / "photos", images, [[20, 20, 40, 30]] * IMAGES)


def lines(tree):
    pause(5)
    return {each.value().text(0): each.value() for each in QTreeWidgetItemIterator(tree)}


def choose(menu, text):
    menu.aboutToShow.emit()
    menus = [menu, *filter(None, (action.menu() for action in menu.actions()))]
    next(a for each in menus for a in each.actions() if a.text() == text).trigger()


def test_facets_count_what_is_on_show_and_narrow_it(window, photos):
    view, tree = open_folder(window, photos).state.view, window.findChild(FacetList).tree

    def click_line(text):
        tree.scrollToItem(item := lines(tree)[text])
        click(tree.viewport(), QPointF(tree.visualItemRect(item).center()))

    def counts(*texts):
        return [lines(tree)[text].data(0, COUNT) for text in texts]

    wait_until(lambda: "sharpness" in window.state.document.dataset.fields)
    press("Ctrl+D")
    assert counts("a", "b", "<b>roof</b>", "yard", "No value") == [8, 4, 5, 6, 1]
    click_line("a")
    assert counts("✓ a", "x", "y", "<b>roof</b>", "yard") == [8, 3, 5, 3, 4]
    click_line("yard")
    click_line("y")
    assert (view.place.query, view.rows.tolist()) == ("site:yard folder:a/y", [3, 5, 7])
    lines(tree)
    assert window.work_area.browse.grid.hasFocus()
    tree.setFocus()
    press("Return")
    assert view.place.query == "site:yard"
    click_line("‹ Any")
    click_line("No value")
    assert view.rows.tolist() == [0]
    press("Ctrl+D")
    assert window.work_area.tag_list.isVisible()


def test_a_filter_and_an_order_wait_for_the_pictures(window, photos, monkeypatch):
    monkeypatch.setattr(live_fields, "FEW_IMAGES", 0)
    state, view = window.state, window.state.view
    state.opener.open(photos)
    wait_until(lambda: state.document.is_open)
    choose(window.findChild(SortButton).menu(), "brightness")
    press("Ctrl+F")
    type_text("brightness:<30")
    press("Return")
    assert not len(view.rows)
    wait_until(lambda: view.rows.tolist() == [11, 10, 9])
    assert state.jobs.workers[Lane.FIELDS].pid is None


def test_the_inspector_shows_fields_and_boxes(window, photos):
    state, inspector = open_folder(window, photos).state, window.work_area.inspector
    state.view.select(1)
    wait_until(lambda: "site yard · shape landscape" in inspector.fields.summary.text())
    press("Ctrl+Shift+D")
    table = inspector.fields.table
    assert lines(table)["size.cat"].text(1) == "25 %"
    table.setCurrentItem(lines(table)["site"])
    table.setFocus(Qt.FocusReason.TabFocusReason)
    press("Return")
    assert state.view.place.query == "site:yard"

    def coloured():
        picture = inspector.viewer.grab().toImage()
        row = [picture.pixelColor(x, picture.height() // 2) for x in range(picture.width())]
        return np.flatnonzero([pixel.saturation() > 100 for pixel in row]) / picture.width()

    assert not len(coloured())
    press("Ctrl+Shift+B")
    wait_until(lambda: len(coloured()))
    assert coloured()[0] + coloured()[-1] == pytest.approx(1, abs=0.02)
    click(inspector.viewer.box_switch)
    assert not len(coloured())


def test_the_group_is_chosen_in_the_model_menu_and_remembered(window, photos):
    document = open_folder(window, photos).state.document
    choose(window.findChild(GroupMenu), "The same site")
    wait_until(lambda: document.dataset.group == "site" and window.state.modelling.active)
    assert api.open_dataset(photos).group == "site"
    choose(window.findChild(GroupMenu), "Only copies of a picture")
    wait_until(lambda: not document.dataset.group)


@pytest.mark.parametrize("orientation", [1, 5, 6, 7, 8])
@pytest.mark.parametrize("drawn_upright", [False, True])
def test_a_box_lies_on_its_object_in_a_turned_photo(tmp_path, orientation, drawn_upright):
    stored, exif = Image.new("L", (80, 40)), Image.Exif()
    stored.paste(255, (8, 4, 24, 16))
    exif[0x0112] = orientation
    stored.save(tmp_path / "a.png", exif=exif)
    upright = load_image(tmp_path / "a.png")
    seen = upright if drawn_upright else stored
    left, top, right, bottom = seen.getbbox()
    image = {"id": 0, "file_name": "a.png", "width": seen.width, "height": seen.height}
    write_coco(tmp_path, [image], [[left, top, right - left, bottom - top]])
    (box,) = upright_boxes(api.open_dataset(tmp_path), 0)
    assert np.multiply(box[1:], upright.size * 2) == pytest.approx(upright.getbbox(), abs=0.01)
