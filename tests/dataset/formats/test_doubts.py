import json
import random

import numpy as np
import pytest
from click.testing import CliRunner

from annotator_gui.cli import annotator
from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.formats.doubts import doubts_about
from annotator_gui.dataset.labels import Labels


def doubts(images):
    tags = sorted({tag for image in images for tag in image})
    states = np.array([[tag in image for tag in tags] for image in images], np.int8)
    return " ".join(doubts_about(Imported(Labels.from_states(states, tags))))


def long_tail(images):
    """An illustration site's tags: a few on most images, and thousands on one or two."""
    choose = random.Random(0)
    tags = [f"tag_{rank}" for rank in range(20_000)]
    odd = [":]", "{{best}}", "[sketch]", "^_^", "???", "the legend of the wind and the sea", "1.5"]
    weights = np.cumsum([1 / rank for rank in range(1, len(tags) + 1)]).tolist()
    return [odd, *(choose.choices(tags, cum_weights=weights, k=25) for _ in range(images))]


@pytest.mark.parametrize(
    ("images", "sign"),
    [
        ([["photo"]] * 5, "the same tag"),
        ([["0", "1"]] * 5, "the same tags"),
        ([[f"id{n}"] for n in range(12)], "used once"),
        ([["style", f"x{n} y{n}"] for n in range(30)], "used once"),
        ([['{"choices": ["fern"', '"moss"]}'], ["moss"]], "JSON"),
        ([["[3", "7]"], ["[1", "7]"]], "JSON"),
        ([["a cat on a sofa"], ["two dogs run in a park", "at dusk"]], "sentences"),
        ([["一只猫坐在窗台上，看着外面。"], ["草"]], "sentences"),
        ([["train"], ["train"], ["val"]], "splits"),
        ([["0.93", "0.07"], ["0.51"]], "scores"),
        ([["cafÃ©"], ["tea"]], "garbled"),
        ([["caf\ufffd"], ["tea"]], "garbled"),
        ([[word.encode("cp1251").decode("cp1252")] for word in ("кошка", "трава")], "garbled"),
    ],
)
def test_signs_of_a_misreading(images, sign):
    assert sign in doubts(images)


@pytest.mark.parametrize(
    "images",
    [
        [["mystyle", tag] for tag in ["fern", "moss", "reed"] * 5],
        [["cat"], ["cat"], ["cat"], []],
        [["train"], ["bus"], ["test tube"]],
        [["café", "Þórður", "Æske Øllegård"], ["ÅÄÖ", "猫", "кошка", "naïve"]],
        [["Malignant neoplasm of the upper lobe of the lung"], ["No finding"]] * 5,
        long_tail(12),
        long_tail(300),
    ],
)
def test_right_readings_raise_no_doubt(images):
    assert doubts(images) == ""


def test_commands_tell_of_doubts_and_assumptions(folder):
    folder.images("train/a.jpg", "b.jpg").files({"b.txt": "A fern grows beside a pond."})
    arguments = [str(folder.root), "--project", f"{folder.root}.sqlite"]
    summary = json.loads(CliRunner().invoke(annotator, ["info", *arguments, "--json"]).stdout)
    assert summary["doubts"] == summary["problems"][:1] != []
    exported = CliRunner().invoke(
        annotator, ["export", *arguments, "--format", "csv", "--out", "-"]
    )
    assert "may be captions" in exported.stderr
    (folder.root / "b.txt").unlink()
    folder.images("cat/c.jpg", "dog/d.jpg")
    assert (
        "the folders' names are the tags"
        in CliRunner().invoke(annotator, ["info", *arguments]).stdout
    )
