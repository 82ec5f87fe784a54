"""From any method's held-out scores to probabilities, and from those to a suggested set."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from annotator_gui.arrays import subsample
from annotator_gui.dataset.labels import NO, UNKNOWN, YES
from annotator_gui.taggers.curve import SharedCurve
from annotator_gui.taggers.skill import chance_of_skill

SAMPLED_PAIRS, FEWEST_SAMPLED = 2_000_000, 500
THRESHOLD_IMAGES, THRESHOLD_PAIRS = 10_000, 20_000_000
FEWEST_TO_JUDGE = 5  # yeses, and noes: with fewer, holding one out leaves too little to learn from
SCORE_DIGITS = 4  # finer differences only break ties, by counts that leave the image itself out
FAINT_SLOPE = 0.002  # for a tag at chance: its images keep their order, all at about its base rate
NEARLY_ALWAYS = 0.8  # the base rate from which a tag at chance is suggested, on every image
# The base rate and the yeses from which a tag has a curve of its own.
COMMON, COMMON_YESES = 1 / 3, 8
OWN_CURVE_SPREADS = np.array([0.5, 3.0])  # how far its slope and its offset may depart
LEAST_OWN_SLOPE = 0.1
SUREST = 15  # log-odds; single precision would round more to certainty
CANDIDATE_THRESHOLDS = np.arange(0.2, 0.71, 0.05, dtype=np.float32)
USUAL_THRESHOLD = 0.35
EXAMPLES_TO_TRUST = 50  # how many examples weigh as much as what is known without them


def sampled_rows(rows: np.ndarray, tags: int) -> np.ndarray:
    """As many of the rows as are worth calibrating on."""
    return subsample(rows, max(SAMPLED_PAIRS // max(tags, 1), FEWEST_SAMPLED))


def threshold_rows(rows: np.ndarray, tags: int) -> np.ndarray:
    """As many of the rows as are worth choosing thresholds on."""
    return subsample(rows, min(THRESHOLD_IMAGES, THRESHOLD_PAIRS // max(tags, 1)))


@dataclass(frozen=True)
class Calibration:
    """A tag's log-odds are its slope times those of the shared curve, plus its offset.

    Most tags take the shared curve as it is, since one of their own would memorise a rare tag's
    labels. The exceptions are common tags, and those whose scores are no better than chance.
    """

    curve: SharedCurve
    slopes: np.ndarray  # (tags,)
    offsets: np.ndarray  # (tags,)
    at_chance: np.ndarray  # (tags,) bool

    @classmethod
    def learn(cls, scores: np.ndarray, answers: np.ndarray) -> Self:
        """From the held-out scores and the answers (images, tags) of images that are no copies."""
        at_chance = chance_of_skill(scores.round(SCORE_DIGITS), answers, FEWEST_TO_JUDGE) < 0.5
        curve = SharedCurve.learn(scores, np.where(at_chance, UNKNOWN, answers))
        yeses, known = np.sum(answers == YES, axis=0), np.sum(answers != UNKNOWN, axis=0)
        rates = (yeses + 0.5) / (known + 1)
        slopes, offsets = np.ones(len(rates), np.float32), np.zeros(len(rates), np.float32)
        for tag in np.flatnonzero(at_chance | ((rates >= COMMON) & (yeses >= COMMON_YESES))):
            given = answers[:, tag] != UNKNOWN
            log_odds = curve.log_odds(scores[given, tag])
            if at_chance[tag]:
                slopes[tag] = FAINT_SLOPE
                offsets[tag] = logit(rates[tag]) - FAINT_SLOPE * log_odds.mean()
            else:
                slopes[tag], offsets[tag] = _own_curve(log_odds, answers[given, tag] == YES)
        return cls(curve, slopes, offsets, at_chance)

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """The probabilities of scores (images, tags)."""
        log_odds = self.curve.log_odds(scores)
        log_odds *= -self.slopes
        log_odds -= self.offsets
        return 1 / (1 + np.exp(log_odds.clip(-SUREST, 4 * SUREST, out=log_odds)))

    def thresholds(self, probability: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """The probability from which to suggest each tag, from held-out ones (images, tags)."""
        learnt = learn_thresholds(probability, np.where(self.at_chance, UNKNOWN, answers))
        return np.where(self.at_chance, np.float32(NEARLY_ALWAYS), learnt)

    def for_columns(self, columns: np.ndarray) -> Self:
        """For other tags, each like the one in its column here. One in -1 is new."""
        return replace(
            self,
            slopes=np.append(self.slopes, np.float32(1))[columns],
            offsets=np.append(self.offsets, np.float32(0))[columns],
            at_chance=np.append(self.at_chance, False)[columns],
        )


def _own_curve(log_odds: np.ndarray, yes: np.ndarray) -> np.ndarray:
    """The slope and the offset that best fit one tag's answers, without straying far."""
    terms, shared = np.array([log_odds, np.ones(len(yes))]), np.array([1.0, 0.0])

    def cost(line: np.ndarray) -> tuple[float, np.ndarray]:
        own, oddity = line @ terms, (line - shared) / OWN_CURVE_SPREADS
        value = np.logaddexp(0, own).sum() - own[yes].sum() + oddity @ oddity / 2
        return value, terms @ (expit(own) - yes) + oddity / OWN_CURVE_SPREADS

    return minimize(cost, shared, jac=True, bounds=[(LEAST_OWN_SLOPE, None), (None, None)]).x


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
