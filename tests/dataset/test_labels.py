"""Sparse labels, against plain matrices."""

import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_gui import api
from annotator_gui.dataset.labels import (
    ALL,
    IS_KNOWN,
    IS_NO,
    IS_UNCONFIRMED,
    IS_YES,
    NO,
    ORIGIN,
    STATE,
    UNKNOWN,
    YES,
    Labels,
    code_of,
)
from annotator_gui.dataset.project import Answer, Complete, DeleteTag, RenameTag
from annotator_gui.dataset.vocabulary import Vocabulary
from annotator_gui.errors import UserError

KINDS = (IS_YES, IS_NO, IS_KNOWN, ~IS_KNOWN, IS_UNCONFIRMED)


def assert_reads_as(labels, codes, random):
    images, tags = codes.shape
    np.testing.assert_array_equal(labels.states, STATE[codes], strict=True)
    np.testing.assert_array_equal(labels.origins, ORIGIN[codes], strict=True)
    rows, columns = random.integers(images, size=9), random.permutation(tags)[:3]
    np.testing.assert_array_equal(labels.block(rows, columns), STATE[codes[np.ix_(rows, columns)]])
    np.testing.assert_array_equal(labels.take(rows).states, STATE[codes[rows]])
    np.testing.assert_array_equal(labels.at(rows, columns[0]), STATE[codes[rows, columns[0]]])
    for kind in KINDS:
        np.testing.assert_array_equal(labels.packed(kind), np.packbits(kind[codes], axis=1))
        for some in (rows, ALL):
            mask = kind[codes[some]]
            np.testing.assert_array_equal(labels.pairs(kind, some), np.nonzero(mask))
            np.testing.assert_array_equal(labels.count_per_tag(kind, some), mask.sum(axis=0))
            np.testing.assert_array_equal(labels.count_per_image(kind, some), mask.sum(axis=1))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.sampled_from([1, 7, 1024, 2100]), st.integers(0, 999))
def test_any_changes_leave_what_they_would_in_a_matrix(images, seed):
    random = np.random.default_rng(seed)
    states = random.integers(-(seed % 2), 2, (images, 4))
    labels, codes = Labels.from_states(states, list("abcd")), code_of(states)
    for step in range(12):
        before, earlier = labels.copy(), codes.copy()
        rows = np.unique(random.integers(images, size=random.choice([1, 30, 3000])))
        columns, origin = random.permutation(codes.shape[1])[:2], random.integers(4)
        match random.integers(5):
            case 0:
                states = random.integers(-1, 2, len(rows))
                labels.set_pairs(rows, columns[0], states, origin)
                codes[rows, columns[0]] = code_of(states, origin)
            case 1:
                kind, cells = KINDS[step % len(KINDS)], np.ix_(rows, columns)
                labels.fill(rows, columns, kind, NO, origin)
                codes[cells] = np.where(kind[codes[cells]], code_of(NO, origin), codes[cells])
            case 2:
                labels.put(rows, labels.take(rows[::-1]))
                codes[rows] = codes[rows[::-1]]
            case 3:
                labels.add_tags([f"new {step}"])
                codes = np.pad(codes, ((0, 0), (0, 1)))
            case 4 if len(labels.tags) > 2:
                labels.use(labels.vocabulary.without(labels.tags[columns[0]]))
                codes = np.delete(codes, columns[0], axis=1)
        assert_reads_as(pickle.loads(pickle.dumps(labels)), codes, random)
        assert_reads_as(before, earlier, random)
        if labels.tags == before.tags:
            expected = (STATE[codes] != STATE[earlier]).any(axis=1)
            np.testing.assert_array_equal(labels.differs_from(before), expected)
    other = labels.in_vocabulary(Vocabulary.of(["stranger", *labels.tags[::-1]]))
    assert_reads_as(other, np.pad(codes[:, ::-1], ((0, 0), (1, 0))), random)


def test_a_large_vocabulary_costs_no_more_than_its_yeses():
    tracemalloc.start()
    labels = Labels.unlabelled(50_000, [f"tag {number}" for number in range(20_000)])
    labels.fill(np.arange(50_000), ALL, ~IS_KNOWN, NO)
    labels.set_pairs(np.arange(50_000), np.arange(50_000) % 20_000, YES)
    labels.add_tags(["new"])
    assert labels.count_per_tag(IS_NO)[[0, -1]].tolist() == [49_997, 0]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000_000  # a matrix would take 1,000 MB


def test_the_whole_matrix_cannot_be_written_and_follows_edits():
    labels = Labels.unlabelled(2, ["a"])
    with pytest.raises(ValueError, match="read-only"):
        labels.states[0, 0] = YES
    labels.set_pairs(0, 0, YES)
    assert labels.states.tolist() == [[YES], [UNKNOWN]]


def test_an_image_keeps_the_order_of_its_tags_and_a_tag_its_id(demo_folder):
    (demo_folder / "labels.csv").write_text("image,tags\nscene_0001.jpg,zebra|ant|moth\n")
    dataset = api.open_dataset(demo_folder)
    editor, labels, row = api.Editor(dataset), dataset.labels, dataset.names.index("scene_0001.jpg")
    zebra = labels.vocabulary.ids[labels.vocabulary.column("zebra")]
    editor.apply([Answer([row], "bee"), Answer([row], "zebra"), Complete([row])])
    editor.apply([RenameTag("zebra", "horse"), DeleteTag("ant")])
    assert labels.ordered_tags_of(row) == ["horse", "moth", "bee"]
    assert labels.vocabulary.ids[labels.vocabulary.column("horse")] == zebra
    editor.undo(2)
    assert labels.ordered_tags_of(row) == ["zebra", "ant", "moth"]


def test_relations_between_tags_outlast_renaming_and_deleting():
    vocabulary = Vocabulary.of(["place", "France", "Paris", "night"])
    vocabulary = vocabulary.related("France", "place").related("Paris", "France", ["Lutetia"])
    vocabulary = vocabulary.related("night", group="time").renamed("place", "Places")
    assert vocabulary.ancestors("Lutetia") == ["France", "Places"]
    assert vocabulary.without("France").ancestors("Paris") == ["Places"]
    assert vocabulary.renamed("night", "dark").relations_of("dark").group == "time"
    with pytest.raises(UserError, match="which is under it"):
        vocabulary.related("Places", "Paris")
    with pytest.raises(UserError, match="already means another tag"):
        vocabulary.related("night", aliases=["Lutetia"])
