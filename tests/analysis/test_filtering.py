from pathlib import Path

import numpy as np
import pytest

from annotator_gui.analysis.filtering import Facts
from annotator_gui.analysis.ordering import Order
from annotator_gui.analysis.suspects import Suspects
from annotator_gui.dataset.dataset import Dataset, Imported
from annotator_gui.dataset.labels import Labels, Origin
from annotator_gui.dataset.query import QueryError
from annotator_gui.predictions import Predictions, ScoreMatrix
from tests.writable import writable

TAGS = ["sun", "sunset", "sea"]
IMAGES = [  # name, states, split, probabilities
    ("a/1.jpg", [1, 0, 1], 1, [0.9, 0.1, 0.2]),
    ("a/2.png", [0, 1, 0], 3, [0.7, 0.4, 0.6]),
    ("sun/3.jpg", [-1, -1, -1], 0, [0.8, 0.1, 0.1]),
    ("sun/a4.jpg", [-1, -1, 1], 2, [0.1, 0.1, 0.1]),  # its yes was accepted in bulk
    ("b/5.jpg", [1, 0, 0], 1, [0.0, 0.0, 0.0]),  # unreadable, so without a prediction
    ("b/6.jpg", [1, 0, 0], 1, [0.9, 0.1, 0.1]),  # excluded
]


@pytest.fixture
def facts():
    names, states, splits, probability = zip(*IMAGES, strict=True)
    labels = Labels.unlabelled(6, TAGS)
    writable(labels).states[:], labels.splits[:] = states, splits
    labels.complete[:] = (labels.states >= 0).all(axis=1)
    writable(labels).origins[3, 2], labels.excluded[5] = Origin.BULK, True
    dataset = Dataset(Path(), list(names), Imported(labels.copy()), labels, Path("none"))
    scores = np.array(probability, np.float32)
    predictions = Predictions(
        "made up", TAGS, ScoreMatrix.of(scores), np.full(3, 0.5), np.arange(6) != 4
    )
    clusters = np.array([[0, 0], [0, 1], [1, 0], [1, 0], [-1, -1], [1, 1]])
    rows, score = np.array([1, 0]), np.array([0.9, 0.1])
    suspects = Suspects(TAGS, rows, rows, rows > 0, score, score, np.zeros((2, 0)))
    return Facts(dataset, lambda: predictions, lambda: suspects, lambda: clusters)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("", [0, 1, 2, 3, 4]),
        ("sun", [0, 4]),
        ("su", [0, 1, 2, 3, 4]),
        ("a*", [0, 1, 3]),
        ("tag:sun*", [0, 1, 4]),
        ("predicted:sun", [0, 1, 2]),
        ("wrong:sun", [1]),
        ("missed:*", [0, 1]),
        ("correct:sun", [0]),
        ("score:sun>0.8", [0]),
        ("score:sun>=0.8", [0, 2]),
        ("score:sun<0.5", [3]),
        ("tags:<1", [2]),
        ("tags:2", [0]),
        ("errors:3", [1]),
        ("name:a", [3]),
        ("name:*.PNG", [1]),
        ("path:sun/", [2, 3]),
        ("split:test OR split:val", [1, 3]),
        ("split:none", [2]),
        ("cluster:1", [0, 1]),
        ("cluster:1.2", [1]),
        ("is:unlabelled", [2, 3]),
        ("is:unlabeled -is:partial", [2]),
        ("is:unconfirmed", [3]),
        ("is:suspect", [1]),
        ("is:excluded", [5]),
        ("is:edited", []),
    ],
)
def test_fields(facts, text, rows):
    assert np.flatnonzero(facts.matching(text)).tolist() == rows


def test_predicted_follows_the_top_k_switch(facts):
    facts.top = 2
    assert np.flatnonzero(facts.matching("predicted:sea")).tolist() == [0, 1]


def test_predictions_are_asked_for_only_when_needed(facts):
    facts.predictions = lambda: pytest.fail("predictions were computed")
    assert facts.matching("tag:sea tags:>1 is:labelled name:1").sum() == 1
    with pytest.raises(QueryError):
        facts.matching("missed:moon")


@pytest.mark.parametrize(
    "text",
    ["score:sun", "score:sun>80", "score:>0.5", "tags:sun", "is:odd", "cluster:0", "split:x"],
)
def test_a_term_that_makes_no_sense_is_refused(facts, text):
    with pytest.raises(QueryError):
        facts.matching(text)


@pytest.mark.parametrize(
    ("order", "rows"),
    [
        (Order(reverse=True), [4, 3, 2, 1, 0]),
        (Order("errors"), [1, 0, 2, 3, 4]),
        (Order("uncertainty"), [1, 0, 2, 3, 4]),
        (Order("score", "sun"), [0, 2, 1, 3, 4]),
        (Order("score", "sun", reverse=True), [3, 1, 2, 0, 4]),
    ],
)
def test_orders(facts, order, rows):
    assert order.sort(np.arange(5), facts).tolist() == rows
