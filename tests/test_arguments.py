"""Rows, splits and counts mean the same to every function of the API, or are refused."""

import numpy as np
import pytest

from annotator_gui import api
from annotator_gui.dataset.labels import YES, Split
from annotator_gui.dataset.project import Answer, AssignSplit, SetTags

MASK = np.array([False, False, True, True])


@pytest.fixture
def dataset(tmp_path):
    (root := tmp_path / "photos").mkdir()
    for name in "abcd":
        (root / f"{name}.jpg").write_text(name)
    (root / "labels.csv").write_text("image,tags\na.jpg,sky\nb.jpg,sea\nc.jpg,sky\nd.jpg,sea")
    return api.open_dataset(root)


@pytest.fixture
def predictions(dataset, tmp_path):
    lines = [f"{name},0.6,0.3" for name in dataset.names]
    (file := tmp_path / "scores.csv").write_text("\n".join(["image,sky,sea", *lines]))
    return api.read_predictions(file, dataset)[0]


@pytest.fixture(params=["scope", "answer", "set tags", "export"])
def rows_reached(request, dataset, predictions, tmp_path):
    """Gives rows to one function, and returns those that it acted on."""

    def by_edit(edit):
        api.Editor(dataset).apply(edit)
        labels = api.open_dataset(dataset.root).labels
        return np.flatnonzero(labels.states[:, labels.tags.index("new")] == YES).tolist()

    def by_export(rows):
        text = api.export(dataset, "csv", tmp_path / "out.csv", rows).target.read_text()
        return [row for row, name in enumerate(dataset.names) if name in text]

    return {
        "scope": lambda rows: api.evaluate(
            dataset, predictions, api.Scope(rows=rows)
        ).rows.tolist(),
        "answer": lambda rows: by_edit(Answer(rows, "new")),
        "set tags": lambda rows: by_edit(SetTags(rows, tags="new")),
        "export": by_export,
    }[request.param]


@pytest.mark.parametrize("rows", [MASK, MASK.tolist(), [2, 3], range(2, 4), {3, 2}])
def test_a_mask_means_the_masked_rows(rows_reached, rows):
    assert rows_reached(rows) == [2, 3]


def test_rows_that_cannot_be_meant_are_refused_and_nothing_is_saved(rows_reached, dataset):
    for rows in (MASK[1:], [0, 4], [0, -1], [0.5], ["a.jpg"], [[0, 1], [2, 3]]):
        with pytest.raises(api.UserError, match=r"[Rr]ow|mask"):
            rows_reached(rows)
    assert not dataset.project_file.exists()


@pytest.mark.parametrize("word", ["val", "Valid", "validation", "dev"])
def test_a_split_is_spelt_the_same_everywhere(dataset, predictions, word, run_cli):
    api.tag(dataset, "name:a.jpg", split=word)
    api.Editor(dataset).apply(AssignSplit([1], word))
    run_cli("tag", dataset.root, "--where", "name:c.jpg", "--split", word)
    dataset = api.open_dataset(dataset.root)
    assert dataset.labels.splits.tolist() == [Split.VALIDATION] * 3 + [Split.NONE]
    assert api.where(dataset, f"split:{word}").tolist() == [0, 1, 2]
    assert api.evaluate(dataset, predictions, api.Scope(split=word)).rows.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "slip",
    [
        lambda dataset, _: api.tag(dataset, "", split="holdout"),
        lambda dataset, _: api.Editor(dataset).apply(AssignSplit([0], 7)),
        lambda dataset, _: api.Editor(dataset).apply(Answer([0], "sky", 2)),
        lambda dataset, scores: api.where(dataset, "predicted:sky", scores, top=-1),
        lambda _, scores: api.top_tags(scores, 4),
        lambda _, scores: api.top_tags(scores, MASK),
        lambda _, scores: api.top_tags(scores, 0, -1),
        lambda *_: api.Scope(split="none"),
        lambda *_: api.Scope(top=0),
        lambda *_: api.Scope(top=0.5),
        lambda *_: api.Scope(threshold=50),
        lambda *_: api.Scope(most_used=-3),
    ],
)
def test_other_slips_are_refused(dataset, predictions, slip):
    with pytest.raises(api.UserError):
        slip(dataset, predictions)
