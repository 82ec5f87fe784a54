import csv
import re

import pytest

from annotator_gui.dataset.dataset import SYNTHETIC_MARKER
from annotator_gui.demo import draw_demo
from annotator_gui.errors import UserError
from annotator_gui.progress import Cancelled, Progress


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_seed_alone_decides_what_is_drawn(tmp_path):
    first = contents(draw_demo(tmp_path / "a", 20, seed=1))
    assert first == contents(draw_demo(tmp_path / "b", 20, seed=1))
    assert first["labels.csv"] != contents(draw_demo(tmp_path / "c", 20, seed=2))["labels.csv"]


def test_the_marker_lists_exactly_the_planted_flaws(tmp_path):
    files = contents(draw_demo(tmp_path, 60))
    rows = {row["image"]: row for row in csv.DictReader(files["labels.csv"].decode().splitlines())}
    notes = files[SYNTHETIC_MARKER].decode()
    assert len(rows) == 60
    assert sum(row["split"] == "test" for row in rows.values()) == 9

    copies = re.findall(r"- (\S+): exact copy of (\S+)", notes)
    assert copies and all(files[copy] == files[original] for copy, original in copies)
    assert len({files[name] for name in rows}) == 60 - len(copies)

    unlabelled = re.findall(r"- (\S+): unlabelled", notes)
    assert unlabelled and unlabelled == [name for name, row in rows.items() if not row["tags"]]
    errors = re.findall(r"- (\S+): (wrong|missing) tag: (\S+)", notes)
    assert {kind for _, kind, _ in errors} == {"wrong", "missing"}
    for name, kind, tag in errors:
        assert (tag in rows[name]["tags"].split("|")) == (kind == "wrong")


def test_a_finished_demo_is_left_alone(tmp_path):
    (draw_demo(tmp_path, 20) / "labels.csv").write_text("changed by the user")
    draw_demo(tmp_path, 20)
    with pytest.raises(UserError, match="not empty"):
        draw_demo(tmp_path, 30)
    assert (tmp_path / "labels.csv").read_text() == "changed by the user"


@pytest.mark.parametrize("name", ["holiday.jpg", "labels.csv", "scene_0001.jpg"])
def test_a_folder_with_other_things_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(UserError, match="not empty"):
        draw_demo(tmp_path, 20)
    assert contents(tmp_path) == {name: b"mine"}


def test_an_interrupted_drawing_shows_nothing_and_is_drawn_again(tmp_path):
    class Interrupt(Progress):
        def advance(self, steps=1):
            raise Cancelled

    with pytest.raises(Cancelled):
        draw_demo(tmp_path / "a", 20, progress=Interrupt())
    assert not list((tmp_path / "a").glob("[!.]*"))
    assert contents(draw_demo(tmp_path / "a", 20)) == contents(draw_demo(tmp_path / "b", 20))


def test_too_few_images_are_refused(tmp_path):
    with pytest.raises(UserError, match="from 20"):
        draw_demo(tmp_path, 3)
