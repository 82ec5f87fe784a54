import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import ridge_regression
from sklearn.metrics import average_precision_score

from annotator_gui.arrays import chunks, subsample
from annotator_gui.taggers.ridge import penalty_trial
from annotator_gui.taggers.ridge.penalty_trial import MULTIPLES, PenaltyTrial
from annotator_gui.taggers.ridge.tagger import Ridge


@pytest.mark.parametrize(("useful_scale", "wants_more"), [(5.0, True), (0.1, False)])
def test_the_choice_is_that_of_plain_ridge_on_the_other_points(useful_scale, wants_more):
    random, least = np.random.default_rng(0), 30.0
    features = random.standard_normal((600, 300), np.float32)
    yes = features[:, :6] + 0.3 * random.standard_normal((600, 6)) > 1
    features[:, :6] *= useful_scale
    features[:, 6:] *= 1 if wants_more else 0.02
    features[:, 6:12] = features[:, 6:12] + (not wants_more) * 3 * features[:, :6].sum(1)[:, None]
    trial = PenaltyTrial(csr_array(yes.astype("f4")), np.ones(600, bool), 300)
    for part in chunks(600, 256):
        trial.take_in(np.arange(600)[part], features[part])

    held_out = np.isin(np.arange(600), subsample(np.arange(600), 120))
    weights = [ridge_regression(features[~held_out], yes[~held_out], least * m) for m in MULTIPLES]
    merits = [average_precision_score(yes[held_out], features[held_out] @ w.T) for w in weights]
    expected = next(
        m for m, merit in zip(MULTIPLES, merits, strict=True) if merit > max(merits) - 0.005
    )
    assert trial.best(np.triu(features.T @ features), least) == least * expected
    assert (expected > 1) == wants_more


def test_a_fit_with_many_images_to_a_landmark_uses_the_trials_penalty(monkeypatch):
    X = np.random.default_rng(0).standard_normal((1100, 8), np.float32)
    spreads = []
    for multiple in (1, 100):
        monkeypatch.setattr(penalty_trial, "MULTIPLES", (multiple,))
        spreads.append(Ridge(landmarks=16).fit(X, X[:, :3] > 1).decision_function(X).std())
    assert spreads[1] < 0.8 * spreads[0]
