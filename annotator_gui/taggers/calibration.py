"""From any method's held-out scores to probabilities, and from those to a suggested set."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, logit

from annotator_gui.arrays import subsample
from annotator_gui.dataset.labels import NO, UNKNOWN, YES

SAMPLED_PAIRS = 2_000_000
SMALLEST_BIN = 16
LEAST_SLOPE = 0.02  # log-odds per bin, so that probabilities keep the order of the scores

CANDIDATE_THRESHOLDS = np.arange(0.2, 0.71, 0.05, dtype=np.float32)
USUAL_THRESHOLD = 0.35
EXAMPLES_TO_TRUST = 50  # how many examples weigh as much as what is known without them


def sampled_rows(rows: np.ndarray, tags: int) -> np.ndarray:
    """As many of the rows as are worth calibrating on."""
    return subsample(rows, SAMPLED_PAIRS // max(tags, 1) + 1)


@dataclass(frozen=True)
class Calibration:
    """One rising curve for all tags: a curve for each would memorise a rare tag's labels."""

    scores: np.ndarray  # (knots,) rising
    log_odds: np.ndarray  # (knots,) rising

    @classmethod
    def learn(cls, scores: np.ndarray, answers: np.ndarray) -> Self:
        """From held-out scores on any scale and their answers, both (images, tags)."""
        rows = sampled_rows(np.flatnonzero((answers != UNKNOWN).any(axis=1)), answers.shape[1])
        scores, answers = scores[rows], answers[rows]
        usable = (answers != UNKNOWN) & np.isfinite(scores)
        values, yes = scores[usable].astype(np.float64), answers[usable] == YES
        if not len(values):
            return cls(np.zeros(1), logit([0.1]))

        # Bins narrow towards the top, where the few pairs that matter are.
        ordered = np.sort(values)
        sizes = SMALLEST_BIN * 1.6 ** np.arange(40)
        edges = np.unique(ordered[-sizes[sizes < 0.9 * len(values)].astype(int)])
        bins = np.unique(np.searchsorted(edges, values), return_inverse=True)[1]
        counts = np.bincount(bins)
        overall = (yes.sum() + 0.1) / (len(yes) + 1)
        rates = (np.bincount(bins, yes) + overall) / (counts + 1)
        log_odds = logit(isotonic_regression(rates, weights=counts).x)
        middles = ordered[np.cumsum(counts) - counts // 2 - 1]

        reach = ordered[-1] - ordered[0] + 1e-9
        knots = np.r_[ordered[0] - reach, middles, ordered[-1] + reach]
        log_odds = np.r_[log_odds[0] - 1, log_odds, log_odds[-1] + 1]
        return cls(knots, log_odds + LEAST_SLOPE * (np.arange(len(knots)) - len(knots) / 2))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        probability = expit(np.interp(scores, self.scores, self.log_odds)).astype(np.float32)
        return np.where(scores > -np.inf, probability, np.float32(0))


def learn_thresholds(probability: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """The probability from which to suggest each tag, for the best F1 on held-out images.

    A tag's own F1 counts in proportion to its examples. A rare tag thus takes the threshold
    that suits tags in general, and not one placed just under its own few examples.
    """
    rows, tags = np.nonzero((probability >= CANDIDATE_THRESHOLDS[0]) & (answers != UNKNOWN))
    reached = probability[rows, tags] >= CANDIDATE_THRESHOLDS[:, None]

    def passing(pairs: np.ndarray) -> np.ndarray:
        return np.array([np.bincount(tags[r & pairs], minlength=answers.shape[1]) for r in reached])

    examples = np.count_nonzero(answers == YES, axis=0)
    correct, wrong = (passing(answers[rows, tags] == state) for state in (YES, NO))
    f1 = 2 * correct / np.maximum(correct + wrong + examples, 1)
    weights = np.sqrt(examples)
    usual = -np.square(CANDIDATE_THRESHOLDS - USUAL_THRESHOLD)
    general = (f1 @ weights + EXAMPLES_TO_TRUST * usual) / (weights.sum() + EXAMPLES_TO_TRUST)
    own_share = np.square(examples / (examples + EXAMPLES_TO_TRUST))
    return CANDIDATE_THRESHOLDS[(own_share * f1 + (1 - own_share) * general[:, None]).argmax(0)]
