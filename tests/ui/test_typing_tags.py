"""Tags that are paths or that begin with digits, typed with real keys."""

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFontMetrics

from annotator_gui import api
from annotator_gui.dataset.formats import xmp_packet
from annotator_gui.dataset.formats.export import plan_export, write_export
from annotator_gui.dataset.project import AddTag
from annotator_gui.ui.inspector import digits
from annotator_gui.ui.widgets.painting import elided_tag
from tests.ui.driving import click, open_folder, press, settle, type_text, wait_until

LYON, SEA = ("Places", "France", "Lyon"), ("Nature", "Sea")
PARISES = ("Places", "France", "Paris"), ("Places", "USA", "Paris")


@pytest.fixture
def photos(window, demo_folder, tmp_path):
    """The window on 24 photos. The first shows just the sea."""
    (root := tmp_path / "photos").mkdir()
    demo = api.open_dataset(demo_folder)
    for row in range(24):
        file = root / f"{row:02}{demo.path(row).suffix}"
        file.write_bytes(demo.path(row).read_bytes())
        keywords = [[SEA], [LYON, PARISES[0]], [PARISES[0]], [PARISES[1], SEA]][row % 4]
        packet = xmp_packet.with_keywords(xmp_packet.EMPTY_PACKET, keywords)
        file.with_name(f"{file.name}.xmp").write_text(packet)
    return open_folder(window, root)


def paths_of(dataset, row=0):
    return {dataset.labels.vocabulary.path(tag) for tag in dataset.labels.tags_of(row)}


def test_a_typed_path_is_one_tag(photos):
    dataset = photos.state.document.dataset
    tags, rome = list(dataset.labels.tags), ("Places", "Italy", "Rome")
    for typed, added in {
        "Places|France|Lyon": {LYON},
        "places|france|ly": {LYON},
        "France | Nice, USA|Paris": {("Places", "France", "Nice"), PARISES[1]},
        "Trips|Spring": {("Trips", "Spring")},
        "Places|Italy|Rome": {rome},
    }.items():
        type_text(typed)
        press("Return")
        assert paths_of(dataset) == paths_of(api.open_dataset(dataset.root)) == {SEA, *added}
        press("Ctrl+Z")
        assert dataset.labels.tags == tags

    press("Ctrl+Shift+Z")
    write_export(plan_export(api.open_dataset(dataset.root), "xmp", dataset.root))
    assert rome in xmp_packet.keywords_in(next(dataset.root.glob("00.*.xmp")).read_text())
    saved = api.open_dataset(dataset.root)
    assert paths_of(saved) == {SEA, rome}
    assert saved.labels.vocabulary.paths.count("Places|Italy|Rome") == 1


def test_a_branch_counts_what_it_shows_and_is_not_suggested(photos):
    sidebar, view = photos.work_area.tag_list, photos.state.view
    type_text("Lyon")
    press("Return")
    wait_until(lambda: sidebar.counts.rowCount() and sidebar.counts.entry(0) == ("Places", 19))
    offered = {line.tag for line in photos.work_area.inspector.top.lines}
    assert offered == {"Sea", "Lyon", *map("|".join, PARISES)}
    for line in range(sidebar.counts.rowCount()):
        area = sidebar.list.visualRect(sidebar.counts.index(line))
        click(sidebar.list.viewport(), QPointF(area.center()))
        assert len(view.rows) == sidebar.counts.entry(line)[1] > 0
    for path, images in {"Places|France|Lyon": 7, "places|france": 13, "Places|U*": 6}.items():
        press("Ctrl+F", "Ctrl+A")
        type_text(f"tag:{path}")
        press("Return")
        settle(photos)
        assert len(view.rows) == images
    metrics = QFontMetrics(sidebar.font())
    room = metrics.horizontalAdvance("France|Paris")
    assert elided_tag(metrics, "Places|France|Paris", room).endswith("|Paris")


def test_digits_begin_a_tag_or_tick_by_what_follows(demo_window, monkeypatch):
    monkeypatch.setattr(digits, "TYPING_GAP", 60)
    document, inspector = demo_window.state.document, demo_window.work_area.inspector
    before = set(document.labels.tags_of(0))

    def check(typed, ticks, added):
        offered, steps = [line.tag for line in inspector.top.lines], len(document.editor.history())
        type_text(typed)
        press("Return")
        saved = set(api.open_dataset(document.dataset.root).labels.tags_of(0))
        assert saved == before ^ {offered[number - 1] for number in ticks} | added, typed
        assert len(document.editor.history()) == steps + len(ticks) + 1, "nothing is left to redo"
        document.change(lambda editor: editor.withdraw(len(ticks) + 1))
        settle(demo_window)

    check("2zebra", [2], {"zebra"})
    check("35mm", [], {"35mm"})
    check("1990s", [], {"1990s"})
    document.edit([AddTag(tag) for tag in ("1girl", "girl", "gnu", "16:9", "girls_club")], "Add")
    settle(demo_window)
    check("1girl", [], {"1girl"})
    check("31gi", [3], {"1girl"})
    check("1gn", [1], {"gnu"})
    check("2boys", [], {"2boys"})
    check("2girls", [], {"2girls"})
    check("16:9", [], {"16:9"})
    check("1girl, gnu", [], {"1girl", "gnu"})
    check("2gnu, 1girl", [2], {"1girl", "gnu"})
    monkeypatch.setattr(digits, "TYPING_GAP", 0)
    check("2zebra", [2], {"zebra"})
