"""Groups of similar images on which the tagger does much worse than elsewhere.

The groups come from the pictures alone, never from the errors, so each is a fair test. Its
chance of looking this bad by luck is bounded from above (Chernoff's bound, which assumes no bell
curve and so holds for small groups), then multiplied by the number of groups tried (Bonferroni).
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from annotator_gui.analysis.appearance import Appearance
from annotator_gui.analysis.evaluation import Evaluation
from annotator_gui.metrics.bits import Bits

FALSE_ALARMS = 0.05  # the most often that any spot appears where errors do not depend on looks
AT_MOST_OF_USUAL = 0.8
FEWEST_IMAGES = 5
# Of groups that are nearly as sure as the surest, the weakest is shown: it has fewest bystanders.
AS_SURE = 0.9
MOST_SPOTS = 20
NAMING_TAGS = 3
TILTS = np.geomspace(0.25, 200, 24)  # the bound holds at each of these; the tightest is taken
# An image's F1 depends on how many tags it has: a perfect top 5 scores 0.33 on an image with one.
# So each is set against images with about as many, or every sparsely tagged topic would be weak.
TAG_COUNTS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 30])

RULE = (
    f"A weak spot is a group of look-alikes whose F1 per image is under {AT_MOST_OF_USUAL:.0%} of "
    "that of images with as many tags. Luck alone would show even one less than once in "
    f"{1 / FALSE_ALARMS:.0f} datasets, counting every group that was tried."
)


@dataclass(frozen=True)
class WeakSpot:
    tags: list[str]  # those most typical of it
    rows: np.ndarray  # the worst first
    f1: float  # the mean of its images' F1
    usual_f1: float  # the same for all scored images with as many tags
    chance: float  # an upper bound on the p-value, corrected for the groups tried

    @property
    def name(self) -> str:
        return ", ".join(self.tags) or "images without tags"


def find_weak_spots(evaluation: Evaluation, appearance: Appearance) -> list[WeakSpot]:
    """The surest first. No image is in two of them."""
    f1 = evaluation.image_f1
    usual, evidence = _against_peers(f1, evaluation.outcomes.yes.count_per_row())
    groups, positions = _scored_members(appearance, evaluation.rows)
    free = np.ones(len(f1), bool)
    witness = appearance.first_copy[evaluation.rows]  # copies are not independent evidence
    measures, count = [np.ones(len(f1)), f1, usual], groups.max(initial=0) + 1

    def totals(values: Iterable[np.ndarray], counted: np.ndarray) -> np.ndarray:
        """(values, groups), over a mask of the memberships."""
        within, members = groups[counted].astype(np.intp), positions[counted].astype(np.intp)
        return np.array([np.bincount(within, each[members], count) for each in values], float)

    counting = witness[positions]
    left = totals(measures, counting)
    tried = np.count_nonzero(left[0] >= FEWEST_IMAGES)
    spots: list[WeakSpot] = []
    while tried and len(spots) < MOST_SPOTS:
        size, achieved, expected = left
        weak = (size >= FEWEST_IMAGES) & (achieved < AT_MOST_OF_USUAL * expected)
        surprise = totals(evidence, counting & weak[groups]).max(axis=0)
        chances = tried * np.exp(-surprise)
        leading = np.flatnonzero((chances <= FALSE_ALARMS) & (surprise >= AS_SURE * surprise.max()))
        if not len(leading):
            break
        group = leading[(achieved[leading] / expected[leading]).argmin()]
        members = positions[groups == group]
        members = members[free[members]]
        members = members[np.argsort((f1 - usual)[members], kind="stable")]
        tags = _typical_tags(evaluation.outcomes.yes.take(members), evaluation.support, len(f1))
        spots.append(
            WeakSpot(
                [evaluation.tags[column] for column in tags],
                evaluation.rows[members],
                float(f1[members].mean()),
                float(usual[members].mean()),
                float(chances[group]),
            )
        )
        free[members] = False
        taken = counting & ~free[positions]
        left -= totals(measures, taken)
        counting &= ~taken
    return spots


def _scored_members(appearance: Appearance, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a group and the position of one of its images among `rows`."""
    groups, members = appearance.memberships()
    position_of = np.full(len(appearance.first_copy), -1, np.int32)
    position_of[rows] = np.arange(len(rows))
    positions = position_of[members]
    return groups[positions >= 0], positions[positions >= 0]


def _typical_tags(yes: Bits, support: np.ndarray, images: int) -> np.ndarray:
    """The columns that are common in a group's `yes`, and rare among all `images`."""
    share = yes.count_per_column() / max(len(yes), 1)
    merit = share * np.log(np.maximum(share * images / np.maximum(support, 1), 1.01))
    best = np.argsort(-merit, kind="stable")[:NAMING_TAGS]
    return best[merit[best] > 0]


def _against_peers(f1: np.ndarray, tag_counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each image's expected F1, and its evidence (tilts, images) of doing worse than that.

    Summed over a group, the evidence is minus the log of Chernoff's bound.
    """
    peers = np.searchsorted(TAG_COUNTS, tag_counts, "right")
    usual, evidence = np.empty(len(f1)), np.empty((len(TILTS), len(f1)), np.float32)
    for kind in np.unique(peers):
        alike = peers == kind
        usual[alike] = f1[alike].mean()
        for each, tilt in zip(evidence, TILTS, strict=True):
            tilted = -tilt * f1[alike]
            each[alike] = tilted - np.log(np.exp(tilted).mean())
    return usual, evidence
