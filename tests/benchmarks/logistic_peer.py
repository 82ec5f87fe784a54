"""The usual way to get held-out tag probabilities, which several benchmarks compare with."""

import warnings

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.multiclass import OneVsRestClassifier

from annotator_gui.features.batches import CORES


def logistic_regression(X, Y, strength=30):
    """5-fold one-vs-rest, a tag to a core. Left to BLAS's threads, it is ten times slower."""
    scores = np.zeros(Y.shape)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # tags absent from a fold
        for seen, held in KFold(5, shuffle=True, random_state=0).split(X):
            peer = OneVsRestClassifier(LogisticRegression(C=strength, max_iter=1000), n_jobs=CORES)
            scores[held] = peer.fit(X[seen], Y[seen]).predict_proba(X[held])
    return scores
