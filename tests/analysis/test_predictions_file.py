import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator_gui.analysis.predictions_file import read_predictions
from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.labels import Labels
from annotator_gui.dataset.renames import Rename
from annotator_gui.errors import UserError
from tests.analysis.planted import make_world
from tests.writable import writable

NAMES = ["x/1.jpg", "x/2.jpg", "y/2.jpg"]
TAGS = ["cat", "sea lion", "label"]
SCORES = [[0.9, 0.25, 0], [0, 0.5, 0.75]]


def dataset():
    labels = Labels.unlabelled(3, TAGS)
    writable(labels).states[:] = 0
    return Dataset(Path("photos"), NAMES, Imported(labels), labels.copy(), Path("unused"))


def read(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_predictions(folder / name, dataset())


def lines(*records):
    return "\n".join(map(json.dumps, records))


LONG = "x/1.jpg,cat,0.9\nx/1.jpg,sea lion,0.25\nx/2.jpg,sea lion,0.5\nx/2.jpg,label,0.75\n"
WIDE = "x/1.jpg,0.9,0.25,\nx/2.jpg,,0.5,0.75\n"
FIRST, SECOND = {"cat": 0.9, "sea lion": 0.25}, {"sea lion": 0.5, "label": 0.75}
BOTH = {"x/1.jpg": FIRST, "x/2.jpg": SECOND}
SCORED = {
    "long.csv": "image,tag,score\n" + LONG,
    "headless.csv": LONG,
    "titled.csv": "Run 7,,\n\nFile name,Class,Confidence\n" + LONG + ",,\n",
    "german.csv": ("image,tag,score\n" + LONG).replace(",", ";").replace("0.", "0,"),
    "utf16.tsv": ("image,tag,score\n" + LONG).replace(",", "\t").encode("utf-16"),
    "boxes.csv": "image,tag,score\nx/1.jpg,cat,0.1\n" + LONG,
    "spelling.csv": "image,tag,score\n"
    + LONG.replace("sea l", "Sea_L").replace("x/", "C:\\d\\x\\"),
    "wide.csv": "image,cat,sea lion,label\n" + WIDE,
    "index.csv": ",cat,sea lion,label\n" + WIDE,
    "prefix.csv": "image,p_cat,p_sea_lion,p_label\n" + WIDE,
    "numbered.csv": ",path,cat,sea lion,label\n1,x/1,.9,.25,\n2,x/2,,.5,.75",
    "percent.csv": "image,cat,sea lion,label\nx/1.jpg,90,25,\nx/2.jpg,,50,75\n",
    "parallel.csv": "image,tags,scores\nx/1,cat|sea lion,.9|.25\nx/2,sea lion|label,.5|.75",
    "pandas.csv": "image,labels,pred,prob\n"
    + "".join(f'{n},cat,"{list(s)}","{list(s.values())}"\n' for n, s in BOTH.items()),
    "object.jsonl": lines(*({"image": n, "scores": s} for n, s in BOTH.items())),
    "parallel.jsonl": lines(
        *({"file_name": n, "tags": list(s), "scores": list(s.values())} for n, s in BOTH.items())
    ),
    "pairs.jsonl": lines(*({"image": n, "tags": list(s.items())} for n, s in BOTH.items())),
    "pipeline.jsonl": lines(
        *(
            {"image": n, "predictions": [{"label": t, "score": p} for t, p in s.items()]}
            for n, s in BOTH.items()
        )
    ),
    "long.jsonl": lines(
        *({"image": n, "tag": t, "score": p} for n, s in BOTH.items() for t, p in s.items())
    ),
    "flat.jsonl": lines(*({"image": n, **s} for n, s in BOTH.items())),
    "mapping.json": json.dumps(BOTH),
    "lines.json": lines(*({"image": n, "scores": s} for n, s in BOTH.items())),
}


@pytest.mark.parametrize("name", SCORED)
def test_every_layout_gives_the_same_scores(tmp_path, name):
    predictions, problems = read(tmp_path, name, SCORED[name])
    np.testing.assert_allclose(predictions.probability[:2], SCORES, rtol=1e-6)
    assert predictions.chosen(5).tolist() == [[1, 1, 0], [0, 1, 1], [0, 0, 0]]
    assert not predictions.held_out
    assert [problem.cause for problem in problems] == ["it lacks 1 of the labelled images: y/2.jpg"]


BARE = {
    "bars.csv": "image,tags\nx/1.jpg,sea lion|cat\nx/2.jpg,\n",
    "spaces.csv": "id,labels\nx/1,sea_lion cat\nx/2,\n",
    "rows.csv": "image,tag\nx/1.jpg,sea lion\nx/1.jpg,cat\nx/2.jpg,\n",
    "lists.jsonl": lines(
        {"image": "x/1.jpg", "tags": ["sea lion", "cat"]}, {"image": "x/2.jpg", "tags": []}
    ),
}


@pytest.mark.parametrize("name", BARE)
def test_bare_lists_keep_their_order_and_are_never_padded(tmp_path, name):
    predictions, _ = read(tmp_path, name, BARE[name])
    assert predictions.ready.tolist() == [True, True, False]
    assert predictions.top(2)[0].tolist() == [1, 0]
    for rule in (5, None):
        assert predictions.chosen(rule)[:2].tolist() == [[1, 1, 0], [0, 0, 0]]


def test_a_zero_in_a_table_of_decisions_is_not_a_candidate(tmp_path):
    predictions, _ = read(tmp_path, "p.csv", "image,cat,sea lion\nx/1.jpg,0,TRUE\nx/2.jpg,0,0")
    assert predictions.chosen(5)[:2].tolist() == [[0, 1, 0], [0, 0, 0]]
    assert predictions.ready[1]


def test_a_rank_column_orders_the_tags_as_our_own_predict_writes_it(tmp_path):
    text = "image,rank,tag,score\nx/1.jpg,1,label,0.2\nx/1.jpg,2,cat,0.8\n"
    predictions, _ = read(tmp_path, "p.csv", text)
    assert predictions.top(2)[0].tolist() == [2, 0]
    assert predictions.probability[0, 0] == pytest.approx(0.8)


def test_logits_become_probabilities_and_stay_distinct(tmp_path):
    np.savez(tmp_path / "p.npz", images=NAMES, tags=["cat"], scores=[[-1.0], [19], [20]])
    predictions, _ = read_predictions(tmp_path / "p.npz", dataset())
    low, high, higher = predictions.probability[:, 0]
    assert low == pytest.approx(1 / (1 + np.e))
    assert high < higher
    assert predictions.source == "p.npz (logits)"
    predictions, _ = read(tmp_path, "p.csv", "image,tag,logit\nx/1.jpg,cat,0")
    assert predictions.probability[0, 0] == 0.5


def test_what_did_not_match_is_named_and_the_rest_is_read(tmp_path):
    text = "image,tag,score\nx/1.jpg,cat,.9\n2.jpg,cat,.1\n9.jpg,cat,.1\nx/1.jpg,dog,.3\n"
    predictions, problems = read(tmp_path, "p.csv", text + "x/1.jpg,label,high\nx/2.jpg,cat,0,4")
    said = "\n".join(map(str, problems))
    for part in (
        "2.jpg is ambiguous",
        "no image 9.jpg",
        "no tag 'dog'",
        "line 6: 'high' is not a number",
        "line 7: it has 4 cells",
        "lacks 2 of the labelled images: x/2.jpg, y/2.jpg",
        "never gives 2 of the dataset's tags: sea lion, label",
    ):
        assert part in said
    assert predictions.chosen(5).sum() == 1


def test_a_renamed_tag_keeps_its_scores(tmp_path):
    renamed = dataset()
    writable(renamed.labels).tags[0] = "feline"
    renamed.journal.renames += [Rename("cat", "kitty"), Rename("kitty", "feline")]
    (tmp_path / "p.csv").write_text(SCORED["long.csv"])
    assert read_predictions(tmp_path / "p.csv", renamed)[0].probability[0, 0] == pytest.approx(0.9)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("p.csv", "", "empty"),
        ("p.csv", "image,tag,score\nz.jpg,cat,1", "none of this dataset's images"),
        ("p.csv", "image,tag,score\nx/1.jpg,17,1", r"none of its tags \(17\)"),
        ("p.csv", "image,a,b\nx/1.jpg,1,1", "needs the columns"),
        ("p.csv", "image,cat,cat\nx/1.jpg,1,1", "two columns"),
        ("p.jsonl", '{"image": "x/1.jpg", "scores": [1, 2]}', 'no "tags"'),
        ("p.npz", "text", "not a whole .npz"),
        ("p.pkl", "", "must end in"),
    ],
)
def test_a_useless_file_is_refused_with_its_cause(tmp_path, name, text, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, name, text)


