"""A file that holds the truth beside a model's predictions is scored by the predictions."""

import json

import numpy as np
import pytest

from annotator_gui import api

NAMES = ["a.jpg", "b.jpg", "c.jpg", "d.jpg"]
TAGS = ["cat", "sea lion"]
# The model is wrong about every image. These are the facts of the images 0 and 2, and 1 and 3.
FACTS = [
    {"truth": "cat", "guess": "sea lion", "answers": [1, 0], "calls": [0, 1], "odds": [0.2, 0.7]},
    {"truth": "sea lion", "guess": "cat", "answers": [0, 1], "calls": [1, 0], "odds": [0.9, 0.1]},
] * 2
GUESSED = [[False, True], [True, False]] * 2


@pytest.fixture
def dataset(tmp_path):
    (root := tmp_path / "photos").mkdir()
    for name in NAMES:
        (root / name).write_text(name)
    (root / "labels.csv").write_text(table("tags", "{truth}"))
    return api.open_dataset(root)


@pytest.fixture
def read(dataset, tmp_path):
    def read(text, name="model.csv"):
        (tmp_path / name).write_text(text)
        return api.read_predictions(tmp_path / name, dataset)

    return read


def table(headings, *rows):
    """Each of `rows` is filled in for every image."""
    lines = [
        f"{name},{row.format(name=name, **facts)}"
        for name, facts in zip(NAMES, FACTS, strict=True)
        for row in rows
    ]
    return "\n".join([f"image,{headings}", *lines])


def both(fact):
    return f"{{{fact}[0]}},{{{fact}[1]}}"


ANSWERS, CALLS, ODDS = map(both, ("answers", "calls", "odds"))
PAIRS = [f"{tag},{{answers[{n}]}},{{odds[{n}]}}" for n, tag in enumerate(TAGS)]
DECIDED_PAIRS = [pair.replace("odds", "calls") for pair in PAIRS]


@pytest.mark.parametrize("models_cells", [ODDS, CALLS])
@pytest.mark.parametrize(
    ("truth", "model"),
    [
        ("{}", "pred_{}"),
        ("{}", "{}_pred"),
        ("{}", "{}_score"),
        ("{}", "Prob ({})"),
        ("label_{}", "prob_{}"),
        ("true_{}", "{}"),
        ("{}_gt", "resnet.{}"),
        ("y_true_{}", "y_pred_{}"),
    ],
)
def test_wide_tables(read, truth, model, models_cells):
    headings = [form.format(tag) for form in (truth, model) for tag in ("cat", "sea_lion")]
    predictions, problems = read(table(",".join(headings), f"{ANSWERS},{models_cells}"))
    assert (predictions.chosen(None).tolist(), problems) == (GUESSED, [])


@pytest.mark.parametrize(
    "text",
    [
        table("cat,sea lion,cat,sea lion", f"{ANSWERS},{ODDS}"),
        table("cat,sea lion,image,cat,sea lion", f"{ODDS},{{name}},{ANSWERS}"),
        table("cat,sea lion,cat.1,sea lion.1", f"{ANSWERS},{ODDS}"),
        table("cat_x,sea lion_x,cat_y,sea lion_y", f"{ANSWERS},{ODDS}"),
    ],
)
def test_where_only_the_numbers_tell_the_choice_is_reported(read, text):
    predictions, (problem,) = read(text)
    assert predictions.chosen(None).tolist() == GUESSED
    assert "are taken as the model's" in problem.cause


@pytest.mark.parametrize(
    "text",
    [
        table("label,prediction", "{truth},{guess}"),
        table("label,pred_label", "{truth},{guess}"),
        table("y_true,y_pred", "{truth},{guess}"),
        table("class,PredictedClass,confidence", "{truth},{guess},0.8"),
        table("true_label,label,score", "{truth},{guess},0.8"),
        table("label,label_score,pred,pred_score", "{truth},1,{guess},0.8"),
        table("tags,split,labelled,predicted_tags", "{truth},,full,{guess}"),
        table("cat,sea lion,predicted_tags", ANSWERS + ",{guess}"),
        table("label,pred,prob_cat,prob_sea_lion", "{truth},{guess}," + ODDS),
        table("ground_truth,y_hat", "{truth},{guess}"),
        table("tag,label,prediction", *PAIRS),
        table("tag,y_true,y_score", *PAIRS),
        table("tag,true_score,score", *PAIRS),
        table("tag,y_true,y_pred", *DECIDED_PAIRS),
    ],
    ids=lambda text: text.splitlines()[0],
)
def test_long_tables_and_lists(read, text):
    predictions, problems = read(text)
    assert (predictions.chosen(None).tolist(), problems) == (GUESSED, [])


