"""The curve from scores to log-odds that all tags share. Scores lie from about 0 to 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from annotator_gui.dataset.labels import NO, UNKNOWN, YES

# The log-odds are a sum of rising steps asinh((score − centre) / width). The first and the last
# together are close to the logit, which leaves a score as it is until answers say otherwise.
STEPS = ((0.0, 0.004), (0.0, 0.06), (1.0, 0.06))
USUAL_WEIGHTS = np.array([1.0, 0.0, 1.0, -2.7])  # the last is the intercept
WEIGHT_SPREADS = np.array([0.4, 0.4, 0.4, 1.5])
LEAST_WEIGHTS = (0.01, 0.0, 0.0, None)
WIDEST_LOG_ODDS = 20
LEVELS = 64  # a step of the finest kind is cut into so many, to pool like scores


@dataclass(frozen=True)
class SharedCurve:
    """One rising curve for all tags: a curve for each would memorise a rare tag's labels."""

    weights: np.ndarray

    @classmethod
    def learn(cls, scores: np.ndarray, answers: np.ndarray) -> Self:
        """From held-out scores and their answers, both (images, tags)."""
        # A tag that has only ever been added says nothing of how often a score is wrong.
        usable = (answers != UNKNOWN) & (answers == NO).any(axis=0)
        width = STEPS[0][1]
        levels = np.rint(np.arcsinh(scores[usable] / width) * LEVELS).astype(np.intp)
        lowest = levels.min(initial=0)
        pairs = np.bincount(levels - lowest)
        yes = np.bincount(levels - lowest, answers[usable] == YES)
        middles = np.sinh((np.arange(len(pairs)) + lowest) / LEVELS) * width
        steps = np.array([*(np.arcsinh((middles - c) / w) for c, w in STEPS), np.ones(len(pairs))])

        def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
            log_odds, oddity = weights @ steps, (weights - USUAL_WEIGHTS) / WEIGHT_SPREADS
            value = pairs @ np.logaddexp(0, log_odds) - yes @ log_odds + oddity @ oddity / 2
            return value, steps @ (pairs * expit(log_odds) - yes) + oddity / WEIGHT_SPREADS

        bounds = [(least, None) for least in LEAST_WEIGHTS]
        return cls(minimize(cost, USUAL_WEIGHTS, jac=True, bounds=bounds).x)

    def log_odds(self, scores: np.ndarray) -> np.ndarray:
        *weights, intercept = self.weights.tolist()
        log_odds = np.full(scores.shape, intercept, np.float32)
        for weight, (centre, width) in zip(weights, STEPS, strict=True):
            log_odds += weight * np.arcsinh((scores - centre) / width)
        return log_odds


def score_of(log_odds: np.ndarray) -> np.ndarray:
    """The scores to which the usual curve gives about these log-odds."""
    odds = np.exp(log_odds.clip(-WIDEST_LOG_ODDS, WIDEST_LOG_ODDS))
    below, above = (STEPS[0][1] / 2) ** 2, (STEPS[-1][1] / 2) ** 2
    return odds / (1 + odds) - below / odds + above * odds
