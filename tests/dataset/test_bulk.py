from pathlib import Path

import numpy as np
import pytest

from annotator_gui.dataset import bulk, tally
from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.labels import NO, UNKNOWN, YES, Labels, Origin, Split
from annotator_gui.dataset.spelling import checked_tag, completions, likely_duplicates
from annotator_gui.dataset.stratify import stratified_split
from annotator_gui.errors import UserError
from tests.writable import writable

SHARES = {Split.TRAIN: 70, Split.VALIDATION: 10, Split.TEST: 20}


@pytest.fixture
def labels():
    labels = Labels.unlabelled(4, ["sky", "sea"])
    writable(labels).states[:] = [[YES, NO], [NO, YES], [UNKNOWN, UNKNOWN], [YES, UNKNOWN]]
    labels.complete[:2] = True
    writable(labels).origins[3, 0] = Origin.BULK
    return labels


def carry_out(plan, labels):
    """Also checks that the plan changes exactly the images that it says it will."""
    before = labels.copy()
    for edit in plan.edits:
        edit.apply(Dataset(Path(), [], Imported(before), labels, Path()))
    differs = (labels.states != before.states) | (labels.origins != before.origins)
    changed = differs.any(axis=1) | (labels.splits != before.splits)
    assert np.flatnonzero(changed).tolist() == plan.rows.tolist()
    return plan.name


def test_adding_a_tag_says_nothing_of_an_unlabelled_images_other_tags(labels):
    plan = bulk.retag(labels, np.arange(3), ["sky"], [])
    assert carry_out(plan, labels) == "Add “sky” to 2 images"
    assert labels.states[2].tolist() == [YES, UNKNOWN]
    assert not labels.complete[2]


def test_removing_a_tag_leaves_unknown_unknown(labels):
    carry_out(bulk.retag(labels, np.arange(4), [], ["sea"]), labels)
    assert labels.states[:, 1].tolist() == [NO, NO, UNKNOWN, UNKNOWN]


def test_a_replaced_tag_stays_unconfirmed_until_it_is_confirmed(labels):
    carry_out(bulk.replace_tag(labels, np.arange(4), "sky", "sea"), labels)
    assert labels.states[[0, 3]].tolist() == [[NO, YES], [NO, YES]]
    assert labels.answers()[3].tolist() == [UNKNOWN, UNKNOWN]
    carry_out(bulk.confirm(labels, np.arange(4)), labels)
    assert labels.answers()[3].tolist() == [NO, YES]


def test_finishing_confirms_and_denies_the_rest_but_leaves_an_untouched_image(labels):
    plan = bulk.finish(labels, np.arange(4))
    plan.edits[-1].vocabulary = labels.tags  # as the editor would
    assert carry_out(plan, labels) == "Finish labelling 1 image"
    assert labels.answers()[2:].tolist() == [[UNKNOWN, UNKNOWN], [YES, NO]]
    assert labels.complete.tolist() == [True, True, False, True]


def test_the_tally_leaves_out_excluded_images(labels):
    counts = tally.Tally.of(labels)
    assert (counts.tags.tolist(), counts.unconfirmed) == ([2, 1], 1)
    labels.excluded[3] = True
    counts = counts.after(labels, np.array([3]))
    assert (counts.tags.tolist(), counts.unconfirmed) == ([1, 1], 0)


def test_a_split_counts_only_the_images_that_move(labels):
    labels.splits[0] = Split.TEST
    plan = bulk.assign_splits(labels, np.arange(2), Split.TEST)
    assert carry_out(plan, labels) == "Assign the test split to 1 image"


def test_a_stratified_split_shares_out_every_tag_and_keeps_duplicates_together():
    random = np.random.default_rng(0)
    labels = Labels.unlabelled(1000, [f"tag{number}" for number in range(30)])
    writable(labels).states[:] = random.random((1000, 30)) < np.geomspace(0.3, 0.01, 30)
    groups = np.minimum(np.arange(1000), 800 + np.arange(1000) % 100)
    labels.splits[999] = Split.VALIDATION
    splits = stratified_split(labels, np.arange(999), groups, SHARES, seed=0)

    assert np.array_equal(splits[800:899], splits[900:999])
    assert splits[899] == Split.VALIDATION
    assert np.bincount(splits)[1:] == pytest.approx([700, 100, 200], abs=3)

    def imbalance(splits):
        has = labels.states[:999]
        return np.abs(has[splits == Split.TEST].sum(axis=0) - 0.2 * has.sum(axis=0)).mean()

    assert imbalance(splits) < imbalance(random.permutation(splits)) / 3


def test_likely_duplicates_are_found_and_ordinary_words_left_alone():
    counts = {"Sky": 2, "sky": 90, "tiger": 50, "tigers": 9, "tgier": 1, "pony": 4, "ponies": 3}
    counts |= {"horse": 40, "house": 30, "cat": 50, "car": 1, "class1": 1, "class2": 80}
    counts |= {"palm tree": 5, "palm_tree": 1, "flower": 60, "flowr": 2, "grass": 99, "glass": 9}
    assert set(likely_duplicates(list(counts), np.array(list(counts.values())))) == {
        ("Sky", "sky", "case or spacing"),
        ("palm_tree", "palm tree", "case or spacing"),
        ("tigers", "tiger", "plural"),
        ("ponies", "pony", "plural"),
        ("tgier", "tiger", "typing slip"),
        ("flowr", "flower", "typing slip"),
    }


def test_completion_puts_the_exact_tag_first_then_beginnings_by_weight():
    tags = ["sunset", "Sun", "sunrise", "midsun", "moon"]
    assert completions("sun", tags, np.array([1, 0, 2, 9, 9]), most=9) == [1, 2, 0, 3]


@pytest.mark.parametrize("text", [" ", "two\nlines", "x" * 201])
def test_what_cannot_be_a_tag_is_refused(text):
    with pytest.raises(UserError, match="A tag can"):
        checked_tag(text)