def test_arrays_are_never_unpickled_or_guessed_at(tmp_path):
    file = tmp_path / "p.npz"
    for arrays, cause in (
        ({"tags": np.array(TAGS, object)}, "Python objects"),
        ({}, "array called tags"),
        ({"tags": TAGS[:2]}, r"is \(3, 3\) for 3 images and 2 tags"),
    ):
        np.savez(file, images=NAMES, scores=np.eye(3), **arrays)
        with pytest.raises(UserError, match=cause):
            read_predictions(file, dataset())


WORDS = st.sampled_from([*NAMES, *TAGS, "image", "tag", "tags", "score", "rank", "", "1", "-inf"])
VALUES = st.recursive(
    WORDS | st.floats() | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(WORDS, max_size=4), max_size=4), st.dictionaries(WORDS, VALUES))
def test_any_file_gives_probabilities_or_a_plain_refusal(tmp_path_factory, rows, record):
    files = {
        "p.csv": "\n".join(map(",".join, rows)),
        "p.jsonl": lines(record | {"image": NAMES[0]}),
        "p.json": lines(record),
    }
    for name, text in files.items():
        try:
            predictions, _ = read(tmp_path_factory.getbasetemp(), name, text)
        except UserError as error:
            assert "\n" not in str(error)
        else:
            assert ((predictions.probability >= 0) & (predictions.probability <= 1)).all()
            assert not np.isnan(predictions.probability).any()


