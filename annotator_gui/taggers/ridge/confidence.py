"""From the regression's scores to probabilities, and from those to each image's top tags."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from annotator_gui.dataset.labels import NO, UNKNOWN, YES
from annotator_gui.taggers.best import TOP, best_columns

# The log-odds are a sum of rising steps asinh((score − centre) / width). The first and the last
# together are close to the logit, which leaves a score as it is until answers say otherwise.
STEPS = ((0.0, 0.004), (0.0, 0.06), (1.0, 0.06))
USUAL_WEIGHTS = np.array([1.0, 0.0, 1.0, -2.7])  # the last is the intercept
WEIGHT_SPREADS = np.array([0.4, 0.4, 0.4, 1.5])
LEAST_WEIGHTS = (0.01, 0.0, 0.0, None)
LEVELS = 64  # a step of the finest kind is cut into so many, to pool like scores

BAR = 0.35  # the probability from which naming a common tag does its precision more good than harm
RARE = 0.5  # a tag this frequent, relative to the mean, has half that bar
BOOST, BOOST_LIMIT = 0.55, 0.08
PLAUSIBLE = 0.2  # no tag takes the place of one five times as likely, whatever F1 would gain


@dataclass(frozen=True)
class ProbabilityCurve:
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

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        *weights, intercept = self.weights.tolist()
        against = np.full(scores.shape, -intercept, np.float32)
        for weight, (centre, width) in zip(weights, STEPS, strict=True):
            against -= weight * np.arcsinh((scores - centre) / width)
        return 1 / (1 + np.exp(against))


def rank(probability: np.ndarray, frequency: np.ndarray, top: int = TOP) -> np.ndarray:
    """Each image's probabilities, plus 1 for the `top` tags that are most worth naming.

    Precision and recall are averaged over tags. Naming a tag adds its probability to that tag's
    hits and one to its guesses, and both matter the more, the rarer it is. So the worth of a
    guess is its probability less a bar, and is greater for a rare tag.
    """
    relative = (frequency / frequency.mean()).astype(np.float32)
    worth = (probability - BAR * relative / (relative + RARE)) * (relative + BOOST_LIMIT) ** -BOOST
    last = -min(top, probability.shape[1])
    np.putmask(worth, probability < PLAUSIBLE * np.partition(probability, last)[:, [last]], -np.inf)
    ranking = probability.copy()
    ranking[np.arange(len(ranking))[:, None], best_columns(worth, top)] += 1
    return ranking
