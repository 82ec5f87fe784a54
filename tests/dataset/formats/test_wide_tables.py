"""A column for each of many tags, which takes a path of its own past the first rows."""

import numpy as np
import pytest

from annotator_gui.dataset.labels import UNKNOWN, YES

IMAGES, TAGS = 200, 90


@pytest.fixture(scope="module")
def images(new_folder):
    return new_folder().images("a, b.jpg", *(f"p{n}.jpg" for n in range(1, IMAGES)))


@pytest.mark.parametrize(
    ("delimiter", "no", "yes", "blanks"),
    [
        (",", "0", "1", 0),
        (",", "0", "1", 0.1),
        (";", "0.0", "1.0", 0.7),
        ("\t", "FALSE", "TRUE", 0),
    ],
)
def test_every_cell_is_read_as_written(images, delimiter, no, yes, blanks):
    shares = [blanks, 0.9 * (1 - blanks), 0.1 * (1 - blanks)]
    states = np.random.default_rng(0).choice([-1, 0, 1], (IMAGES, TAGS), p=shares)
    cells = np.array([no, yes, ""], object)[states]
    cells[150, 40], states[150, 40] = "yes", YES
    cells[160, 41], states[160, 41] = "maybe", UNKNOWN
    names = ['"a, b.jpg"', *(f"p{n}.jpg" for n in range(1, IMAGES))]
    rows = [[name, *row, "test"] for name, row in zip(names, cells, strict=True)]
    rows[170].append("one too many")
    states[170] = UNKNOWN
    rows[180], states[180, 80:] = rows[180][:81], UNKNOWN
    headings = ["image", *(f"t{n}x" for n in range(TAGS)), "split"]
    lines = [headings, *rows[1:], [""] * len(headings), rows[0]]
    dataset = images.files({"labels.csv": "\r\n".join(map(delimiter.join, lines))}).open()

    assert dataset.labels.tags == headings[1:-1]
    assert np.array_equal(dataset.labels.states, states)
    assert np.array_equal(dataset.labels.complete, (states != UNKNOWN).all(axis=1))
    assert [problem.where for problem in dataset.problems][:2] == [
        "labels.csv, line 161",
        "labels.csv, line 171",
    ]