@pytest.mark.parametrize("ranked", [False, True])
def test_a_long_file_needs_no_matrix_of_all_images_and_tags(tmp_path, ranked):
    names, tags = [f"{n}.jpg" for n in range(6000)], [f"t{n}" for n in range(6000)]
    labels = Labels.unlabelled(len(names), tags)
    many = Dataset(Path("photos"), names, Imported(labels), labels.copy(), Path("unused"))
    rows = [
        f"{name},{tags[n - place]},{score},{2 - place if ranked else place}"
        for n, name in enumerate(names)
        for place, score in enumerate([0.75, 0.25])
    ]
    (tmp_path / "p.csv").write_text("\n".join(["image,tag,score,rank", *rows]))
    tracemalloc.start()
    try:
        predictions, _ = read_predictions(tmp_path / "p.csv", many)
        assert tracemalloc.get_traced_memory()[1] < 4 * len(names) * len(tags)
    finally:
        tracemalloc.stop()
    assert predictions.top(2)[4000].tolist() == ([3999, 4000] if ranked else [4000, 3999])
    assert predictions.scores.block(np.array([4000]))[0, 3998:4001].tolist() == [0, 0.25, 0.75]


def test_a_count_of_the_rows_does_not_name_the_images(tmp_path):
    labels = Labels.unlabelled(2, TAGS)
    two = Dataset(Path("photos"), ["1.jpg", "2.jpg"], Imported(labels), labels.copy(), Path("none"))
    (tmp_path / "p.csv").write_text("id,photo_no,cat\n1,2,0.75\n2,1,0.25")
    assert read_predictions(tmp_path / "p.csv", two)[0].probability[:, 0].tolist() == [0.25, 0.75]


def test_one_stray_score_does_not_turn_probabilities_into_logits(tmp_path):
    many = make_world(20, 3).dataset
    scores = np.full((20, 3), 0.25)
    scores[0, 0] = np.inf
    np.savez(tmp_path / "p.npz", images=many.names, tags=many.labels.tags, scores=scores)
    predictions, problems = read_predictions(tmp_path / "p.npz", many)
    assert predictions.probability[0].tolist() == [1, 0.25, 0.25]
    assert "outside 0 to 1" in problems[0].cause
