"""Arbitrary tags and file names go through each writer and come back through its reader."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator_gui.dataset.formats.changes import plan_import
from annotator_gui.dataset.formats.export import plan_export, write_export
from annotator_gui.dataset.formats.names import fold
from annotator_gui.dataset.formats.reading import LabelSource
from annotator_gui.dataset.formats.tag_lists import clean_tag
from annotator_gui.dataset.formats.writers.catalog import WRITERS
from annotator_gui.dataset.formats.xmp_packet import NOT_IN_XML
from annotator_gui.dataset.labels import UNKNOWN, YES, Labels, Origin
from annotator_gui.dataset.project import Editor
from tests.writable import writable

AWKWARD = [*"=+-@'\"|,;[]()<>&%.\\ \t\n01aAé猫", "cat", "Paris, France", "NaN", "a.jpg", "\u2028"]
HEADINGS = ["image", "tags", "split", "labelled", "id", "score", "0 0.1 0.1 0.1 0.1", "['a']"]
letters = st.sampled_from(AWKWARD) | st.characters(codec="utf-8", exclude_characters="\0/")
texts = st.lists(letters, min_size=1, max_size=4).map("".join)
tags = (texts | st.sampled_from(HEADINGS)).map(clean_tag).filter(bool)
names = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "a/", "b/", "test/"]),
    (texts | st.sampled_from(["1", "\\"])).filter(lambda text: text[0] != "."),
    st.sampled_from([".jpg", ".png"]),
)


@st.composite
def cases(draw):
    images = draw(st.lists(names, min_size=1, max_size=4, unique_by=fold))
    labels = Labels.unlabelled(
        len(images), draw(st.lists(tags, min_size=1, max_size=4, unique=True))
    )
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    writable(labels).states[:] = random.choice([1, 1, 0, 0, -1], labels.states.shape)
    writable(labels).states[0, 0] = YES
    origins = random.integers(0, 4, labels.states.shape) * (labels.states != UNKNOWN)
    origins[0, 0] = Origin.TYPED
    writable(labels).origins[:] = origins
    labels.complete[:] = random.integers(0, 2, len(images))
    labels.splits[:] = random.integers(0, 4, len(images))
    return images, labels


def cells(labels, values, wanted):
    return {(r, labels.tags[c]): int(values[r, c]) for r, c in np.argwhere(wanted).tolist()}


def present(labels):
    return set(cells(labels, labels.states, labels.states == YES))


def answers(labels):
    return cells(labels, labels.states, labels.states != UNKNOWN)


@pytest.mark.parametrize("format_", WRITERS)
@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(case=cases())
def test_round_trip(new_folder, format_, case):
    images, written = case
    folder = new_folder().images(*images)
    dataset = folder.open(LabelSource(format="none"))
    dataset.labels = written
    plan = plan_export(dataset, format_, folder.root.with_name("out" + WRITERS[format_].suffix))
    write_export(plan)
    if format_ == "changes":
        theirs = folder.open(LabelSource(format="none"))
        taken = plan_import(theirs, plan.target)
        Editor(theirs).apply(taken.edits(taken.conflicts))
        read = theirs.labels
    else:
        read = folder.open(plan.target).labels

    if format_ in ("one-hot", "txt", "xmp"):
        writable(written).states[written.origins == Origin.BULK] = UNKNOWN
    lost = present(written) - present(read)
    assert present(read) <= present(written)
    if lost:
        assert format_ == "xmp" and all(NOT_IN_XML.search(tag) for _, tag in lost)
        assert any("XML forbids" in loss for loss in plan.losses)
    if format_ not in ("txt", "xmp"):
        assert answers(read).items() <= answers(written).items()
        assert read.splits.tolist() == written.splits.tolist()
    if format_ == "csv":  # all but the tags that are on no image
        used = {tag for _, tag in present(written)}
        assert {pair for pair in answers(written) if pair[1] in used} <= answers(read).keys()
    if format_ in ("one-hot", "jsonl", "changes"):
        assert answers(read) == answers(written)
    if format_ in ("jsonl", "changes"):
        assert cells(read, read.origins, read.origins) == cells(
            written, written.origins, written.origins
        )
        assert read.complete.tolist() == written.complete.tolist()
    if format_ in ("one-hot", "jsonl"):
        assert read.tags == written.tags
