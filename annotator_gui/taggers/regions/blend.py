"""One score from two opinions: the whole picture's score, and the best match of any patch."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from annotator_gui.dataset.labels import UNKNOWN, YES
from annotator_gui.features.sphere import PRIOR_IMAGES
from annotator_gui.taggers.curve import SharedCurve, score_of

# These were chosen by cross-validation on the training images of all the shared datasets.
OVERLAP = 0.85  # so much of the whole picture's log-odds is in the best match too
# A tag is trusted from not at all to `USUAL_TRUST` as its best matches rise between these heights
# above the rest of their pictures. A sunset fills its picture, and a spoon does not.
FLAT, PEAKED, USUAL_TRUST = 2.0, 5.0, 0.65
MOST_TRUST = 1.0
TAG_SPREAD, DATASET_SPREAD = 0.15, 0.25  # how far labels move one tag's trust, and scale all tags'
BEST_PICTURES = 3  # of each tag, by which its height is judged
STEPS = 8


@dataclass(frozen=True)
class Blend:
    """Regions reorder a tag's images, as far as it trusts them. They make it no more common."""

    curve: SharedCurve  # of the whole picture's scores
    trust: np.ndarray  # (tags,)
    offsets: np.ndarray  # (tags,)
    usual_offset: float  # for a trust of 1

    @classmethod
    def learn(
        cls,
        curve: SharedCurve,
        scores: np.ndarray,
        evidence: np.ndarray,
        answers: np.ndarray,
        usual_evidence: Callable[[np.ndarray], np.ndarray],
    ) -> Self:
        """From held-out arrays (images, tags). `usual_evidence` gives some rows' mean matches."""
        log_odds = curve.log_odds(scores)
        expected = _expected_trust(log_odds, evidence, usual_evidence)
        lead, before = evidence - OVERLAP * log_odds, expit(log_odds)
        known, yes, counts = answers != UNKNOWN, answers == YES, before.sum(axis=0)
        usual = -float(np.average(lead, weights=before * (1 - before) + 1e-9))
        trust, offsets = expected, usual * expected
        for step in range(STEPS):  # Newton's, first on the offsets alone, and last too
            after = expit(log_odds + trust * lead + offsets)
            slopes = after * (1 - after)
            # A tag that is on hardly any of these images keeps the usual offset.
            stiffness = slopes.sum(axis=0) + 1
            change = (counts - after.sum(axis=0) + usual * trust - offsets) / stiffness
            offsets = offsets + change.clip(-1, 1)
            if 2 <= step < STEPS - 2 and known.any():
                centres = (slopes * lead).sum(axis=0) / stiffness
                spread = (lead - centres) * known
                gradient = ((yes - after) * spread).sum(axis=0)
                curvature = (slopes * spread * spread).sum(axis=0)
                better = _revised(trust, expected, gradient, curvature)
                trust, offsets = better, offsets - (better - trust) * centres
            if weight := float(counts @ trust):
                usual = float(counts @ offsets) / weight
        return cls(curve, trust, offsets, usual)

    def __call__(self, scores: np.ndarray, evidence: np.ndarray) -> np.ndarray:
        """Scores (images, tags) on the scale of a tagger's."""
        log_odds = self.curve.log_odds(scores)
        log_odds *= 1 - OVERLAP * self.trust
        log_odds += self.trust * evidence + self.offsets
        return score_of(log_odds)

    def for_columns(self, columns: np.ndarray, named: np.ndarray) -> Self:
        """For other tags, each like the one in its column here.

        One in -1 is like most, if it is in the mask of those whose names are used.
        """
        trust = np.where(columns < 0, np.median(self.trust) * named, self.trust[columns])
        offsets = np.where(columns < 0, self.usual_offset * trust, self.offsets[columns])
        return replace(self, trust=trust.astype(np.float32), offsets=offsets.astype(np.float32))


def _expected_trust(
    log_odds: np.ndarray, evidence: np.ndarray, usual_evidence: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """Without any label."""
    best = np.argsort(-(log_odds + USUAL_TRUST * evidence), axis=0)[:BEST_PICTURES]
    rows, places = np.unique(best, return_inverse=True)
    heights = np.take_along_axis(evidence[rows] - usual_evidence(rows), places, axis=0)
    trust = np.interp(heights.mean(axis=0), (FLAT, PEAKED), (0, USUAL_TRUST))
    return (trust * len(evidence) / (len(evidence) + PRIOR_IMAGES)).astype(np.float32)


def _revised(
    trust: np.ndarray, expected: np.ndarray, gradient: np.ndarray, curvature: np.ndarray
) -> np.ndarray:
    """A step towards what the labels say. A tag with few follows the dataset's other tags."""
    said = gradient + curvature * trust  # the trust that fits a tag's own labels, × `curvature`
    damping = expected / (1 + curvature * TAG_SPREAD**2)
    scale = (damping @ said + DATASET_SPREAD**-2) / (
        damping @ (curvature * expected) + DATASET_SPREAD**-2
    )
    revised = (said + scale * expected / TAG_SPREAD**2) / (curvature + TAG_SPREAD**-2)
    return revised.clip(0, MOST_TRUST)
