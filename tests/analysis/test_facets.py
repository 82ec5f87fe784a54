"""Each bucket's term matches exactly the images that it counts, and no image is in two."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_gui import api
from annotator_gui.analysis.facets import buckets_of, subfolders
from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.fields import Field, Fields
from annotator_gui.dataset.labels import Labels

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
CELLS = (
    st.integers(-50, 5000).map(str),
    st.floats(-1e6, 1e6).map("{:.6g}".format),
    st.floats(0, 1).map(repr),
    st.datetimes().map(lambda moment: moment.isoformat(timespec="seconds")),
    st.dates().map(lambda day: day.replace(2024).isoformat()),
    st.text("aA *?\"'\\:.é<", max_size=4),
)


def facts_of(names, cells=()):
    labels = Labels.unlabelled(len(names))
    fields = Fields({"x": Field.of_cells(len(names), np.arange(len(cells)), cells)})
    imported = Imported(labels, fields=fields)
    return api.facts_about(Dataset(Path(), names, imported, labels, Path(), fields=fields))


@quick
@given(st.one_of(*(st.lists(cells | st.just(""), min_size=20, max_size=60) for cells in CELLS)))
def test_buckets_divide_the_images_with_a_value(cells):
    facts = facts_of(list(map(str, range(len(cells)))), cells)
    field = facts.dataset.fields["x"]
    buckets = buckets_of(field, field.counts())
    masks = [facts.matching(f"x:{bucket.condition}") for bucket in buckets]
    assert [mask.sum() for mask in masks] == [bucket.images for bucket in buckets]
    assert (sum(masks) == np.array([bool(cell.strip()) for cell in cells])).all()


@quick
@given(st.lists(st.lists(st.sampled_from(["a", "A", "a b", "a0", "*"]), max_size=3), min_size=1))
def test_each_folder_counts_all_that_is_beneath_it(paths):
    facts = facts_of(["/".join([*path, "x.jpg"]) for path in paths])
    field, waiting, seen = api.field_named(facts.dataset, "folder"), [()], set()
    for parent in waiting:
        for bucket in subfolders(field, field.counts(), "/".join(parent)):
            seen.add(own := (*parent, bucket.title))
            beneath = [tuple(path[: len(own)]) == own for path in paths]
            assert bucket.images == sum(beneath)
            assert own == ("*",) or facts.matching(f"folder:{bucket.condition}").tolist() == beneath
            waiting += [own] * bool(bucket.folder)
    assert seen == {tuple(path[: depth + 1]) for path in paths for depth in range(len(path))}


@pytest.mark.parametrize(
    ("cells", "titles"),
    [
        ([*map(str, range(100)), "9000"], ["0 – 19", "20 – 39", "40 – 59", "60 – 79", "80 – 9000"]),
        (["2023-12-31", "2024-01-01"], ["2023", "2024"]),
        (["2024-06-30", "2024-06-01 10:00"], ["2024-06-01", "2024-06-30"]),
    ],
)
def test_ranges_are_round_and_as_fine_as_the_values_need(cells, titles):
    field = Field.of_cells(len(cells), np.arange(len(cells)), cells)
    assert [bucket.title for bucket in buckets_of(field, field.counts())] == titles