def by_tag(values, form="{}"):
    return {form.format(tag): value for tag, value in zip(TAGS, values, strict=True)}


@pytest.mark.parametrize(
    "record",
    [
        lambda f: {"tags": [f["truth"]], "predicted_tags": [f["guess"]]},
        lambda f: {"labels": [f["truth"]], "pred_labels": [f["guess"]]},
        lambda f: {"labels": by_tag(f["answers"]), "y_pred": by_tag(f["odds"])},
        lambda f: {"labels": [f["truth"]], "scores": by_tag(f["odds"])},
        lambda f: {"tags": TAGS, "y_true": f["answers"], "y_pred": f["odds"]},
        lambda f: by_tag(f["answers"]) | by_tag(f["odds"], "pred_{}"),
    ],
)
@pytest.mark.parametrize("keyed", [False, True])
def test_json(read, record, keyed):
    records = dict(zip(NAMES, map(record, FACTS), strict=True))
    listed = [{"image": name, **fields} for name, fields in records.items()]
    predictions, problems = read(json.dumps(records if keyed else listed), "model.json")
    assert (predictions.chosen(None).tolist(), problems) == (GUESSED, [])


def test_a_record_without_predictions_is_not_scored_by_its_truth(read):
    records = [
        {"image": "a.jpg", "tags": ["cat"], "predicted_tags": ["sea lion"]},
        {"image": "c.jpg", "tags": ["cat"]},
    ]
    predictions, _ = read(json.dumps(records), "model.json")
    assert predictions.ready.tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    "keys", [("labels", "scores"), ("y_true", "y_pred"), ("true_scores", "pred_probs")]
)
def test_arrays(dataset, tmp_path, keys):
    matrices = ([facts[fact] for facts in FACTS] for fact in ("answers", "odds"))
    arrays = dict(zip(keys, matrices, strict=True))
    np.savez(tmp_path / "model.npz", images=NAMES, classes=TAGS, **arrays)
    predictions, _ = api.read_predictions(tmp_path / "model.npz", dataset)
    assert predictions.chosen(None).tolist() == GUESSED


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (table("cat,sea lion,cat.1,sea lion.1", f"{ANSWERS},{CALLS}"), "'cat', 'cat.1'"),
        (table("a_pred_cat,b_pred_cat", ODDS), "'a_pred_cat', 'b_pred_cat'"),
        (table("tags,labels", "{truth},{guess}"), "'tags', 'labels'"),
        (table("label,resnet", "{truth},{guess}"), "'label', 'resnet'"),
        (table("true_cat,true_sea_lion", ANSWERS), "truth .'true_cat', 'true_sea_lion'"),
        (table("true_label", "{truth}"), "truth .'true_label'"),
        (table("label,pred", "{truth},{calls[1]}"), "none of its tags"),
    ],
)
def test_what_cannot_be_told_apart_is_refused_by_name(read, text, named):
    with pytest.raises(api.UserError, match=named):
        read(text)


@pytest.mark.parametrize("text", [table("cat,sea lion", ANSWERS), table("tags", "{truth}")])
@pytest.mark.parametrize("edited", [False, True])
def test_a_copy_of_the_labels_is_called_one(read, dataset, text, edited):
    if edited:
        api.tag(dataset, "name:a.jpg", add="sea lion")
    predictions, (problem,) = read(text)
    assert "exactly the dataset's own labels" in problem.cause
    assert "the same as the labels" in api.evaluate(dataset, predictions).as_dict()["model"]


def test_a_model_that_is_simply_right_is_not_suspected(read):
    assert read(table("sea lion,cat", ODDS))[1] == []


def test_an_unknown_tag_is_not_taken_for_a_known_one_with_a_prefix(read):
    predictions, (problem,) = read(table("cat,sea lion,score cat", ODDS + ",1"))
    assert predictions.chosen(None).tolist() == GUESSED
    assert "'score cat'" in problem.cause


def test_a_long_table_is_scored_by_its_fractions_whatever_their_heading(read):
    rows = "cat,{answers[0]},{odds[0]}", "sea lion,{answers[1]},{odds[1]}"
    predictions, problems = read(table("tag,y,p", *rows))
    assert (np.asarray(predictions.probability) > 0.5).tolist() == GUESSED
    assert "'p' is taken as the model's scores" in str(problems[0])


@pytest.mark.parametrize(("headings", "cells"), [("p,q", "0.2,0.7"), ("y,z", "1,-2.5")])
def test_a_long_table_whose_scores_are_in_doubt_is_refused(read, headings, cells):
    with pytest.raises(api.UserError, match="call the model's column score"):
        read(table(f"tag,{headings}", f"cat,{cells}", f"sea lion,{cells}"))
