"""Whether a model's held-out scores for a tag are any better than chance."""

import numpy as np
from scipy.special import expit, logit, logsumexp

from annotator_gui.dataset.labels import NO, YES

# The AUC of a tag that the model can see is taken to be one of these, the higher the likelier.
USEFUL_AUCS = np.linspace(0.6, 0.99, 14)[:, None]
AUC_WEIGHTS = (USEFUL_AUCS - 0.5) / (USEFUL_AUCS - 0.5).sum()
# Images that are held out in turn score each other, so their AUC varies more than a test set's.
VARIANCE_INFLATION = 1.8
USUAL_SHARE, PRIOR_TAGS = 0.8, 2  # of tags that a model can see, and how many tags that counts as


def chance_of_skill(scores: np.ndarray, answers: np.ndarray, fewest: int = 1) -> np.ndarray:
    """For each tag, the chance that its scores (images, tags) tell its yeses from its noes.

    It is NaN for a tag with under `fewest` yeses or noes. A tag with few answers is expected to
    be like the others: on noise none is trusted, and among tags that work it gets the benefit.
    """
    yeses, noes = (np.count_nonzero(answers == state, axis=0) for state in (YES, NO))
    measured = np.flatnonzero(np.minimum(yeses, noes) >= fewest)
    auc = np.fromiter(map(_auc, scores.T[measured], answers.T[measured]), float, len(measured))
    yeses, noes = yeses[measured], noes[measured]

    def log_likelihood(true_auc: np.ndarray | float) -> np.ndarray:
        variance = VARIANCE_INFLATION * _auc_variance(true_auc, yeses, noes)
        # Scores that are worse than chance are no more use than those that equal it.
        return -(np.square(auc.clip(0.4, 1) - true_auc) / variance + np.log(variance)) / 2

    useful = logsumexp(log_likelihood(USEFUL_AUCS), axis=0, b=AUC_WEIGHTS)
    evidence, share = useful - log_likelihood(0.5), USUAL_SHARE
    for _ in range(50):  # expectation-maximisation of the share of tags that work
        skilled = expit(evidence + logit(share))
        share = (skilled.sum() + PRIOR_TAGS * USUAL_SHARE) / (len(skilled) + PRIOR_TAGS)
    chances = np.full(answers.shape[1], np.nan)
    chances[measured] = skilled
    return chances


def _auc(scores: np.ndarray, answers: np.ndarray) -> float:
    """How often a yes scores above a no, on the scale that it would have without ties.

    Where most images get no vote at all, a few yeses at the top move the plain figure little.
    """
    noes, yeses = np.sort(scores[answers == NO]), scores[answers == YES]
    below = noes.searchsorted(yeses, "left") + noes.searchsorted(yeses, "right")
    lowest = min(noes[0], yeses.min())
    tied = (np.sum(noes == lowest) + np.sum(yeses == lowest)) / (len(noes) + len(yeses))
    return 0.5 + (below.mean() / (2 * len(noes)) - 0.5) / np.sqrt(1 - tied**3 + 1e-9)


def _auc_variance(auc: np.ndarray | float, yeses: np.ndarray, noes: np.ndarray) -> np.ndarray:
    """Hanley and McNeil's approximation, made the same for yeses and noes."""
    overlap = (auc / (2 - auc) + 2 * auc**2 / (1 + auc)) / 2 - auc**2
    return (auc * (1 - auc) + (yeses + noes - 2) * overlap) / (yeses * noes)
