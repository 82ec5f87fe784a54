import pickle

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_gui.dataset.dataset import Imported
from annotator_gui.dataset.labels import PER_IMAGE, UNKNOWN, Labels


def assert_same(ours, theirs):
    assert ours.tags == theirs.tags
    for name in PER_IMAGE:
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name), strict=True)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(1, 40), st.integers(0, 9), st.integers(0, 99))
def test_labels_reach_another_process_whole(images, tags, seed):
    random = np.random.default_rng(seed)
    labels = Labels.unlabelled(images, list("abcdefghi")[:tags])
    labels.states[:] = random.integers(-1, 2, (images, tags))
    labels.origins[:] = random.integers(0, 4, (images, tags))
    labels.complete[:] = random.random(images) < 0.5
    rows = random.integers(images, size=seed % 7)

    sent, imported = pickle.loads(
        pickle.dumps(pickle.loads(pickle.dumps((labels, Imported(labels)))))
    )
    for arrived in (sent, imported.labels):
        assert_same(arrived.take(rows), labels.take(rows))
        assert_same(arrived.copy(), labels)
        assert arrived.tags_of(images - 1) == labels.tags_of(images - 1)
        assert_same(arrived, labels)
    sent.add_tags(["new"])
    assert (sent.states[:, -1] == UNKNOWN).all()
    assert not sent.origins[:, -1].any()
