"""However a label file is mangled, it is read or refused, and never ends in a traceback."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_gui.dataset.formats.detection import read_labels
from annotator_gui.dataset.listing import Listing
from annotator_gui.errors import UserError

IMAGES = ["a.jpg", "b.jpg", "x/1.jpg"]
WORDS = st.sampled_from(
    [
        "image",
        "tags",
        "labels",
        "split",
        "labelled",
        "images",
        "annotations",
        "categories",
        "id",
        "data",
        "result",
        "value",
        "complete",
        "origin",
        "name",
        "a.jpg",
        "b",
        "1",
        "0",
        "-1",
        "0.5",
        "train",
        "full",
        "cat",
        "[]",
        "score",
        "present",
    ]
)
MARKS = st.sampled_from([",", ",", ",", "\n", "\n", ";", '"', "|", " ", ""])
tables = st.lists(st.tuples(WORDS, MARKS).map("".join), max_size=16).map("".join)
documents = st.recursive(
    WORDS | st.sampled_from([None, True, 1, 0.5]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=10,
).map(json.dumps)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.tuples(st.just("labels.csv"), tables) | st.tuples(st.just("labels.json"), documents))
def test_mangled_files(new_folder, file):
    name, text = file
    listing = Listing(new_folder().files({name: text}).root, IMAGES, [name])
    with suppress(UserError):
        imported = read_labels(listing)
        assert imported.labels.states.shape == (len(IMAGES), len(imported.labels.tags))
        # The catch-all for a file's structure is no excuse for a fault in reading a table.
        assert name != "labels.csv" or "laid out" not in str(imported.problems)
