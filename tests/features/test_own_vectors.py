import json

import numpy as np
import pytest

from annotator_gui.dataset.opening import open_dataset
from annotator_gui.errors import UserError
from annotator_gui.features.own_vectors import load_vectors

NAMES = ["a.jpg", "b.jpg", "sub/c.jpg", "sub/d.jpg"]


def test_vectors_are_matched_by_name_not_by_order(tmp_path):
    images = ["sub\\d.jpg", "/data/photos/sub/c.jpg", "b", "a.jpg"]
    np.savez(file := tmp_path / "v.npz", images=images, vectors=np.arange(8).reshape(4, 2))
    values, found, problems = load_vectors(file, NAMES)
    assert values.tolist() == [[6, 7], [4, 5], [2, 3], [0, 1]]
    assert values.dtype == np.float32 and found.all() and not problems


def test_bad_entries_are_reported_and_the_rest_are_used(tmp_path):
    images = ["a.jpg", "a.jpg", "b.jpg", "sub/c.jpg", "sub/c.jpg", "gone.jpg"]
    np.savez(file := tmp_path / "v.npz", images=images, vectors=[[1], [1], [np.nan], [2], [3], [4]])
    values, found, problems = load_vectors(file, NAMES)
    assert values.ravel().tolist() == [1, 0, 0, 0] and found.tolist() == [True, False, False, False]
    assert list(map(str, problems)) == [
        "v.npz, entry 6: there is no image gone.jpg",
        "b.jpg: its vector in v.npz holds NaN, infinity or a huge number",
        "sub/c.jpg: v.npz gives it two different vectors",
        "sub/d.jpg: v.npz has no vector for it",
    ]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"names": NAMES, "vectors": np.ones((4, 2))}, "but has names, vectors"),
        ({"images": NAMES, "vectors": np.ones((2, 4))}, r"each of the 4 names.*\(2, 4\)"),
        ({"images": NAMES, "vectors": np.ones(4)}, "one row for each"),
        ({"images": NAMES, "vectors": np.ones((4, 0))}, "one row for each"),
        ({"images": np.ones((4, 8, 8)), "vectors": np.ones((4, 2))}, "a list of names"),
        ({"images": NAMES, "vectors": [["1"]] * 4}, "real numbers"),
        ({"images": np.array(NAMES, object), "vectors": np.ones((4, 2))}, "not safe to load"),
        ({"images": ["x.png"], "vectors": [[1]]}, r"begins with 'x\.png'"),
        ({"images": NAMES, "vectors": np.full((4, 2), 1e300)}, "No image has a usable vector"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, arrays, message):
    np.savez(file := tmp_path / "v.npz", **arrays)
    with pytest.raises(UserError, match=message):
        load_vectors(file, NAMES)


def test_the_tagger_learns_from_them(run_cli, demo_folder, tmp_path):
    dataset = open_dataset(demo_folder)
    order = np.random.default_rng(0).permutation(len(dataset))

    def mean_precision(vectors):
        np.savez(tmp_path / "v.npz", images=np.array(dataset.names)[order], vectors=vectors)
        result = run_cli("evaluate", demo_folder, "--json", "--features", tmp_path / "v.npz")
        return json.loads(result.stdout)["map"]

    telling = dataset.labels.states == 1
    assert mean_precision(telling[order]) > 0.9 > 0.6 > mean_precision(telling)
